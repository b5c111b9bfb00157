"""What the campaign benchmarks share: study files, and the program."""

import json
import subprocess
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/fieldcast"


def write_study(folder: Path, inputs: int, rest: str) -> Path:
    """A study of x0, x1, ... from 0 to 1."""
    ranges = "".join(f"inputs.x{i}.range = [0, 1]\n" for i in range(inputs))
    file = folder / "study.toml"
    file.write_text(ranges + rest)
    return file


def formula_model(formula: str) -> str:
    return f"model.type = 'formula'\noutputs.y.formula = '{formula}'\n"


def fieldcast(*arguments: str | Path) -> str:
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


def run(study: Path, name: str, ranks: int = 1) -> dict[str, Any]:
    folder = study.parent / name
    where = [f"--dir={folder}", f"--store={folder}-store"]
    return dict(json.loads(fieldcast("run", study, *where, f"--ranks={ranks}", "--json")))
