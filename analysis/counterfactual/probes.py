"""For each model: the smallest damage, how far twins are apart, and how fast that grows."""

from typing import Any, Protocol

import numpy as np

from analysis.counterfactual.rates import Growth, branching_rate, exponential_rate


class Probe(Protocol):
    unit: str  # of time, for rates
    change: str
    measure: str
    duration: float  # the default
    noise: float  # a distance no larger than this is none

    def time_units(self) -> float:
        """How many of the clock's time units make one `unit`."""

    def damage(self, twin: Any, agent: int, generator: np.random.Generator) -> None: ...

    def gaps(self, one: Any, other: Any) -> np.ndarray:
        """How far each agent is from its twin."""

    def distance(self, gaps: np.ndarray) -> float: ...

    def growth(self, times: np.ndarray, distances: np.ndarray) -> Growth: ...


class BitFlip:
    """StereoLab's damage is discrete, and passes from agent to agent like an infection."""

    unit, change, measure = "cycle", "one flipped tag bit", "agents who differ"
    duration, noise = 10.0, 0.0

    def __init__(self, params: Any) -> None:
        self.params = params

    def time_units(self) -> float:
        return self.params.games_per_cycle / self.params.game_rate

    def damage(self, twin: Any, agent: int, generator: np.random.Generator) -> None:
        bits = self.params.tag_bits
        free = range(self.params.fixed_bits, bits) or range(bits)
        twin.set_agent(agent, tag=int(twin.tags[agent]) ^ 1 << int(generator.choice(free)))

    def gaps(self, one: Any, other: Any) -> np.ndarray:
        def traits(society: Any) -> np.ndarray:
            held = (society.tags, society.territories, society.tag_confidence)
            return np.column_stack([*held, *society.rules.values()])

        return (traits(one) != traits(other)).any(axis=1)

    def distance(self, gaps: np.ndarray) -> float:
        return float(gaps.sum())

    def growth(self, times: np.ndarray, distances: np.ndarray) -> Growth:
        # Past a tenth of the agents, many whom the damage reaches already have it.
        return branching_rate(times, distances, ceiling=max(self.params.agents // 10, 2))


class Nudge:
    """The minority game's damage is continuous, so each replicate has an exponent of its own."""

    SIZE, SATURATED = 1e-8, 1e-3
    unit, change, measure = "step", f"a nudge of {SIZE:g} to one agent's state", "distance"
    noise = 1e-14  # rounding error in states of order 1

    def __init__(self, params: Any) -> None:
        self.duration = float(params.steps)

    def time_units(self) -> float:
        return 1.0

    def damage(self, twin: Any, agent: int, generator: np.random.Generator) -> None:
        direction = generator.normal(size=twin.params.hidden + 1)
        twin.nudge(agent, state=self.SIZE * direction / np.linalg.norm(direction))

    def gaps(self, one: Any, other: Any) -> np.ndarray:
        return np.linalg.norm(one.states - other.states, axis=1)

    def distance(self, gaps: np.ndarray) -> float:
        return float(np.linalg.norm(gaps))

    def growth(self, times: np.ndarray, distances: np.ndarray) -> Growth:
        return exponential_rate(times, distances, self.noise, self.SATURATED)


PROBES: dict[str, type[BitFlip | Nudge]] = {"stereolab": BitFlip, "minority": Nudge}
