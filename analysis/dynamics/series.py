"""Turn what users pass into checked arrays, or say why that cannot be done."""

import math
from numbers import Real
from typing import Any

import numpy as np

from des_socsim.errors import InputError

MIN_SAMPLES = 8
MAX_SAMPLES = 50_000_000
MAX_VARIABLES = 12


def as_array(values: Any) -> np.ndarray:
    """`values` as an array, without a copy where possible. Masked entries become NaN."""
    if isinstance(values, str | bytes):
        raise InputError("the series is a piece of text; pass its values as a list or an array")
    if not hasattr(values, "__len__") and not hasattr(values, "__array__"):
        raise InputError(f"the series is a {type(values).__name__}; pass a list or an array")
    if getattr(values, "ndim", 1) == 1:
        check_length(len(values))
    if isinstance(values, np.ma.MaskedArray):
        return values.astype(float).filled(np.nan)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("the series has rows of unequal length; give one value a step") from None
    if array.ndim == 0:
        raise InputError(f"the series is a single {type(values).__name__}; pass a list or an array")
    return array


def check_length(length: int) -> None:
    """Refuse a series that is too short to show anything, or too long to hold."""
    if length == 0:
        raise InputError("the series is empty")
    if length < MIN_SAMPLES:
        raise InputError(f"the series is too short: {length} of at least {MIN_SAMPLES} samples")
    if length > MAX_SAMPLES:
        raise InputError(
            f"the series is too long: {length:,} samples, and the limit is {MAX_SAMPLES:,}; "
            "pass a part of it"
        )


def real_series(values: Any, *, multivariate: bool = False) -> np.ndarray:
    """Finite float64 samples: shape (samples,), or (samples, variables) if `multivariate`."""
    array = as_array(values)
    if array.ndim == 2 and 1 in array.shape:
        array = array.reshape(-1)
    if array.ndim > 1 + multivariate:
        wanted = "a row a step and a column a variable" if multivariate else "one value a step"
        raise InputError(f"the series has shape {array.shape}; pass {wanted}")
    if array.ndim == 2 and array.shape[1] > MAX_VARIABLES:
        raise InputError(
            f"the state has {array.shape[1]:,} variables, and the limit is {MAX_VARIABLES}; "
            "pass a row a step and a column a variable"
        )
    check_length(len(array))
    numbers = _as_numbers(array)
    check_finite(numbers)
    return numbers


def check_finite(numbers: np.ndarray) -> None:
    """Refuse NaN and infinity, naming the first place."""
    finite = np.isfinite(numbers)
    if finite.all():
        return
    missing = np.isnan(numbers)
    if missing.all():
        raise InputError("the series has no values: all are missing (NaN)")
    bad, what = (missing, "missing (NaN)") if missing.any() else (~finite, "infinite")
    raise InputError(
        f"the series is {what} at sample {np.argwhere(bad)[0, 0]:,} ({bad.sum():,} in all); "
        "pass an unbroken part of it"
    )


def check_dt(dt: Any) -> float:
    """The time between samples, as a positive float."""
    if not isinstance(dt, Real) or not 0 < float(dt) < math.inf:
        raise InputError(f"dt is {dt!r}; it is the time between samples, a positive number")
    return float(dt)


def _as_numbers(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind in "cmM":
        what = "complex numbers" if array.dtype.kind == "c" else "dates or times"
        raise InputError(f"the series holds {what}; pass real numbers")
    try:
        return np.ascontiguousarray(array, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the series holds text or other non-numbers ({error})") from None
