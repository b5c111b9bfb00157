"""Campaigns that run by themselves, here or under SLURM.

Each function takes its command's options, such as store=..., and returns its JSON result.
"""

from typing import Any

from ._program import File, call


def submit(study: File, **options: Any) -> str:
    """Starts the study's campaign, and returns the job's id at once."""
    job: str = call("submit", study, **options)["job"]
    return job


def status(job: str, **options: Any) -> dict[str, Any]:
    return call("status", job, **options)


def cancel(job: str, **options: Any) -> dict[str, Any]:
    return call("cancel", job, **options)


def collect(job: str, wait: bool = False, **options: Any) -> dict[str, Any]:
    """The job's result, whose "artifact" is verified. Raises WorkError unless it has succeeded."""
    return call("collect", job, wait=wait, **options)
