"""The options of the commands that analyse a study. Importing them loads nothing heavy."""

from collections.abc import Callable
from typing import Any

import click


def _names(context: click.Context, option: click.Parameter, typed: str | None) -> Any:
    return typed if typed is None or typed == "all" else [n.strip() for n in typed.split(",")]


_STUDY_OPTIONS = (
    click.option("--outcome", metavar="NAME", help="The column to explain.  [default: the first]"),
    click.option(
        "--parameters",
        metavar="A,B,...",
        callback=_names,
        help="The columns to explain it by, or 'all'.",
    ),
    click.option("--top", type=float, help="Seek this share of runs, the highest.  [default: 0.1]"),
    click.option("--bottom", type=float, help="Seek this share of runs, the lowest."),
    click.option("--at-least", type=float, help="Seek the runs with this outcome or more."),
    click.option("--at-most", type=float, help="Seek the runs with this outcome or less."),
    click.option("--equals", metavar="VALUE", help="Seek the runs with this outcome."),
)


def study_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that choose a study's columns, and its runs of interest."""
    for option in reversed(_STUDY_OPTIONS):
        command = option(command)
    return command
