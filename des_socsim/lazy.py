"""Exports that load on first use, so that importing a package and `--help` stay instant."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_exports(package: str, homes: dict[str, str]) -> Callable[[str], Any]:
    """A module-level `__getattr__` that imports each name from its module in `homes`."""

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    return load


def lazy_package(
    package: str, names: dict[str, list[str]]
) -> tuple[list[str], Callable[[str], Any], Callable[[], list[str]]]:
    """A package's `__all__`, `__getattr__` and `__dir__`, given the names in each submodule."""
    homes = {name: f"{package}.{module}" for module, held in names.items() for name in held}
    return list(homes), lazy_exports(package, homes), lambda: list(homes)
