import csv
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _program
from ._native import InputError, Model

Columns: TypeAlias = Mapping[str, ArrayLike] | ArrayLike


def _named(columns: Columns, letter: str) -> dict[str, Any]:
    if hasattr(columns, "keys"):
        return {name: np.asarray(values, float) for name, values in dict(columns).items()}
    array = np.asarray(columns, float)
    if array.ndim == 1:
        return {letter: array}
    return {f"{letter}{number}": values for number, values in enumerate(array.T, 1)}


def fit(inputs: Columns, outputs: Columns, to: _program.File, **options: Any) -> Model:
    """Fits a surrogate, writes it to the .fcast file `to`, and opens it.

    Each of `inputs` and `outputs` maps names to columns, or is an array with a row for each run,
    whose columns are then x1, x2... and y1, y2... NaN marks a failed run. `options` are those of
    `fieldcast fit`, such as kernel="matern52" or no_warp=True.
    """
    results = _named(outputs, "y")
    columns = [*_named(inputs, "x").items(), *results.items()]
    if len({values.shape for _, values in columns}) != 1 or columns[0][1].ndim != 1:
        raise InputError("The columns differ in shape. Give each one value for each run.")
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "arrays.csv"
        with table.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow(name for name, _ in columns)
            writer.writerows(np.column_stack([values for _, values in columns]).tolist())
        written = _program.call("fit", table, output=list(results), to=to, **options)
    return Model(written["artifact"])
