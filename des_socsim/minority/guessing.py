"""Playing a society that is too large for the cache, by guessing the minority side.

Agents affect each other only through that side, and it often repeats. Given a guess at the next
sides, a few agents at a time can play many steps while their weights stay in the fastest cache.
The votes then show how far the guess was right, and only those steps are kept. So guessing
changes no result.
"""

import numpy as np

from des_socsim.minority.lanes import LANES, TILE, aligned_zeros
from des_socsim.minority.network import Network, hidden_at, output_at, whole_tiles
from des_socsim.minority.play import NO_STATES, Steps, play

CACHE_BYTES = 32_000  # of the weights that play together
SPANS = (1024, 512, 256, 128)  # steps to guess; fewer would not repay a call for each group
FEWEST_STEPS = 32


def play_some(network: Network, stimulus: float, steps: Steps, past: np.ndarray) -> int:
    """Play and record one or more of `steps`, which follow the sides `past`. Return how many."""
    count, size = len(steps.minority), _group_size(network)
    if count < FEWEST_STEPS or not TILE <= size < len(network.weights) / 2:
        play(network, stimulus, steps)
        return count
    if len(steps.supplied):
        _play_in_groups(network, stimulus, steps, steps.supplied)
        return count
    guess = _guess(past)[:count]
    if not len(guess):
        play(network, stimulus, _first(steps, SPANS[-1]))
        return min(count, SPANS[-1])

    before = network.state.copy()
    _play_in_groups(network, stimulus, steps, guess)
    # A step depends on the sides before it, so the first wrong guess still has its true side.
    wrong = np.flatnonzero(steps.minority[: len(guess) - 1] != guess[:-1])
    if len(wrong):
        network.state[:], guess = before, guess[: wrong[0] + 1]
        _play_in_groups(network, stimulus, steps, guess)
    return len(guess)


def _group_size(network: Network) -> int:
    """How many blocks of agents fit the cache. Fewer than a tile are no faster than all at once."""
    return CACHE_BYTES // network.weights[0].nbytes


def _guess(past: np.ndarray) -> np.ndarray:
    """What followed the last time that the latest sides came up, or nothing if they are new."""
    history = past[-2 * SPANS[0] :].tobytes()
    for span in SPANS:
        if len(history) > span and (found := history.rfind(history[-span:], 0, -1)) >= 0:
            return np.resize(np.frombuffer(history[found + span :], np.int8), span)
    return past[:0]


def _first(steps: Steps, count: int) -> Steps:
    return Steps(*(array[:count] for array in steps))


def _play_in_groups(network: Network, stimulus: float, steps: Steps, told: np.ndarray) -> None:
    """Play a step for each side that the agents are `told` after it, and add up their votes."""
    wiring, blocks, count = network.wiring, len(network.weights), len(told)
    size = _group_size(network)
    state, scratch = aligned_zeros(2, output_at(wiring, size, whole_tiles(size)))
    sides, winners = np.empty(count, np.int8), np.empty(count, np.int32)
    moves = np.empty((blocks, count), np.uint8)
    for first in range(0, blocks, size):
        last = min(first + size, blocks)
        own, agents = last - first, min(last * LANES, network.agents) - first * LANES
        hidden = network.state[hidden_at(wiring, first, 0) : hidden_at(wiring, last, 0)]
        outputs = network.state[output_at(wiring, blocks, first) :][:own]
        rows = len(hidden) + whole_tiles(own)
        weights = network.weights[first:last]
        group = Network(wiring, network.beta, agents, weights, state[:rows], scratch[:rows])
        own_moves = np.empty((count, own), np.uint8)
        np.concatenate([hidden, outputs], out=state[: len(hidden) + own])
        play(group, stimulus, Steps(sides, winners, told, own_moves, NO_STATES))
        hidden[:], outputs[:] = state[: len(hidden)], state[len(hidden) :][:own]
        moves[first:last] = own_moves.T
    plus = np.bitwise_count(moves).sum(axis=0, dtype=np.int32)
    minus = network.agents - plus
    steps.minority[:count] = np.where(plus < minus, 1, -1)
    steps.winners[:count] = np.minimum(plus, minus)
    if len(steps.moves):
        steps.moves[:count] = moves.T
