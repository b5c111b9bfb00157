"""Compiles each header by itself, with the folders and definitions of a configured build.

Sources are compiled in batches, which can hide a missing #include.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def compiler_of(build: Path) -> list[str]:
    commands = json.loads((build / "compile_commands.json").read_text())
    lines = [shlex.split(c["command"].replace("-isystem ", "-isystem")) for c in commands]
    flags = {word: None for line in lines for word in line if word.startswith(("-I", "-isystem"))}
    return [lines[0][0], "-std=c++20", "-march=native", "-w", "-DOMPI_SKIP_MPICXX", *flags]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("headers", nargs="*", help="from the root; by default, all")
    options = parser.parse_args()
    compiler = compiler_of(options.build)
    headers = options.headers or [
        str(file.relative_to(ROOT)) for file in sorted(ROOT.glob("[!b]*/**/*.hpp"))
    ]

    def fails(header: str) -> bool:
        command = [*compiler, "-fsyntax-only", "-fmax-errors=3", "-x", "c++", "-"]
        return subprocess.run(command, input=f'#include "{header}"', text=True).returncode != 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = sum(pool.map(fails, headers))
    print(f"{len(headers) - failures} of {len(headers)} headers compile alone.")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
