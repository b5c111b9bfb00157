"""Writes one mesh for fieldcast, CalculiX and FEniCSx, and runs each on it as a whole process."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gmsh
import numpy as np

HERE = Path(__file__).resolve().parent
YOUNGS_MODULUS, POISSON_RATIO, DENSITY = 210e9, 0.3, 7850.0
GRAVITY = (5.0, 3.0, -9.81)

# For each of Gmsh's element types, CalculiX's best one and the order of its nodes.
CALCULIX_ELEMENTS = {
    11: ("C3D10", [0, 1, 2, 3, 4, 5, 6, 7, 9, 8]),
    12: ("C3D20R", [*range(8), 8, 11, 13, 9, 16, 18, 19, 17, 10, 12, 14, 15]),
}


@dataclass
class Run:
    seconds: float
    megabytes: float
    values: list[float]
    unknowns: int = 0


@dataclass
class Part:
    """A geometry with the groups "base", which is clamped, and one or more volumes."""

    name: str
    geometry: Path
    options: list[str]
    folder: Path

    def path(self, suffix: str) -> Path:
        return self.folder / f"{self.name}{suffix}"


def timed(command: list[str], folder: Path, cores: int = 1) -> tuple[Run, str]:
    """Runs a command on the first `cores` cores. The memory is that of its largest process."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    log = folder / "output.txt"
    with log.open("w") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            ["taskset", "--cpu-list", ",".join(map(str, allowed)), *command],
            cwd=folder,
            env=environment,
            stdout=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{command[0]} failed:\n{log.read_text()}")
    return Run(seconds, usage.ru_maxrss / 1024, []), log.read_text()


def write_mesh(part: Part) -> None:
    command = [sys.executable, str(HERE / "mesh.py"), str(part.geometry), str(part.path(".msh"))]
    subprocess.run([*command, *part.options], check=True)


def run_fieldcast(
    program: Path,
    part: Part,
    modes: int,
    ranks: int = 1,
    with_errors: bool = True,
    solver: str = "",
) -> Run:
    """The frequencies or, for no `modes`, the largest displacement under gravity."""
    kind = f'"modal"\nmodes = {modes}' if modes else f'"static"\ngravity = {list(GRAVITY)}'
    outputs = "" if modes else 'largest = { quantity = "displacement" }'
    keys = f"type = {kind}\nsolver = {{ {solver} }}"
    run, result = solve_study(program, part, keys, outputs, ranks, with_errors)
    run.values = result["frequencies"] if modes else [result["outputs"]["largest"]]
    return run


def solve_study(
    program: Path, part: Part, keys: str, outputs: str, ranks: int = 1, with_errors: bool = False
) -> tuple[Run, dict[str, Any]]:
    part.path(".toml").write_text(f"""[outputs]
{outputs}
[model]
geometry = "{part.name}.msh"
{keys}
supports = [{{ on = "base", fix = "xyz" }}]
[[model.materials]]
youngs_modulus = {YOUNGS_MODULUS}
poisson_ratio = {POISSON_RATIO}
density = {DENSITY}
""")
    command = [str(program), "solve", f"{part.name}.toml", "--json", "--ranks", str(ranks)]
    run, output = timed(command + ([] if with_errors else ["--no-errors"]), part.folder, ranks)
    result = json.loads(output)
    run.unknowns = result["unknowns"]
    return run, result


def calculix_mesh(part: Part) -> str:
    gmsh.initialize()
    gmsh.option.setNumber("General.Terminal", 0)
    gmsh.open(str(part.path(".msh")))
    (kind,), _, (nodes,) = gmsh.model.mesh.getElements(3)
    name, order = CALCULIX_ELEMENTS[kind]
    cells = nodes.reshape(-1, gmsh.model.mesh.getElementProperties(kind)[3])[:, order]
    used = set(cells.flat)
    tags, coordinates, _ = gmsh.model.mesh.getNodes()
    groups = gmsh.model.getPhysicalGroups(2)
    (base,) = (group for group in groups if gmsh.model.getPhysicalName(*group) == "base")
    base_nodes = gmsh.model.mesh.getNodesForPhysicalGroup(*base)[0]
    gmsh.finalize()

    lines = ["*NODE, NSET=NALL"]
    for tag, (x, y, z) in zip(tags, coordinates.reshape(-1, 3), strict=True):
        if tag in used:
            lines.append(f"{tag},{x:.12e},{y:.12e},{z:.12e}")
    lines.append(f"*ELEMENT, TYPE={name}, ELSET=EALL")
    for number, cell in enumerate(cells, 1):
        entries = [str(entry) for entry in (number, *cell)]
        lines.append(",\n".join(",".join(entries[i : i + 16]) for i in range(0, len(entries), 16)))
    lines += ["*NSET, NSET=BASE", *(str(node) for node in base_nodes if node in used)]
    return "\n".join(lines)


def solve_deck(part: Part, steps: list[str], sets: str = "") -> Run:
    history = "".join(f"*STEP\n{step}\n*END STEP\n" for step in steps)
    part.path(".inp").write_text(f"""{calculix_mesh(part)}
{sets}*MATERIAL, NAME=STEEL
*ELASTIC
{YOUNGS_MODULUS},{POISSON_RATIO}
*DENSITY
{DENSITY}
*SOLID SECTION, ELSET=EALL, MATERIAL=STEEL
*BOUNDARY
BASE,1,3
{history}""")
    return timed(["ccx", part.name], part.folder)[0]


def calculix_gravity(gravity: Sequence[float]) -> str:
    size = float(np.linalg.norm(gravity))
    direction = ",".join(f"{component / size:.12f}" for component in gravity)
    return f"*DLOAD\nEALL,GRAV,{size:.10e},{direction}"


def run_calculix(part: Part, modes: int, solver: str = "SPOOLES") -> Run:
    static = f"*STATIC, SOLVER={solver}\n{calculix_gravity(GRAVITY)}\n*NODE PRINT, NSET=NALL\nU"
    run = solve_deck(part, [f"*FREQUENCY\n{modes}" if modes else static])
    rows = re.findall(r"^ +\d+((?: +\S+E\S+)+) *$", part.path(".dat").read_text(), re.MULTILINE)
    table = [[float(value) for value in row.split()] for row in rows]
    if modes:
        run.values = [row[2] for row in table[:modes]]
    else:
        run.values = [float(np.linalg.norm(table, axis=1).max())]
    return run


def run_fenicsx(part: Part, modes: int, factoriser: str) -> Run:
    """Converting the mesh and compiling the forms are not timed."""
    command = [sys.executable, str(HERE / "fenicsx_modes.py"), part.name]
    material = [str(value) for value in (YOUNGS_MODULUS, POISSON_RATIO, DENSITY)]
    timed([*command, *material, "0", factoriser], part.folder)
    run, output = timed([*command, *material, str(modes), factoriser], part.folder)
    run.values = json.loads(output)
    return run
