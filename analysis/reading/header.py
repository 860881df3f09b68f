"""Which row of a table names its columns, among titles, units and preambles."""

from collections import Counter
from itertools import pairwise

from analysis.reading.cells import is_missing, is_value
from analysis.reading.names import names_time

Rows = dict[int, list[str]]  # the cells of each line that has any, by its number from 1


def find_header(rows: Rows, width: int) -> tuple[int | None, int]:
    """The row of names, if there is one, and the first row of data."""
    full = {n: cells for n, cells in rows.items() if len(cells) == width}
    columns = zip(*[cells for cells in later_rows(rows) if len(cells) == width], strict=True)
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


def later_rows(rows: Rows) -> list[list[str]]:
    """The second half of the rows, which is past any title."""
    return list(rows.values())[len(rows) // 2 :]


def counts_up(cells: list[str]) -> bool:
    """Whether the cells are rising whole numbers, as a column that numbers the rows is."""
    return all(map(str.isdecimal, cells)) and all(int(a) < int(b) for a, b in pairwise(cells))


def _is_numbered_header(full: Rows, words: int) -> bool:
    """Whether the first row names its columns mostly by numbers, as pandas does by default."""
    first, *rest = full.values()
    counted = [str(i) for i in range(len(first))]
    fractions_follow = any("." in cell for cells in rest for cell in cells[1:])
    return bool(
        words
        or (first[0] == "" and counts_up([cells[0] for cells in rest]))
        or (first[0] == "" and len(first) > 3 and counts_up(first[1:]))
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


def unique_names(names: list[str]) -> list[str]:
    """Every column gets a name of its own."""
    taken: dict[str, None] = {}
    for position, name in enumerate(names, start=1):
        name = name or f"column {position}"
        while name in taken:
            name = f"{name} (column {position})"
        taken[name] = None
    return list(taken)
