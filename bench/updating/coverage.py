"""How often the 95% intervals hold the truth, on a tower with scour and a changed top mass.

The measurements are the first five frequencies of a finer mesh, with 0.5% noise.
"""

import argparse
import math
import random
import statistics
import tempfile
from pathlib import Path

from product import ROOT, fieldcast, frequency_table, settings, update

TRUTH = {"foundation": 9e10, "top_mass": 375e3}
NOISE = 0.005


def share_of_range(parameter: dict) -> float:
    """On the input's own scale, on which its prior is even."""
    ends = [parameter["low"], parameter["high"], *parameter["range"]]
    low, high, least, most = map(math.log, ends) if parameter["scale"] == "log" else ends
    return (high - low) / (most - least)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--mesh-level", type=int, default=2, help="of the measurements")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        study = folder / "tower.toml"
        text = (ROOT / "examples/tower.toml").read_text().replace("../meshes", str(ROOT / "meshes"))
        study.write_text(f"{text}\n[update]\nparameters = {list(TRUTH)}\n")
        level = f"--mesh-level={arguments.mesh_level}"
        exact = fieldcast(folder, "solve", study, level, *settings(TRUTH))[0]["frequencies"]
        results = []
        for seed in range(arguments.seeds):
            draws = random.Random(seed)
            noisy = [value * draws.gauss(1, NOISE) for value in exact]
            table = frequency_table(noisy, NOISE)
            results.append(update(folder, study, table, f"--seed={seed}")[0]["parameters"])

    for name, truth in TRUTH.items():
        found = [result[name] for result in results]
        held = sum(one["low"] <= truth <= one["high"] for one in found)
        widths = [share_of_range(one) for one in found]
        print(
            f"{name}: {held} of {len(found)} intervals hold {truth:g}; "
            f"mean value {statistics.mean(one['value'] for one in found):.4g}; "
            f"width {statistics.mean(widths):.3f} of the range, at most {max(widths):.3f}"
        )


if __name__ == "__main__":
    main()
