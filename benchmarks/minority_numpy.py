"""The minority game in batched NumPy: the baseline for speed, and the oracle of the tests.

All agents advance together, with agents along the last axis and no allocation in a step of play.
It records what `MinorityGame` does by default, and shares no code with it.
"""

import numpy as np


class NumpyGame:
    def __init__(self, params, seed):
        self.params = params
        agents, hidden, bound = params.agents, params.hidden, params.initial_weight
        size = hidden * (hidden + 3)
        start = np.random.default_rng(seed).uniform(-bound, bound, (agents, size + hidden + 1))
        self.weights = np.ascontiguousarray(start.T)
        self.into_hidden = self.weights[:size].reshape(hidden, hidden + 3, agents)
        self.into_output, self.output_bias = self.weights[size:-1], self.weights[-1]
        # The hidden units, the output, the stimulus and a constant: the inputs of the next step.
        self.inputs = np.zeros((hidden + 3, agents))
        self.inputs[-1] = 1
        self.links = np.array([params.context] * hidden + [params.self_feedback, 1, 1])[:, None]
        self.cut = not self.links.all()
        self.net = np.empty((hidden, agents))

    def think(self, inputs):
        """Advance the state in `inputs`, and return its hidden units and its output."""
        beta, hidden, output = self.params.beta, inputs[:-3], inputs[-3]
        heard = inputs * self.links if self.cut else inputs
        np.einsum("jia,ia->ja", self.into_hidden, heard, out=self.net)
        if beta != 1:
            self.net *= beta
        np.tanh(self.net, out=hidden)
        np.einsum("ja,ja->a", self.into_output, hidden, out=output)
        output += self.output_bias
        if beta != 1:
            output *= beta
        np.tanh(output, out=output)
        return hidden, output

    def turn(self, supplied=None):
        """Play and learn for one turn, and return its series."""
        agents, steps, window = self.params.agents, self.params.steps, self.params.window
        record = {"weights": self.weights.T.copy(), "states": self.inputs[:-2].T.copy()}
        minority, winners = np.empty(steps, np.int8), np.empty(steps, np.int32)
        moves = np.empty((steps, agents), bool)
        told, inputs = minority if supplied is None else supplied, self.inputs
        for step in range(steps):
            if step == steps - window:
                before_window = inputs.copy()
            plus = np.count_nonzero(np.greater_equal(self.think(inputs)[1], 0, out=moves[step]))
            minority[step] = 1 if 2 * plus < agents else -1
            winners[step] = min(plus, agents - plus)
            inputs[-2] = told[step]
        if self.params.learning:
            self.learn(before_window, told[-window:])
        return record | {"minority": minority, "winners": winners, "moves": np.packbits(moves, 1)}

    def learn(self, start, targets):
        beta, velocity = self.params.beta, np.zeros_like(self.weights)
        for _ in range(self.params.epochs):
            inputs = start.copy()
            for target in targets:
                heard = inputs * self.links
                hidden, output = self.think(inputs)
                output_delta = (target - output) * beta * (1 - output**2)
                delta = output_delta * self.into_output * beta * (1 - hidden**2)
                into_hidden = (delta[:, None] * heard).reshape(-1, self.params.agents)
                descent = np.vstack([into_hidden, output_delta * hidden, output_delta])
                velocity *= self.params.momentum
                velocity += self.params.learning_rate * descent
                self.weights += velocity
                inputs[-2] = target
