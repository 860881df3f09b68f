"""The error that bad input raises."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """Input that cannot be used. Its one line names the thing, the cause and the way out."""


def unknown_name(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one or else the choices."""
    choices = {choice.lower(): choice for choice in known}
    if nearest := get_close_matches(str(name).lower(), choices, n=1):
        return InputError(f"unknown {what} {name!r}; did you mean {choices[nearest[0]]}?")
    shown = list(choices.values())
    listed = ", ".join(shown[:30]) + (", ..." if len(shown) > 30 else "")
    return InputError(f"unknown {what} {name!r}; choose from {listed}")


def whole_number(name: str, value: Any, *, least: int, most: float = math.inf) -> int:
    """`value` as an int, or an error if it is not a whole number from `least` to `most`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        limits = f"{least} or more" if most == math.inf else f"from {least:,} to {most:,}"
        shown = repr(value) if isinstance(value, str) else value
        raise InputError(f"{name} is {shown}; it is a whole number, {limits}")
    return int(value)
