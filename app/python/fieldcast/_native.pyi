from collections.abc import Mapping
from os import PathLike
from typing import Any

from numpy import float64
from numpy.typing import ArrayLike, NDArray

__version__: str

class InputError(ValueError): ...
class WorkError(RuntimeError): ...

class Input:
    name: str
    unit: str
    low: float
    high: float
    nominal: float

class Output:
    name: str
    unit: str

class Prediction:
    """A value for each output; for a batch, a row of them for each point. Refused ones are NaN."""

    mean: NDArray[float64]
    sd: NDArray[float64]
    low: NDArray[float64]
    high: NDArray[float64]
    parts: dict[str, NDArray[float64]]  # Of sd: "model", and "mesh" (NaN if not studied).
    status: Any  # "ok", "uncertain" or "refused"; for a batch, an array of them.
    reason: Any  # A text; for a batch, a list of them.

class Staleness:
    built_on: str
    current: str
    rebuild: str

class Model:
    """An artifact: a .fcast file, or NAME or NAME@VERSION in the store."""

    inputs: list[Input]
    outputs: list[Output]
    stale: bool  # Asks the store each time.
    staleness: Staleness | None
    def __init__(
        self, artifact: str | PathLike[str], store: str | PathLike[str] | None = ...
    ) -> None: ...
    def predict(
        self, inputs: ArrayLike | Mapping[str, ArrayLike], after: float = ..., threads: int = ...
    ) -> Prediction: ...
    def initial_state(self) -> NDArray[float64]: ...
    def step(
        self, state: NDArray[float64], inputs: ArrayLike | Mapping[str, float], seconds: float
    ) -> str: ...
    def read(self, state: ArrayLike, inputs: ArrayLike | Mapping[str, float]) -> Prediction: ...

class Twin: ...

class Visit:
    @property
    def object(self) -> str: ...
    def __getitem__(self, name: str) -> float: ...
    def __setitem__(self, name: str, value: float) -> None: ...
    def uniform(self) -> float: ...

class Objective:
    def __init__(
        self,
        model: Twin,
        *,
        replications: int | None = ...,
        seed: int = ...,
        horizon: float | None = ...,
        threads: int = ...,
    ) -> None: ...
    def __call__(self, **inputs: float) -> dict[str, float]: ...

def open_plant(text: str | None, file: str, store: str, behaviours: dict[str, Any]) -> Twin: ...
def save_plant(model: Twin, file: str) -> None: ...
def open_model(model: str, store: str) -> Twin: ...
def run(
    model: Twin | None,
    request: dict[str, Any],
    keep_records: bool,
    threads: int,
    tape: str,
    retraining: str,
    program: str,
) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]: ...
def reproduce(record: dict[str, Any], model: str, threads: int) -> dict[str, Any]: ...
def link_to(file: str) -> dict[str, Any]: ...
