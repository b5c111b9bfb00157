"""Times the buckling of shell models under their own weight beside CalculiX, on the same nodes."""

import argparse
import json
import re
import tempfile
from pathlib import Path

import models
from modes import MODELS, locate
from programs import HERE, Job, calculix_model, write_study

FACTORS = 4


def fieldcast(job: Job, mesh: models.Mesh, gravity: float) -> tuple[float, list[float]]:
    analysis = f'type = "buckling"\nmodes = {FACTORS}\ngravity = [0, 0, {-gravity}]'
    write_study(job, mesh, 2, analysis)
    seconds, _, output = job.run("solve", "model.toml", "--json", "--no-errors")
    return seconds, json.loads(output)["load_factors"]


def calculix(job: Job, mesh: models.Mesh, gravity: float) -> tuple[float, list[float]]:
    loads = [f"{wall},GRAV,{gravity:.8e},0,0,-1" for wall in mesh.walls]
    step = ["*BOUNDARY\nbase,1,6", f"*STEP\n*BUCKLE\n{FACTORS}\n*DLOAD", *loads, "*END STEP"]
    job.write("model.inp", [*calculix_model(mesh, "S8R"), *step])
    seconds, _, _ = job.run("model")
    found = re.findall(r"^ +\d+ +(\S+E\S+) *$", job.read("model.dat"), re.MULTILINE)
    return seconds, [float(value) for value in found[:FACTORS]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", choices=MODELS)
    parser.add_argument("--coarsen", type=float, default=1, help="a factor on the size of cells")
    parser.add_argument("--program", default=str(HERE.parents[1] / "build/bin/fieldcast"))
    options = parser.parse_args()
    for name in options.models:
        make, size, _ = MODELS[name]
        mesh = make(size * options.coarsen)
        with tempfile.TemporaryDirectory() as folder:
            ours, factors = fieldcast(Job(locate(options.program), Path(folder)), mesh, 9.81)
            # CalculiX finds the factors nearest to 1, so it is given most of the buckling load.
            share = 0.9 * factors[0]
            theirs, found = calculix(Job(locate("ccx"), Path(folder)), mesh, 9.81 * share)
        difference = max(abs(share * a / b - 1) for a, b in zip(found, factors, strict=True))
        print(
            f"{name}, {6 * len(mesh.nodes)} unknowns: {ours:.2f} s, CalculiX {theirs:.2f} s:",
            end="",
        )
        print(f" {theirs / ours:.1f}x, differing by {difference:.2%}")
        print(
            f"  The first factor is {factors[0]:.5g}, and {share * found[0]:.5g} in CalculiX",
            flush=True,
        )


if __name__ == "__main__":
    main()
