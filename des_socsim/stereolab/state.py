"""The arrays that hold a society, and its parameters in the form that kernels read."""

from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from des_socsim.stereolab.parameters import StereoLabParams

Record: TypeAlias = Any  # one row of a structured array, with its fields as attributes

CARE = 16  # a pattern is `care << CARE | value`: the digits it specifies, and which of them are 1
DIGITS = (1 << CARE) - 1
NOBODY = -1
CACHE_LINE = 64


class Ring(NamedTuple):
    """Who lives where. Column t of `seats` lists territory t's agents, then the empty seat N."""

    territories: np.ndarray  # (N + 1,) each agent's territory
    seat: np.ndarray  # (N,) each agent's row in `seats`
    headcount: np.ndarray  # (S,)
    seats: np.ndarray  # (rows, S)
    crowd: np.ndarray  # (1,) the largest headcount there has ever been


class Society(NamedTuple):
    minds: np.ndarray  # (N,) of `mind_dtype`
    tags: np.ndarray  # (N + 1,) apart from the minds, since choosing a partner reads many
    ring: Ring


@cache
def mind_dtype(width: int) -> np.dtype:
    """What an agent keeps to itself. Lane i of an array field is tag bit i, or rule i."""
    fields = [
        ("bit_confidence", np.float32, width),
        ("rule_confidence", np.float32, width),
        ("patterns", np.uint32, width),
        ("p", np.float32, width),
        ("q", np.float32, width),
        ("memory", np.int64),  # bit i: rule i last met cooperation
        ("payoff_since_test", np.float64),
        ("games_since_test", np.float64),
        ("payoff_since_sample", np.float64),
        ("games_since_sample", np.int64),
        ("cooperated_since_sample", np.int64),
        ("padding", np.int64, 2),  # to whole cache lines
    ]
    return np.dtype(fields, align=True)


def empty_society(params: StereoLabParams) -> Society:
    """Arrays of the right shapes, with nobody seated yet."""
    agents, places = params.agents, params.territories
    dtype = mind_dtype(16 if params.rules <= 16 else 32)
    raw = np.zeros(agents * dtype.itemsize + CACHE_LINE, np.uint8)
    minds = raw[-raw.ctypes.data % CACHE_LINE :][: agents * dtype.itemsize].view(dtype)
    ring = Ring(
        territories=np.zeros(agents + 1, np.uint32),
        seat=np.zeros(agents, np.uint32),
        headcount=np.zeros(places, np.uint32),
        seats=np.full((0, places), agents, np.uint32),
        crowd=np.zeros(1, np.int64),
    )
    return Society(minds, np.zeros(agents + 1, np.uint32), ring)


_SEARCH = np.dtype([("radius", "i8"), ("tolerance", "i8"), ("refusals", "i8")], align=True)
_CONSTANTS = np.dtype(
    [
        ("searches", _SEARCH, 2),  # for games, then for culture
        ("tag_bits", "i8"),
        ("free_bits", "i8"),  # a mask
        ("rules", "i8"),
        ("payoffs", "f8", 4),  # by 2 × own move + the other's, where cooperating is 1
        ("satisfaction_threshold", "f8"),
        ("test_probability", "f8"),
        ("propagation", "f8"),
        ("mutation_rate", "f8"),
        ("mutation_size", "f8"),
        ("confidence_scale", "f4", 2),  # when not satisfied, then when satisfied or reinforced
        ("confidence_shift", "f4", 2),
        ("sender_higher", "?"),
    ],
    align=True,
)


def constants(params: StereoLabParams) -> np.ndarray:
    """The parameters as one record, with shares turned into counts and masks."""

    def search(window: float, bias: float, refusals: int) -> tuple[int, int, int]:
        return params.radius(window), params.tag_bits - params.bits_to_share(bias), refusals

    gain, loss = params.confidence_gain, params.confidence_loss
    additive = params.confidence_update == "additive"
    values = params.model_dump() | {
        "searches": [
            search(params.game_window, params.game_bias, params.game_refusals),
            search(params.culture_window, params.culture_bias, params.culture_refusals),
        ],
        "free_bits": (1 << params.tag_bits) - (1 << params.fixed_bits),
        "payoffs": (params.punishment, params.temptation, params.sucker, params.reward),
        "confidence_scale": (1, 1) if additive else (1 - loss, 1 + gain),
        "confidence_shift": (-loss, gain) if additive else (0, 0),
        "sender_higher": params.acceptance == "sender_higher",
    }
    return np.array([tuple(values[name] for name in _CONSTANTS.names or ())], _CONSTANTS)
