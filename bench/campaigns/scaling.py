#!/usr/bin/env python3
"""How campaigns scale in workers and in points. Times are of the whole `run` command."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from studies import PROGRAM, formula_model, write_study

# A plane is fitted in no time, which leaves the campaign to be measured.
QUICK_FIT = "surrogate = { type = 'polynomial', degree = 1 }\n"

# Spins for 1 to 10 units of time, by its first input.
UNEVEN_DRIVER = """awk '/"x0"/ { x = $2 + 0 } END { for (i = 0; i < %d * 10^x; i++) s += i
                        printf "{\\"y\\": %%.17g}", x }' inputs.json > outputs.json"""


def timed(study: Path, name: str, ranks: int) -> tuple[float, float]:
    """Seconds, and the peak megabytes of `fieldcast` itself."""
    folder = study.parent / name
    where = [f"--dir={folder}", f"--store={folder}-store", f"--ranks={ranks}"]
    start = time.perf_counter()
    peak = 0.0
    quiet = subprocess.DEVNULL
    with subprocess.Popen([PROGRAM, "run", study, *where], stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM"):
                    peak = int(line.split()[1]) / 1e3
            time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - start, peak


def trivial_study(folder: Path, points: int) -> Path:
    design = f"design = {{ type = 'sobol', {points=} }}"
    return write_study(folder, 3, formula_model("x0 + x1 * x2") + QUICK_FIT + design)


def workers(folder: Path) -> None:
    (folder / "driver.sh").write_text(UNEVEN_DRIVER % 1_500_000)
    model = "model = { type = 'command', command = ['sh', 'driver.sh'] }\noutputs.y = {}\n"
    study = write_study(folder, 2, model + QUICK_FIT + "design.points = 100")
    one, two = timed(study, "one", 1)[0], timed(study, "two", 2)[0]
    print(f"uneven points: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}x")


def points(folder: Path) -> None:
    for count, ranks in [(10_000, 1), (30_000, 1), (100_000, 1), (100_000, 2)]:
        study = trivial_study(folder, count)
        seconds, megabytes = timed(study, f"{count}-{ranks}", ranks)
        again = timed(study, f"{count}-{ranks}", ranks)[0]
        size = (folder / f"{count}-{ranks}" / "journal").stat().st_size
        print(
            f"{count} points on {ranks}: {seconds:.1f} s, {megabytes:.0f} MB, again {again:.1f} s;",
            f"{size / count:.0f} bytes of journal a point",
        )


def ranks(folder: Path) -> None:
    study = trivial_study(folder, 20_000)
    seconds = timed(study, "many", 64)[0]
    timed(study, "alone", 1)
    same = len({(folder / name / "results.csv").read_text() for name in ("many", "alone")}) == 1
    done = json.loads((folder / "many/progress.json").read_text())["done"]
    print(f"64 ranks: {done} points in {seconds:.1f} s; same results as one rank: {same}")


def journal(folder: Path) -> None:
    with open(folder / "journal", "ab", buffering=0) as file:
        start = time.perf_counter()
        for _ in range(200):
            file.write(b"x" * 300)
            os.fdatasync(file.fileno())
    print(f"an append and a sync: {5 * (time.perf_counter() - start):.2f} ms")


def main() -> None:
    suites = {suite.__name__: suite for suite in (workers, points, ranks, journal)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(suites))
    for name in parser.parse_args().suites:
        with tempfile.TemporaryDirectory() as folder:
            suites[name](Path(folder))


if __name__ == "__main__":
    main()
