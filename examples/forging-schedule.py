"""Chooses the forging line's batch size and its oven's speed for each size of bar.

Needs the oven's surrogate (`fieldcast run examples/oven.toml`), SciPy and the module `fieldcast`.
"""

from collections.abc import Sequence
from pathlib import Path

import fieldcast
from scipy.optimize import differential_evolution

RANGES = {
    "batch": (20, 400),
    "speed1": (0.036, 0.046),
    "speed2": (0.036, 0.046),
    "speed3": (0.036, 0.046),
}
DAY = 86400


def schedule(values: Sequence[float]) -> dict[str, float]:
    return dict(zip(RANGES, values, strict=True)) | {"batch": round(values[0])}


def main() -> None:
    line = fieldcast.open_plant(Path(__file__).with_name("forging-line.json"))
    # Every call draws the same failures and entry temperatures, so only the schedule differs.
    trial = fieldcast.Objective(line, replications=1, horizon=DAY)
    search = differential_evolution(
        lambda values: -trial(**schedule(values))["profit"],
        list(RANGES.values()),
        popsize=8,
        maxiter=30,
        polish=False,
        seed=1,
    )
    best = schedule(search.x)
    print(f"After {search.nfev} runs:", ", ".join(f"{k} = {v:.4g}" for k, v in best.items()))

    fresh = fieldcast.Objective(line, seed=2)
    for name, outputs in (("As it stands", fresh()), ("Optimised", fresh(**best))):
        print(f"{name}:", ", ".join(f"{k} = {v:.1f}" for k, v in outputs.items()))


if __name__ == "__main__":
    main()
