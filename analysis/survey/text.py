"""Results as text: aligned tables for people, and strict JSON for programs."""

import json
import math
import shutil
import sys
import textwrap
from typing import Any

Row = dict[str, str]

NARROWEST = 36  # the least width to which the last column is wrapped


def text_table(rows: list[Row]) -> str:
    """Rows under their headings, without empty columns. On a terminal the last column wraps."""
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    headings.sort(key=lambda heading: heading == "evidence")
    headings = [heading for heading in headings if any(row.get(heading) for row in rows)]
    lines = [
        [*map(printable, headings)],
        *([printable(row.get(heading, "")) for heading in headings] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)][:-1]
    indent = sum(widths) + 2 * len(widths)
    room = max(shutil.get_terminal_size().columns - indent, NARROWEST)
    written = []
    for *cells, last in lines:
        start = "".join(f"{cell:<{width}}  " for cell, width in zip(cells, widths, strict=True))
        if sys.stdout.isatty():
            last = ("\n" + " " * indent).join(textwrap.wrap(last, room))
        written.append((start + last).rstrip())
    return "\n".join(written)


def printable(text: str) -> str:
    """A user's text with its control characters spelled out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def strict_json(value: Any) -> str:
    """JSON that any parser takes: NaN and infinity become null."""
    return json.dumps(_plain(value), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
