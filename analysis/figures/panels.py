"""Figures yet to be drawn, which a sheet and a report each lay out in their own way."""

from collections.abc import Callable
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.figures.style import new_figure

USUAL_HEIGHT = 4.2


class Panel(NamedTuple):
    """A figure to be drawn by `draw(ax=...)`, and the height in inches that it needs."""

    title: str
    draw: Callable[..., Axes]
    height: float = USUAL_HEIGHT


def sheet_of(panels: list[Panel]) -> Figure:
    """The panels in one figure, two to a row."""
    rows = [panels[start : start + 2] for start in range(0, len(panels), 2)]
    heights = [max(panel.height for panel in row) for row in rows]
    figure = new_figure(14, sum(heights))
    cells = figure.add_gridspec(len(rows), 2, height_ratios=heights)
    for position, panel in enumerate(panels):
        ax = figure.add_subfigure(cells[position]).add_subplot()
        panel.draw(ax=ax).set_title(panel.title, loc="left", weight="bold")
    return figure
