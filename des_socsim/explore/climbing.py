"""Hill-climbing from many starts (Hales 2002, §3.1.3)."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from des_socsim.errors import InputError, whole_number
from des_socsim.explore.designs import Design, Outcomes, Point, Run
from des_socsim.explore.dimensions import Dimension


class Best(NamedTuple):
    """Where a climb stands. It has no height until a run gives its outcome."""

    point: Point
    height: float | None


class Climb(Design):
    """Each step redraws some parameters of the best point so far, and keeps a better result.

    The best of many noisy runs is partly luck, so each winner is then rerun on new seeds.
    A climb owns `steps + reruns` consecutive run numbers.
    """

    columns = ("climb", "step", "rerun", "winner")
    objective: str

    def __init__(
        self,
        space: Mapping[str, Dimension],
        seed: int,
        outcome: str,
        climbs: int,
        steps: int,
        reruns: int,
        redraw: int | None,
        minimise: bool,
    ) -> None:
        self.climbs = whole_number("climbs", climbs, least=1)
        self.steps = whole_number("steps", steps, least=1)
        self.reruns = whole_number("reruns", reruns, least=0)
        self.chain = self.steps + self.reruns
        super().__init__(space, seed, self.climbs * self.chain)
        if redraw is None:
            redraw = min(3, math.ceil(len(space) / 3))
        self.redraw = whole_number("redraw", redraw, least=1)
        if self.redraw > len(space):
            raise InputError(f"redraw is {redraw}, but the space varies {len(space)} parameters")
        self.objective, self.minimise = outcome, bool(minimise)

    def settings(self) -> dict[str, Any]:
        sizes = {name: getattr(self, name) for name in ("climbs", "steps", "reruns", "redraw")}
        return {"method": "climb", **sizes, "outcome": self.objective, "minimise": self.minimise}

    def starts(self) -> Iterator[Run]:
        for number in range(0, self.runs, self.chain):
            point = self._anywhere(number)
            yield Run(number, point, Best(point, None))

    def after(self, run: Run, outcomes: Outcomes | None) -> list[Run]:
        step = run.number % self.chain
        if step >= self.steps:
            return []
        best, score = run.state, (outcomes or {}).get(self.objective)
        if score is not None:
            height = -float(score) if self.minimise else float(score)
            if best.height is None or height > best.height:
                best = Best(run.point, height)
        following = run.number + 1
        if step + 1 == self.steps:
            return [Run(following + i, best.point) for i in range(self.reruns)]
        if best.height is None:  # every run so far failed, so there is nothing to stay near
            point = self._anywhere(following)
            return [Run(following, point, Best(point, None))]
        return [Run(following, self._near(best.point, following), best)]

    def _anywhere(self, number: int) -> Point:
        return self.point_at(self.generator(number).random(len(self.dimensions)).tolist())

    def _near(self, point: Point, number: int) -> Point:
        rng, near = self.generator(number), list(point)
        for chosen in rng.permutation(len(point))[: self.redraw].tolist():
            near[chosen] = self.dimensions[chosen].at(rng.random())
        return near
