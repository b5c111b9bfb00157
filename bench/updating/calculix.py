"""The usual way: SciPy's least squares, with CalculiX solving every trial and every difference."""

import os
import re
import subprocess
from pathlib import Path

import gmsh
import numpy as np
from product import processor_seconds
from scipy.optimize import least_squares

TET10, TET10_ORDER = 11, [0, 1, 2, 3, 4, 5, 6, 7, 9, 8]


class Slabs:
    """The block of slabs.geo, with a modulus for each physical volume."""

    def __init__(self, geometry: Path, size: float, folder: Path) -> None:
        self.folder = folder
        self.runs = 0
        gmsh.initialize(["gmsh", "-v", "2", "-clmax", str(size)])
        gmsh.open(str(geometry))
        gmsh.model.mesh.generate(3)
        gmsh.model.mesh.setOrder(2)
        tags, coordinates, _ = gmsh.model.mesh.getNodes()
        self.unknowns = 3 * len(tags)
        self.lines = ["*NODE"]
        for tag, (x, y, z) in zip(tags, coordinates.reshape(-1, 3), strict=True):
            self.lines.append(f"{tag},{x:.12e},{y:.12e},{z:.12e}")
        for _, slab in gmsh.model.getPhysicalGroups(3):
            self.lines.append(f"*ELEMENT, TYPE=C3D10, ELSET=S{slab}")
            for volume in gmsh.model.getEntitiesForPhysicalGroup(3, slab):
                cells, nodes = gmsh.model.mesh.getElementsByType(TET10, volume)
                for cell, row in zip(cells, nodes.reshape(-1, 10)[:, TET10_ORDER], strict=True):
                    self.lines.append(",".join(map(str, (cell, *row))))
        base = gmsh.model.mesh.getNodesForPhysicalGroup(*gmsh.model.getPhysicalGroups(2)[0])[0]
        self.lines += ["*BOUNDARY", *(f"{node},1,3" for node in base)]
        gmsh.finalize()

    def frequencies(self, moduli: np.ndarray, count: int) -> np.ndarray:
        lines = list(self.lines)
        for slab, modulus in enumerate(moduli, 1):
            lines += [f"*MATERIAL, NAME=M{slab}", "*ELASTIC", f"{modulus:.10e},0.3", "*DENSITY"]
            lines += ["7850", f"*SOLID SECTION, ELSET=S{slab}, MATERIAL=M{slab}"]
        lines += ["*STEP", "*FREQUENCY", str(count), "*END STEP", ""]
        (self.folder / "slabs.inp").write_text("\n".join(lines))
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run(
            ["ccx", "slabs"], cwd=self.folder, env=environment, capture_output=True, check=True
        )
        self.runs += 1
        text = (self.folder / "slabs.dat").read_text()
        rows = re.findall(r"^ +\d+((?: +\S+E\S+)+) *$", text, re.MULTILINE)
        return np.array([float(row.split()[2]) for row in rows[:count]])

    def fit(self, measured: np.ndarray, nominal: float, count: int) -> tuple[np.ndarray, float]:
        """The moduli, within 30% of `nominal`, and the seconds taken."""
        start = processor_seconds()
        # The step stands clear of the seven digits that CalculiX prints, and the tolerances end the
        # search as soon as it has about four.
        found = least_squares(
            lambda x: np.log(self.frequencies(nominal * x, len(measured)) / measured),
            np.ones(count),
            bounds=(0.7, 1.3),
            diff_step=1e-3,
            xtol=1e-3,
            gtol=1e-7,
        )
        return nominal * found.x, processor_seconds() - start
