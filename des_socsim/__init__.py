"""Simulate societies on a SimPy clock at compiled speed."""

from typing import TYPE_CHECKING

from des_socsim.errors import InputError as InputError
from des_socsim.lazy import lazy_exports

if TYPE_CHECKING:
    from des_socsim.trace import Trace as Trace
    from des_socsim.trace import load_trace as load_trace

__version__ = "0.1.0"

_HOMES = {
    "Trace": "des_socsim.trace",
    "load_trace": "des_socsim.trace",
}
__all__ = ["InputError", *_HOMES]
__getattr__ = lazy_exports(__name__, _HOMES)
