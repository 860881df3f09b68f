"""Simulate societies on a SimPy clock at compiled speed."""

from typing import TYPE_CHECKING

from des_socsim.lazy import lazy_package

if TYPE_CHECKING:
    from des_socsim.clock import Clock as Clock
    from des_socsim.errors import InputError as InputError
    from des_socsim.explore.load import load_study as load_study
    from des_socsim.minority.model import MinorityGame as MinorityGame
    from des_socsim.minority.parameters import MinorityParams as MinorityParams
    from des_socsim.minority.replay import ReplayError as ReplayError
    from des_socsim.minority.replay import replay as replay
    from des_socsim.stereolab.model import StereoLab as StereoLab
    from des_socsim.stereolab.parameters import StereoLabParams as StereoLabParams
    from des_socsim.trace import Trace as Trace
    from des_socsim.trace import load_trace as load_trace

__version__ = "0.1.0"

_NAMES = {
    "clock": ["Clock"],
    "errors": ["InputError"],
    "explore.load": ["load_study"],
    "minority.model": ["MinorityGame"],
    "minority.parameters": ["MinorityParams"],
    "minority.replay": ["ReplayError", "replay"],
    "stereolab.model": ["StereoLab"],
    "stereolab.parameters": ["StereoLabParams"],
    "trace": ["Trace", "load_trace"],
}
__all__, __getattr__, __dir__ = lazy_package(__name__, _NAMES)
