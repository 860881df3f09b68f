"""Tables in which time runs across, with a series in each row."""

import pandas as pd

from analysis.reading.arrays import FEW
from analysis.reading.cells import is_value
from analysis.reading.measured import Selection
from analysis.reading.names import is_nameless
from des_socsim.errors import InputError


def runs_across(frame: pd.DataFrame, selection: Selection) -> bool:
    """Whether time runs along the rows. Only a wide table without names of series may do so."""
    if selection.time_axis not in (None, 0, 1):
        raise InputError("--time-axis is 0 if time runs down a table, and 1 if it runs across")
    if selection.time_axis is not None:
        return selection.time_axis == 1
    rows, columns = frame.shape
    first, *others = frame
    is_unnamed = all(is_nameless(name) or is_value(name) for name in others)
    is_labelled = is_nameless(first) or is_value(first) or frame[first].dtype.kind == "O"
    if selection.time or columns <= max(rows, FEW) or not (is_unnamed and is_labelled):
        return False
    if rows > FEW:
        raise InputError(
            f"it has {rows:,} rows and {columns:,} columns without names; pass --time-axis 0 "
            "if each column is a series, or --time-axis 1 if each row is"
        )
    return True


def turned(frame: pd.DataFrame, problems: dict[str, str]) -> pd.DataFrame:
    """The table with its rows as columns. A first column of labels names them."""
    for name, problem in problems.items():
        raise InputError(f"in {name}, {problem}")
    first, last = frame.columns[0], frame.columns[-1]
    beside_numbers = frame[first].dtype.kind == "O" and frame[last].dtype.kind != "O"
    if beside_numbers or (is_value(last) and not is_value(first)):
        names, frame = frame[first].astype(str).tolist(), frame.iloc[:, 1:]
    else:
        names = [f"row {number}" for number in frame.index]
    table = pd.DataFrame(frame.to_numpy().T, columns=names)
    times = pd.to_numeric(frame.columns, errors="coerce")
    return table if times.hasnans else table.set_axis(times.rename("time"))
