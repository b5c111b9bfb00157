"""Plant models that are built, or given behaviour, in Python. See docs/plant.md."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from . import _native


def open_plant(
    model: str | os.PathLike[str] | Mapping[str, Any],
    behaviours: Mapping[str, Callable[[], object]] | None = None,
    *,
    store: str | os.PathLike[str] = "",
) -> _native.Twin:
    """A plant from a JSON file, or from the same as a dict, whose paths are relative to here.

    Each behaviour is a class with any of the methods on_entry, on_done, on_exit, time and route,
    which take a Visit.
    """
    text, file = (json.dumps(model), "plant.json") if isinstance(model, Mapping) else (None, model)
    return _native.open_plant(text, str(Path(file)), os.fspath(store), dict(behaviours or {}))


def save_plant(model: _native.Twin, file: str | os.PathLike[str]) -> None:
    """Writes the JSON that the command line reads."""
    _native.save_plant(model, os.fspath(file))
