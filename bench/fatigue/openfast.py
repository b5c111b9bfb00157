#!/usr/bin/env python3
"""Equivalent moments of the 5-MW turbine on the OC3 monopile, beside those of OpenFAST.

It takes one output file for each of STATES. docs/fatigue.md describes the runs that make them.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ("wind_speed", "turbulence_intensity", "wave_height", "wave_period")
STATES = ((8, 0.174, 1.1, 6.8), (18, 0.127, 2.5, 8.0), (28, 0.113, 4.8, 9.2))
# Each moment's level and azimuth, and OpenFAST's channel for it.
MOMENTS = {
    "mudline_fore_aft": (-20, 0, "-ReactMYss"),
    "mudline_side_side": (-20, 90, "-ReactMXss"),
    "tower_base_fore_aft": (10, 0, "TwrBsMyt"),
}

# The pile is clamped at the mudline and has no water in it. ElastoDyn's 1% damping is that of the
# bare tower at 1.1 Hz, in proportion to its stiffness. The tower holds 65% of the strain energy of
# the first mode, and the pile has no damping.
STRUCTURE = f"""
[model]
type = "fatigue"
geometry = "{ROOT}/meshes/tower.geo"
parameters = {{ bottom = 10, pile_length = 30, bottom_wall = 0.027, top_wall = 0.019, along = 18 }}
materials = [{{ youngs_modulus = 210e9, poisson_ratio = 0.3, density = 8500 }}]
supports = [{{ on = "base", fix = "xyz" }}]
damping = {{ stiffness = 0.0018 }}
added_masses = [{{ where = "z < 6", mass = "z < 0 ? 1025 * 3 * 3 / (2 * (3 + 2.94)) : 0" }}]
"""
RECORDED_LOADS = """
on = "top"
at = [0, 0, 87.6]
force = ["YawBrFxp", "YawBrFyp", "YawBrFzp"]
moment = ["YawBrMxp", "YawBrMyp", "YawBrMzp"]

[model.waves]
where = "z < 6"
depth = 20
diameter = 6
elevation = "Wave1Elev"
"""


def example_tables(*names: str) -> str:
    """Those tables of the example, in its order."""
    tables = re.split(r"(?m)^(?=\[)", (ROOT / "examples/tower-fatigue.toml").read_text())
    return "".join(table for table in tables if table.lstrip("[").startswith(names))


def studies(file: Path) -> dict[str, str]:
    history = f'[model.history]\nfile = "{file.resolve()}"\nstart = 60\n'
    counted = solved = "\n[outputs]\n"
    for name, (level, azimuth, channel) in MOMENTS.items():
        entry = f'{name} = {{ quantity = "equivalent_moment", '
        counted += f'{entry}channels = "{channel}" }}\n'
        solved += f"{entry}level = {level}, azimuth = {azimuth} }}\n"
    # OpenFAST's rotor is balanced.
    loads = re.sub(
        r"(?m)^mass_imbalance.*\n",
        "",
        example_tables("inputs", "model.masses", "model.wind", "model.waves"),
    )
    random = f"{STRUCTURE}gravity = [0, 0, -9.81]\nrecords = 40\n{loads}"
    thrust_alone = re.sub(r"(?m)^thrust_slope.*", "rotor_averaging = true", random)
    return {
        "OpenFAST": f'model.type = "fatigue"\n{history}{counted}',
        "its loads": STRUCTURE + history + RECORDED_LOADS + solved,
        "own loads": random + solved,
        "thrust alone": re.sub(r"\[model\.wind\.rotor\][^[]*", "", thrust_alone) + solved,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=len(STATES))
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/fieldcast")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder) / "study.toml"
        for file, state in zip(options.files, STATES, strict=True):
            moments = {}
            for title, text in studies(file).items():
                study.write_text(text)
                command = [options.program, "solve", study, "--no-errors", "--json"]
                if "[inputs" in text:
                    command += [f"--set={a}={b}" for a, b in zip(INPUTS, state, strict=True)]
                answer = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
                moments[title] = json.loads(answer)["outputs"]
            for name, peer in moments.pop("OpenFAST").items():
                ours = (f"{title} {some[name] / peer - 1:+.1%}" for title, some in moments.items())
                print(f"{state[0]} m/s, {name}: OpenFAST {peer / 1e6:.2f} MN m;", ", ".join(ours))


if __name__ == "__main__":
    main()
