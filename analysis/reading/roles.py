"""Which columns of a table are its time, its runs and agents, and its parameters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.reading.dates import holds_dates
from analysis.reading.measured import Selection
from analysis.reading.names import (
    AGENT_NAMES,
    POSSIBLE_TIME_NAMES,
    RUN_NAMES,
    TIME_NAMES,
    find_column,
    is_nameless,
    key,
    names_time,
)
from analysis.reading.timeline import runs_evenly

# Columns that tell the time together.
JOINED = (("year", "quarter"), ("year", "month"), ("year", "month", "day"), ("date", "time"))
CERTAIN_GROUPS = ("runnumber", "runid", "agentid")  # as BehaviorSpace and Mesa name them


@dataclass(frozen=True)
class Roles:
    """The columns that are not series."""

    time: list[str]  # none, one, or a year with its parts
    groups: list[str]
    other_times: list[str]
    parameters: list[str]


def find_roles(frame: pd.DataFrame, selection: Selection) -> Roles:
    """The roles of the columns: as the user gave them, or else by their names and values."""
    asked = {find_column(name, frame) for name in selection.columns}
    groups = [find_column(name, frame) for name in selection.group]
    named = [name for name in _named_groups(frame) if name not in asked]
    free = [name for name in frame if name not in groups and name not in asked]
    clocks = _time_columns(frame, free, groups or named)
    if selection.time is None:
        time = _finest_time(frame, clocks, groups or named)
    else:
        time = [] if selection.ignores_time else [find_column(selection.time, frame)]
    if not groups:
        groups = [name for name in named if name not in time]
        if not time and groups and not frame.duplicated(groups).any():
            clocks, groups = clocks + groups, []  # they only number the rows
        if time and groups and not frame.duplicated(time).any():
            groups = [name for name in groups if not _comes_and_goes(frame[name])]
        if time and not groups:
            labels = [name for name in free if name not in clocks or key(name) == "iteration"]
            groups = _unnamed_group(frame, time, [name for name in labels if name not in time])
    taken = {*time, *groups, *asked}
    parameters = [name for name in _parameters(frame) if name not in taken and name not in clocks]
    return Roles(time, groups, [name for name in clocks if name not in taken], parameters)


def _named_groups(frame: pd.DataFrame) -> list[str]:
    """The run and the agent. A second name for either counts if it tells more of them apart."""
    groups: list[str] = []
    keys = {key(name): name for name in frame}
    for family in (RUN_NAMES, AGENT_NAMES):
        for name in (keys[known] for known in family if known in keys):
            # A label that never comes twice numbers the rows; but a run of one row is still a run.
            if frame[name].duplicated().any() or key(name) in CERTAIN_GROUPS:
                is_second = groups and key(groups[-1]) in family
                if not is_second or _count(frame, [*groups, name]) > _count(frame, groups):
                    groups.append(name)
    return groups


def _comes_and_goes(column: pd.Series) -> bool:
    """Whether labels return after others, as does a measure: which agent won each step, say."""
    return bool((column != column.shift()).sum() > column.nunique(dropna=False))


def _count(frame: pd.DataFrame, names: list[str]) -> int:
    return int(frame.groupby(names, dropna=False, observed=True, sort=False).ngroups)


def _time_columns(frame: pd.DataFrame, free: list[str], groups: list[str]) -> list[str]:
    """Every column that tells the time or counts the rows, the likeliest time axis first."""
    order = {name: rank for rank, name in enumerate(TIME_NAMES + POSSIBLE_TIME_NAMES)}
    words = set(frame.select_dtypes(exclude=["number", "bool"]))
    first = frame.columns[0] if frame.shape[1] > 1 else None
    has_header = not all(map(is_nameless, frame))
    found: dict[str, float] = {}
    for name in free:
        if key(name) in TIME_NAMES or (names_time(name) and _runs_like_time(frame, name, groups)):
            found[name] = order[key(name)]
        elif name in words and holds_dates(frame[name]):
            found[name] = order["date"] + 0.5
        elif name not in groups and (name == first or (has_header and is_nameless(name))):
            restarts = has_header and is_nameless(name) and _runs_like_time(frame, name, groups)
            if restarts or runs_evenly(frame[name].to_numpy()):
                found[name] = len(order)
    if any(key(name) == "year" for name in found):
        found |= {n: order[key(n)] for n in free if key(n) in ("quarter", "month", "day")}
    return sorted(found, key=found.__getitem__)


def _runs_like_time(frame: pd.DataFrame, name: str, groups: list[str]) -> bool:
    """Whether the values go one way in each group, or are a count. T, a temperature, must count."""
    column = frame[name]
    if column.dtype.kind not in "iuf":
        return holds_dates(column)
    numbers = column.astype(float)
    steps = (numbers.groupby([frame[g] for g in groups]) if groups else numbers).diff().dropna()
    moves = steps[steps != 0]
    if not len(moves):
        return bool(steps.empty)
    if len(moves) < len(steps) / 2 and np.ptp(numbers.value_counts().to_numpy()) > len(moves):
        return False  # it settles, as a series that converges does
    if name != "T" and max((moves > 0).mean(), (moves < 0).mean()) >= 0.9:
        return True
    distinct = np.unique(numbers.dropna())
    return not frame.duplicated([*groups, name]).any() and runs_evenly(distinct)


def _finest_time(frame: pd.DataFrame, clocks: list[str], groups: list[str]) -> list[str]:
    """The first choice of time under which no moment comes twice, or else the first choice."""
    keys = {key(name): name for name in clocks}
    choices = [[name] for name in clocks if not is_nameless(name)] or [[n] for n in clocks]
    choices += [[keys[part] for part in parts] for parts in JOINED if set(parts) <= set(keys)]
    if len(choices) < 2:
        return choices[0] if choices else []
    if key(choices[0][0]) in ("step", "tick"):
        return choices[0]
    return max(choices, key=lambda choice: _count(frame, groups + choice))


def _unnamed_group(frame: pd.DataFrame, time: list[str], free: list[str]) -> list[str]:
    """In a long table, the column (a country, a scenario) that tells apart rows of one time."""
    if frame.duplicated(time).mean() < 0.3:
        return []
    most = frame.groupby(time).size().max()
    fitting = [
        name
        for name in free[:50]
        if frame[name].nunique() <= 2 * most and not frame.duplicated([*time, name]).any()
    ]
    # Several may fit, as a name and its code do. They must then split the rows alike.
    alike = fitting and all(_count(frame, fitting) == frame[name].nunique() for name in fitting)
    return fitting if alike else []


def _parameters(frame: pd.DataFrame) -> list[str]:
    """The settings of each run, in the tables of BehaviorSpace and of Mesa's `batch_run`."""
    names = list(frame)
    marks = [i for i, name in enumerate(names) if name.lower() in ("[run number]", "[step]")]
    if len(marks) == 2:
        return names[marks[0] + 1 : marks[1]]
    if {"RunId", "iteration", "Step"} <= set(names):
        runs = frame.groupby("RunId")
        others = [name for name in names if name not in ("RunId", "Step", "AgentID")]
        return [name for name in others if runs[name].nunique(dropna=False).max() == 1]
    return []
