"""NetLogo BehaviorSpace's spreadsheet output, in which the runs stand side by side."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from des_socsim.errors import InputError

RUNS, STEP = "[run number]", "[step]"
RUN_NUMBERS = re.compile(r'^"?\[run number\]([\d",;\t ]+)$', re.MULTILINE)


@dataclass(frozen=True)
class Spreadsheet:
    """The part of the text that holds every step, and the run of each of its columns."""

    text: str
    runs: np.ndarray

    def as_table(self, wide: pd.DataFrame) -> pd.DataFrame:
        """The same data as BehaviorSpace's table output has them: a row for each run and step."""
        attrs, wide = wide.attrs, wide.iloc[:, 1:]
        wide.attrs = {}
        distinct = pd.unique(self.runs)
        if wide.shape[1] != len(self.runs) or len(self.runs) % len(distinct):
            raise InputError("its columns do not match its runs; use BehaviorSpace's table output")
        names = list(wide)[: len(self.runs) // len(distinct)]
        parts = []
        for run in distinct:
            part = wide.loc[:, self.runs == run].set_axis(names, axis="columns")
            steps = {} if STEP in names else {STEP: np.arange(len(part))}
            recorded = part.notna().any(axis="columns")  # a run may stop before the others
            parts.append(part.assign(**steps, **{RUNS: run})[recorded])
        table = pd.concat(parts)[[RUNS, STEP, *(name for name in names if name != STEP)]]
        measure = dict(zip(wide, names * len(distinct), strict=True))
        table.attrs = {
            "notes": [f"BehaviorSpace's spreadsheet of {len(distinct):,} runs"],
            "problems": {measure[name]: problem for name, problem in attrs["problems"].items()},
            "empty_rows": [],
        }
        return table


def find_spreadsheet(text: str) -> Spreadsheet | None:
    """The spreadsheet in this text, or None for any other text."""
    runs = "BehaviorSpace" in text[:100] and RUN_NUMBERS.search(text, 0, 2_000_000)
    if not runs:
        return None
    data = re.search(r'^"?\[all run data\]', text, re.MULTILINE)
    if not data:
        raise InputError(
            "it is BehaviorSpace's spreadsheet output, and holds each run's last step only; "
            "run the experiment again, measuring at every step"
        )
    above = "\n" * text.count("\n", 0, data.start())  # so that rows keep their numbers
    return Spreadsheet(above + text[data.start() :], np.array(re.findall(r"\d+", runs[1]), int))
