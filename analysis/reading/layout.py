"""Where the table lies in a text: its separator, its header, and its first row of data."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from analysis.reading.cells import decimal_mark, is_value, tidy
from analysis.reading.header import Rows, counts_up, find_header, later_rows, unique_names
from des_socsim.errors import InputError

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
NO_SEPARATOR = "\x1f"  # a character that no text holds, for a single column
MOST_COLUMNS = 100_000
SAMPLE_LINES, SAMPLE_CHARACTERS = 400, 300_000
# A spreadsheet's "#DIV/0!" and a colour's "#ff0000" are cells.
COMMENT = re.compile(r"^(?:#+(?:[^\S\n].*)?|% .*|```.*|[|: ]*---[-|: ]*)$", re.MULTILINE)


@dataclass(frozen=True)
class Layout:
    """How to read a text. Rows are numbered from 1, as an editor or a spreadsheet shows them."""

    separator: str
    decimal: str
    names: list[str]
    header_row: int | None
    first_row: int
    skipped: list[int]  # rows of text above the data, other than the header


def find_layout(text: str, decimal: str | None) -> Layout:
    """Work out the layout from the first lines."""
    lines = _first_lines(text)
    # BehaviorSpace's preamble has rows of numbers, and may be longer than its table.
    preamble = next((i for i, line in enumerate(lines[:9]) if "[run number]" in line.lower()), 0)
    lines[:preamble] = [""] * preamble
    separator, rows = _split(lines)
    if not rows:
        raise InputError("it holds no data")
    if separator == "," and _is_one_column_with_decimal_commas(rows, decimal):
        separator, rows, decimal = NO_SEPARATOR, _cells(lines, NO_SEPARATOR), ","
    width = _usual_width(rows)
    if width > MOST_COLUMNS:
        raise InputError(f"it has {width:,} columns, and the limit is {MOST_COLUMNS:,}")

    header, first = find_header(rows, width)
    names = rows[header] if header else []
    if not header and first > 1 and COMMENT.match(lines[first - 2]):  # as numpy.savetxt writes it
        commented = _cells([tidy(lines[first - 2].lstrip("#% "))], separator).get(1, [])
        if len(commented) == width:
            header, names = first - 1, commented
    body = [cells for number, cells in rows.items() if number >= first]
    is_one_short = len(names) == width - 1 and any(cells[-1] for cells in body)
    if is_one_short and counts_up([cells[0] for cells in body]):
        names = ["", *names]  # R leaves its row numbers without a heading
    data = ((n, cell) for n, cells in rows.items() if n >= first for cell in cells)
    return Layout(
        separator=separator,
        decimal=decimal or decimal_mark(data, separator),
        names=unique_names([*names, *[""] * (width - len(names))]),
        header_row=header,
        first_row=first,
        skipped=[*range(1, preamble + 1), *(n for n in rows if n < first and n != header)],
    )


def _first_lines(text: str) -> list[str]:
    lines: list[str] = []
    start = 0
    while start < len(text) and len(lines) < SAMPLE_LINES:
        if start > SAMPLE_CHARACTERS and len(lines) > 12:
            break
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        if end - start > 50 * MOST_COLUMNS:
            raise InputError(f"row {len(lines) + 1} is too long; give each time a row of its own")
        lines.append(text[start:end])
        start = end + 1
    return lines


def _cells(lines: list[str], separator: str) -> Rows:
    rows = {}
    for number, line in enumerate(lines, start=1):
        if separator == " ":
            line = line.replace("\t", " ").strip()
        if not COMMENT.match(line):
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            except csv.Error:  # one cell of enormous length, so this is not the separator
                cells = ["?"]
            if any(cells := [tidy(cell) for cell in cells]):
                rows[number] = cells
    return rows


def _usual_width(rows: Rows) -> int:
    widths = Counter(len(cells) for cells in later_rows(rows))
    return max(widths, key=lambda width: (widths[width], width))


def _split(lines: list[str]) -> tuple[str, Rows]:
    """The first separator that cuts most rows into the same number of cells."""
    fitting = {}
    for separator in SEPARATORS:
        if any(separator in line for line in lines) and (rows := _cells(lines, separator)):
            width, later = _usual_width(rows), later_rows(rows)
            if width > 1 and sum(len(cells) > 1 for cells in later) >= 0.6 * len(later):
                fitting[separator] = rows
    if " " in fitting:
        cells = [cell for cells in later_rows(fitting[" "]) for cell in cells]
        plain_numbers = all(re.fullmatch(r"-?\d+(,\d+)?", cell) for cell in cells)
        if plain_numbers and "\t" not in fitting:
            return " ", fitting[" "]  # any commas are decimal marks
        if not any(map(is_value, cells)):
            del fitting[" "]  # words with spaces in them
    if fitting:
        return next(iter(fitting.items()))
    return NO_SEPARATOR, _cells(lines, NO_SEPARATOR)


def _is_one_column_with_decimal_commas(rows: Rows, decimal: str | None) -> bool:
    """Whether "0,25" is one number. It is two under a header of two names, or after a counter."""
    pairs = {n: ",".join(cells) for n, cells in rows.items() if is_value(cells[0])}
    if not pairs or not all(
        re.fullmatch(r"-?\d+(,\d+([eE][-+]?\d+)?)?", p) for p in pairs.values()
    ):
        return False
    row = next(iter(pairs))
    above = [cells for n, cells in rows.items() if n < row]
    if (above and len(above[-1]) == 2) or counts_up([rows[n][0] for n in pairs]):
        return False
    if decimal is None and not above:
        raise InputError(
            f"row {row} holds {pairs[row]}, which may be one number or two; "
            "pass --decimal , for one or --decimal . for two"
        )
    return decimal != "."
