"""Calls of the `fieldcast` program, for work that takes far longer than starting it."""

import functools
import json
import logging
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from ._native import InputError, WorkError

File = str | os.PathLike[str]


@functools.cache
def path() -> str:
    """The program that was built or installed with this package, else the PATH's; else ""."""
    # This file lies in BUILD/python/fieldcast, or in PREFIX/lib/PYTHON/PACKAGES/fieldcast.
    for root in Path(__file__).resolve().parents[2:5:2]:
        if own := shutil.which("fieldcast", path=root / "bin"):
            return own
    return shutil.which("fieldcast") or ""


def call(command: str, argument: File, **options: Any) -> dict[str, Any]:
    """An option that is True is a flag, one that is a list is repeated, and None is left out."""
    if not path():
        raise WorkError("The program fieldcast is missing. Put its folder on the PATH.")
    words = [path(), command, "--json"]
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                words += [flag] if value is True else [flag, str(value)]
    done = subprocess.run(
        [*words, "--", os.fspath(argument)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode != 0:
        raise (InputError if done.returncode == 2 else WorkError)(done.stderr.strip())
    for line in done.stderr.splitlines():
        is_progress = command != "fit" and not line.startswith("warning")
        logging.getLogger("fieldcast").log(logging.INFO if is_progress else logging.WARNING, line)
    result: dict[str, Any] = json.loads(done.stdout)
    return result
