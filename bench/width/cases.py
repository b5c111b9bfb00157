"""What run.py times. Each case writes its input at a size, and returns the command."""

import json
import shutil
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
Command = Sequence[object]


class Workshop:
    """Writes the files that cases share, once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.random = np.random.default_rng(1)

    def write(self, name: str, lines: Iterable[str]) -> str:
        (self.folder / name).write_text("\n".join(lines) + "\n")
        return name

    def table(self, name: str, columns: Mapping[str, Any]) -> str:
        rows = np.column_stack(list(columns.values()))
        np.savetxt(self.folder / name, rows, "%.9g", ",", header=",".join(columns), comments="")
        return name

    def points(self, rows: int, inputs: int = 6, outputs: int = 0) -> str:
        x = self.random.uniform(size=(inputs, rows))
        columns = {f"x{i}": column for i, column in enumerate(x)}
        for k in range(outputs):
            columns[f"y{k}"] = np.sin(3 * x[0] * x[1] + k) + np.sqrt(1 + (x**2).sum(0))
        return self.table(f"points-{rows}-{inputs}-{outputs}.csv", columns)

    def fit(self, rows: int, inputs: int = 6, outputs: int = 1, to: str = "fit.fcast") -> Command:
        names = [f"y{k}" for k in range(outputs)]
        ranges = [f"--range=x{i}=0:1" for i in range(inputs)]
        table = self.points(rows, inputs, outputs)
        return ["fieldcast", "fit", table, "--to", to, *ranges, "--output", *names]

    def made(self, path: str, command: Callable[[], Command]) -> str:
        if not (self.folder / path).exists():
            subprocess.run([*map(str, command())], cwd=self.folder, check=True, capture_output=True)
        return path

    def surrogate(self, rows: int = 120, outputs: int = 2) -> str:
        name = f"surrogate-{rows}-{outputs}.fcast"
        return self.made(name, lambda: self.fit(rows, outputs=outputs, to=name))

    def example(self, name: str) -> str:
        self.made(
            f"store/artifacts/{name}", lambda: ["fieldcast", "run", EXAMPLES / f"{name}.toml"]
        )
        return name

    def wind(self, rows: int) -> str:
        t = np.arange(rows) / 50
        return self.table(
            "wind.csv", {"t": t, "thrust": 5e5 + 2e5 * np.sin(t), "side_force": 1e5 * np.cos(t)}
        )

    def study(self, design: str, inputs: int = 6, more: str = "") -> str:
        ranges = [f"inputs.x{i}.range = [0, 1]" for i in range(inputs)]
        model = ["model.type = 'formula'", "outputs.y.formula = 'sin(3 * x0 * x1) + x2'"]
        for old in self.folder.glob("study.run"):
            shutil.rmtree(old)
        return self.write("study.toml", [*ranges, *model, f"design = {{ {design} }}", more])

    def block(self, cells: int, kind: str, *rest: str) -> Command:
        """A holed block of about that many tetrahedra."""
        size = (0.0108 * 5.5 / cells) ** (1 / 3)
        model = [f"type = '{kind}'", f"geometry = '{ROOT}/bench/solid/block.geo'"]
        lines = ["[model]", *model, f"mesh_size = {size}", *rest]
        return ["fieldcast", "solve", self.write(f"block-{kind}.toml", lines), "--json"]

    def line(self, machines: int, horizon: float) -> str:
        objects: dict[str, Any] = {"In": {"class": "Source", "interval": "exponential(1.3)"}}
        for i in range(machines):
            objects[f"B{i}"] = {"class": "Buffer", "capacity": 3, "initial": 1}
            objects[f"M{i}"] = {"class": "Machine", "time": "uniform(0.5, 1.5)"}
        objects["Out"] = {"class": "Sink"}
        model = {"horizon": horizon, "objects": objects, "links": [list(objects)]}
        return self.write("line.json", [json.dumps(model)])

    def rod(self, cells: int, conductance: float) -> str:
        def rate(i: int) -> str:
            ends = f"T{i - 1}" if i else "100", f"T{min(i + 1, cells - 1)}"
            return f"{conductance} * ({ends[0]} - 2 * T{i} + {ends[1]})"

        states = [f"T{i} = {{ initial = 0, rate = '{rate(i)}' }}" for i in range(cells)]
        return self.write("rod.toml", ["horizon = 100", "[states]", *states])

    def python(self, *lines: str) -> Command:
        return ["/usr/bin/python3", self.write("case.py", ["import fieldcast, numpy", *lines])]


STEEL = "materials = [{ youngs_modulus = 2e11, poisson_ratio = 0.3, density = 7850 }]"
CLAMP = "supports = [{ on = 'base', fix = 'xyz' }]"
PUSH = "loads = [{ where = 'x > 0.3999', force = [0, 0, '1e4'] }]"
TIP = "[outputs]\ntip = { quantity = 'displacement_z', at = [0.4, 0.1, 0.1] }"
DAMPED = "damping = { ratio = 0.02, frequencies = [600, 3000] }"
HEATED = (
    "materials = [{ conductivity = '50 - 0.02 * T', specific_heat = 480, density = 7850 }]\n"
    "boundaries = [{ on = 'base', flux = 5e4 },"
    " { where = 'x > 1e-3', ambient = 20, convection = 40, emissivity = 0.6 }]\n"
    "[outputs]\nhot = { quantity = 'temperature', at = [0, 0.1, 0.1] }"
)
F = "fieldcast"

CASES: dict[str, tuple[int, Callable[[Workshop, int], Command]]] = {
    "solve-static-cells": (4000, lambda w, n: w.block(n, "static", STEEL, CLAMP, PUSH, TIP)),
    "solve-modal-cells": (4000, lambda w, n: w.block(n, "modal", STEEL, CLAMP)),
    "solve-modal-modes": (10, lambda w, n: w.block(3000, "modal", f"modes = {n}", STEEL, CLAMP)),
    "solve-vtu-cells": (
        4000,
        lambda w, n: [*w.block(n, "static", STEEL, CLAMP, PUSH, TIP), "--vtu=block.vtu"],
    ),
    "solve-dynamic-cells": (
        1000,
        lambda w, n: w.block(n, "dynamic", "duration = 5e-3", STEEL, CLAMP, PUSH, TIP),
    ),
    "solve-damped-cells": (
        1000,
        lambda w, n: w.block(n, "dynamic", "duration = 5e-3", DAMPED, STEEL, CLAMP, PUSH, TIP),
    ),
    "solve-steady-heat-cells": (4000, lambda w, n: w.block(n, "heat", HEATED)),
    "solve-heat-cells": (
        2000,
        lambda w, n: w.block(n, "heat", "duration = 900", "initial_temperature = 20", HEATED),
    ),
    "design-lhs-points": (2000, lambda w, n: [F, "design", w.study(f"points = {n}")]),
    "design-sobol-points": (
        50_000,
        lambda w, n: [F, "design", w.study(f"type = 'sobol', points = {n}")],
    ),
    "run-points": (100, lambda w, n: [F, "run", w.study(f"points = {n}")]),
    "run-adaptive-points": (
        30,
        lambda w, n: [F, "run", w.study(f"type = 'adaptive', points = {n}")],
    ),
    "fit-rows": (150, lambda w, n: w.fit(n)),
    "fit-inputs": (4, lambda w, n: w.fit(200, inputs=n)),
    "fit-outputs": (3, lambda w, n: w.fit(80, outputs=n)),
    "predict-rows": (30_000, lambda w, n: [F, "predict", w.surrogate(), "--table", w.points(n)]),
    "sensitivity-samples": (
        4096,
        lambda w, n: [F, "sensitivity", w.surrogate(), f"--samples={n}"],
    ),
    "propagate-samples": (16_384, lambda w, n: [F, "propagate", w.surrogate(), f"--samples={n}"]),
    "response-points": (
        10_000,
        lambda w, n: [F, "response", w.example("tower-modal"), f"--points={n}"],
    ),
    "sense-rows": (
        30_000,
        lambda w, n: [
            *(F, "sense", w.example("tower-modal"), "--readings"),
            w.table("gauges.csv", {"top_x": w.random.normal(0.2, 0.05, n)}),
        ],
    ),
    "place-gauges": (2, lambda w, n: [F, "place", w.example("tower-modal"), f"--gauges={n}"]),
    "field-frames": (
        10,
        lambda w, n: [
            *(F, "field", w.example("tower-modal"), "--to=field.vtu"),
            *(f"--horizon={n}", "--every=1"),
        ],
    ),
    "simulate-series-rows": (
        50_000,
        lambda w, n: [
            *(F, "simulate", w.example("tower-modal"), "--measured", w.wind(n)),
            *("--every=0.02", "--records=records.csv"),
        ],
    ),
    "simulate-replay-rows": (
        50_000,
        lambda w, n: [F, "simulate", w.example("tower-modal"), "--archive", w.wind(n)],
    ),
    "simulate-provenance-rows": (
        50_000,
        lambda w, n: [F, "simulate", w.example("tower-modal"), "--measured", w.wind(n), "--json"],
    ),
    "simulate-replications": (
        10_000,
        lambda w, n: [F, "simulate", EXAMPLES / "bearing.toml", f"--replications={n}"],
    ),
    "simulate-members-recorded": (
        300,
        lambda w, n: [
            *(F, "simulate", EXAMPLES / "three-machines.json", f"--replications={n}"),
            *("--horizon=1000", "--every=10", "--records=records.csv"),
        ],
    ),
    "simulate-what-ifs": (
        100,
        lambda w, n: [
            *(F, "simulate", EXAMPLES / "three-machines.json", "--horizon=600", "--replications=4"),
            *(f"--what-if=time1={1 + i / n}" for i in range(n)),
        ],
    ),
    "simulate-plant-objects": (500, lambda w, n: [F, "simulate", w.line(n // 2, 1000), "--json"]),
    "simulate-states": (200, lambda w, n: [F, "simulate", w.rod(n, 1), "--json"]),
    "simulate-stiff-states": (200, lambda w, n: [F, "simulate", w.rod(n, 1e4), "--json"]),
    "trace-events": (30_000, lambda w, n: [F, "trace", w.line(2, n / 3)]),
    "python-predict-rows": (
        30_000,
        lambda w, n: w.python(
            f"answers = fieldcast.Model('{w.surrogate()}').predict(numpy.random.rand({n}, 6))",
            "answers.mean[answers.status == 'ok']",
        ),
    ),
    "python-simulate-rows": (
        50_000,
        lambda w, n: w.python(
            f"t = numpy.arange({n}) / 50",
            "wind = {'thrust': fieldcast.Series(t, 5e5 + 2e5 * numpy.sin(t), 'forecast')}",
            f"fieldcast.simulate('{w.example('tower-modal')}', wind, every=0.02, records=True)",
        ),
    ),
    "python-replay-rows": (
        50_000,
        lambda w, n: w.python(
            f"t = numpy.arange({n}) / 50",
            "readings = {'t': t, 'thrust': 5e5 + 2e5 * numpy.sin(t), 'top_x': 0.3 + 0 * t}",
            f"fieldcast.simulate('{w.example('tower-modal')}', readings=readings)",
        ),
    ),
}
