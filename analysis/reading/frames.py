"""The series in a table: a column each, for every run or agent, in order of time."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.display.words import first_few
from analysis.reading.dates import column_timeline
from analysis.reading.measured import Dataset, Measured, Selection, check_count
from analysis.reading.names import AGENT_NAMES, find_column, key
from analysis.reading.orientation import runs_across, turned
from analysis.reading.roles import Roles, find_roles
from analysis.reading.timeline import Timeline
from des_socsim.errors import InputError

Groups = list[tuple[str, np.ndarray]]  # each group's name, and its rows in order of time


def series_of_frame(frame: pd.DataFrame, selection: Selection) -> Dataset:
    """The series in a table that `read_table`, Mesa or the user made."""
    facts, frame = frame.attrs, _plain(frame)
    problems = facts.get("problems", {})
    if runs_across(frame, selection):
        frame = _plain(turned(frame, problems))
        facts = {"notes": [*facts.get("notes", []), "time runs across: each row is a series"]}
    roles = find_roles(frame, selection)
    for name in set(roles.time) & set(problems):
        raise InputError(f"in column {name}, {problems[name]}")
    if not roles.time and not roles.groups and (empty := facts.get("empty_rows")):
        frame = frame.reindex(frame.index.union(empty))
    unused = {*roles.time, *roles.groups, *roles.other_times, *roles.parameters}
    columns = list(dict.fromkeys(find_column(name, frame) for name in selection.columns))
    columns = columns or [name for name in frame if name not in unused]
    if not columns:
        raise InputError(
            f"no column is left beside {first_few(list(frame))}; pick one with --column"
        )
    symbolic = {find_column(name, frame) for name in selection.symbolic}

    timeline = column_timeline(frame, roles.time)
    groups = _groups(frame, roles.groups, timeline)
    _check_groups(groups, roles, timeline)
    check_count(len(groups) * len(columns))
    settings = {name: frame[name].to_numpy() for name in roles.parameters}
    series = []
    for name in columns:
        column = frame[name]
        is_symbolic = name in symbolic or column.dtype.kind not in "iuf"
        problem = problems.get(name) or _fault_in_words(column)
        if problem and name not in symbolic:
            series.append(Measured.unusable(name, problem))
            continue
        values, missing = _values(column), column.isna().to_numpy()
        for group, rows in _groups_of_model_variable(frame, name, roles, timeline) or groups:
            times = timeline[rows] if roles.time else _counted(timeline, rows)
            parameters = {title: cells.item(rows[0]) for title, cells in settings.items()}
            whole = Measured(name, values[rows], times, is_symbolic, group, parameters)
            series.append(whole.unbroken(missing[rows], longest=selection.longest_stretch))
    notes = facts.get("notes", []) + _notes(frame, roles, len(groups), selection)
    if symbols := list(dict.fromkeys(one.column for one in series if one.symbolic)):
        notes.append(f"read as symbols, not numbers: {first_few(symbols)}")
    return Dataset(series, notes)


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """A table whose names are text, and whose index holds nothing but numbers of rows."""
    if frame.empty:
        raise InputError("the table is empty")
    frame = frame.copy(deep=False)
    frame.attrs = {}  # pandas would copy them at every step
    if frame.index.name != "row":
        is_default = frame.index.name is None and frame.index.equals(pd.RangeIndex(len(frame)))
        is_repeated = any(name in frame for name in frame.index.names)
        frame = frame.reset_index(drop=is_default or is_repeated)
    frame.columns = pd.Index([str(name) for name in frame])
    if frame.columns.has_duplicates:
        raise InputError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]}")
    return frame.infer_objects()


def _values(column: pd.Series) -> np.ndarray:
    if column.dtype.kind not in "iufb":
        return np.asarray(column.astype(str), dtype=object)
    return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()


def _counted(timeline: Timeline, rows: np.ndarray) -> Timeline:
    return replace(timeline[rows], positions=np.arange(len(rows)))


def _groups(frame: pd.DataFrame, names: list[str], timeline: Timeline) -> Groups:
    if not names:
        return [("", np.argsort(timeline.positions, kind="stable"))]
    codes = frame.groupby(names, dropna=False, observed=True).ngroup().to_numpy()
    order = np.lexsort((timeline.positions, codes))
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    check_count(len(starts))
    titles = [{"runnumber": "run"}.get(key(name), name) for name in names]
    labels = [
        ", ".join(f"{title} {_label(value)}" for title, value in zip(titles, values, strict=True))
        for values in frame[names].iloc[order[starts]].itertuples(index=False)
    ]
    return list(zip(labels, np.split(order, starts[1:]), strict=True))


def _label(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _check_groups(groups: Groups, roles: Roles, timeline: Timeline) -> None:
    """Refuse a table that holds no series, or whose series are not told apart."""
    if roles.groups and all(len(rows) == 1 for _, rows in groups):
        raise InputError(
            f"it holds each run's last step only (one row for each {first_few(roles.groups)}), "
            "so there is no series; record the measures at every step"
        )
    if not roles.time:
        return
    repeats = [np.flatnonzero(np.diff(timeline.positions[rows]) == 0) for _, rows in groups]
    if sum(map(len, repeats)) >= 0.3 * len(timeline):
        rows, first = next((g[1], at[0]) for g, at in zip(groups, repeats, strict=True) if len(at))
        raise InputError(
            f"{timeline[rows].describe_break(first)}, as most times do; name the columns that "
            "tell the series apart with --group, or another time with --time"
        )


def _groups_of_model_variable(
    frame: pd.DataFrame, name: str, roles: Roles, timeline: Timeline
) -> Groups | None:
    """Mesa's `batch_run` repeats a model's variable for every agent. That is one series a run."""
    runs = [group for group in roles.groups if key(group) not in AGENT_NAMES]
    if runs != ["RunId"] or "AgentID" not in roles.groups:
        return None
    if list(frame).index(name) > list(frame).index("AgentID"):
        return None
    once = np.flatnonzero(~frame.duplicated([*runs, *roles.time, name]))
    return [(run, once[rows]) for run, rows in _groups(frame.iloc[once], runs, timeline[once])]


def _fault_in_words(column: pd.Series) -> str | None:
    """Why words are no series of symbols: they are prose, or a slip would break their cycle."""
    if column.dtype.kind != "O":
        return None
    counts = Counter(column.dropna().astype(str).value_counts().to_dict())
    if sum(count == 1 for count in counts.values()) > counts.total() / 2:
        row, cell = next((n, str(cell)) for n, cell in column.items() if counts[str(cell)] == 1)
        return (
            f"it holds text that seldom repeats, such as {cell[:30]!r} "
            f"in row {row}; write numbers without units, or pass --symbolic"
        )
    usual: dict[str, str] = {}
    for symbol, count in counts.most_common():
        first = usual.setdefault(symbol.casefold().rstrip("."), symbol)
        if first != symbol and count <= 2 and counts[first] >= 20:
            return (
                f"row {(column.astype(str) == symbol).idxmax()} has {symbol!r} where others have "
                f"{first!r}; spell them alike, or pass --symbolic if they are two symbols"
            )
    return None


def _notes(frame: pd.DataFrame, roles: Roles, groups: int, selection: Selection) -> list[str]:
    notes = [
        f"time is {first_few(roles.time)}"
        if roles.time
        else "no time column: samples are taken in their order"
    ]
    first = frame.iloc[:, 0]
    only_rises = first.dtype.kind in "iuf" and first.is_monotonic_increasing and first.is_unique
    if only_rises and frame.shape[1] > 1 and not (roles.time or selection.time):
        notes.append(f"{first.name} only rises; if it is the time, name it with --time")
    if roles.groups:
        notes.append(f"a series for each {first_few(roles.groups)}: {groups:,} of them")
    if roles.other_times:
        notes.append(f"times or row numbers, not series: {first_few(roles.other_times)}")
    if roles.parameters:
        notes.append(f"parameters of the runs, not series: {first_few(roles.parameters)}")
    return notes
