"""Times a bracket's buckling and vibration beside CalculiX, and three analyses in one study."""

import argparse
import re
import tempfile
from pathlib import Path

import gmsh
import numpy as np
from peers import HERE, Part, Run, calculix_gravity, solve_deck, solve_study, write_mesh

CORNER = [0.0, -0.06, 0.2]
# CalculiX finds the factors nearest to 1, so the weight is a fair part of the buckling load.
WEIGHT = [0.0, 0.0, -2e5]
SHAKING = [8.0, 6.0, 0.0]
BAND, DAMPING, FREQUENCIES = (20.0, 3000.0), 0.02, 1000
FACTORS = 4


def report(task: str, ours: Run, peer: Run, difference: float) -> None:
    print(
        f"  {task:32}{ours.seconds:7.2f} s, CalculiX {peer.seconds:7.2f} s:"
        f" {peer.seconds / ours.seconds:5.1f}x, differing by {difference:.3%}",
        flush=True,
    )


def buckling(program: Path, part: Part) -> None:
    keys = f'type = "buckling"\nmodes = {FACTORS}\ngravity = {WEIGHT}'
    ours, result = solve_study(program, part, keys, "")
    peer = solve_deck(part, [f"*BUCKLE\n{FACTORS}\n{calculix_gravity(WEIGHT)}"])
    found = re.findall(r"^ +\d+ +(\S+E\S+) *$", part.path(".dat").read_text(), re.MULTILINE)
    ratios = np.array(found[:FACTORS], float) / result["load_factors"]
    print(f"  {ours.unknowns} unknowns")
    report(f"{FACTORS} load factors", ours, peer, abs(ratios - 1).max())


def corner_node(part: Part) -> int:
    gmsh.initialize()
    gmsh.option.setNumber("General.Terminal", 0)
    gmsh.open(str(part.path(".msh")))
    tags, coordinates, _ = gmsh.model.mesh.getNodes()
    gmsh.finalize()
    return int(tags[np.linalg.norm(coordinates.reshape(-1, 3) - CORNER, axis=1).argmin()])


def vibration(program: Path, part: Part, modes: int) -> None:
    """CalculiX has no random response, so its sweep is integrated here."""
    shaking = f"base_acceleration = {SHAKING}\nband = {list(BAND)}\ndamping.ratio = {DAMPING}"
    output = f'u = {{ quantity = "displacement_x", at = {CORNER} }}'
    keys = f'type = "harmonic"\n{shaking}\nsweep = '
    ours, result = solve_study(program, part, f"{keys}{FREQUENCIES}", output)
    dense = solve_study(program, part, f"{keys}{100 * FREQUENCIES}", output)[1]
    rms = solve_study(program, part, f'type = "random"\npsd = 1\n{shaking}', output)[1]

    # CalculiX counts its frequencies in each stretch between two modes.
    stretches = 1 + sum(BAND[0] < hertz < BAND[1] for hertz in result["frequencies"])
    sweep = f"""*STEADY STATE DYNAMICS
{BAND[0]},{BAND[1]},{FREQUENCIES // stretches + 1},2.
*MODAL DAMPING
1,{modes},{DAMPING}
{calculix_gravity(SHAKING)}
*NODE PRINT, NSET=CORNER
U"""
    corner = f"*NSET, NSET=CORNER\n{corner_node(part)}\n"
    peer = solve_deck(part, [f"*FREQUENCY, STORAGE=YES\n{modes}", sweep], corner)
    found = re.findall(r"CORNER and time +(\S+)\s+\d+ +(\S+)", part.path(".dat").read_text())
    rows = np.array(found, float)
    hertz, amplitudes = rows[::2, 0], np.hypot(rows[::2, 1], rows[1::2, 1])
    expected = np.interp(hertz, dense["sweep"], dense["sweep_of_u"])
    difference = np.linalg.norm(amplitudes - expected) / np.linalg.norm(expected)
    report(f"{len(hertz)} frequencies, {modes} modes", ours, peer, float(difference))
    squares = amplitudes**2
    peer_rms = np.sqrt(np.diff(hertz) @ (squares[1:] + squares[:-1]) / 2)
    print(f"    The peaks differ by {amplitudes.max() / result['outputs']['u'] - 1:+.3%}", end="")
    print(f", and the rms values by {peer_rms / rms['outputs']['u'] - 1:+.3%}")


def together(program: Path, part: Part) -> None:
    analyses = {
        "static": (f"gravity = {WEIGHT}", 'u.quantity = "displacement"'),
        "modal": ("modes = 6", 'f = { quantity = "frequency", mode = 1 }'),
        "buckling": (f"gravity = {WEIGHT}", 'factor = { quantity = "load_factor", mode = 1 }'),
    }
    tables = "".join(
        f'\nanalyses.{kind} = {{ type = "{kind}", {keys} }}' for kind, (keys, _) in analyses.items()
    )
    studies = [(f'type = "{kind}"\n{keys}', output) for kind, (keys, output) in analyses.items()]
    studies.append((f'type = "analyses"{tables}', "\n".join(output for _, output in studies)))
    for with_errors in (False, True):
        *alone, all_three = (
            solve_study(program, part, keys, outputs, 1, with_errors)[0].seconds
            for keys, outputs in studies
        )
        print(
            f"  {'With' if with_errors else 'Without'} errors, static, modal and buckling take",
            ", ".join(f"{seconds:.2f}" for seconds in alone),
            f"s alone and {all_three:.2f} s together: {all_three / max(alone):.2f}x the dearest",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=float, nargs="+", default=[0.007, 0.004])
    parser.add_argument("--modes", type=int, default=12, help="the number that CalculiX superposes")
    parser.add_argument("--program", type=Path, default=HERE.parents[1] / "build/bin/fieldcast")
    options = parser.parse_args()
    program = options.program.resolve()
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            part = Part("bracket", HERE / "bracket.geo", ["-clmax", str(size)], Path(folder))
            write_mesh(part)
            print(f"Cells of {size} m", flush=True)
            buckling(program, part)
            vibration(program, part, options.modes)
            together(program, part)


if __name__ == "__main__":
    main()
