"""Test functions on the unit box, and the tables that are drawn from them."""

import csv
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
TEST_POINTS = 2000


@dataclass(frozen=True)
class Tables:
    """Training and test data, with inputs in their own units."""

    x: Array
    y: Array
    test_x: Array
    truth: Array
    observed: Array  # The truth with fresh noise, which intervals should hold.
    low: Array
    high: Array


@dataclass(frozen=True)
class Function:
    name: str
    group: str
    formula: Callable[..., Array]
    ranges: list[tuple[float, float]]
    sizes: tuple[int, ...] = (80, 200)
    noise: float = 0.0  # As a share of the standard deviation.

    def draw(self, size: int, seed: int) -> Tables:
        """A random Latin hypercube to train on, and uniform points to test on."""
        random = np.random.default_rng([seed, size, zlib.crc32(self.name.encode())])
        low, high = np.array(self.ranges, dtype=float).T
        cells = np.column_stack([random.permutation(size) for _ in low])
        x = low + (high - low) * (cells + random.random(cells.shape)) / size
        test_x = random.uniform(low, high, (TEST_POINTS, len(low)))
        truth = self.formula(*test_x.T)
        sd = self.noise * truth.std()
        y = self.formula(*x.T) + sd * random.standard_normal(size)
        observed = truth + sd * random.standard_normal(TEST_POINTS)
        return Tables(x, y, test_x, truth, observed, low, high)


class Campaign:
    """The results table of `fieldcast run`."""

    def __init__(self, file: Path, inputs: int) -> None:
        with file.open(newline="") as lines:
            self.rows = [row for row in csv.DictReader(lines) if row["status"] == "ok"]
        self.x = np.column_stack([self.column(n) for n in list(self.rows[0])[1 : 1 + inputs]])
        # A design over a decade or more is on a log scale, and every code is given that scale.
        decades = self.x.max(axis=0) > 8 * self.x.min(axis=0)
        skewed = decades & (self.x.min(axis=0) > 0) & (np.median(self.x, 0) < 0.85 * self.x.mean(0))
        self.x[:, skewed] = np.log(self.x[:, skewed])

    def column(self, name: str) -> Array:
        return np.array([float(row[name]) for row in self.rows])

    def draw(self, output: str, size: int, seed: int) -> Tables:
        """Random rows to train on, and the others to test on."""
        train, test = np.split(np.random.default_rng(seed).permutation(len(self.rows)), [size])
        x, y = self.x, self.column(output)
        return Tables(x[train], y[train], x[test], y[test], y[test], x.min(axis=0), x.max(axis=0))


def borehole(*x: Array) -> Array:
    bore, reach, upper, upper_head, lower, lower_head, length, conductivity = x
    log = np.log(reach / bore)
    drag = 1 + 2 * length * upper / (log * bore**2 * conductivity) + upper / lower
    return np.asarray(2 * np.pi * upper * (upper_head - lower_head) / (log * drag))


def otl_circuit(*x: Array) -> Array:
    b1, b2, feedback, c1, c2, gain = x
    base = 12 * b2 / (b1 + b2)
    load = gain * (c2 + 9)
    total = (base + 0.74) * load + 11.35 * feedback + 0.74 * feedback * load / c1
    return np.asarray(total / (load + feedback))


def piston(*x: Array) -> Array:
    mass, area, start, spring, pressure, ambient, gas = x
    force = pressure * area + 19.62 * mass - spring * start / area
    energy = pressure * start * ambient / gas
    volume = area / (2 * spring) * (np.sqrt(force**2 + 4 * spring * energy) - force)
    return np.asarray(2 * np.pi * np.sqrt(mass / (spring + area**2 * energy / volume**2)))


def wing_weight(*x: Array) -> Array:
    area, fuel, aspect, sweep, pressure, taper, thickness, load, gross, paint = x
    cos = np.cos(np.radians(sweep))
    shape = (aspect / cos**2) ** 0.6 * taper**0.04 * (100 * thickness / cos) ** -0.3
    duty = fuel**0.0035 * pressure**0.006 * (load * gross) ** 0.49
    return np.asarray(0.036 * area**0.758 * shape * duty + area * paint)


def ishigami(a: Array, b: Array, c: Array) -> Array:
    return np.asarray(np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2)


def friedman(*x: Array) -> Array:
    return np.asarray(
        10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    )


def oblique_wave(*x: Array) -> Array:
    return np.asarray(np.cos(1 + 2.5 * x[0] + 2 * x[1] - 1.5 * x[2] + x[3] + 0.5 * x[4]))


