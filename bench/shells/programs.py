"""Writes a mesh for fieldcast, CalculiX, MYSTRAN or Code_Aster, and times its modes on one core."""

import json
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from models import DENSITY, POISSON_RATIO, YOUNGS_MODULUS, Cell, Mesh

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "sharing"))

from compare import timed  # noqa: E402

MODES = 20
MEMORY = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
STEEL = f"youngs_modulus = {YOUNGS_MODULUS}, poisson_ratio = {POISSON_RATIO}, density = {DENSITY}"


@dataclass
class Run:
    seconds: float
    megabytes: float
    frequencies: list[float]


@dataclass
class Job:
    program: str
    folder: Path
    limit: int = 0

    def run(self, *arguments: str) -> tuple[float, float, str]:
        """The time, the peak memory and the output. A child of Python would inherit its peak."""
        limits = ["prlimit", f"--as={MEMORY}", "timeout", str(self.limit)]
        measure = ["time", "--format=%M", "--output=peak.txt", *limits]
        seconds, output = timed([*measure, self.program, *arguments], self.folder)
        self.write("output.txt", [output])
        return seconds, int(self.read("peak.txt")) / 1024, output

    def write(self, name: str, lines: list[str]) -> None:
        (self.folder / name).write_text("\n".join(lines) + "\n")

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(errors="replace")


def write_study(
    job: Job, mesh: Mesh, order: int, analysis: str = f'type = "modal"\nmodes = {MODES}'
) -> None:
    (mesh if order == 2 else mesh.linear()).write(job.folder / "model.msh")
    lines = ['[model]\ngeometry = "model.msh"', f"order = {order}"]
    lines += [analysis, f"materials = [{{ {STEEL} }}]"]
    lines.append('supports = [{ on = "base", fix = "all" }]')
    for wall, thickness in mesh.thickness.items():
        lines.append(f'[[model.shells]]\non = "{wall}"\nthickness = {thickness}')
    job.write("model.toml", lines)


def fieldcast(job: Job, mesh: Mesh, order: int) -> Run:
    write_study(job, mesh, order)
    seconds, megabytes, output = job.run("solve", "model.toml", "--json", "--no-errors")
    return Run(seconds, megabytes, json.loads(output)["frequencies"])


def calculix_model(mesh: Mesh, element: str) -> list[str]:
    """The deck without its supports and step. S8R has no use for the middle of a cell."""
    walls = (mesh.linear() if element == "S4" else mesh).walls
    used = {node for cells in walls.values() for cell in cells for node in cell[:8]}
    lines = ["*NODE", *(f"{n},{x},{y},{z}" for (x, y, z), n in mesh.nodes.items() if n in used)]
    lines.append(f"*MATERIAL, NAME=steel\n*ELASTIC\n{YOUNGS_MODULUS},{POISSON_RATIO}")
    lines.append(f"*DENSITY\n{DENSITY}")
    first = 1
    for wall, cells in walls.items():
        lines.append(f"*ELEMENT, TYPE={element}, ELSET={wall}")
        lines += [",".join(map(str, [n, *cell[:8]])) for n, cell in enumerate(cells, first)]
        lines.append(f"*SHELL SECTION, ELSET={wall}, MATERIAL=steel\n{mesh.thickness[wall]:.10e}")
        first += len(cells)
    for edge in mesh.edges:
        lines += [f"*NSET, NSET={edge}", *map(str, mesh.nodes_on(edge))]
    return lines


def calculix(job: Job, mesh: Mesh, element: str) -> Run:
    step = f"*BOUNDARY\nbase,1,6\n*STEP\n*FREQUENCY\n{MODES}\n*END STEP"
    job.write("model.inp", [*calculix_model(mesh, element), step])
    seconds, megabytes, _ = job.run("model")
    found = re.findall(r"^ +\d+ +\S+ +\S+ +(\S+) +\S+ *$", job.read("model.dat"), re.MULTILINE)
    return Run(seconds, megabytes, [float(value) for value in found[:MODES]])


def banded_numbers(mesh: Mesh, cells: list[Cell]) -> dict[int, int]:
    """Numbers the nodes for a narrow band, breadth first from one end of the longest axis."""
    neighbours: dict[int, list[int]] = {node: [] for node in mesh.nodes.values()}
    for cell in cells:
        for node in cell:
            neighbours[node] += cell
    axis = max(range(3), key=lambda axis: max(point[axis] for point in mesh.nodes))
    queue = [node for point, node in mesh.nodes.items() if point[axis] == 0]
    numbers = {node: number for number, node in enumerate(queue, 1)}
    for node in queue:
        for other in neighbours[node]:
            if other not in numbers:
                queue.append(other)
                numbers[other] = len(queue)
    return numbers


