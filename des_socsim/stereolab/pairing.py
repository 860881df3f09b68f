"""Choosing a partner within a window and under a tag bias (Hales 2002, §2.2.1).

Candidates are drawn a vector at a time from a pool that holds the whole window, and those outside
the window are ignored. That is the same as drawing from the window, but needs no sorted list of
agents, which every move would have to repair.
"""

from typing import NamedTuple

import numpy as np

from des_socsim.compiled import kernel
from des_socsim.stereolab.dice import Dice, random_bits
from des_socsim.stereolab.lanes import (
    Lanes,
    Mask,
    count_bits,
    first_lane,
    gather,
    lane,
    lane_numbers,
    scaled_to,
    where,
    width,
)
from des_socsim.stereolab.state import NOBODY, Record, Ring, Society


class Pool(NamedTuple):
    """The seats of a narrow window or, where those would be more, simply all agents."""

    start: int  # the window's first territory
    span: int  # how many territories it has
    seated: bool
    rows: int
    columns: int


@kernel
def choose_partner(society: Society, agent: int, search: Record, dice: Dice) -> int:
    """The first candidate with a similar tag, or the one after the last refusal, or NOBODY."""
    pool = _pool(society.ring, agent, search.radius)
    size, drawn, refusals = pool.rows * pool.columns, 0, search.refusals
    if size == 1:
        return NOBODY
    while True:
        columns = scaled_to(random_bits(dice), pool.columns)
        rows = scaled_to(random_bits(dice), pool.rows) if pool.seated else columns
        candidates = _agents_at(society.ring, pool, rows, columns)
        near, similar = _judge(society, agent, search, pool, candidates)
        refused = count_bits(near & ~similar & (similar - 1))
        if (similar != 0) | (refused > refusals):
            # When all are refused, the first of them is as random as the one that is forced.
            return np.int64(lane(candidates, first_lane(near if refused > refusals else similar)))
        refusals -= refused
        drawn += width(candidates)
        if size <= drawn < size + width(candidates):  # looking at all is now the cheaper way
            near, similar = _survey(society, agent, search, pool, candidates)
            if not near:
                return NOBODY
            if not similar:
                refusals = 0


@kernel
def _pool(ring: Ring, agent: int, radius: int) -> Pool:
    places, home = len(ring.headcount), np.int64(ring.territories[agent])
    start = home - radius if home >= radius else home - radius + places
    span = min(2 * radius + 1, places)
    rows = np.int64(ring.headcount[home]) if radius == 0 else ring.crowd[0]
    if rows * span < len(ring.seat):
        return Pool(start, span, True, rows, span)
    return Pool(start, span, False, 1, len(ring.seat))


@kernel
def _agents_at(ring: Ring, pool: Pool, rows: Lanes, columns: Lanes) -> Lanes:
    if not pool.seated:
        return columns
    places = len(ring.headcount)
    return gather(ring.seats, rows * places + _wrapped(columns + pool.start, places))


@kernel
def _judge(
    society: Society, agent: int, search: Record, pool: Pool, candidates: Lanes
) -> tuple[Mask, Mask]:
    """Which candidates are other agents in the window, and which of those are similar enough."""
    ring, places = society.ring, len(society.ring.headcount)
    offsets = _wrapped(gather(ring.territories, candidates) + (places - pool.start), places)
    near = (offsets < pool.span) & (candidates != agent) & (candidates != len(ring.seat))
    differences = count_bits(gather(society.tags, candidates) ^ society.tags[agent])
    return near, near & (differences <= search.tolerance)


@kernel
def _survey(
    society: Society, agent: int, search: Record, pool: Pool, like: Lanes
) -> tuple[Mask, Mask]:
    """Whether the window holds anyone at all, and anyone similar."""
    anyone = 0
    for row in range(pool.rows):
        for first in range(0, pool.columns, width(like)):
            columns = lane_numbers(like) + first
            columns = where(columns < pool.columns, columns, 0)
            candidates = _agents_at(society.ring, pool, (like & 0) + row, columns)
            near, similar = _judge(society, agent, search, pool, candidates)
            anyone |= near
            if similar:
                return near, similar
    return anyone, 0


@kernel
def _wrapped(territories: Lanes, places: int) -> Lanes:
    return where(territories >= places, territories - places, territories)
