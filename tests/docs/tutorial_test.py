"""tutorial_test.py PROGRAM PAGE: does what a tutorial says, in a folder with the examples.

A `sh` block is run. A block marked `file=NAME` is added to that file. A `text` block shows lines
that the commands before it must print, in that order: numbers may differ by a thousandth, and `...`
stands for any text. The pages show the meshes of Gmsh 4.8. With $OTHER_GMSH, results may differ by
the 2% to which a mesh is refined, and their estimated errors by a half.
"""

import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from manual import ROOT, blocks_of

NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"


def shows(shown: str, printed: str) -> bool:
    pieces = re.split(rf"({NUMBER}|\s*\.\.\.\s*|\s+)", shown.strip())
    pattern, numbers = "", []
    for piece in pieces:
        if re.fullmatch(NUMBER, piece):
            pattern += rf"(?<![\d.])({NUMBER})"
            numbers.append(float(piece))
        elif piece.strip() == "...":
            pattern += ".*?"
        else:
            pattern += r"\s+" if piece.isspace() else re.escape(piece)
    match = re.fullmatch(pattern, printed.strip())
    tolerance = 1e-3
    if os.environ.get("OTHER_GMSH"):
        tolerance = 0.5 if shown.startswith("error of") else 0.02
    return match is not None and all(
        math.isclose(float(found), number, rel_tol=tolerance)
        for found, number in zip(match.groups(), numbers, strict=True)
    )


def follow(page: Path, folder: Path, environment: dict[str, str]) -> None:
    printed: list[str] = []
    checked = 0
    for block in blocks_of(page):
        if block.label.startswith("file="):
            with (folder / block.label.removeprefix("file=")).open("a") as file:
                file.write(block.text)
        elif "calculix/" in block.text and not shutil.which("ccx"):
            print("The rest needs CalculiX, which Debian 13 lacks.")
            sys.exit(77)
        elif block.language == "sh":
            done = subprocess.run(
                ["bash", "-euo", "pipefail", "-c", block.text],
                cwd=folder,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            print(block.text, done.stdout, sep="\n", flush=True)
            if done.returncode != 0:
                sys.exit(f"{page.name}: those commands ended with status {done.returncode}.")
            printed = done.stdout.splitlines()
        elif block.language == "text":
            remaining = iter(printed)
            for line in filter(str.strip, block.text.splitlines()):
                if line != "..." and not any(shows(line, each) for each in remaining):
                    sys.exit(f"{page.name}: those commands did not print:\n{line}")
                checked += 1
    if checked == 0:
        sys.exit(f"{page.name} shows no output to check.")


def main() -> None:
    program, page = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in ("examples", "meshes"):
            shutil.copytree(ROOT / name, folder / name)
        # A tutorial's `python3` and `fmpy` are those of the Python that runs this.
        path = [str(program.parent), str(Path(sys.executable).parent), os.environ["PATH"]]
        settings = {"PATH": os.pathsep.join(path), "FIELDCAST_STORE": str(folder / "store")}
        follow(page, folder, {**os.environ, **settings})


if __name__ == "__main__":
    main()
