"""Analyse series, traces and studies: regimes, exponents, networks and regions."""

from des_socsim.lazy import lazy_exports

_HOMES: dict[str, str] = {}
__all__ = [*_HOMES]
__getattr__ = lazy_exports(__name__, _HOMES)
