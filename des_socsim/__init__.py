"""Simulate societies on a SimPy clock at compiled speed."""

from typing import TYPE_CHECKING

from des_socsim.errors import InputError as InputError
from des_socsim.lazy import lazy_exports

if TYPE_CHECKING:
    from des_socsim.clock import Clock as Clock
    from des_socsim.stereolab.model import StereoLab as StereoLab
    from des_socsim.stereolab.parameters import StereoLabParams as StereoLabParams
    from des_socsim.trace import Trace as Trace
    from des_socsim.trace import load_trace as load_trace

__version__ = "0.1.0"

_HOMES = {
    "Clock": "des_socsim.clock",
    "StereoLab": "des_socsim.stereolab.model",
    "StereoLabParams": "des_socsim.stereolab.parameters",
    "Trace": "des_socsim.trace",
    "load_trace": "des_socsim.trace",
}
__all__ = ["InputError", *_HOMES]
__getattr__ = lazy_exports(__name__, _HOMES)
