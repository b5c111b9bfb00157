"""Times the reading of a large deck beside meshio, and a deck's surrogate beside CalculiX's runs.

CalculiX is timed on the deck itself, and that time is counted for each point. A driver such as
Dakota would add to it.
"""

import argparse
import itertools
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/fieldcast"


def timed(command: list[str | Path], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def write_cubes(folder: Path, side: int) -> None:
    """One mesh of hexahedra, as cube.inp and as cube.bdf."""
    with (folder / "cube.inp").open("w") as inp, (folder / "cube.bdf").open("w") as bdf:
        inp.write("*NODE\n")
        bdf.write("BEGIN BULK\nMAT1,1,2.+11,,.3,7850.\nPSOLID,1,1\n")
        places = list(itertools.product(range(side), repeat=3))
        for number, place in enumerate(places, 1):
            x, y, z = (f"{0.0123 * i:8.5f}" for i in reversed(place))
            inp.write(f"{number},{x},{y},{z}\n")
            bdf.write(f"GRID    {number:8}        {x}{y}{z}\n")
        inp.write("*ELEMENT, TYPE=C3D8, ELSET=CUBE\n")
        steps = [up + step for up in (0, side * side) for step in (0, 1, side + 1, side)]
        for number, place in enumerate(places, 1):
            if max(place) < side - 1:
                nodes = [f"{number + step:8}" for step in steps]
                inp.write(f"{number},{','.join(nodes)}\n")
                bdf.write(f"CHEXA   {number:8}       1{''.join(nodes[:6])}\n")
                bdf.write(f"        {''.join(nodes[6:])}\n")
        inp.write("*MATERIAL, NAME=STEEL\n*ELASTIC\n2e11, 0.3\n*DENSITY\n7850\n")
        inp.write("*SOLID SECTION, ELSET=CUBE, MATERIAL=STEEL\n")
        bdf.write("ENDDATA\n")


def reading(options: argparse.Namespace, folder: Path) -> None:
    write_cubes(folder, options.side)
    for deck in ("cube.inp", "cube.bdf"):
        ours = statistics.median(
            timed([options.program, "import", deck, "--to", f"{deck}{i}.toml"], folder)
            for i in range(3)
        )
        theirs = timed([options.python, "-c", f"import meshio; meshio.read('{deck}')"], folder)
        print(f"{deck}: {ours:.2f} s, and meshio {theirs:.2f} s: {theirs / ours:.1f}x")


def surrogate(options: argparse.Namespace, folder: Path) -> None:
    shutil.copy(options.deck, folder / "deck.inp")
    ours = timed(
        [options.program, "import", "deck.inp", "--to", "deck.toml", "--vary", "*THICKNESS"], folder
    )
    study = folder / "deck.toml"
    study.write_text(re.sub(r"points = \d+", f"points = {options.points}", study.read_text()))
    ours += timed([options.program, "run", study, "--ranks", "1", "--store", "store"], folder)
    each = statistics.median(timed(["ccx", "deck"], folder) for _ in range(3))
    ratio = each * options.points / ours
    print(f"{options.points} points: {ours:.1f} s, and CalculiX {each:.2f} s each: {ratio:.0f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deck", type=Path, help="a shell deck of CalculiX, for the surrogate")
    parser.add_argument("--points", type=int, default=200)
    parser.add_argument("--side", type=int, default=100, help="nodes along the large cube's edge")
    parser.add_argument("--python", default="python3", help="one that has meshio")
    parser.add_argument("--program", type=lambda path: Path(path).resolve(), default=PROGRAM)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (surrogate if options.deck else reading)(options, Path(folder))


if __name__ == "__main__":
    main()
