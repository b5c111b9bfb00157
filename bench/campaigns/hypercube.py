#!/usr/bin/env python3
"""Latin hypercubes beside SMT's optimised ones (ESE): the smallest distance, and the time.

fieldcast is timed as a whole process, and SMT as one call. Each figure is the median of 3 seeds.
"""

import io
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist
from smt.sampling_methods import LHS
from studies import fieldcast, write_study


def compare(points: int, inputs: int, seed: int, folder: Path) -> list[float]:
    study = write_study(folder, inputs, f"model = {{}}\ndesign = {{{points=}, {seed=}}}")
    start = time.perf_counter()
    text = fieldcast("design", study)
    middle = time.perf_counter()
    theirs = LHS(xlimits=np.array([[0.0, 1.0]] * inputs), criterion="ese", seed=seed)(points)
    end = time.perf_counter()
    ours = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)[:, 1:]
    return [pdist(ours).min(), middle - start, pdist(theirs).min(), end - middle]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for points, inputs in [(30, 3), (100, 2), (100, 8), (500, 8), (200, 20)]:
            trials = [compare(points, inputs, seed, Path(folder)) for seed in (1, 2, 3)]
            ours, our_time, theirs, their_time = np.median(trials, axis=0)
            print(
                f"{points} points, {inputs} inputs: {ours:.3f} in {our_time:.3f} s;",
                f"SMT {theirs:.3f} in {their_time:.2f} s; time ratio {our_time / their_time:.3f}",
            )


if __name__ == "__main__":
    main()
