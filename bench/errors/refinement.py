"""The unknowns with which fieldcast's own refinement, and a uniform one, reach 2%."""

import argparse
import json
import math
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
AIM = 0.02
STEEL = "materials = [{ youngs_modulus = 2e11, poisson_ratio = 0.3, density = 7850 }]"
MIRRORS = ", ".join(f'{{ where = "{axis} <= 0", fix = "{axis}" }}' for axis in "xyz")


@dataclass(frozen=True)
class Case:
    name: str
    script: str
    model: str
    output: str
    first_size: float  # Of the uniform meshes.
    exact: float | None = None  # Without it, a refinement to a third of the tolerance serves.
    zero: float = 0  # What an error is measured from.


CASES = [
    Case(
        "plate with a hole",
        "Box(1) = {0, 0, 0, 0.2, 0.06, 0.004}; Cylinder(2) = {0, 0, -1, 0, 0, 2, 0.008};\n"
        "BooleanDifference{ Volume{1}; Delete; }{ Volume{2}; Delete; }",
        f'type = "static"\n{STEEL}\nsupports = [{MIRRORS}]\n'
        'loads = [{ where = "x >= 0.2", pressure = -1e6 }]',
        '{ quantity = "von_mises" }',
        0.008,
    ),
    Case(
        "fillet",
        "Box(1) = {0, 0, 0, 0.04, 0.03, 0.005}; Box(2) = {0, 0, 0, 0.12, 0.015, 0.005};\n"
        "Box(3) = {0.04, 0.015, 0, 0.003, 0.003, 0.005};\n"
        "Cylinder(4) = {0.043, 0.018, -1, 0, 0, 2, 0.003};\n"
        "BooleanDifference(5) = { Volume{3}; Delete; }{ Volume{4}; Delete; };\n"
        "BooleanUnion{ Volume{1}; Delete; }{ Volume{2, 5}; Delete; }",
        f'type = "static"\n{STEEL}\nsupports = [{MIRRORS}]\n'
        'loads = [{ where = "x >= 0.12", pressure = -1e6 }]',
        '{ quantity = "von_mises" }',
        0.004,
    ),
    Case(
        "thin sheet",
        "Box(1) = {0, 0, 0, 0.25, 0.08, 0.001}; Box(2) = {0, 0, 0, 0.001, 0.08, 0.06};\n"
        "BooleanUnion{ Volume{1}; Delete; }{ Volume{2}; Delete; }",
        f'type = "modal"\nmodes = 2\n{STEEL}\nsupports = [{{ where = "z >= 0.06", fix = "xyz" }}]',
        '{ quantity = "frequency", mode = 2 }',
        0.016,
    ),
    Case(
        "quenched skin",
        "Box(1) = {0, 0, 0, 0.1, 0.1, 0.1};",
        'type = "heat"\nduration = 1\ninitial_temperature = 850\n'
        "materials = [{ conductivity = 30, density = 7850, specific_heat = 600 }]\n"
        'boundaries = [{ where = "z <= 0", ambient = 20, convection = 5000 }]',
        '{ quantity = "temperature", at = [0.05, 0.05, 0] }',
        0.02,
        20 + 830 * math.exp(5000**2 / 30 / 7850 / 600) * math.erfc(5000 / (30 * 7850 * 600) ** 0.5),
        850,
    ),
]


@dataclass(frozen=True)
class Solved:
    value: float
    band: float
    unknowns: int


def solve(program: Path, case: Case, keys: str) -> Solved:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "body.geo").write_text(f'SetFactory("OpenCASCADE");\n{case.script}\n')
        (folder / "study.toml").write_text(
            f'outputs.y = {case.output}\n[model]\ngeometry = "body.geo"\n{keys}\n{case.model}\n'
        )
        command = [str(program), "solve", "study.toml", "--json"]
        result = json.loads(subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL))
    return Solved(result["outputs"]["y"], result["errors"]["y"], result["unknowns"])


def uniform_meshes(program: Path, case: Case, most: int) -> Iterator[Solved]:
    size = case.first_size
    while True:
        solved = solve(program, case, f"mesh_size = {size}")
        yield solved
        if solved.unknowns * 2 > most:
            return
        size /= 1.3


def compare(program: Path, case: Case, most: int) -> None:
    truth = case.exact or solve(program, case, "mesh_tolerance = 0.017").value
    scale = abs(truth - case.zero)

    def show(label: str, solved: Solved) -> None:
        error, band = (solved.value - truth) / scale, solved.band / scale
        print(f"  {label:8} {solved.unknowns:8} unknowns, error {error:+.2%}, band {band:.2%}")

    print(case.name, flush=True)
    show("refined", solve(program, case, ""))
    for solved in uniform_meshes(program, case, most):
        show("uniform", solved)
        if solved.band <= AIM * scale:
            break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/fieldcast")
    parser.add_argument("--most", type=int, default=600_000, help="unknowns of a uniform mesh")
    arguments = parser.parse_args()
    for case in CASES:
        compare(arguments.program.resolve(), case, arguments.most)


if __name__ == "__main__":
    main()
