#!/usr/bin/env python3
"""The fatigue surrogate at fresh points, each the mean of many fresh seeds."""

import csv
import io
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from compare import ROOT, fieldcast


def main() -> None:
    study = ROOT / "examples/tower-fatigue.toml"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        start = time.perf_counter()
        artifact = fieldcast(
            "run", study, "--dir", folder / "run", "--store", folder, "--ranks", 1
        )["artifact"]
        print(f"run: {time.perf_counter() - start:.0f} s")

        text = study.read_text().replace("../", f"{ROOT}/")
        fresh = "[design]\npoints = 30\nreplications = 60\nseed = 99\n"
        (folder / "fresh.toml").write_text(re.sub(r"(?s)\[design\].*", fresh, text))
        results = fieldcast(
            "run", folder / "fresh.toml", "--dir", folder / "fresh", "--store", folder
        )["results"]
        command = [str(ROOT / "build/bin/fieldcast"), "predict", artifact, "--table", results]
        predicted = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        guesses = list(csv.DictReader(io.StringIO(predicted)))
        runs = list(csv.DictReader(io.StringIO(Path(results).read_text())))
        for output in ("damage", "equivalent_load"):
            truth = np.array([float(row[output]) for row in runs])
            mean, low, high = (
                np.array([float(row[output + suffix]) for row in guesses])
                for suffix in ("", "_low", "_high")
            )
            error = abs(mean / truth - 1)
            print(
                f"{output}: median error {np.median(error):.1%}, worst {error.max():.1%};"
                f" {np.mean((low <= truth) & (truth <= high)):.0%} in their intervals;"
                f" values from {truth.min():.2g} to {truth.max():.2g}"
            )


if __name__ == "__main__":
    main()
