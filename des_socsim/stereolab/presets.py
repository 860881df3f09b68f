"""Named points of the parameter space, from Hales (2002) §4.1 and Table 2."""

from des_socsim.errors import unknown_name

# The paper gives only the bounds of its two regions. These points lie inside them, and
# parameters that a region leaves free stand at the middle of the paper's grid.
_MIDDLE = {"B": 6, "M": 6, "TG": 5, "TC": 5} | dict.fromkeys(
    ("PM", "MT", "CI", "CR", "MS", "FG", "FC", "FM", "BF", "BG", "BC", "VC", "VG"), 0.5
)
_REGIONS = {
    "region-1": _MIDDLE | {"VG": 0.0, "FM": 0.0},
    "region-2": _MIDDLE | {"PM": 0.8, "FG": 0.1, "FC": 0.6},
}

# Table 2 is scaled to 0..1. Clusters 1 to 5 run from left to right.
_TABLE_2 = {
    "B": (0.35, 0.06, 0.88, 0.71, 0.86),
    "M": (0.28, 0.09, 0.50, 0.09, 0.09),
    "PM": (0.73, 0.78, 0.65, 0.85, 0.71),
    "MT": (0.05, 0.20, 0.80, 0.12, 0.05),
    "CI": (0.59, 0.32, 0.24, 0.33, 0.54),
    "CR": (0.74, 0.42, 0.12, 0.66, 0.60),
    "MS": (0.60, 0.50, 0.55, 0.76, 0.59),
    "FG": (0.39, 0.13, 0.88, 0.51, 0.32),
    "FC": (0.73, 0.70, 0.71, 0.66, 0.69),
    "FM": (0.34, 0.70, 0.00, 0.45, 0.71),
    "BF": (0.36, 0.19, 0.51, 0.27, 0.39),
    "BG": (0.86, 0.83, 0.29, 0.88, 0.42),
    "BC": (0.40, 0.53, 0.60, 0.64, 0.37),
    "TG": (0.72, 0.64, 0.83, 0.62, 0.27),
    "TC": (0.45, 0.34, 0.50, 0.78, 0.34),
    "VC": (0.68, 0.29, 0.59, 0.43, 0.31),
    "VG": (0.65, 0.38, 0.00, 0.45, 0.62),
}
# The paper does not say how far its "extended space" lets refusals go: 200 is a guess.
_WHOLE_RANGES = {"B": (4, 8), "M": (2, 10), "TG": (1, 200), "TC": (1, 200)}


def _unscaled(symbol: str, share: float) -> float:
    if symbol not in _WHOLE_RANGES:
        return share
    low, high = _WHOLE_RANGES[symbol]
    return int(low + share * (high - low) + 0.5)


PRESETS: dict[str, dict[str, float]] = _REGIONS | {
    f"cluster-{i + 1}": {symbol: _unscaled(symbol, row[i]) for symbol, row in _TABLE_2.items()}
    for i in range(5)
}


def preset_values(name: str) -> dict[str, float]:
    """A preset's values by the paper's symbols."""
    spelling = name.lower().replace("_", "-")
    if spelling not in PRESETS:
        raise unknown_name("preset", name, PRESETS)
    return dict(PRESETS[spelling])
