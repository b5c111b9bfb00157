"""Times an update of five parameters beside one solve, and beside SciPy driving CalculiX.

For --peer, run it with a Python that has SciPy and Gmsh, and with ccx on the PATH.
"""

import argparse
import tempfile
from pathlib import Path

from product import ROOT, fieldcast, frequency_table, processor_seconds, settings, update

GEOMETRY = Path(__file__).resolve().parent / "slabs.geo"
STEEL = 210e9
SLABS = {"E1": 180e9, "E2": 225e9, "E3": 195e9, "E4": 170e9, "E5": 215e9}
TOWER = {"E_lower": 195e9, "E_middle": 215e9, "E_upper": 205e9, "top_mass": 375e3}
TOWER |= {"foundation": 9e10}
SMALL_CELLS, LARGE_CELLS = 0.035, 0.0145


def slab_study(size: float) -> str:
    text = "".join(f"inputs.{name}.range = [{0.7 * STEEL}, {1.3 * STEEL}]\n" for name in SLABS)
    text += f'[model]\ntype = "modal"\ngeometry = "{GEOMETRY}"\nmesh_size = {size}\nmodes = 10\n'
    text += 'supports = [{ on = "base", fix = "xyz" }]\n'
    for slab, name in enumerate(SLABS, 1):
        text += f'[[model.materials]]\nregion = "{slab}"\nyoungs_modulus = "{name}"\n'
        text += "poisson_ratio = 0.3\ndensity = 7850\n"
    return text


def tower_study(refinement: float) -> str:
    text = (ROOT / "examples/tower.toml").read_text().replace("../meshes", str(ROOT / "meshes"))
    return text.replace("modes = 5", f"modes = 10\nparameters.refinement = {refinement}")


def time_update(label: str, text: str, truth: dict[str, float], folder: Path) -> float:
    """A solve at the nominal inputs is the cheapest that there is, so it is the yardstick."""
    study = folder / "study.toml"
    study.write_text(text.split("[outputs]")[0])
    measured, _ = fieldcast(folder, "solve", study, *settings(truth))
    table = frequency_table(measured["frequencies"], 0.002)
    _, solve = fieldcast(folder, "solve", study, "--no-errors")
    result, seconds = update(folder, study, table)
    _, sampled = update(folder, study, table, "--samples=100000")
    error = max(abs(result["parameters"][name]["value"] / truth[name] - 1) for name in truth)
    print(
        f"{label}, {measured['unknowns']} unknowns: a solve {solve:.2f} s; "
        f"the update {seconds:.2f} s, or {seconds / solve:.1f} solves, off by {error:.0e}; "
        f"with 100,000 samples {sampled:.1f} s",
        flush=True,
    )
    return seconds


def time_peer(folder: Path, small: float, large: float) -> None:
    """The whole search runs on the small mesh. On the large one, one run stands for each."""
    import numpy as np
    from calculix import Slabs

    truth = np.array(list(SLABS.values()))
    model = Slabs(GEOMETRY, SMALL_CELLS, folder)
    found, seconds = model.fit(model.frequencies(truth, 10), STEEL, len(truth))
    runs = model.runs - 1
    print(
        f"SciPy and CalculiX, {model.unknowns} unknowns: {runs} runs in {seconds:.1f} s, "
        f"off by {np.abs(found / truth - 1).max():.0e}: {seconds / small:.0f}x"
    )
    model = Slabs(GEOMETRY, LARGE_CELLS, folder)
    start = processor_seconds()
    model.frequencies(truth, 10)
    one = processor_seconds() - start
    print(f"{model.unknowns} unknowns: {runs} runs of {one:.1f} s: {runs * one / large:.0f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["block", "tower"])
    parser.add_argument("--peer", action="store_true", help="for the block")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if arguments.part == "tower":
            for refinement in (1, 2):
                time_update("tower", tower_study(refinement), TOWER, folder)
            return
        sizes = (SMALL_CELLS, LARGE_CELLS)
        small, large = (time_update("block", slab_study(size), SLABS, folder) for size in sizes)
        if arguments.peer:
            time_peer(folder, small, large)


if __name__ == "__main__":
    main()
