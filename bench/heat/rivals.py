"""Times the built-in explicit heat steps beside PETSc's TS and SNES, in processor time.

A run's error is its largest temperature difference from a run with much shorter steps. PETSc's
tolerance starts loose, and is tightened until its error is no larger than the built-in one.
Each time is the least of three, less that of `fieldcast mesh`, which only starts up and meshes.
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STUDIES = [ROOT / "bench/heat/bracket.toml", ROOT / "examples/oven.toml"]


def timed(*command: str | Path) -> tuple[float, bytes]:
    """The processor time and the output of a command."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.check_output(command, env=environment)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, output


def solve(program: Path, source: Path, keys: str, *options: str) -> tuple[float, list[float]]:
    """The processor time and the temperatures of a study with these further `[model]` keys."""
    text = source.read_text().replace('geometry = "', f'{keys}\ngeometry = "{source.parent}/')
    if "time_tolerance" in keys:
        text = re.sub(r"(\ngeometry = .*?)\ntime_tolerance[^\n]*", r"\1", text, flags=re.DOTALL)
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder) / source.name
        study.write_text(text)
        seconds, output = timed(program, "solve", study, "--json", "--no-errors", *options)
    names = re.findall(r'^(\w+) = { quantity = "\w*temperature"', text, flags=re.MULTILINE)
    return seconds, [json.loads(output)["outputs"][name] for name in names]


def largest_difference(values: list[float], reference: list[float]) -> float:
    return max(abs(a - b) for a, b in zip(values, reference, strict=True))


def main(program: Path) -> None:
    for study in STUDIES:
        _, reference = solve(program, study, "", "--time-level", "3")
        start_up = min(timed(program, "mesh", study)[0] for _ in range(3))
        ours, values = min(solve(program, study, "") for _ in range(3))
        ours -= start_up
        allowed = largest_difference(values, reference)
        print(f"{study.stem:30} {ours:7.2f} s, error {allowed:.2g} K", flush=True)
        for tolerance in (32, 8, 2, 0.5, 0.125):
            keys = f'solver.backend = "petsc"\ntime_tolerance = {tolerance}'
            seconds, values = min(solve(program, study, keys) for _ in range(3))
            seconds -= start_up
            error = largest_difference(values, reference)
            label = f"  PETSc, tolerance {tolerance} K"
            print(f"{label:30} {seconds:7.2f} s, error {error:.2g} K: {seconds / ours:.1f}x")
            if error <= allowed:
                break


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/bin/fieldcast")
