"""Guarded predictions, twin runs, fits and jobs, with NumPy arrays. See docs/python.md."""

from . import jobs
from ._fitting import fit
from ._native import InputError, Model, Objective, Prediction, Twin, Visit, WorkError, __version__
from ._plant import open_plant, save_plant
from ._simulation import Series, open_model, reproduce, simulate

__all__ = [
    "InputError",
    "Model",
    "Objective",
    "Prediction",
    "Series",
    "Twin",
    "Visit",
    "WorkError",
    "__version__",
    "fit",
    "jobs",
    "open_model",
    "open_plant",
    "reproduce",
    "save_plant",
    "simulate",
]
