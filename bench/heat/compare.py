"""Times a bar's passage through the oven in fieldcast and in FEniCSx, on one core and one mesh.

The error of a run is the largest difference of its temperatures from those that the same program
gives with much shorter steps. On the large bar the peer is timed over its first steps only, and
that is scaled by what the whole passage costs against the same steps on the small bar.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SIZES = {"small": (1.4, 22), "large": (3.07, 50)}  # The refinement, and the layers that it gives.
TOLERANCE = 2  # K. It gives fieldcast no more error than the peer has at its step of 1.25 s.
SAMPLED_STEPS = 16
PARTS = ["fieldcast", "points", "matrices", "forms", "errors"]


def measure(command: list[Any]) -> tuple[str, float, float]:
    """The output, the seconds, and the megabytes of the largest process."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    started = time.perf_counter()
    process = subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.PIPE, text=True, env=environment
    )
    assert process.stdout
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    return output, time.perf_counter() - started, usage.ru_maxrss / 1024


def write_study(folder: Path, size: str) -> Path:
    text = (ROOT / "examples/oven.toml").read_text()
    text = text.replace("../meshes", str(ROOT / "meshes"))
    text = text.replace("length = 1 }", f"length = 1, refinement = {SIZES[size][0]} }}")
    study = folder / f"{size}.toml"
    study.write_text(text.replace("time_tolerance = 0.5", f"time_tolerance = {TOLERANCE}"))
    return study


def run_fieldcast(build: Path, study: Path, *options: Any) -> tuple[Any, float, float]:
    output, seconds, megabytes = measure(
        [build / "bin/fieldcast", "solve", study, "--json", "--no-errors", *options]
    )
    return json.loads(output), seconds, megabytes


def run_peer(python: str, size: str, *options: Any) -> tuple[Any, float, float]:
    refinement, layers = SIZES[size]
    script = ROOT / "bench/heat/fenicsx_oven.py"
    output, seconds, megabytes = measure(
        [python, script, "--refinement", refinement, "--layers", layers, *options]
    )
    return json.loads(output), seconds, megabytes


def time_peer(python: str, method: str) -> None:
    run_peer(python, "small", "--method", method, "--steps", 1)  # Compiles the forms.
    small, seconds, megabytes = run_peer(python, "small", "--method", method)
    print(f"small, FEniCSx {method}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)
    large, seconds, megabytes = run_peer(
        python, "large", "--method", method, "--steps", SAMPLED_STEPS
    )
    elapsed = small["seconds_after_each_step"]
    sample = large["seconds_after_each_step"][-1]
    whole = seconds + sample * (elapsed[-1] / elapsed[SAMPLED_STEPS - 1] - 1)
    print(f"large, FEniCSx {method}: {whole:.0f} s from {sample:.1f} s sampled, {megabytes:.0f} MB")


def difference(run: Any, converged: Any) -> float:
    names = run["outputs"].keys() - {"energy"}
    return float(max(abs(run["outputs"][name] - converged["outputs"][name]) for name in names))


def report_errors(build: Path, python: str, studies: dict[str, Path]) -> None:
    for size, study in studies.items():
        runs = [run_fieldcast(build, study, "--time-level", level)[0] for level in (0, 2)]
        print(f"{size}, fieldcast: error {difference(*runs):.2f} K", flush=True)
    runs = [run_peer(python, "small", "--step", step)[0] for step in (1.25, 0.3125)]
    print(f"small, FEniCSx: error {difference(*runs):.2f} K")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="python3", help="an interpreter with FEniCSx and Gmsh")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        studies = {size: write_study(Path(folder), size) for size in SIZES}
        for size, study in studies.items():
            if "fieldcast" in options.parts:
                _, seconds, megabytes = run_fieldcast(options.build, study)
                print(f"{size}, fieldcast: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)
            if "points" in options.parts:
                output, _, megabytes = measure([options.build / "bin/bench_heat", "points", study])
                print(
                    f"{size}, fieldcast, 8 points: {output.strip()}, {megabytes:.0f} MB", flush=True
                )
        for method in ("matrices", "forms"):
            if method in options.parts:
                time_peer(options.python, method)
        if "errors" in options.parts:
            report_errors(options.build, options.python, studies)


if __name__ == "__main__":
    main()
