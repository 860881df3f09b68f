"""What a column of text holds: numbers, truth values, words, or numbers with a slip."""

import numpy as np
import pandas as pd

from analysis.reading.cells import tidy, to_number


def convert_column(column: pd.Series, decimal: str) -> tuple[pd.Series, str | None]:
    """Numbers if most cells are numbers, else tidy text; and what keeps it from being numbers."""
    codes, distinct = pd.factorize(column)
    cells = [tidy(cell) if isinstance(cell, str) else cell for cell in distinct.tolist()]

    def spread(values: list, dtype: type) -> pd.Series:
        return pd.Series(np.array([*values, np.nan], dtype=dtype)[codes], index=column.index)

    readings = []
    is_code = all(str(cell).isdecimal() for cell in cells)  # whole numbers too long for 64 bits
    is_code = is_code and any(len(str(cell)) > 19 for cell in cells)
    if not is_code and any(_as_number(c, mark) is not None for c in cells[:100] for mark in ".,"):
        for mark in sorted(".,", key=lambda mark: mark != decimal):
            readings.append([_as_number(cell, mark) for cell in cells])
            if None not in readings[-1] and not pd.isna(readings[-1]).all():
                return spread(readings[-1], float), None
    words = spread([np.nan if cell == "" else str(cell) for cell in cells], object)
    if words.isin(["True", "False"]).all():
        return words == "True", None
    if not readings:
        return words, None
    unread = np.array([number is None for number in readings[0]] + [False])[codes]
    is_number = np.array([n is not None and n == n for n in readings[0]] + [False])[codes]
    if not 0 < unread.sum() < is_number.sum():
        return words, None
    row = column.index[unread.argmax()]
    return words, f"row {row} holds {words[row][:40]!r}, which is not a number; correct it"


def _as_number(cell: object, decimal: str) -> float | None:
    """A long file is parsed in parts, so a column of text may hold numbers already."""
    if isinstance(cell, str):
        return to_number(cell, decimal)
    return float(cell) if isinstance(cell, int | float) and not isinstance(cell, bool) else None
