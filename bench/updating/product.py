"""Runs fieldcast as a user would."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build/bin/fieldcast"


def processor_seconds() -> float:
    """Of this process and all that it has waited for. Every program here uses one core."""
    return sum(os.times()[:4])


def fieldcast(folder: Path, *arguments: object) -> tuple[Any, float]:
    """The JSON result of a command, and the seconds that it took."""
    start = processor_seconds()
    command = [str(PROGRAM), *map(str, arguments), "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout), processor_seconds() - start


def settings(values: dict[str, float]) -> list[str]:
    return [f"--set={name}={value}" for name, value in values.items()]


def update(folder: Path, study: Path, table: str, *options: object) -> tuple[Any, float]:
    (folder / "measured.csv").write_text(table)
    fixed = ["--measured=measured.csv", "--store=store", "--trial"]
    return fieldcast(folder, "update", study, *fixed, *options)


def frequency_table(frequencies: list[float], share: float) -> str:
    return "frequency,sd\n" + "".join(f"{value},{share * value}\n" for value in frequencies)
