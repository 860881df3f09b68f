"""Options that several analysis commands share. Importing them loads nothing heavy."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from des_socsim.terminal import overwrite_option

METHODS = ("jacobian", "rosenstein", "eckmann")

decimal_option = click.option(
    "--decimal",
    type=click.Choice([".", ","]),
    help="The decimal mark of a text file in which it is ambiguous.",
)

_READING_OPTIONS = (
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="NAME",
        help="Only this column, array or series. Repeat it for more.",
    ),
    click.option(
        "--time",
        metavar="NAME",
        help="The time column, or 'none' to take the rows as evenly spaced in their order.",
    ),
    click.option(
        "--group",
        multiple=True,
        metavar="NAME",
        help="A column that tells runs or agents apart. Repeat it for more.",
    ),
    click.option(
        "--symbolic",
        multiple=True,
        metavar="NAME",
        help="A column whose numbers are only labels. Repeat it for more.",
    ),
    click.option("--time-axis", type=int, help="The axis along which time runs: 0 down, 1 across."),
    decimal_option,
    click.option(
        "--longest-stretch",
        is_flag=True,
        help="Of a series with gaps, analyse the longest unbroken part.",
    ),
    click.option(
        "--dt",
        type=float,
        help="The time between samples, for exponents.  [default: from the time column, or 1]",
    ),
)
_SERIES_OPTIONS = (
    click.argument("file", type=click.Path(path_type=Path)),
    *_READING_OPTIONS,
    click.option(
        "--method",
        type=click.Choice(METHODS, case_sensitive=False),
        default=METHODS[0],
        show_default=True,
        help="The estimator of exponents.",
    ),
    click.option("--turn", type=int, help="One turn of a minority game, in detail."),
    click.option("--agent", type=int, help="One agent of a trace, in detail."),
    click.option("--json", "as_json", is_flag=True, help="Print JSON in place of a table."),
    click.option(
        "--plot",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Also draw the diagnostic figures, as .png, .pdf or .svg.",
    ),
    overwrite_option,
)


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that say how to read series from a file."""
    return _decorated(command, _READING_OPTIONS)


def series_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The file and all the options of the commands that analyse series."""
    return _decorated(command, _SERIES_OPTIONS)


def _decorated(command: Callable[..., Any], options: tuple) -> Callable[..., Any]:
    for option in reversed(options):
        command = option(command)
    return command
