#!/usr/bin/env python3
"""The runs that an adaptive design needs, over those of a Latin hypercube with the same error.

Both get the default surrogate. Errors are at 4,000 fresh points, as geometric means over the seeds,
and the hypercube's count is interpolated between its sizes on logarithmic scales.
"""

import argparse
import io
import tempfile
from pathlib import Path

import numpy as np
from studies import fieldcast, formula_model, run, write_study

# Name: kind, inputs, the adaptive design's runs, formula.
CASES = {
    "peak stress": ("kinked", 3, 120, "max(0.4 + x0 * x1, 1.2 - x1 * x1 * (1 + x0)) / (1 + x2)^2"),
    "contact": ("kinked", 2, 100, "max(0, 0.5 - (x0 - 0.2)^2 - (x1 - 0.3)^2) + 0.3 * x0 * x1"),
    "resonance": ("peaked", 2, 50, "1 / sqrt((1 - (0.4 + x0)^2 / (0.7 + x1 * x1))^2 + 0.01)"),
    "hot spot": ("peaked", 2, 50, "1 / (1 + 150 * ((x0 - 0.7)^2 + (x1 - 0.35)^2)) + 0.2 * x0"),
    "waves": ("smooth", 2, 40, "sin(5 * x0 + 2 * x1 * x1) * cos(3 * x1) + x0 * x1"),
    "two masses": (
        "smooth",
        3,
        50,
        "sqrt(2 + x0 + x1 + x2 - sqrt((2 + x0 + x1 + x2)^2 - (1 + x0) * (1 + 2 * x1 * x2)))",
    ),
}


def error_of(case: str, kind: str, points: int, seed: int) -> float:
    _, inputs, _, formula = CASES[case]
    x = np.random.default_rng(0).random((4000, inputs))
    names = {f"x{i}": x[:, i] for i in range(inputs)}
    functions = {"max": np.maximum, "sqrt": np.sqrt, "sin": np.sin, "cos": np.cos}
    truth = eval(formula.replace("^", "**"), functions, names)
    with tempfile.TemporaryDirectory() as name:
        design = f"design = {{ type = '{kind}', points = {points}, seed = {seed} }}"
        study = write_study(Path(name), inputs, formula_model(formula) + design)
        table = Path(name) / "test.csv"
        np.savetxt(table, x, "%.17g", ",", header=",".join(names), comments="")
        text = fieldcast("predict", run(study, "run")["artifact"], "--table", table)
    means = np.genfromtxt(io.StringIO(text), delimiter=",", skip_header=1, usecols=inputs)
    return float(np.sqrt(np.mean((means - truth) ** 2)) / truth.std())


def mean_error(case: str, kind: str, points: int, seeds: int) -> float:
    errors = [error_of(case, kind, points, seed + 1) for seed in range(seeds)]
    return float(np.exp(np.mean(np.log(errors))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of runs")
    options = parser.parse_args()
    for case in options.cases:
        kind, points = CASES[case][0], round(options.scale * CASES[case][2])
        adaptive = mean_error(case, "adaptive", points, options.seeds)
        sizes = [round(points * f) for f in ([0.8, 1.5] if kind == "smooth" else [1, 2, 3])]
        errors = [mean_error(case, "lhs", size, options.seeds) for size in sizes]
        best_so_far = np.minimum.accumulate(errors)
        needed = np.exp(np.interp(-np.log(adaptive), -np.log(best_so_far), np.log(sizes)))
        bound = "<" if adaptive < min(errors) else ">" if adaptive > errors[0] else ""
        curve = ", ".join(f"{error:.2g} at {n}" for n, error in zip(sizes, errors, strict=True))
        print(
            f"{case} ({kind}): adaptive {adaptive:.2g} at {points}; hypercube {curve};",
            f"share of the runs {bound}{points / needed:.2f}",
        )


if __name__ == "__main__":
    main()
