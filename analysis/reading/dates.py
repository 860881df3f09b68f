"""Dates and clock times, however they are spelled, as positions on a timeline."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from analysis.reading.cells import DATE
from analysis.reading.names import is_nameless, key
from analysis.reading.timeline import Timeline
from des_socsim.errors import InputError

# Spellings that pandas does not guess.
OTHER_FORMATS = (
    "%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%y", "%d-%b-%y", "%b-%y", "%b %Y", "%B %Y",
    "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y", "%Y/%m",
    "%Y-%b", "%Y-%B", "%Y-%b-%d", "%Y-%B-%d", "%m/%d/%Y %I:%M %p", "%m/%d/%Y %I:%M:%S %p",
    "%H:%M", "%H:%M:%S", "%H:%M:%S.%f",
)  # fmt: skip
SECONDS = {"day": 86_400, "hour": 3_600, "minute": 60}


def holds_dates(column: pd.Series) -> bool:
    """Whether a column holds dates or clock times, to judge by its first cells."""
    if column.dtype.kind in "iufb":
        return False
    cells = column.dropna().head(20).astype(str)
    return bool(len(cells) and cells.map(DATE.fullmatch).notna().mean() > 0.8)


def column_timeline(frame: pd.DataFrame, time: list[str]) -> Timeline:
    """The time of every row, in the order of the table, from the columns `time` (or none)."""
    rows = frame.index.to_numpy() if frame.index.name == "row" else None
    if not time:
        return replace(Timeline.counting(len(frame)), rows=rows)
    name, column = time[0], frame[time[0]]
    for part in time:
        if (absent := frame[part].isna() | frame[part].isin([np.inf, -np.inf])).any():
            raise InputError(
                f"row {absent.idxmax()} has no {part}; fill it in, delete the row, "
                "or pass --time none"
            )
    if len(time) > 1:
        name, column = "date", _joined(frame, time)
    elif key(name) == "date" and column.dtype.kind in "iuf" and column.between(1e7, 3e7).all():
        column = column.astype(int).astype(str)  # 20240131
    if column.dtype.kind == "m":
        return Timeline(name, column.dt.total_seconds().to_numpy(), "second", rows=rows)
    if column.dtype.kind not in "iuf":
        return replace(date_timeline(name, column), rows=rows)
    name = "step" if is_nameless(name) else name.strip("[]") if name[0] == "[" else name
    return Timeline(name, column.to_numpy(float), name.lower(), rows=rows)


def _joined(frame: pd.DataFrame, time: list[str]) -> pd.Series:
    """One date from a year and its parts, or from a day and a clock time."""
    first, *parts = (frame[name].astype(str).str.removesuffix(".0") for name in time)
    if key(time[0]) != "year":
        return first + " " + parts[0]
    if key(time[1]) == "quarter":
        return first + "-Q" + parts[0].str.lstrip("Qq")
    return first.str.cat([part.str.zfill(2) for part in parts], sep="-")


def date_timeline(name: str, column: pd.Series) -> Timeline:
    """Dates counted in their natural unit, so that months and years are evenly spaced."""
    codes, distinct = pd.factorize(column)
    if isinstance(distinct, pd.DatetimeIndex):
        readings = [distinct]
    else:
        readings = _readings(distinct.astype(str), column)
    positions, unit = _only_reading(readings, column)
    return Timeline(name, positions[codes], unit, labels=np.asarray(distinct.astype(str))[codes])


def _readings(texts: pd.Index, column: pd.Series) -> list[pd.DatetimeIndex]:
    """The dates under each spelling that fits all of them."""
    if re.fullmatch(r"\d{4}[- ]?Q[1-4]", texts[0], re.IGNORECASE):
        texts = texts.str.upper().str.replace(
            r"[- ]?Q([1-4])$", lambda match: f"-{3 * int(match[1]):02}", regex=True
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # that a date cannot have the order asked for
        year_first = re.match(r"\d{4}", texts[0])
        orders = [False] if year_first else [False, True]
        guesses = [guess_datetime_format(texts[0], dayfirst=order) for order in orders]
    spellings = dict.fromkeys([*["ISO8601"] * bool(year_first), *guesses, *OTHER_FORMATS])
    readings = [
        pd.to_datetime(texts, format=spelling, errors="coerce", utc=True)
        for spelling in spellings
        if spelling and pd.notna(pd.to_datetime(texts[0], format=spelling, errors="coerce"))
    ]
    if whole := [reading for reading in readings if not reading.hasnans]:
        return whole
    best = min(readings, key=lambda reading: reading.isna().sum(), default=None)
    place = int((pd.factorize(column)[0] == (0 if best is None else best.isna().argmax())).argmax())
    raise InputError(
        f"row {column.index[place]} has {column.iloc[place]!r} for a time, which is no number and "
        "no date like the others; write dates as 2024-01-31, or pass --time none"
    )


def _only_reading(readings: list[pd.DatetimeIndex], column: pd.Series) -> tuple[np.ndarray, str]:
    """01/02/2024 is read the way that spaces the dates evenly. If neither does, it is refused."""
    counted = [_count(reading) for reading in readings]
    if all(reading.equals(readings[0]) for reading in readings):
        return counted[0]
    even = [pair for pair in counted if not Timeline("", np.sort(pair[0])).breaks().any()]
    if len(even) == 1:
        return even[0]
    raise InputError(
        f"row {column.index[0]} has the date {column.iloc[0]}, and nothing shows whether days or "
        "months come first; write dates as 2024-01-31, or pass --time none"
    )


def _count(dates: pd.DatetimeIndex) -> tuple[np.ndarray, str]:
    if len(dates) > 1 and (dates.day.nunique() == 1 or dates.is_month_end.all()):
        months = np.asarray(dates.year * 12 + dates.month - 1, dtype=float)
        if len(set(months)) == len(dates):
            return (months // 12, "year") if dates.month.nunique() == 1 else (months, "month")
    seconds = np.asarray((dates - dates.min()).total_seconds())
    usual = np.median(np.diff(np.sort(seconds))) if len(dates) > 1 else 0
    unit = next((unit for unit, length in SECONDS.items() if usual >= length), "second")
    return seconds / SECONDS.get(unit, 1), unit
