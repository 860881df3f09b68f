"""The random choices inside one event: single numbers, or one for each lane."""

from typing import Any, TypeAlias

import numpy as np

from des_socsim.compiled import kernel
from des_socsim.stereolab.lanes import Lanes, Mask, as_floats, lane_numbers
from des_socsim.streams import GOLDEN, random_word

# A cell of (the key of single draws, the lanes' states, the lanes' increments).
Dice: TypeAlias = Any


@kernel
def thrown(key: np.uint64, time: int, like: Lanes) -> tuple[np.uint64, Lanes, Lanes]:
    """The dice of the event that the process `key` has at `time`, as wide as `like`."""
    word = random_word(key, time)
    spacing = lane_numbers(like) * 0x9E3779B9
    return word, _scrambled(spacing + word), ((spacing << 1) + (word >> np.uint64(32))) | 1


@kernel
def uniform(dice: Dice) -> float:
    """A number in [0, 1)."""
    key, states, increments = dice[0]
    dice[0] = key + GOLDEN, states, increments
    return np.int64(random_word(key, 1) >> np.uint64(11)) * 2.0**-53


@kernel
def below(dice: Dice, size: int) -> int:
    """A whole number from 0 to `size` - 1."""
    return np.int64(np.uint32(uniform(dice) * size))


@kernel
def random_bits(dice: Dice) -> Lanes:
    """32 bits in each lane, of which the upper are the best: a permuted congruential generator."""
    key, states, increments = dice[0]
    states = states * 747796405 + increments
    dice[0] = key, states, increments
    return _scrambled(states)


@kernel
def uniforms(dice: Dice) -> Lanes:
    """A number in [0, 1) in each lane."""
    return as_floats(random_bits(dice) >> 8) * 2.0**-24


@kernel
def chances(dice: Dice, probability: float) -> Mask:
    """A mask that holds each lane with this probability."""
    return random_bits(dice) >> 1 < np.int64(probability * 2.0**31)


@kernel
def _scrambled(bits: Lanes) -> Lanes:
    return (bits ^ (bits >> 15)) * 0x846CA68B