def mystran(job: Job, mesh: Mesh, element: str) -> Run:
    """In version 16, Lanczos always factors a band, and is far slower in the default ordering."""
    walls = mesh.linear().walls
    cells = [(tag, cell) for tag, wall in enumerate(walls.values(), 1) for cell in wall]
    numbers = banded_numbers(mesh, [cell for _, cell in cells])
    lines = ["SOL 103", "CEND", "ECHO = NONE", "METHOD = 1", "SPC = 1", "BEGIN BULK"]
    lines += [f"EIGRL,1,,,{MODES},,,,,+E", "+E,3,DPB", f"PARAM,QUAD4TYP,{element}"]
    lines += ["PARAM,SOLLIB,SPARSE", "PARAM,GRIDSEQ,GRID"]
    lines.append(f"MAT1,1,{YOUNGS_MODULUS:.2E},,{POISSON_RATIO},{DENSITY}")
    lines += [f"PSHELL,{tag},1,{mesh.thickness[wall]},1,,1" for tag, wall in enumerate(walls, 1)]
    for (x, y, z), node in mesh.nodes.items():
        lines.append(f"GRID*   {numbers[node]:<32}{x:16.9f}{y:16.9f}\n*       {z:16.9f}")
    for number, (tag, cell) in enumerate(cells, 1):
        lines.append(f"CQUAD4,{number},{tag},{','.join(str(numbers[node]) for node in cell)}")
    lines += [f"SPC1,1,123456,{numbers[node]}" for node in mesh.nodes_on("base")]
    job.write("model.bdf", [*lines, "ENDDATA"])
    seconds, megabytes, _ = job.run("model.bdf")
    table = job.read("model.F06").partition("R E A L   E I G E N V A L U E S")[2]
    found = re.findall(r"^ +\d+ +\d+ +\S+ +\S+ +(\S+) +\S+ +\S+ *$", table, re.MULTILINE)
    return Run(seconds, megabytes, [float(value) for value in found[:MODES]])


def aster_mesh(mesh: Mesh) -> list[str]:
    """In Code_Aster's text format, since its reader of .msh files drops the middles of cells."""
    lines = ["COOR_3D", *(f"N{n} {x} {y} {z}" for (x, y, z), n in mesh.nodes.items()), "FINSF"]
    first = 1
    for wall, cells in mesh.walls.items():
        lines.append(f"QUAD{len(cells[0])}")
        lines += [f"M{n}\nN" + " N".join(map(str, cell)) for n, cell in enumerate(cells, first)]
        lines += ["FINSF", "GROUP_MA", wall, *(f"M{first + n}" for n in range(len(cells))), "FINSF"]
        first += len(cells)
    return [*lines, "GROUP_NO", "base", *(f"N{n}" for n in mesh.nodes_on("base")), "FINSF", "FIN"]


def aster(job: Job, mesh: Mesh, variant: str) -> Run:
    """An untimed run first converts the mesh to MED, which is Code_Aster's binary format."""
    element, method, ordering = variant.split("-")
    solver = {"METHODE": method, "RENUM": ordering}
    if method == "MUMPS":
        solver |= {"GESTION_MEMOIRE": "IN_CORE", "POSTTRAITEMENTS": "SANS"}
        solver |= {"PRETRAITEMENTS": "SANS", "ACCELERATION": "FR+"}
    job.write("model.mail", aster_mesh(mesh.linear() if element == "DKT" else mesh))
    settings = {
        "element": element,
        "solver": solver,
        "modes": MODES,
        "steel": {"E": YOUNGS_MODULUS, "NU": POISSON_RATIO, "RHO": DENSITY},
        "thickness": mesh.thickness,
        "folder": str(job.folder),
    }
    for convert in (True, False):
        head = f"SETTINGS = {settings | {'convert': convert}}"
        job.write("model.comm", [head, (HERE / "aster_modes.comm").read_text()])
        limits = [f"--memory_limit={int(0.75 * MEMORY / 2**20)}", "--time_limit=1000000"]
        work = f"--workdir={job.folder / ('convert' if convert else 'solve')}"
        seconds, megabytes, _ = job.run("model.comm", work, *limits)
    return Run(seconds, megabytes, json.loads(job.read("frequencies.json")))
