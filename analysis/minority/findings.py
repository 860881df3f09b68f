"""What classifying a game returns: text, tables, JSON and a figure, from one result."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis.dynamics.results import Readable
from des_socsim.trace import Trace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_ROWS = 400  # of a printed table; `tables` and `to_json` have them all


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Readable, ABC):
    """The base of the results for a whole game, a turn and an agent."""

    trace: Trace

    @abstractmethod
    def lines(self) -> list[str]:
        """The main findings, in sentences."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables under their titles."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """Everything found, in plain types. Null stands for no period, or an exponent of −inf."""

    @abstractmethod
    def figure(self) -> "Figure":
        """A sheet of figures."""

    def __str__(self) -> str:
        tables = [
            f"{title}\n{_shown(table).to_string(index=False, max_rows=MAX_ROWS)}"
            for title, table in self.tables().items()
        ]
        return "\n\n".join(["\n".join(self.lines()), *tables])

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.lines()[0]}>"

    def _repr_html_(self) -> str:
        parts = [f"<p>{escape(line)}</p>" for line in self.lines()]
        for title, table in self.tables().items():
            parts += [f"<h4>{escape(title)}</h4>", _shown(table).to_html(index=False, max_rows=60)]
        return "\n".join(parts)


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows for JSON, with underscores in the names."""
    named = table.rename(columns=lambda name: name.replace(" ", "_").replace("-", "_"))
    return json.loads(named.to_json(orient="records", double_precision=15))


def periods(values: Any) -> Any:
    """A column of periods, in which 0 becomes a missing value."""
    column = pd.array(values, dtype="Int64")
    column[column == 0] = pd.NA
    return column


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    def text(value: Any, name: str) -> str:
        if pd.isna(value):
            return "-"
        if isinstance(value, float):
            return f"{value:.4f}" if "exponent" in name else f"{value:.1f}"
        return str(value)

    return pd.DataFrame({name: [text(value, name) for value in table[name]] for name in table})
