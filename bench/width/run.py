#!/usr/bin/python3
"""Times each feature as a whole process, at one size and at ten times that.

Growth is the exponent of the time in the size: 1 is linear, and less means that starting dominates.
First: scripts/build fieldcast fieldcast_python
"""

import argparse
import math
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from cases import CASES, ROOT, Command, Workshop


def measure(command: Command, folder: Path) -> tuple[float, float]:
    """Processor seconds and peak megabytes. GNU time leaves out this process's own memory."""
    figures = folder / "time.txt"
    done = subprocess.run(
        ["/usr/bin/time", "-o", figures, "-f", "%U %S %M", *map(str, command)],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode != 0:
        print(done.stderr[-400:])
        return math.nan, math.nan
    user, system, kilobytes = map(float, figures.read_text().split())
    return max(user + system, 0.01), kilobytes / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="of the cases' names")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument(
        "--keep", type=Path, help="a folder to work in, and to leave for a profiler"
    )
    options = parser.parse_args()
    build = options.build.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        os.environ.update(
            FIELDCAST_STORE=str(folder / "store"),
            PYTHONPATH=str(build / "python"),
            PATH=f"{build / 'bin'}:{os.environ['PATH']}",
            OPENBLAS_NUM_THREADS="1",
        )
        print(f"{'':34}{'size':>10}{'seconds':>9}{'tenfold':>9}{'growth':>8}{'MB':>7}")
        for name, (size, prepare) in CASES.items():
            if not re.search(options.pattern, name):
                continue
            figures = []
            for scaled in (size, 10 * size):
                command = prepare(Workshop(folder), scaled)
                (folder / f"{name}.sh").write_text(shlex.join(map(str, command)))
                figures.append(measure(command, folder))
            (small, _), (large, megabytes) = figures
            growth = math.log10(large / small)
            row = f"{size:10}{small:9.2f}{large:9.2f}{growth:8.2f}{megabytes:7.0f}"
            print(f"{name:34}{row}", flush=True)


if __name__ == "__main__":
    main()
