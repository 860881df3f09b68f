"""How results about a space print, and show in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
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


def percent(share: float) -> str:
    """A share in whole per cent, with a decimal where that would read as none or all."""
    if pd.isna(share):
        return "-"
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"


def _aligned(table: pd.DataFrame) -> str:
    """Plain text with words to the left and figures to the right, however long the words."""
    columns = []
    for name, column in table.items():
        cells = [str(name), *map(str, column)]
        has_words = any(cell[:1].isalpha() for cell in cells[1:])
        width = max(map(len, cells))
        columns.append([cell.ljust(width) if has_words else cell.rjust(width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
