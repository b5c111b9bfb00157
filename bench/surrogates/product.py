"""Drives the fieldcast program as a user would."""

import argparse
import io
import subprocess
import time
from pathlib import Path

import numpy as np
from cases import Array, Tables

DEFAULT_PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/fieldcast"


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--fieldcast", type=Path, default=DEFAULT_PROGRAM)
    return parser


def write_table(file: Path, x: Array, y: Array | None = None) -> Path:
    names = [f"x{i}" for i in range(x.shape[1])] + ([] if y is None else ["y"])
    values = x if y is None else np.column_stack([x, y])
    np.savetxt(file, values, "%.17g", ",", header=",".join(names), comments="")
    return file


def relative_error(means: Array, truth: Array) -> float:
    return float(np.sqrt(np.mean((means - truth) ** 2)) / truth.std())


def score(means: Array, sds: Array, tables: Tables) -> dict[str, float]:
    inside = np.abs(means - tables.observed) <= 1.96 * sds
    return {"error": relative_error(means, tables.truth), "coverage": float(inside.mean())}


class Product:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder
        self.artifact = folder / "model.fcast"

    def run(self, *arguments: str | Path) -> str:
        command = [self.program, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def fit(self, tables: Tables, *options: str | Path, threads: int = 1) -> float:
        """Returns the seconds that the whole process took."""
        table = write_table(self.folder / "train.csv", tables.x, tables.y)
        ends = enumerate(zip(tables.low, tables.high, strict=True))
        ranges = [f"--range=x{i}={low:.17g}:{high:.17g}" for i, (low, high) in ends]
        fixed = ["--output=y", f"--to={self.artifact}", f"--threads={threads}", *ranges]
        start = time.perf_counter()
        self.run("fit", table, *fixed, *options)
        return time.perf_counter() - start

    def test(self, tables: Tables) -> dict[str, float]:
        """A refused point makes the error NaN."""
        table = write_table(self.folder / "test.csv", tables.test_x)
        text = self.run("predict", self.artifact, "--table", table, "--threads=1")
        first = tables.x.shape[1]
        columns = np.genfromtxt(
            io.StringIO(text), delimiter=",", skip_header=1, usecols=(first, first + 1)
        )
        return score(columns[:, 0], columns[:, 1], tables)
