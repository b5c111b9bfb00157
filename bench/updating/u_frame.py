"""Fits the U-frame to all its modes, and then to ten of them, to predict the other three."""

import tempfile
from pathlib import Path

from product import ROOT, update

EXAMPLE = ROOT / "examples/u-frame"
HELD_OUT = [(), (11, 12, 13), (3, 7, 11), (2, 6, 10), (4, 8, 12), (5, 9, 13)]


def main() -> None:
    lines = (EXAMPLE / "modes.csv").read_text().splitlines()
    header, *rows = (line for line in lines if not line.startswith("#"))
    for held in HELD_OUT:
        weighted = [f"{row},{int(mode not in held)}" for mode, row in enumerate(rows, 1)]
        with tempfile.TemporaryDirectory() as scratch:
            table = "\n".join([f"{header},weight", *weighted])
            result, _ = update(Path(scratch), EXAMPLE / "u-frame.toml", table)
        fit = result["fit"]
        line = f"{len(result['pairs'])} pairs, fitted to {fit['mean_error']:.2%}"
        print(
            f"{line}; modes {held} predicted to {fit['mean_error_held_out']:.2%}" if held else line
        )


if __name__ == "__main__":
    main()
