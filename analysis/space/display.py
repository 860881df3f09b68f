"""How results about a space print, and show in a notebook."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from html import escape
from textwrap import fill

import pandas as pd


class Described(ABC):
    """A result made of sentences and tables."""

    @abstractmethod
    def findings(self) -> list[str]:
        """What the result shows, in plain sentences."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Its tables by title, formatted for reading."""

    def __repr__(self) -> str:
        sentences = "\n".join(fill(sentence, 100) for sentence in self.findings())
        tables = (f"{title}\n{_aligned(table)}" for title, table in self.tables().items())
        return "\n\n".join([sentences, *tables])

    def _repr_html_(self) -> str:
        parts = [f"<p>{escape(sentence)}</p>" for sentence in self.findings()]
        for title, table in self.tables().items():
            parts += [f"<h4>{escape(title)}</h4>", table.to_html(index=False)]
        return "\n".join(parts)


def listed(items: Iterable[object]) -> str:
    """The items as in a sentence: "a, b and c"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def reading_notes(notes: Sequence[str]) -> list[str]:
    """A reader's remarks on a file as one sentence, or none."""
    return [f"Read {'; '.join(notes)}."] if notes else []


def percent(share: float) -> str:
    """A share in whole per cent, with a decimal where that would read as none or all."""
    if pd.isna(share):
        return "-"
    margin = min(share, 1 - share)
    if 0 < margin < 0.001:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < margin < 0.01 else f"{share:.0%}"


def has_words(column: pd.Series) -> bool:
    """Whether a column reads as words, which go to the left, and not as figures."""
    return any(re.search(r"[^\W\d]{2}|^[^\W\d]", str(cell)) for cell in column)


def _aligned(table: pd.DataFrame) -> str:
    """Plain text with words to the left and figures to the right, however long the words."""
    columns = []
    for name, column in table.items():
        cells = [str(name), *map(str, column)]
        width, align = max(map(len, cells)), str.ljust if has_words(column) else str.rjust
        columns.append([align(cell, width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
