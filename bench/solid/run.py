"""Times the structural solver beside CalculiX and FEniCSx, on the same meshes.

Run it with a Python that has fenics-dolfinx, slepc4py and python-gmsh, and with ccx on the PATH.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from peers import HERE, Part, Run, run_calculix, run_fenicsx, run_fieldcast, write_mesh

ROOT = HERE.parents[1]
TOWER_CELLS = ["-setnumber", "around", "40", "-setnumber", "along", "81"]
PARTS = {
    "tower": (ROOT / "meshes/tower.geo", TOWER_CELLS),
    "block": (HERE / "block.geo", ["-clmax", "0.0145"]),
    "housing": (HERE / "housing.geo", ["-clmax", "0.0095"]),
    "tiny": (HERE / "housing.geo", ["-clmax", "0.06"]),
    "static-tenth": (HERE / "housing.geo", ["-clmax", "0.02"]),
    "static": (HERE / "housing.geo", ["-clmax", "0.0078"]),
    "million-tenth": (HERE / "housing.geo", ["-clmax", "0.0122"]),
    "million": (HERE / "housing.geo", ["-clmax", "0.0052"]),
}
PartMaker = Callable[[str], Part]


def report(label: str, run: Run, ours: Run) -> float:
    """Prints a run beside ours, and returns how many times longer it took."""
    difference = max(abs(a / b - 1) for a, b in zip(run.values, ours.values, strict=True))
    ratio = run.seconds / ours.seconds
    line = f"  {label:28} {run.seconds:7.2f} s {run.megabytes:6.0f} MB"
    print(line if run is ours else f"{line} {ratio:6.2f}x  differs by {difference:.0e}", flush=True)
    return ratio


def our_run(program: Path, part: Part, modes: int) -> Run:
    run = run_fieldcast(program, part, modes)
    print(f"{part.name}, {run.unknowns} unknowns, {f'{modes} modes' if modes else 'static'}")
    report("fieldcast", run, run)
    return run


def modal(program: Path, make: PartMaker) -> None:
    calculix, fenicsx = [], []
    for part in map(make, ["tower", "block", "housing"]):
        ours = our_run(program, part, 10)
        calculix.append(report("CalculiX", run_calculix(part, 10), ours))
        runs = {name: run_fenicsx(part, 10, name) for name in ("mumps", "cholmod")}
        fenicsx.append(min(report(f"FEniCSx, {name}", run, ours) for name, run in runs.items()))
    print(f"Geometric mean: {statistics.geometric_mean(calculix):.1f}x CalculiX, ", end="")
    print(f"{statistics.geometric_mean(fenicsx):.1f}x the faster FEniCSx")


def static(program: Path, make: PartMaker) -> None:
    for part in map(make, ["static-tenth", "static"]):
        ours = our_run(program, part, 0)
        for solver in ("SPOOLES", "ITERATIVE CHOLESKY"):
            report(f"CalculiX, {solver.lower()}", run_calculix(part, 0, solver), ours)


def ranks(program: Path, make: PartMaker) -> None:
    for part in map(make, ["million-tenth", "million"]):
        for modes in (0, 6):
            ours = our_run(program, part, modes)
            ratio = report("fieldcast, 2 ranks", run_fieldcast(program, part, modes, 2), ours)
            print(f"  Two ranks are {1 / ratio:.2f}x faster")


def rivals(program: Path, make: PartMaker) -> None:
    """The built-in solvers beside PETSc's and SLEPc's, with each of their methods that can win."""
    for name, methods in (("tower", ["direct"]), ("block", ["direct", "multigrid"])):
        part = make(name)
        for modes in (0, 10):
            ours = run_fieldcast(program, part, modes, with_errors=False)
            report(f"{name}, {f'{modes} modes' if modes else 'static'}", ours, ours)
            for method in methods:
                solver = f'backend = "petsc", method = "{method}"'
                run = run_fieldcast(program, part, modes, with_errors=False, solver=solver)
                report(f"  PETSc, {method}", run, ours)
    subprocess.run([sys.executable, ROOT / "bench/heat/rivals.py", program], check=True)


def memory(program: Path, make: PartMaker) -> None:
    """The peak of the largest rank, beyond what it takes for a tiny mesh."""

    def peak(name: str, modes: int, count: int) -> float:
        return run_fieldcast(program, make(name), modes, count, with_errors=False).megabytes

    for modes in (0, 6):
        one, eight = (peak("million", modes, n) - peak("tiny", modes, n) for n in (1, 8))
        print(f"{modes} modes: one rank {one:.0f} MB, each of eight {eight:.0f}: {eight / one:.3f}")


def errors(program: Path, make: PartMaker) -> None:
    for part in map(make, ["tower", "block", "housing"]):
        for modes in (0, 10):
            ours = our_run(program, part, modes)
            bare = run_fieldcast(program, part, modes, with_errors=False)
            ratio = report("fieldcast, --no-errors", bare, ours)
            print(f"  The estimate adds {1 / ratio - 1:.2f} of a solve")


def main() -> None:
    suites = {each.__name__: each for each in (modal, static, ranks, rivals, memory, errors)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/fieldcast")
    parser.add_argument("--folder", type=Path, help="where to keep the meshes between runs")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)

        def make(name: str) -> Part:
            part = Part(name, *PARTS[name], folder)
            if not part.path(".msh").exists():
                write_mesh(part)
            return part

        suites[arguments.suite](arguments.program.resolve(), make)


if __name__ == "__main__":
    main()
