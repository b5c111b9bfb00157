"""Draws overview.png from fieldcast's own results. Needs NumPy, Matplotlib and `fieldcast`."""

import csv
import io
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from PIL import Image

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"
# The corners of each side of VTK's quadratic tetrahedron and linear hexahedron.
SIDES: dict[int, list[tuple[int, ...]]] = {
    24: [(0, 1, 2), (0, 1, 3), (1, 2, 3), (0, 2, 3)],
    12: [(0, 1, 2, 3), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)],
}


def fieldcast(folder: Path, *arguments: object) -> str:
    command = ["fieldcast", *map(str, arguments), "--store", "store"]
    return subprocess.check_output(command, cwd=folder, text=True)


def save_tutorials_study(folder: Path) -> None:
    tutorial = (HERE.parent / "tutorials/own-geometry.md").read_text()
    (folder / "bracket.toml").write_text(tutorial.split("file=bracket.toml")[1].split("```")[0])
    shutil.copy(EXAMPLES / "bracket/bracket.step", folder)


def read_vtu(file: Path) -> dict[str, Any]:
    head, _, data = file.read_bytes().partition(b'encoding="raw">\n_')
    tag = r'Name="([^"]*)" type="(\w+)" NumberOfComponents="(\d+)" format="appended" offset="(\d+)"'
    arrays = {}
    for name, kind, width, offset in re.findall(tag, head.decode()):
        start = int(offset) + 8
        values = data[start : start + int.from_bytes(data[start - 8 : start], "little")]
        arrays[name] = np.frombuffer(values, kind.lower()).reshape(-1, int(width)).squeeze()
    return arrays


def draw_body(
    axes: Any, cells: Any, kind: int, points: Any, values: Any, colours: str, shade: float = 0
) -> Any:
    """Paints the outside of some cells, from back to front."""
    sides = [tuple(cell[list(side)]) for cell in cells for side in SIDES[kind]]
    uses = Counter(frozenset(side) for side in sides)
    faces = np.array([side for side in sides if uses[frozenset(side)] == 1])
    eye = np.array([0.72, -0.5, 0.48])
    right = np.cross([0, 0, 1], eye) / np.hypot(*eye[:2])
    faces = faces[np.argsort((points @ eye)[faces].mean(axis=1))]
    flat = points @ np.column_stack([right, np.cross(eye, right)])
    scale = ScalarMappable(Normalize(values[faces].min(), values[faces].max()), colours)
    normals = np.cross(*(points[faces[:, i]] - points[faces[:, 0]] for i in (1, 2)))
    light = np.abs(normals @ [0.62, -0.2, 0.76]) / np.linalg.norm(normals, axis=1)
    paint = scale.to_rgba(values[faces].mean(axis=1))[:, :3] * (1 - shade + shade * light[:, None])
    axes.add_collection(
        PolyCollection(list(flat[faces]), facecolors=paint, edgecolors="#0003", linewidths=0.25)
    )
    axes.autoscale()
    axes.set_aspect("equal")
    axes.axis("off")
    return scale


def draw_bracket(axes: Any, folder: Path) -> None:
    result = json.loads(fieldcast(folder, "solve", "bracket.toml", "--vtu", "modes.vtu", "--json"))
    grid = read_vtu(folder / "modes.vtu")
    shape = grid["mode_1"] / np.linalg.norm(grid["mode_1"], axis=1).max()
    cells, points = grid["connectivity"].reshape(-1, 10), grid["Points"] + 0.008 * shape
    draw_body(axes, cells, 24, points, np.linalg.norm(shape, axis=1), "coolwarm", shade=0.65)
    axes.set_title(f"From STEP: first mode, {result['outputs']['f1']:.0f} Hz")


def draw_bar(axes: Any, folder: Path) -> None:
    fieldcast(folder, "solve", EXAMPLES / "oven.toml", "--vtu", "bar.vtu")
    grid = read_vtu(folder / "bar-0005.vtu")
    cells, points = grid["connectivity"].reshape(-1, 8), grid["Points"]
    centres = points[cells].mean(axis=1)
    cut = (centres[:, 1] < 0) & (centres[:, 2] > 0)
    kept = cells[(centres[:, 0] < -0.5) & (centres[:, 0] > -0.7) & ~cut]
    scale = draw_body(axes, kept, 12, points, grid["temperature"], "inferno")
    plt.colorbar(scale, ax=axes, shrink=0.6, label="°C")
    axes.set_title("A bar in the oven, cut open")


def draw_surrogate(axes: Any, folder: Path) -> None:
    fieldcast(folder, "run", "bracket.toml")
    masses = np.linspace(0.5, 4.5, 81)
    (folder / "asked.csv").write_text("motor,E\n" + "".join(f"{m:g},70e9\n" for m in masses))
    table = fieldcast(folder, "predict", "bracket", "--table", "asked.csv")
    answers = np.array([float(row["f1"] or "nan") for row in csv.DictReader(io.StringIO(table))])
    axes.plot(masses, answers, label="surrogate")
    checked = [1.2, 2, 2.9, 3.8]
    solved = [
        fieldcast(folder, "solve", "bracket.toml", "--set", f"motor={m}", "--json") for m in checked
    ]
    axes.plot(
        checked, [json.loads(each)["outputs"]["f1"] for each in solved], "ko", label="full model"
    )
    answered = masses[np.isfinite(answers)]
    axes.axvspan(masses[0], answered[0], color="0.88", label="refused")
    axes.axvspan(answered[-1], masses[-1], color="0.88")
    axes.set(xlim=masses[[0, -1]], xlabel="Motor's mass, kg", ylabel="First frequency, Hz")
    axes.set_title("The bracket's surrogate")
    axes.legend(frameon=False, loc="upper center")


if __name__ == "__main__":
    figure, panels = plt.subplots(1, 3, figsize=(11, 3.1), layout="constrained")
    with tempfile.TemporaryDirectory() as scratch:
        save_tutorials_study(Path(scratch))
        for draw, panel in zip((draw_bracket, draw_bar, draw_surrogate), panels, strict=True):
            draw(panel, Path(scratch))
    drawn = io.BytesIO()
    figure.savefig(drawn, dpi=110)
    Image.open(drawn).convert("RGB").quantize(200).save(HERE / "overview.png", optimize=True)
