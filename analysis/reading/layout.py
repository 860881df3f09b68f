"""Where the table lies in a text: its separator, its header, and its first row of data."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from analysis.reading.cells import decimal_mark, is_missing, is_value, tidy
from analysis.reading.names import names_time
from des_socsim.errors import InputError

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
NO_SEPARATOR = "\x1f"  # a character that no text holds, for a single column
MOST_COLUMNS = 100_000
SAMPLE_LINES, SAMPLE_CHARACTERS = 400, 300_000
# A spreadsheet's "#DIV/0!" and a colour's "#ff0000" are cells.
COMMENT = re.compile(r"^(?:#+(?:[^\S\n].*)?|% .*|```.*|[|: ]*---[-|: ]*)$", re.MULTILINE)

Rows = dict[int, list[str]]  # the cells of each line that has any, by its number from 1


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

    header, first = _find_header(rows, width)
    names = rows[header] if header else []
    if not header and first > 1 and COMMENT.match(lines[first - 2]):  # as numpy.savetxt writes it
        commented = _cells([tidy(lines[first - 2].lstrip("#% "))], separator).get(1, [])
        if len(commented) == width:
            header, names = first - 1, commented
    body = [cells for number, cells in rows.items() if number >= first]
    is_one_short = len(names) == width - 1 and any(cells[-1] for cells in body)
    if is_one_short and _counts_up([cells[0] for cells in body]):
        names = ["", *names]  # R leaves its row numbers without a heading
    data = ((n, cell) for n, cells in rows.items() if n >= first for cell in cells)
    return Layout(
        separator=separator,
        decimal=decimal or decimal_mark(data, separator),
        names=_unique([*names, *[""] * (width - len(names))]),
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


def _later(rows: Rows) -> list[list[str]]:
    """The second half of the rows, which is past any title."""
    return list(rows.values())[len(rows) // 2 :]


def _usual_width(rows: Rows) -> int:
    widths = Counter(len(cells) for cells in _later(rows))
    return max(widths, key=lambda width: (widths[width], width))


def _split(lines: list[str]) -> tuple[str, Rows]:
    """The first separator that cuts most rows into the same number of cells."""
    fitting = {}
    for separator in SEPARATORS:
        if any(separator in line for line in lines) and (rows := _cells(lines, separator)):
            width, later = _usual_width(rows), _later(rows)
            if width > 1 and sum(len(cells) > 1 for cells in later) >= 0.6 * len(later):
                fitting[separator] = rows
    if " " in fitting:
        cells = [cell for cells in _later(fitting[" "]) for cell in cells]
        plain_numbers = all(re.fullmatch(r"-?\d+(,\d+)?", cell) for cell in cells)
        if plain_numbers and "\t" not in fitting:
            return " ", fitting[" "]  # any commas are decimal marks
        if not any(map(is_value, cells)):
            del fitting[" "]  # words with spaces in them
    for separator, rows in fitting.items():
        return separator, rows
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
    if (above and len(above[-1]) == 2) or _counts_up([rows[n][0] for n in pairs]):
        return False
    if decimal is None and not above:
        raise InputError(
            f"row {row} holds {pairs[row]}, which may be one number or two; "
            "pass --decimal , for one or --decimal . for two"
        )
    return decimal != "."


def _counts_up(cells: list[str]) -> bool:
    return all(map(str.isdecimal, cells)) and all(int(a) < int(b) for a, b in pairwise(cells))


def _find_header(rows: Rows, width: int) -> tuple[int | None, int]:
    """The row of names, if there is one, and the first row of data."""
    full = {n: cells for n, cells in rows.items() if len(cells) == width}
    columns = zip(*[cells for cells in _later(rows) if len(cells) == width], strict=True)
    numeric = [
        i
        for i, column in enumerate(columns)
        if sum(map(is_value, column)) > sum(not is_missing(cell) for cell in column) / 2
    ]
    if not numeric:
        return _header_above_words(full)

    def count(cells: list[str]) -> tuple[int, int]:
        """How many values, and how many words, stand where values belong."""
        present = [cells[i] for i in numeric if i < len(cells) and not is_missing(cells[i])]
        values = sum(map(is_value, present))
        return values, len(present) - values

    # A preamble may hold a row or two of numbers, so the data start where three follow each other.
    above, run = [], 0
    for number, cells in rows.items():
        values, words = count(cells)
        run = run + 1 if values > words else 0
        if run == (3 if width > 1 else 1):
            break
        is_names = words > 0 and (values == 0 or names_time(cells[0]))
        is_units = values == 0 and "-" in cells and number - 1 in above and width > 1
        if is_names or is_units:
            above.append(number)
    if not above:
        first = next(iter(full))
        return (
            (first, first + 1)
            if _is_numbered_header(full, count(full[first])[1])
            else (None, first)
        )

    def merit(number: int) -> tuple[bool, bool, int, int]:
        """Names beat a title above them and units below."""
        cells = rows[number]
        plain = {cell for cell in cells if cell and cell[0] != "(" and not is_value(cell)}
        return len(cells) >= width, width > 1 and any(map(names_time, cells)), len(plain), number

    header = max(above, key=merit)
    if header != above[-1] and any(header < n < above[-1] for n in rows if n not in above):
        header = above[-1]  # the better row heads some other block
    if len(rows[header]) < width - 1 or (len(rows[header]) == 1 < width and header + 1 not in rows):
        return None, above[-1] + 1
    return header, above[-1] + 1


def _is_numbered_header(full: Rows, words: int) -> bool:
    """Whether the first row names its columns mostly by numbers, as pandas does by default."""
    first, *rest = full.values()
    counted = [str(i) for i in range(len(first))]
    fractions_follow = any("." in cell for cells in rest for cell in cells[1:])
    return bool(
        words
        or (first[0] == "" and _counts_up([cells[0] for cells in rest]))
        or (first[0] == "" and len(first) > 3 and _counts_up(first[1:]))
        or (first == counted and fractions_follow)
    )


def _header_above_words(full: Rows) -> tuple[int | None, int]:
    """Among symbols, a header is a row at the top whose cells never come again."""
    counts = Counter(pair for cells in full.values() for pair in enumerate(cells))
    numbers = list(full)
    recurring = [n for n in numbers[:5] if all(counts[pair] > 1 for pair in enumerate(full[n]))]
    above = [n for n in numbers if n < recurring[0]] if recurring else numbers[:1]
    if len(full[numbers[0]]) > 1:
        above = [n for n in above if all(full[n][1:])][:1] or above[-1:]
    return (above[-1], above[-1] + 1) if above else (None, numbers[0])


def _unique(names: list[str]) -> list[str]:
    """Every column gets a name of its own."""
    taken: dict[str, None] = {}
    for position, name in enumerate(names, start=1):
        name = name or f"column {position}"
        while name in taken:
            name = f"{name} (column {position})"
        taken[name] = None
    return list(taken)