def two_masses(m1: Array, m2: Array, k1: Array, k2: Array) -> Array:
    """The lower natural frequency of a chain of two springs and masses."""
    half = ((k1 + k2) / m1 + k2 / m2) / 2
    return np.asarray(np.sqrt(half - np.sqrt(half**2 - k1 * k2 / (m1 * m2))))


def peak_stress(*x: Array) -> Array:
    """The largest bending stress in a beam with an overhang: over the support or in the span."""
    load, tip_force, overhang, width, depth = x
    support = tip_force * overhang
    return np.asarray(6 * np.maximum(support, load * 2 - support / 2) / (width * depth**2))


def creases(*x: Array) -> Array:
    factors = [(np.abs(4 * xi - 2) + i) / (1 + i) for i, xi in enumerate(x)]
    return np.asarray(np.prod(factors, axis=0))


def contact(force: Array, gap: Array, soft: Array, hard: Array) -> Array:
    """The deflection of a spring that meets a stop."""
    return np.asarray(np.minimum(force / soft, (force + hard * gap) / (soft + hard)))


def resonance(stiffness: Array, mass: Array, damping: Array) -> Array:
    ratio = mass / stiffness
    return np.asarray(1 / (stiffness * np.sqrt((1 - ratio) ** 2 + 4 * damping**2 * ratio)))


def hot_spots(a: Array, b: Array, c: Array) -> Array:
    first = np.exp(-30 * ((a - 0.3) ** 2 + (b - 0.6) ** 2) - 4 * (c - 0.5) ** 2)
    second = 1 / (1 + 60 * ((a - 0.8) ** 2 + (b - 0.2) ** 2))
    return np.asarray(3 * first + 2 * second + a * c)


def front(a: Array, b: Array, c: Array) -> Array:
    return np.asarray(np.tanh(12 * (a + 0.6 * b**2 - 0.7)) + 0.5 * c)


UNIT = [(0.0, 1.0)]
BOREHOLE: list[tuple[float, float]] = [
    *[(0.05, 0.15), (100, 50000), (63070, 115600), (990, 1110)],
    *[(63.1, 116), (700, 820), (1120, 1680), (9855, 12045)],
]
OTL: list[tuple[float, float]] = [(50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300)]
PISTON: list[tuple[float, float]] = [
    *[(30, 60), (0.005, 0.02), (0.002, 0.01), (1000, 5000)],
    *[(90000, 110000), (290, 296), (340, 360)],
]
WING: list[tuple[float, float]] = [
    *[(150, 200), (220, 300), (6, 10), (-10, 10), (16, 45)],
    *[(0.5, 1), (0.08, 0.18), (2.5, 6), (1700, 2500), (0.025, 0.08)],
]
BEAM: list[tuple[float, float]] = [(1, 3), (1, 4), (0.5, 1.5), (0.08, 0.12), (0.16, 0.24)]
REFERENCE_SIZES = (80, 400)

FUNCTIONS = [
    Function("borehole", "reference", borehole, BOREHOLE, REFERENCE_SIZES),
    Function("otl_circuit", "reference", otl_circuit, OTL, REFERENCE_SIZES),
    Function("piston", "reference", piston, PISTON, REFERENCE_SIZES),
    Function("wing_weight", "reference", wing_weight, WING, REFERENCE_SIZES),
    Function("ishigami", "reference", ishigami, [(-np.pi, np.pi)] * 3, REFERENCE_SIZES),
    Function("friedman", "smooth", friedman, UNIT * 6, (80,)),
    Function("oblique_wave", "smooth", oblique_wave, UNIT * 5, (80,)),
    Function("two_masses", "smooth", two_masses, [(1, 3), (1, 3), (1, 10), (1, 10)], (80,)),
    Function("peak_stress", "kinks", peak_stress, BEAM),
    Function("creases", "kinks", creases, UNIT * 4),
    Function("contact", "kinks", contact, [(0, 2), (0.3, 1), (0.8, 1.2), (3, 8)]),
    Function("resonance", "peaks", resonance, [(0.6, 1.6), (0.7, 1.3), (0.05, 0.15)]),
    Function("hot_spots", "peaks", hot_spots, UNIT * 3),
    Function("front", "peaks", front, UNIT * 3),
    Function("noisy_borehole", "noise", borehole, BOREHOLE, noise=0.02),
    Function("noisy_friedman", "noise", friedman, UNIT * 6, noise=0.2),
]
