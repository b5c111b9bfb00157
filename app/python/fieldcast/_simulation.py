import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _program
from ._program import File


class Series(NamedTuple):
    """An input through time. Each value holds from its instant until the next."""

    instants: ArrayLike
    values: ArrayLike
    origin: str = "assumed"  # Or "measured", or "forecast".


Inputs = Mapping[str, float | Series | list[Series]]


def _series(inputs: Inputs | File) -> list[dict[str, Any]]:
    if isinstance(inputs, str | os.PathLike):
        return [{"table": os.fspath(inputs)}]
    series: list[dict[str, Any]] = []
    for name, given in inputs.items():
        if isinstance(given, Series):
            given = [given]
        if isinstance(given, list):
            series += [{"name": name, **Series(*each)._asdict()} for each in given]
        else:
            series.append({"name": name, "values": [given]})
    return series


def _link(readings: File | Mapping[str, ArrayLike]) -> dict[str, Any]:
    if isinstance(readings, str | os.PathLike):
        return _native.link_to(os.fspath(readings))
    columns = {name: np.asarray(values, float) for name, values in readings.items()}
    return {"columns": {k: np.where(np.isnan(v), None, v) for k, v in columns.items()}}


def open_model(model: File, store: File = "") -> _native.Twin:
    """Reads a model file or an artifact once, for many calls of simulate()."""
    return _native.open_model(os.fspath(model), os.fspath(store))


def simulate(
    model: File | _native.Twin,
    inputs: Inputs | File | None = None,
    *,
    what_if: Mapping[str, Inputs | File] | None = None,
    readings: File | Mapping[str, ArrayLike] | None = None,
    replications: int | None = None,
    records: bool = False,
    write_to: Sequence[str] = (),
    threads: int = 0,
    tape: File = "",
    retrain: File = "",
    **request: Any,
) -> dict[str, Any]:
    """Runs a twin model, and returns what `fieldcast simulate --json` prints.

    `request` takes the run contract's other keys, such as horizon, every, seed, state and solver.
    With `records`, the result's "records" maps each field of a record to an array. A table of
    inputs or readings may be "link:NAME", and `write_to` names links that take the records.
    """
    twin = model if isinstance(model, _native.Twin) else None
    if twin is None:
        request["model"] = model
    if inputs:
        request["inputs"] = _series(inputs)
    if what_if:
        request["what_if"] = [{"name": k, "inputs": _series(v)} for k, v in what_if.items()]
    if readings is not None:
        request["readings"] = _link(readings)
    if write_to:
        request["records"] = [write_to] if isinstance(write_to, str) else list(write_to)
    if replications is not None:
        request["ensemble"] = {**request.get("ensemble", {}), "replications": replications}
    result, columns = _native.run(
        twin, request, records, threads, os.fspath(tape), os.fspath(retrain), _program.path()
    )
    if records:
        result["records"] = columns
    return result


def reproduce(result: Mapping[str, Any], model: File = "", threads: int = 0) -> dict[str, Any]:
    """Runs again from a result or its provenance. The answer's "matched" says if they agree."""
    return _native.reproduce(dict(result.get("provenance", result)), os.fspath(model), threads)
