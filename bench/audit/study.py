"""A study file as data, and what the audit knows about it."""

import itertools
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

Table = dict[str, Any]
Point = dict[str, float]


def spread(random: Random, low: float, high: float) -> float:
    """A number of three digits, evenly spread in its logarithm."""
    return float(f"{low * (high / low) ** random.random():.3g}")


@dataclass(frozen=True)
class Input:
    name: str
    low: float
    high: float
    logarithmic: bool = False
    integer: bool = False

    def at(self, fraction: float) -> float:
        if self.integer:
            return min(self.high, self.low + math.floor(fraction * (self.high - self.low + 1)))
        if self.logarithmic:
            return min(self.high, self.low * math.pow(self.high / self.low, fraction))
        return min(self.high, self.low + fraction * (self.high - self.low))

    def table(self) -> Table:
        scale = "log" if self.logarithmic else "linear"
        return {"range": [self.low, self.high], "scale": scale, "integer": self.integer}


def around(random: Random, name: str, middle: float, widest: float) -> Input:
    """A range whose ends are up to `widest` times apart. A wide one is mostly on a log scale."""
    reach = math.sqrt(spread(random, 1.3, widest))
    low, high = (float(f"{end:.3g}") for end in (middle / reach, middle * reach))
    return Input(name, low, high, logarithmic=high > 8 * low and random.random() < 0.7)


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


@dataclass(frozen=True)
class Study:
    inputs: list[Input]
    model: Table
    outputs: Table
    script: str = ""  # Of the geometry, for Gmsh.
    tables: dict[str, Table] = field(default_factory=dict)  # Such as "design" and "reduced".

    def write(self, file: Path) -> Path:
        model = dict(self.model)
        if heat := model.get("temperature_from"):
            model["temperature_from"] = heat.write(file.with_stem(f"{file.stem}-heat")).name
        if self.script:
            file.with_suffix(".geo").write_text(self.script)
            model = {"geometry": file.with_suffix(".geo").name, **model}
        inputs = {each.name: each.table() for each in self.inputs}
        tables = {"inputs": inputs, "model": model, "outputs": self.outputs, **self.tables}
        file.write_text(
            "\n".join(
                f"[{name}]\n" + "".join(f"{key} = {toml(each)}\n" for key, each in table.items())
                for name, table in tables.items()
            )
        )
        return file


def draw_points(random: Random, inputs: list[Input], inner: int, corners: int) -> list[Point]:
    """Random points and corners, by turns for as long as there are both."""
    ends = list(itertools.product((0.0, 1.0), repeat=len(inputs)))
    outer = random.sample(ends, min(corners, len(ends)))
    within = [tuple(random.random() for _ in inputs) for _ in range(inner)]
    return [
        {each.name: each.at(fraction) for each, fraction in zip(inputs, fractions, strict=True)}
        for pair in itertools.zip_longest(within, outer)
        for fractions in pair
        if fractions is not None
    ]


@dataclass(frozen=True)
class Problem:
    """A study, with the way to its true outputs. With neither way, its own model is the truth."""

    description: str
    study: Study
    finer: Study | None = None  # The same on a much finer mesh.
    exact: Callable[[Point], dict[str, float]] | None = None
