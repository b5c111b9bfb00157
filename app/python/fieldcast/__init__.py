"""Guarded predictions, twin runs, fits and jobs, with NumPy arrays. See docs/python.md."""

from . import jobs
from ._fitting import fit
from ._native import InputError, Model, Prediction, Twin, WorkError, __version__
from ._simulation import Series, open_model, reproduce, simulate

__all__ = [
    "InputError",
    "Model",
    "Prediction",
    "Series",
    "Twin",
    "WorkError",
    "__version__",
    "fit",
    "jobs",
    "open_model",
    "reproduce",
    "simulate",
]
