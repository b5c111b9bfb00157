"""Builds seeded random studies, and measures whether their `ok` answers are true."""

import argparse
import contextlib
import json
import os
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path
from random import Random

from kinds import KINDS
from product import DEFAULT_PROGRAM, Failure, Product
from report import print_report, rows_of
from study import Table


def audit(program: Path, kind: str, seed: int, keep: Path | None = None) -> Table:
    """One study's line of the results."""
    trial = KINDS[kind](Random(f"{kind} {seed}"))
    result = {"kind": kind, "seed": seed, "description": trial.problem.description, "scores": {}}
    start = sum(os.times()[:4])
    with tempfile.TemporaryDirectory() as scratch:
        try:
            scores = trial.examine(Product(program.resolve(), Path(scratch)))
            result |= {"outcome": "judged", "scores": {k: asdict(s) for k, s in scores.items()}}
        except Failure as failure:
            result |= {"outcome": failure.outcome, "reason": str(failure)}
        if keep:
            shutil.copytree(scratch, keep / f"{kind}-{seed}", dirs_exist_ok=True)
    return result | {"seconds": sum(os.times()[:4]) - start}


def seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fieldcast", type=Path, default=DEFAULT_PROGRAM)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument(
        "--seeds", nargs="+", type=seed_range, default=[range(1, 11)], metavar="A-B"
    )
    parser.add_argument("--jobs", type=int, default=1, help="studies to run at once")
    parser.add_argument("--results", type=Path, help="JSON lines; studies in it are not run again")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep each study's files")
    parser.add_argument("--worst", type=int, default=3, help="cases to list for each row")
    arguments = parser.parse_args()

    wanted = [(kind, seed) for each in arguments.seeds for seed in each for kind in arguments.kinds]
    file = arguments.results
    lines = file.read_text().splitlines() if file and file.exists() else []
    known = {(each["kind"], each["seed"]): each for each in map(json.loads, lines)}
    with (
        ProcessPoolExecutor(arguments.jobs) as pool,
        file.open("a") if file else contextlib.nullcontext() as log,
    ):
        tasks = [
            pool.submit(audit, arguments.fieldcast, *key, arguments.keep)
            for key in wanted
            if key not in known
        ]
        for task in as_completed(tasks):
            result = task.result()
            known[result["kind"], result["seed"]] = result
            if log:
                print(json.dumps(result), file=log, flush=True)
    results = [known[key] for key in wanted]
    print_report(results, arguments.worst)
    failed = any(result["outcome"] not in ("judged", "refused") for result in results)
    return int(failed or any(row.missed_targets() for row in rows_of(results)))


if __name__ == "__main__":
    raise SystemExit(main())
