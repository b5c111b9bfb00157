#!/usr/bin/env python3
"""The surrogate of examples/tower-fatigue.toml against direct runs with seeds that it never saw."""

import argparse
import csv
import io
import json
import random
import re
import statistics
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
STUDY = ROOT / "examples/tower-fatigue.toml"
SITE = ROOT / "examples/tower-site.csv"
YEARS = 25
REFUSED = 3  # The exit status if a state breaks the design's constraint.
RECORDS_AN_HOUR = 6


def rows_of(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(line for line in io.StringIO(text) if not line.startswith("#")))


@dataclass
class Bench:
    program: Path
    folder: Path
    ranks: int

    def text(self, *arguments: str | int | Path) -> str:
        command = [str(part) for part in (self.program, *arguments)]
        done = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True)
        if done.returncode != REFUSED:
            done.check_returncode()
        return done.stdout

    def run(self, name: str, study: str) -> Any:
        file = self.folder / f"{name}.toml"
        file.write_text(study.replace("../", f"{ROOT}/").replace('"tower-fatigue"', f'"{name}"'))
        places = ("--dir", self.folder / name, "--store", self.folder / "store")
        return json.loads(self.text("run", file, *places, "--ranks", self.ranks, "--json"))

    def direct(self, name: str, states: list[dict[str, str]], records: int) -> Path:
        """A table of the mean outputs in those states."""
        with (self.folder / f"{name}.csv").open("w") as table:
            writer = csv.DictWriter(table, list(states[0]))
            writer.writeheader()
            writer.writerows(states)
        design = f'[design]\ntype = "table"\nfile = "{name}.csv"\nseed = 99'
        study = re.sub(r"(?s)\[design\].*", design, STUDY.read_text())
        study = re.sub(r"(?m)^records = \d+", f"records = {records}", study)
        return Path(self.run(name, study)["results"])


def compare(title: str, runs: list[dict[str, str]], guesses: list[dict[str, str]]) -> None:
    for output in ("damage", "equivalent_load"):
        errors: dict[str, list[float]] = defaultdict(list)
        inside = 0
        for run, guess in zip(runs, guesses, strict=True):
            if guess["status"] == "refused":
                continue
            truth = float(run[output])
            errors[guess["status"]].append(abs(float(guess[output]) / truth - 1))
            inside += float(guess[f"{output}_low"]) <= truth <= float(guess[f"{output}_high"])
        every = [error for some in errors.values() for error in some]
        print(
            f"{title}, {output}: median {statistics.median(every):.1%}, worst {max(every):.1%};"
            f" {len(errors['ok'])} of {len(every)} ok, worst {max(errors['ok'], default=0):.1%};"
            f" {inside} inside their intervals"
        )


def scattered(count: int, speeds: list[float]) -> list[dict[str, str]]:
    """Random states over the inputs' ranges, at the wind speeds given if there are any."""
    ranges = re.findall(r"\[inputs\.(\w+)\].*\nrange = (\[.*\])", STUDY.read_text())
    generator = random.Random(7)
    states = [
        {name: str(generator.uniform(*json.loads(ends))) for name, ends in ranges}
        for _ in range(count)
    ]
    return [state | {"wind_speed": str(speed)} for state in states for speed in speeds] or states


def measure(bench: Bench, seed: int, records: int) -> bool:
    study = re.sub(r"(?m)^seed = \d+", f"seed = {seed}", STUDY.read_text())
    artifact = bench.run(f"surrogate-{seed}", study)["artifact"]

    def judged(name: str, states: list[dict[str, str]], count: int) -> list[tuple[float, float]]:
        results = bench.direct(name, states, count)
        runs = rows_of(results.read_text())
        guesses = rows_of(bench.text("predict", artifact, "--table", results))
        compare(name, runs, guesses)
        return [
            (float(a["damage"]), float(b["damage"] or "nan"))
            for a, b in zip(runs, guesses, strict=True)
        ]

    site = rows_of(SITE.read_text())
    counts = [YEARS * RECORDS_AN_HOUR * float(state.pop("hours")) for state in site]
    pairs = judged("site", site, records)
    judged("anywhere", scattered(30, []), records // 3)
    judged("cut-out", scattered(10, [24.99, 25.01]), records // 3)

    shares = [count * truth for count, (truth, _) in zip(counts, pairs, strict=True)]
    total = sum(shares)
    life = json.loads(bench.text("lifetime", artifact, "--table", SITE, "--years", YEARS, "--json"))
    error = life["damage"]["mean"] / total - 1
    errors = [
        abs(guess / truth - 1)
        for share, (truth, guess) in zip(shares, pairs, strict=True)
        if share >= total / 100
    ]
    print(f"lifetime sum: direct {total:.4g}, surrogate {life['damage']}, {life['status']}")
    print(f"  error {error:+.2%} (target 3%)")
    print(f"{len(errors)} states give a hundredth of it: worst {max(errors):.1%} (target 25%)")
    return bool(abs(error) < 0.03 and max(errors) < 0.25)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/fieldcast")
    parser.add_argument("--dir", type=Path, help="keep the runs here, and resume them")
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1, help="the seed of the surrogate's design")
    parser.add_argument("--records", type=int, default=300, help="for each direct run at the site")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.dir or Path(scratch)
        folder.mkdir(exist_ok=True)
        bench = Bench(options.program, folder.resolve(), options.ranks)
        raise SystemExit(0 if measure(bench, options.seed, options.records) else 1)


if __name__ == "__main__":
    main()
