"""What a cell of text holds: a number in either convention, a missing value, or a word."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from des_socsim.errors import InputError

MISSING = ("", "NA", "NaN", "nan", "NAN", "N/A", "n/a", "#N/A", "NULL", "null", "<NA>")
# Among numbers these are missing too, but among words they may be symbols.
_NO_NUMBER = re.compile(r"|[-–—.?]+|n/?a|-?nan|none|null|missing|#[a-z/0]+[!?]?", re.IGNORECASE)
_VALUE = re.compile(r"[-+−(]?[.,]?\d[-\d.,:/+ eETZ%)]*|[-+]?inf(inity)?", re.IGNORECASE)
DATE = re.compile(
    r"(\d{4}[-/]\d\d?([-/]\d\d?)?|\d{4}\.\d\d?\.\d\d?|\d\d?([-/.])\d\d?\3\d{2,4}|\d{4}[- ]?Q[1-4]"
    r"|(\d\d?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ](\d\d?,? )?\d{2,4})"
    r"([T ]\d\d?:\d\d.*)?|\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?",
    re.IGNORECASE,
)


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d+"
    return re.compile(
        rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d+)?|[{decimal}]\d+|\d+\.(?!\d)|inf|infinity)"
        r"(?:e[-+]?\d+)?%?",
        re.IGNORECASE,
    )


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


def tidy(cell: str) -> str:
    """A cell without padding, in one Unicode spelling."""
    return unicodedata.normalize("NFKC", cell).strip()


def is_missing(cell: str) -> bool:
    """Whether a cell among numbers stands for no value."""
    return cell == "<NA>" or _NO_NUMBER.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date, as opposed to a name."""
    return bool(_VALUE.fullmatch(cell) or DATE.fullmatch(cell))


def to_number(cell: str, decimal: str) -> float | None:
    """The number that a cell spells, NaN if it is missing, or None if it is neither."""
    if is_missing(cell):
        return math.nan
    cell = cell.replace("−", "-")
    if not _NUMBER[decimal].fullmatch(cell):
        return None
    digits = re.sub(rf"[^-+\w{decimal}]", "", cell).replace(decimal, ".")
    return float(digits) / (100 if cell.endswith("%") else 1)


def decimal_mark(cells: Iterable[tuple[int, str]], separator: str) -> str:
    """The decimal mark that these (row, cell) pairs use. "1,234" alone does not tell."""
    votes: Counter[str] = Counter()
    doubtful = None
    for row, cell in cells:
        if "," in cell or "." in cell:
            marks = [mark for mark in ".," if _NUMBER[mark].fullmatch(cell.replace("−", "-"))]
            if len(marks) == 1:
                votes.update(marks)
            elif marks and ("," in cell or separator == ";"):
                doubtful = doubtful or (row, cell)
    if doubtful and not votes:
        row, cell = doubtful
        raise InputError(
            f"row {row} holds {cell}, whose mark may be for decimals or for thousands; "
            "give the decimal mark with --decimal . or --decimal ,"
        )
    return max(".,", key=votes.__getitem__)
