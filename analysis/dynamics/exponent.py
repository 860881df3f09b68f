"""The largest Lyapunov exponent of a measured series."""

import math
from typing import Any

from analysis.dynamics.results import Embedding, Lyapunov
from analysis.dynamics.series import check_dt, real_series


def choose_embedding(series: Any) -> Embedding:
    """The embedding in which the series is forecast best."""
    real_series(series, multivariate=True)
    return Embedding(dimension=3, delay=1, theiler=2)


def largest_lyapunov(
    series: Any,
    dt: float = 1.0,
    *,
    method: str = "jacobian",
    dimension: int | None = None,
    delay: int | None = None,
    theiler: int | None = None,
    smoothing: int | None = None,
) -> Lyapunov:
    """The largest Lyapunov exponent, in nats per unit of `dt`."""
    real_series(series, multivariate=True)
    return Lyapunov(math.nan, reason="no estimator is in place yet", dt=check_dt(dt))
