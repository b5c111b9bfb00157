#!/usr/bin/env python3
"""The tower surrogate's worst error at fresh field runs, drawn at random over its ranges."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import tomllib

ROOT = Path(__file__).resolve().parents[2]
FIRST_PAIR = ("side_side_1", "fore_aft_1")
TARGET = 1e-3


def fieldcast(*arguments: str | Path) -> Any:
    command = [ROOT / "build/bin/fieldcast", *arguments, "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def draw(stated: dict[str, Any], generator: random.Random) -> float:
    low, high = stated["range"]
    share = generator.random()
    if stated.get("scale") == "log":
        return float(low * (high / low) ** share)
    return float(low + share * (high - low))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    study = ROOT / "examples/tower.toml"
    stated = tomllib.loads(study.read_text())
    generator = random.Random(options.seed)
    worst = dict.fromkeys(stated["outputs"], 0.0)
    covered = dict.fromkeys(stated["outputs"], 0)

    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        run = fieldcast("run", study, "--dir", f"{folder}/run", "--store", f"{folder}/store")
        print(f"{run['points']['ok']} points, fit and report: {time.perf_counter() - start:.1f} s")
        for _ in range(options.runs):
            point = [
                f"--set={name}={draw(limits, generator)}"
                for name, limits in stated["inputs"].items()
            ]
            predicted = fieldcast("predict", run["artifact"], *point)["outputs"]
            for name, actual in fieldcast("solve", study, *point)["outputs"].items():
                worst[name] = max(worst[name], abs(predicted[name]["mean"] / actual - 1))
                covered[name] += predicted[name]["low"] <= actual <= predicted[name]["high"]

    for name, error in worst.items():
        print(f"{name}: worst error {error:.5%}, {covered[name]}/{options.runs} in their interval")
    return 0 if all(worst[name] < TARGET for name in FIRST_PAIR) else 1


if __name__ == "__main__":
    sys.exit(main())
