#!/usr/bin/env python3
"""The three-mode tower beside its full transient, and its stepping beside SciPy's."""

import argparse
import csv
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy import signal

ROOT = Path(__file__).resolve().parents[2]
STEP = 0.02
RANGES = {"thrust": (5e5, 7e5), "side_force": (0.0, 3e5)}  # The middle, and half the width.


def fieldcast(*arguments: str | float | Path) -> Any:
    command = [str(part) for part in (ROOT / "build/bin/fieldcast", *arguments, "--json")]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def gusts(seed: int, times: Any) -> tuple[dict[str, str], dict[str, Any]]:
    """Eight random waves up to 1.2 Hz for each load: as formulas, and as values at those times."""
    generator = np.random.default_rng(seed)
    formulas, values = {}, {}
    for name, (middle, half) in RANGES.items():
        waves = generator.uniform([0.1, 0], [2 * np.pi * 1.2, 2 * np.pi], (8, 2))
        terms = " + ".join(f"sin({rate} * t + {phase})" for rate, phase in waves)
        formulas[name] = f"{middle} + {half / 8} * (1 - exp(-t^2)) * ({terms})"
        swing = sum(np.sin(rate * times + phase) for rate, phase in waves)
        values[name] = middle + half / 8 * (1 - np.exp(-(times**2))) * swing
    return formulas, values


def write_loads(file: Path, seconds: float, seed: int) -> None:
    starts = STEP * np.arange(round(seconds / STEP) + 1)
    loads = gusts(seed, starts + STEP / 2)[1]
    loads["thrust"][0], loads["side_force"][0] = RANGES["thrust"][0], 0
    columns = np.column_stack([starts, *loads.values()])
    np.savetxt(file, columns, "%.9g", ",", header=",".join(["time", *loads]), comments="")


def accuracy(folder: Path, artifact: str, seed: int) -> None:
    seconds, instants = 20, np.arange(1, 101) * 0.2
    text = (ROOT / "examples/tower-modal.toml").read_text().replace("../", f"{ROOT}/")
    head, outputs = text.split("[reduced]")[0].split("[outputs]\n")
    head = head.replace("duration = 10", f"time_step = 0.005\nduration = {seconds}")
    for name, formula in gusts(seed, 0)[0].items():
        head = head.replace(f'"{name}"', f'"{formula}"')
    lines = [line.split(" = ", 1) for line in outputs.strip().splitlines()]
    timed = [
        f"{name}_{i} = {entry[:-1]}, time = {instant:.2f} }}"
        for name, entry in lines
        for i, instant in enumerate(instants)
    ]
    (folder / "full.toml").write_text(head + "[outputs]\n" + "\n".join(timed))
    full = fieldcast("solve", folder / "full.toml", "--no-errors")
    print(f"full transient: {full['unknowns']} unknowns, {full['seconds']:.1f} s for {seconds} s")

    write_loads(folder / "loads.csv", seconds, seed)
    records = folder / "records.csv"
    fieldcast(
        "simulate",
        artifact,
        "--measured",
        folder / "loads.csv",
        "--every",
        0.2,
        "--records",
        records,
    )
    with records.open() as file:
        rows = list(csv.DictReader(file))
    for name, _ in lines:
        truth = np.array([full["outputs"][f"{name}_{i}"] for i in range(len(instants))])
        mine = [row for row in rows if row["name"] == name][-len(instants) :]
        error = np.array([float(row["value"]) for row in mine]) - truth
        stated = np.array([float(row["high"]) - float(row["low"]) for row in mine]) / 3.92
        print(
            f"{name}: worst error {2 * abs(error).max() / np.ptp(truth):.3%} of the amplitude;"
            f" stated over true rms {np.linalg.norm(stated) / np.linalg.norm(error):.2f}"
        )


def speed(folder: Path, artifact: str) -> None:
    timer = [str(ROOT / "build/bin/time-stepping"), artifact]
    nanoseconds = float(subprocess.run(timer, check=True, stdout=subprocess.PIPE).stdout)
    print(f"Stepper: {nanoseconds} ns a step, {STEP / nanoseconds * 1e9:,.0f}x real time")

    write_loads(folder / "hour.csv", 3600, 1)
    start = time.perf_counter()
    fieldcast("simulate", artifact, "--measured", folder / "hour.csv")
    print(f"simulate, an hour from CSV: {3600 / (time.perf_counter() - start):,.0f}x real time")

    # The same three modes and static correction, without the error estimate or the guards.
    arrays, kept = np.load(artifact), 3
    eigenvalues, loads = arrays["eigenvalues"], arrays["loads"][:-1].T
    sensors = np.vstack([arrays[f"sensors/{i}"] for i in range(3)])
    zeros = np.zeros((kept, kept))
    peer = signal.StateSpace(
        np.block(
            [
                [zeros, np.eye(kept)],
                [-np.diag(eigenvalues[:kept]), -np.diag(arrays["rates"][:kept])],
            ]
        ),
        np.vstack([np.zeros((kept, 2)), loads[:kept]]),
        np.hstack([sensors[:, :kept], zeros]),
        sensors[:, kept:] / eigenvalues[kept:] @ loads[kept:],
    )
    table = np.loadtxt(folder / "hour.csv", delimiter=",", skiprows=1)
    start = time.perf_counter()
    signal.lsim(peer, table[:, 1:], STEP * np.arange(len(table)), interp=False)
    theirs = (time.perf_counter() - start) / len(table) * 1e9
    print(f"scipy.signal.lsim: {theirs:.0f} ns a step, {theirs / nanoseconds:.0f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["accuracy", "speed"])
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        study = ROOT / "examples/tower-modal.toml"
        artifact = fieldcast("run", study, "--dir", folder / "run", "--store", folder)["artifact"]
        if options.what == "accuracy":
            accuracy(folder, artifact, options.seed)
        else:
            speed(folder, artifact)


if __name__ == "__main__":
    main()
