#!/usr/bin/python3
"""Times one surrogate through every interface, on one point and on a million, on one thread.

First: scripts/build fieldcast fieldcast_python time-interfaces
"""

import importlib
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent.parent
PROGRAM = ROOT / "build/bin/fieldcast"
NAMES = [f"x{number}" for number in range(1, 6)]


def best_seconds(work: Callable[[], Any], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def native(*arguments: str | Path) -> dict[str, float]:
    lines = subprocess.check_output([ROOT / "build/bin/time-interfaces", *arguments], text=True)
    return {name: float(figure) for name, figure in map(str.split, lines.splitlines())}


def command(*arguments: str | Path) -> tuple[float, float]:
    """Its seconds and its peak megabytes. GNU time measures those without this process's own."""
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", PROGRAM, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=True,
    )
    return time.perf_counter() - start, float(done.stderr.split()[-1]) / 1024


def time_predictions(folder: Path) -> None:
    sys.path.insert(0, os.fspath(ROOT / "build/python"))
    fieldcast = importlib.import_module("fieldcast")
    random = np.random.default_rng(1)
    x = random.uniform(size=(100, 5))
    y = np.sin(3 * x[:, 0] * x[:, 1]) + (x[:, 2] - 0.5) ** 2 + x[:, 3] + 0.5 * x[:, 4]
    artifact = folder / "model.fcast"
    model = fieldcast.fit(x, y, artifact, range=[f"{name}=0:1" for name in NAMES])
    command("export", artifact, "--fmu", folder / "model.fmu")
    zipfile.ZipFile(folder / "model.fmu").extractall(folder / "fmu")

    def row(name: str, one: float, million: float) -> None:
        print(f"{name:32}{one:12.3f}{million:12.3f}")

    print(f"{'':32}{'one, us':>12}{'million, s':>12}")
    ns = native("predict", artifact, folder / "fmu")
    row("C++", ns["cpp_one"] / 1e3, ns["cpp_million"] / 1e9)
    row("C", ns["c_one"] / 1e3, ns["c_million"] / 1e9)
    row("FMU", ns["fmu_one"] / 1e3, ns["fmu_million"] / 1e3)

    points = random.uniform(size=(1_000_000, 5))
    few = list(points[:20_000])

    def one_by_one() -> None:
        for point in few:
            _ = model.predict(point).mean

    million = best_seconds(lambda: model.predict(points, threads=1).mean, 3)
    row("Python", 1e6 * best_seconds(one_by_one, 7) / len(few), million)

    settings = [f"--set={name}=0.5" for name in NAMES]
    one = min(command("predict", artifact, *settings)[0] for _ in range(10))
    table = folder / "points.csv"
    for count in (100_000, 1_000_000):
        np.savetxt(table, points[:count], "%.8f", ",", header=",".join(NAMES), comments="")
        seconds, megabytes = command("predict", artifact, "--table", table, "--threads", "1")
        row(f"predict, {count} rows: {megabytes:.0f} MB", 1e6 * one, seconds * 1e6 / count)
    seconds, megabytes = command("simulate", artifact, "--archive", table, "--records", "/dev/null")
    row(f"simulate: {megabytes:.0f} MB", 1e6 * command("simulate", artifact)[0], seconds)


def time_states() -> None:
    """A step of a plant is an event. Further models may be named on the command line."""
    print(f"\n{'ns':32}{'step':>12}{'set values':>12}{'set all':>12}{'and advance':>12}")
    lengths = {
        "tests/runtime/stored/format1-modal.fcast": "0.1",
        "examples/turbine.toml": "1",
        "examples/bearing.toml": "0.001",
        "examples/three-machines.json": "1",
    } | {os.path.abspath(model): "0.1" for model in sys.argv[1:]}
    for model, length in lengths.items():
        ns = native("state", ROOT / model, length)
        figures = [ns["advance"] / ns["steps_each"]]
        figures += [ns[name] for name in ("set_values", "set_state", "set_and_advance")]
        print(f"{Path(model).name:32}" + "".join(f"{figure:12.0f}" for figure in figures))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_predictions(Path(scratch))
    time_states()
