"""The ring of territories. A move takes constant time at any size."""

import numpy as np

from des_socsim.compiled import kernel
from des_socsim.stereolab.state import Ring


@kernel
def move(ring: Ring, agent: int, territory: int) -> None:
    """Send an agent to a territory (Hales 2002, §2.3). There must be a spare row of seats."""
    home = ring.territories[agent]
    ring.headcount[home] -= 1
    last, seat = ring.headcount[home], ring.seat[agent]
    neighbour = ring.seats[last, home]
    ring.seats[seat, home], ring.seat[neighbour] = neighbour, seat
    ring.seats[last, home] = len(ring.seat)
    settle(ring, agent, territory)


@kernel
def settle(ring: Ring, agent: int, territory: int) -> None:
    """Give an agent without a seat the first free one in a territory."""
    seat = ring.headcount[territory]
    ring.territories[agent], ring.seat[agent] = territory, seat
    ring.seats[seat, territory] = agent
    ring.headcount[territory] = seat + 1
    ring.crowd[0] = max(ring.crowd[0], np.int64(seat) + 1)


@kernel
def has_spare_row(ring: Ring) -> bool:
    return ring.crowd[0] < len(ring.seats)


def with_rows(ring: Ring, crowd: int) -> Ring:
    """The same ring, with seats for somewhat more than `crowd` agents in each territory."""
    seats = np.full((crowd + crowd // 4 + 4, len(ring.headcount)), len(ring.seat), np.uint32)
    seats[: len(ring.seats)] = ring.seats
    return ring._replace(seats=seats)


def closest_distance(territories: np.ndarray, places: int) -> int:
    """How far apart the two closest agents are, on a ring of `places`."""
    ordered = np.sort(territories).astype(np.int64)
    return int(np.diff(ordered, append=ordered[0] + places).min())
