"""Chaotic systems with known exponents. Run it to recompute them from the tangent dynamics.

Each rule is plain arithmetic, so it serves floats (one orbit) and complex arrays alike. The
imaginary part of a complex step carries the tangent vector exactly, with no Jacobian to write.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy import cos, exp, pi, sin, sqrt, tanh

Rule = Callable[..., Sequence]


@dataclass(frozen=True)
class System:
    """A map, or a flow integrated in steps of `step`. The first variable is observed."""

    rule: Rule
    start: tuple[float, ...]
    exponent: float
    step: float = 1.0
    strides: tuple[int, ...] = (1,)
    """Steps between samples: a flow is sampled both finely and coarsely."""

    def states(self, length: int, stride: int | None = None, seed: int = 0) -> np.ndarray:
        """An orbit on the attractor, a row a sample, `stride` steps apart."""
        stride = stride or self.strides[0]
        state = (
            self.start + np.random.default_rng(seed).uniform(0, 1e-3, len(self.start))
        ).tolist()
        orbit = []
        for count in range(-SETTLING_STEPS, length * stride):
            state = self.rule(*state)
            if count >= 0 and count % stride == 0:
                orbit.append(state)
        return np.array(orbit)

    def series(self, length: int, stride: int | None = None, seed: int = 0) -> np.ndarray:
        """The observed variable of `states`."""
        return self.states(length, stride, seed)[:, 0].copy()

    def tangent_exponent(self, orbits: int = 200, steps: int = 20_000) -> float:
        """The mean growth rate of a tangent vector, in nats per unit of time."""
        tiny = 1e-30
        nudges = np.random.default_rng(0).uniform(0, 1e-6, (len(self.start), orbits))
        state = self.states(1).T + nudges + 1j * tiny
        growth = np.empty(SETTLING_STEPS + steps)
        for count in range(len(growth)):
            state = np.array(self.rule(*state))
            size = np.linalg.norm(state.imag, axis=0) / tiny
            state.imag /= size
            growth[count] = np.log(size).mean()
        return growth[SETTLING_STEPS:].mean() / self.step


SETTLING_STEPS = 4000


def runge_kutta(velocity: Rule, step: float) -> Rule:
    """One fourth-order step of a flow."""

    def advance(*state):
        def ahead(slope, share):
            return velocity(*[x + share * step * v for x, v in zip(state, slope, strict=True)])

        a = velocity(*state)
        b = ahead(a, 0.5)
        c = ahead(b, 0.5)
        slopes = zip(state, a, b, c, ahead(c, 1), strict=True)
        return [x + step / 6 * (p + 2 * q + 2 * r + s) for x, p, q, r, s in slopes]

    return advance


def flow(velocity: Rule, start: tuple, exponent: float, dt: float, substeps: int = 1) -> System:
    """A flow sampled every `dt` and every 4 `dt`."""
    step = dt / substeps
    return System(runge_kutta(velocity, step), start, exponent, step, (substeps, 4 * substeps))


def magnitude(x):
    """The absolute value, in a form that a complex step passes through."""
    return x * (1 - 2 * (x.real < 0))


def skew_tent(x):
    return [(x.real < 0.37) * x / 0.37 + (x.real >= 0.37) * (1 - x) / 0.63]


def ikeda(x, y):
    turn = 0.4 - 6 / (1 + x * x + y * y)
    return 1 + 0.9 * (x * cos(turn) - y * sin(turn)), 0.9 * (x * sin(turn) + y * cos(turn))


def halvorsen(x, y, z):
    return [-1.27 * a - 4 * b - 4 * c - b * b for a, b, c in [(x, y, z), (y, z, x), (z, x, y)]]


def hadley(x, y, z):
    return -y * y - z * z - x / 4 + 2, x * y - 4 * x * z - y + 1, 4 * x * y + x * z - z


def mackey_glass(*history):
    """A trapezoid step of 0.5, on the last 17 units of time, newest first."""
    inflow = sum(0.2 * x / (1 + x**10) for x in history[-2:]) / 2
    return (0.975 * history[0] + 0.5 * inflow) / 1.025, *history[:-1]


def chua(x, y, z):
    diode = -5 / 7 * x - 3 / 14 * (magnitude(x + 1) - magnitude(x - 1))
    return 15.6 * (y - x - diode), x - y + z, -28 * y


def tinkerbell(x, y):
    return x * x - y * y + 0.9 * x - 0.6013 * y, 2 * x * y + 2 * x + 0.5 * y


def forced_brusselator(x, y, t):
    return 0.4 + x * x * y - 2.2 * x + 0.05 * sin(0.8 * t), 1.2 * x - x * x * y, 1


def coupled_logistic(x, y):
    a, b = 3.8 * x * (1 - x), 3.7 * y * (1 - y)
    return 0.95 * a + 0.05 * b, 0.95 * b + 0.05 * a


# fmt: off
TUNING = {
    "logistic": System(lambda x: [4 * x * (1 - x)], (0.3,), 0.6931),
    "logistic 3.9": System(lambda x: [3.9 * x * (1 - x)], (0.3,), 0.496),
    "logistic 3.6": System(lambda x: [3.6 * x * (1 - x)], (0.3,), 0.183),
    "skew tent": System(skew_tent, (0.3,), 0.6590),
    "sine": System(lambda x: [sin(pi * x)], (0.3,), 0.6890),
    "cubic": System(lambda x: [3 * x - 4 * x**3], (0.3,), 1.0986),
    "Ricker": System(lambda x: [20 * x * exp(-x)], (0.3,), 0.3847),
    "Hénon": System(lambda x, y: (1 - 1.4 * x * x + 0.3 * y, x), (0.1, 0.1), 0.419),
    "Hénon 3D": System(lambda x, y, z: (1.76 - y * y - 0.1 * z, x, y), (0.1, 0.2, 0.3), 0.2244),
    "Lozi": System(lambda x, y: (1 - 1.7 * magnitude(x) + 0.5 * y, x), (0.1, 0.1), 0.470),
    "Ikeda": System(ikeda, (0.1, 0.1), 0.507),
    "Holmes": System(lambda x, y: (y, -0.2 * x + 2.77 * y - y**3), (0.1, 0.2), 0.595),
    "Tinkerbell": System(tinkerbell, (-0.72, -0.64), 0.200),
    "delayed logistic": System(lambda x, y: (2.27 * x * (1 - y), x), (0.1, 0.1), 0.183),
    "Lorenz": flow(lambda x, y, z: (10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z),
                   (1, 1, 20), 0.906, 0.02),
    "Rössler": flow(lambda x, y, z: (-y - z, x + 0.2 * y, 0.2 + z * (x - 5.7)),
                    (1, 1, 0), 0.0715, 0.15, 2),
    "Halvorsen": flow(halvorsen, (-5, 0, 0), 0.787, 0.0375, 2),
    "Duffing": flow(lambda x, v, t: (v, x - x**3 - 0.25 * v + 0.4 * sin(t), 1),
                    (0.1, 0, 0), 0.158, 0.2),
    "Hadley": flow(hadley, (0, 0, 1.3), 0.167, 0.05),
    "Mackey–Glass": System(mackey_glass, (0.9,) * 35, 0.0050, 0.5, (3, 12)),
    "Chua": flow(chua, (0.7, 0, 0), 0.438, 0.04, 2),
    "Chen": flow(lambda x, y, z: (35 * (y - x), -7 * x - x * z + 28 * y, x * y - 3 * z),
                 (-10, 0, 37), 2.03, 0.015, 2),
    "Ueda": flow(lambda x, v, t: (v, -(x**3) - 0.05 * v + 7.5 * sin(t), 1),
                 (2.5, 0, 0), 0.103, 0.1, 2),
    "Burgers": System(lambda x, y: (0.75 * x - y * y, 1.75 * y + x * y), (-0.1, 0.1), 0.121),
    "cusp": System(lambda x: [1 - 1.99 * sqrt(magnitude(x))], (0.3,), 0.603),
    "pinchers": System(lambda x: [magnitude(tanh(2 * (x - 0.5)))], (0.1,), 0.468),
    "Maynard Smith": System(lambda x: [4 * x / (1 + x**6)], (0.3,), 0.351),
    "Gauss": System(lambda x: [exp(-6.2 * x * x) - 0.5], (0.1,), 0.384),
    "predator–prey": System(lambda x, y: (x * exp(3 * (1 - x) - 5 * y), x * (1 - exp(-5 * y))),
                            (0.5, 0.5), 0.197),
    "coupled logistic": System(coupled_logistic, (0.3, 0.6), 0.269),
    "Rucklidge": flow(lambda x, y, z: (-2 * x + 6.7 * y - y * z, x, y * y - z),
                      (1, 0, 4.5), 0.192, 0.1, 2),
    "Burke–Shaw": flow(lambda x, y, z: (-10 * (x + y), -y - 10 * x * z, 10 * x * y + 13),
                       (0.6, 0, 0), 2.25, 0.02, 2),
    "Shimizu–Morioka": flow(lambda x, y, z: (y, x - 0.75 * y - x * z, x * x - 0.45 * z),
                            (0.1, 0.1, 0.1), 0.0643, 0.25, 2),
    "Sprott F": flow(lambda x, y, z: (y + z, 0.5 * y - x, x * x - z),
                     (0.05, 0.05, 0.05), 0.117, 0.15),
    "Arneodo": flow(lambda x, y, z: (y, z, 5.5 * x - 3.5 * y - z - x**3),
                    (0.2, 0.2, 0.2), 0.236, 0.08),
    "driven pendulum": flow(lambda v, x, t: (-0.5 * v - sin(x) + 1.5 * cos(2 / 3 * t), v, 1),
                            (0, 0.2, 0), 0.113, 0.2),
    "forced Brusselator": flow(forced_brusselator, (0.3, 2, 0), 0.0130, 0.2),
}

# Kept out of all tuning. docs/methods.md says when these were scored.
HELD_OUT = {
    "odd cubic": System(lambda x: [2.55 * x * (1 - x * x)], (0.3,), 0.144),
    "Allee": System(lambda x: [6.4 * x * x * (1 - x)], (0.6,), 0.553),
    "Hassell": System(lambda x: [100 * x / (1 + x) ** 8], (0.3,), 0.425),
    "tent 1.7": System(lambda x: [1 - 1.7 * magnitude(x)], (0.3,), 0.5306),
    "Kawakami": System(lambda x, y: (y - 0.1 * x, x * x - 1.6), (0.1, 0.1), 0.164),
    "sine Hénon": System(lambda x, y: (3.3 * sin(x) - 0.2 * y, x), (1, 1), 0.607),
    "two-lag Ricker": System(lambda x, y: (x * exp(3.3 - x - 0.1 * y), x), (1, 1), 0.371),
    "Sprott B": flow(lambda x, y, z: (y * z, x - y, 1 - x * y), (0.5, 0.1, 0.1), 0.21, 0.13),
    "Sprott H": flow(lambda x, y, z: (z * z - y, x + 0.5 * y, x - z),
                     (0.05, 0.05, 0.05), 0.117, 0.15),
    "Sprott P": flow(lambda x, y, z: (2.7 * y + z, y * y - x, x + y),
                     (0.05, 0.05, 0.05), 0.0874, 0.1),
    "Lü": flow(lambda x, y, z: (36 * (y - x), 20 * y - x * z, x * y - 3 * z),
               (1, 1, 20), 1.33, 0.015, 2),
    "Genesio–Tesi": flow(lambda x, y, z: (y, z, x * x - x - 1.1 * y - 0.44 * z),
                         (0.1, 0.1, 0.1), 0.103, 0.15),
    "Rikitake": flow(lambda x, y, z: (y * z - 2 * x, (z - 5) * x - 2 * y, 1 - x * y),
                     (1, 0, 4), 0.126, 0.08, 2),
    "Ueda–Akamatsu": flow(lambda x, y, t: (y, 17 * cos(4 * t) - x**3 - (x * x - 1) * y / 5, 1),
                          (1.3, 0, 0), 0.335, 0.04),
}
# fmt: on


def with_noise(series: np.ndarray, share: float, seed: int = 0) -> np.ndarray:
    """`series` plus white Gaussian noise of `share` times its standard deviation."""
    noise = np.random.default_rng([seed, 1]).standard_normal(series.shape)
    return series + share * series.std(axis=0) * noise


if __name__ == "__main__":
    print("| System | Listed | From the tangent dynamics |\n|---|---|---|")
    for name, system in (TUNING | HELD_OUT).items():
        print(f"| {name} | {system.exponent} | {system.tangent_exponent():.4g} |")
