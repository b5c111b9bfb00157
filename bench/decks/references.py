"""Solves decks, and compares each with the results that another program printed beside it.

DECK.inp is compared with CalculiX's DECK.dat.ref, and a Nastran deck with its DECK.f06. The
figure is the largest difference among the frequencies and load factors, and among the first static
case's displacements, which are divided by the largest of them. A heat step's final temperatures
are divided by their range.
"""

import argparse
import csv
import json
import math
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/fieldcast"


@dataclass
class Results:
    frequencies: list[float] = field(default_factory=list)
    load_factors: list[float] = field(default_factory=list)
    displacements: dict[str, list[float]] = field(default_factory=dict)
    temperatures: dict[str, float] = field(default_factory=dict)
    is_global: bool = False  # Ours are in each node's own axes, so then only their sizes compare.


def rows_after(text: str, heading: str, end: str) -> list[list[str]]:
    """The rows that start with a whole number, from the first heading to the next `end`."""
    found = re.search(rf"(?:{heading})(.*?)(?:{end}|\Z)", text, re.DOTALL)
    rows = [line.split() for line in found[1].splitlines()] if found else []
    return [row for row in rows if len(row) > 1 and row[0].isdigit()]


def calculix_results(text: str) -> Results:
    spaced = r"[A-Z] [A-Z] [A-Z] [A-Z] "
    before_modes = re.split(spaced, text)[0]
    moved = rows_after(before_modes, r"displacements \(vx[^\n]*", r"[a-z]{4}")
    last_heat = text[max(0, text.rfind("temperatures for set")) :]
    heated = rows_after(last_heat, r"temperatures for set[^\n]*", r"[a-z]{4}")
    return Results(
        [
            float(row[3])
            for row in rows_after(text, "E I G E N V A L U E   O U T P U T", spaced + "|[a-z]{4}")
        ],
        [
            float(row[1])
            for row in rows_after(text, "F A C T O R   O U T P U T", spaced + "|[a-z]{4}")
        ],
        {row[0]: [float(x) for x in row[1:4]] for row in moved},
        {row[0]: float(row[1]) for row in heated},
    )


def nastran_results(text: str) -> Results:
    spaced = r"[A-Z] [A-Z] [A-Z] [A-Z] "
    modes = [
        row
        for row in rows_after(text, "R E A L   E I G E N V A L U E S", spaced)
        if "." in "".join(row[2:3])
    ]
    moved = rows_after(text, "D I S P L A C E M E N T (?:S|  V E C T O R)", spaced)
    buckles = re.search(r"SOL\s+(10)?5\b", text) is not None
    return Results(
        [] if buckles else [float(row[4]) for row in modes if len(row) > 4],
        [float(row[2]) for row in modes] if buckles else [],
        {row[0]: [float(x) for x in row[2:5]] for row in moved if len(row) == 8 and "." in row[2]},
    )


def differences(solved: list[dict[str, Any]], nodes: Path, expected: Results) -> list[float]:
    found: list[float] = []
    for key in ("frequencies", "load_factors"):
        case: dict[str, Any] = next((case for case in solved if key in case), {})
        theirs = sorted(value for value in getattr(expected, key) if value >= 0)
        pairs = zip(case.get(key, []), theirs[case.get("rigid_modes", 0) :], strict=False)
        found += [abs(ours - value) / max(ours, value) for ours, value in pairs]
    largest = max((abs(x) for row in expected.displacements.values() for x in row), default=0)
    temperatures = expected.temperatures
    span = max(temperatures.values(), default=0) - min(temperatures.values(), default=0)
    with nodes.open() as table:
        for row in csv.reader(table):
            if row[0] == str(len(solved)) and row[1] in temperatures and row[8:] and span > 0:
                found.append(abs(float(row[8]) - temperatures[row[1]]) / span)
            if row[0] == "1" and row[1] in expected.displacements and largest > 0:
                ours, theirs = [float(x) for x in row[2:5]], expected.displacements[row[1]]
                apart = (
                    math.hypot(*ours) - math.hypot(*theirs)
                    if expected.is_global
                    else math.dist(ours, theirs)
                )
                found.append(abs(apart) / largest)
    return found


def compare(deck: Path, program: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        nodes = Path(folder) / "nodes.csv"
        command: list[str | Path] = [program, "solve", deck, "--json", "--nodes", nodes]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=300
        )
        if done.returncode != 0:
            cause = " ".join(
                done.stderr[done.stderr.find("error:") :].replace(str(deck), "").split()
            )
            return f"{'refused' if done.returncode == 2 else 'FAILED'}\t{cause}"
        solved = json.loads(done.stdout)
        if deck.suffix == ".inp":
            expected = calculix_results(deck.with_suffix(".dat.ref").read_text(errors="replace"))
            expected.is_global = "GLOBAL=YES" in deck.read_text(errors="replace").upper()
        else:
            expected = nastran_results(deck.with_suffix(".f06").read_text(errors="replace"))
        found = differences(solved["cases"], nodes, expected)
    return f"{f'{max(found):.3%}' if found else 'not compared'}\t{solved['status']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("decks", nargs="+", type=Path)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    options = parser.parse_args()
    for deck in options.decks:
        print(deck.name, compare(deck, options.program), sep="\t", flush=True)


if __name__ == "__main__":
    main()
