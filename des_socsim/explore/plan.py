"""Everything that decides a study's rows, and how the study file records it."""

import platform
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from des_socsim import __version__
from des_socsim.errors import InputError, unknown_name
from des_socsim.explore.climbing import Climb
from des_socsim.explore.designs import Design, Grid, Sample
from des_socsim.explore.dimensions import Dimension, Value, describe, from_description
from des_socsim.explore.notation import command_of
from des_socsim.explore.simulations import Simulation
from des_socsim.explore.spaces import SpaceLike, load_space, split_space

Function = Callable[[dict[str, Any], int], Any]  # (params, seed) -> outcomes


@dataclass(frozen=True)
class Plan:
    """A model, the space that it is explored in, and the design of the runs."""

    function: Function
    varied: dict[str, Dimension]
    fixed: dict[str, Value]
    design: Design

    @property
    def columns(self) -> list[str]:
        """The columns of the study's table that are not outcomes."""
        return ["run", "seed", *self.design.columns, *self.varied, "error"]

    def header(self, path: Path) -> dict[str, Any]:
        """The plan in JSON's types, with the command and the versions that reproduce it."""
        header: dict[str, Any] = {
            "model": name_of(self.function),
            "length": None,
            "parameters": {name: describe(each) for name, each in self.varied.items()},
            "fixed": self.fixed,
            "design": self.design.settings(),
            "seed": self.design.seed,
            "planned": self.design.runs,
            "symbols": {},
            "command": None,
            "versions": {"des-socsim": __version__, "python": platform.python_version()}
            | {name: version(name) for name in ("numpy", "numba", "scipy")},
        }
        if isinstance(self.function, Simulation):
            fields = self.function.parameters.model_fields
            header["length"] = {self.function.about.unit: self.function.length}
            header["symbols"] = {name: field.title for name, field in fields.items() if field.title}
            header["command"] = command_of(
                self.function, self.varied, self.fixed, self.design, path
            )
        return header


def make_plan(
    model: str | Function,
    space: SpaceLike | None,
    settings: Mapping[str, Any],
    seed: int,
    lengths: Mapping[str, int | None],
) -> Plan:
    """Check a user's request. `settings` are those of `Design.settings`."""
    function = _function_of(model, lengths)
    if space is None and model != "stereolab":
        raise InputError(f"{name_of(function)} has no default space; pass one as space=...")
    entries = load_space("paper" if space is None else space, for_grid=settings["method"] == "grid")
    if isinstance(function, Simulation):
        entries = function.complete(entries)
    if settings["method"] == "climb":
        settings = {**settings, "outcome": _objective(function, settings["outcome"])}
    varied, fixed = split_space(entries)
    plan = Plan(function, varied, fixed, _design_of(settings, varied, seed))
    for name in varied:
        if plan.columns.count(name) > 1:
            raise InputError(f"a study has its own column {name!r}; rename that parameter")
    return plan


def stored_plan(path: Path, header: Mapping[str, Any], function: Function | None) -> Plan:
    """The plan of a study file. The file never says what code to run: the caller does."""
    if header["length"] is None and function is None:
        raise InputError(
            f"{path} is a study of your function {header['model']!r}, and a study file holds no "
            "code; in Python, repeat the call that made it, or pass model=your_function"
        )
    if header["length"] is not None and function is not None:
        raise InputError(f"{path} is a study of {header['model']}, so it takes no function")
    varied = {name: from_description(each) for name, each in header["parameters"].items()}
    design = _design_of(header["design"], varied, header["seed"])
    model = function or Simulation.named(header["model"], header["length"])
    return Plan(model, varied, header["fixed"], design)


def name_of(function: Function) -> str:
    """What a study calls its model."""
    if isinstance(function, Simulation):
        return function.name
    inner = getattr(function, "func", function)  # that of a functools.partial
    return getattr(inner, "__name__", type(inner).__name__)


def _function_of(model: str | Function, lengths: Mapping[str, int | None]) -> Function:
    if isinstance(model, str):
        return Simulation.named(model, lengths)
    if isinstance(model, type) or not callable(model):
        raise InputError(
            f'a model is "stereolab", "minority" or a function f(params, seed), not {model!r}'
        )
    for unit, length in lengths.items():
        if length is not None:
            raise InputError(f"{unit} is for a built-in model; put it in your function's space")
    return model


def _objective(function: Function, outcome: str | None) -> str:
    if not isinstance(function, Simulation):
        return outcome or "outcome"
    if outcome is not None and outcome not in function.about.outcomes:
        raise unknown_name("outcome", outcome, function.about.outcomes)
    return outcome or function.about.outcomes[0]


def _design_of(settings: Mapping[str, Any], varied: dict[str, Dimension], seed: int) -> Design:
    sizes = dict(settings)
    method = sizes.pop("method")
    if method == "climb":
        return Climb(varied, seed, **sizes)
    if method == "grid":
        return Grid(varied, seed, sizes["levels"], sizes["replicates"])
    return Sample(varied, seed, method, **sizes)
