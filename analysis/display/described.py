"""Results made of sentences and tables: how they print, and show in a notebook."""

import re
from abc import ABC, abstractmethod
from html import escape
from textwrap import fill

import pandas as pd

from analysis.display.words import printable

PRINTED_ROWS, NOTEBOOK_ROWS = 400, 60  # a longer table shows only its two ends


class Described(ABC):
    """A result made of sentences and tables."""

    @abstractmethod
    def findings(self) -> list[str]:
        """What the result shows, in plain sentences."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Its tables by title."""

    def shown_tables(self) -> dict[str, pd.DataFrame]:
        """The tables as they are read. A result whose `tables` hold raw numbers rounds them."""
        return self.tables()

    def __repr__(self) -> str:
        sentences = "\n".join(fill(printable(sentence), 100) for sentence in self.findings())
        tables = (f"{title}\n{_aligned(table)}" for title, table in self.shown_tables().items())
        return "\n\n".join([sentences, *tables])

    def _repr_html_(self) -> str:
        parts = [f"<p>{escape(sentence)}</p>" for sentence in self.findings()]
        for title, table in self.shown_tables().items():
            parts.append(f"<h4>{escape(title)}</h4>")
            parts.append(table.to_html(index=False, max_rows=NOTEBOOK_ROWS))
        return "\n".join(parts)


def has_words(column: pd.Series) -> bool:
    """Whether a column reads as words, which go to the left, and not as figures."""
    cells = set(map(str, column)) - {"inf", "-inf"}
    return any(re.search(r"[^\W\d]{2}|^[^\W\d]", cell) for cell in cells)


def _aligned(table: pd.DataFrame) -> str:
    """Plain text with words to the left and figures to the right, however long the words."""
    columns = []
    for name, column in table.items():
        cells = [printable(str(cell)) for cell in (name, *column)]
        if len(column) > PRINTED_ROWS:
            cells[1 + PRINTED_ROWS // 2 : -PRINTED_ROWS // 2] = ["..."]
        width, align = max(map(len, cells)), str.ljust if has_words(column) else str.rjust
        columns.append([align(cell, width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
