"""A bar's passage through the oven of examples/oven.toml, in FEniCSx, as a peer of fieldcast.

It shares only the cross-section's mesh with fieldcast. Its eddy currents are closed forms: Bessel
functions for the round bar, and a Fourier series for the square billet. Time steps are BDF2, each
solved by Newton's method and conjugate gradients. Prints its readings and timings as JSON.

There are two ways to write the equations:
  forms     the usual one: a nonlinear UFL form, assembled at every Newton iteration.
  matrices  a specialist's: enthalpy and Kirchhoff potential at the nodes, so that FEniCSx assembles
            the conduction matrix once, and the iterations change only its diagonal.
"""

import argparse
import json
import resource
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import basix.ufl
import gmsh
import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem import petsc
from mpi4py import MPI
from numpy.typing import NDArray
from petsc4py import PETSc
from scipy.special import jve

Array: TypeAlias = NDArray[Any]

MESHES = Path(__file__).resolve().parents[2] / "meshes"
SPEED = 0.04
COIL_STARTS = np.arange(20.0)
COIL_LENGTH = 0.8
WATTS_PER_METRE = np.repeat([600e3, 600e3, 550e3, 500e3, 450e3], 4) / 3.2
RADIATION = 0.7 * 5.670374419e-8
DENSITY = 7850
LUMPED = {"quadrature_rule": "GLL", "quadrature_degree": 1}
COMPILER = {"cffi_extra_compile_args": ["-O3", "-march=native", "-ffast-math"]}
NEWTON_TOLERANCE = 0.05  # K, on the last correction.


def choose(condition: Any, yes: Any, no: Any) -> Any:
    if isinstance(condition, np.ndarray):
        return np.where(condition, yes, no)
    return ufl.conditional(condition, yes, no)


def conductivity(temp: Any) -> Any:
    return choose(temp < 800, 54 - 0.0333 * temp, 27.3)


def enthalpy(temp: Any, log: Callable[[Any], Any]) -> Any:
    """The integral of EN 1993-1-2's specific heat, for arrays or UFL, with each range clipped."""

    def clip(low: float, high: float) -> Any:
        return choose(temp < low, low, choose(temp < high, temp, high))

    a, b, c, d = clip(-300, 600), clip(600, 735), clip(735, 900), clip(900, 1e4)
    cold = a * (425 + a * (0.773 / 2 + a * (-1.69e-3 / 3 + a * 2.22e-6 / 4)))
    peak = 666 * b - 13002 * log(738 - b) + 545 * c + 17820 * log(c - 731)
    return DENSITY * (cold + peak + 650 * d)


def loss(temp: Any) -> Any:
    squared = (temp + 273.15) ** 2
    return 10 * (temp - 20) + RADIATION * (squared * squared - 293.15**4)


def skin_depth(temp: Array) -> Array:
    at = [30, 200, 400, 600, 760, 900]
    resistivity = 1e-8 * np.interp(temp, at, [16, 29.6, 49.3, 76.6, 104.2, 114.6])
    permeability = 4e-7 * np.pi * np.interp(temp, at, [40, 36, 30, 15, 1, 1])
    return np.asarray(np.sqrt(resistivity / (np.pi * 1000 * permeability)))


def round_heating(points: Array, half: float, depth: float) -> Array:
    radius = np.hypot(*points.T)
    return np.asarray(abs(jve(1, (1 - 1j) * radius / depth) * np.exp((radius - half) / depth)) ** 2)


def square_heating(points: Array, half: float, depth: float) -> Array:
    """|grad H|^2 for H = cosh(ky) / cosh(ka) + sum of c cos(wy) cosh(lz) / cosh(la)."""
    (y, row), (z, column) = (np.unique(abs(p).round(10), return_inverse=True) for p in points.T)
    k = (1 + 1j) / depth
    m = np.arange(600)[:, None]
    w = (m + 0.5) * np.pi / half
    rate = np.sqrt(k**2 + w**2)
    c = 2 * (-1.0) ** m * k**2 / (half * w * rate**2)

    def ratio(r: Any, x: Array, sign: int) -> Any:
        """cosh or sinh of r x over cosh of r half, without overflow."""
        return (np.exp(r * (x - half)) + sign * np.exp(-r * (x + half))) / (
            1 + np.exp(-2 * r * half)
        )

    along_y = (k * ratio(k, y, -1))[:, None] - (c * w * np.sin(w * y)).T @ ratio(rate, z, 1)
    along_z = (c * rate * np.cos(w * y)).T @ ratio(rate, z, -1)
    return np.asarray((abs(along_y) ** 2 + abs(along_z) ** 2)[row, column])


@dataclass
class Shape:
    geometry: str
    half_width: float
    length: float
    heating: Callable[[Array, float, float], Array]


SHAPES = {
    "round": Shape("bar.geo", 0.05, 1, round_heating),
    "square": Shape("bar-square.geo", 0.045, 0.5, square_heating),
}


def read_section(shape: Shape, refinement: float) -> tuple[Array, Array]:
    """The (y, z) of the cross-section's nodes, and its quadrilaterals in tensor order."""
    gmsh.initialize()
    gmsh.option.setNumber("General.Terminal", 0)
    gmsh.parser.setNumber("refinement", [refinement])
    gmsh.merge(str(MESHES / shape.geometry))
    gmsh.model.mesh.generate(2)
    faces = [tag for _, tag in gmsh.model.getEntitiesForPhysicalName("tail")]
    quads = np.concatenate([gmsh.model.mesh.getElementsByType(3, face)[1] for face in faces])
    tags, cells = np.unique(quads, return_inverse=True)
    points = np.array([gmsh.model.mesh.getNode(tag)[0][1:] for tag in tags])
    gmsh.finalize()
    return points, cells.reshape(-1, 4)[:, [0, 1, 3, 2]]


def linear_space(cell: str, cells: Array, points: Array) -> tuple[Any, Array]:
    """The space, and the degree of freedom at each of the points."""
    element = basix.ufl.element("Lagrange", cell, 1, shape=(points.shape[1],))
    domain = mesh.create_mesh(MPI.COMM_SELF, cells.astype(np.int64), ufl.Mesh(element), points)
    space = fem.functionspace(domain, ("Lagrange", 1))
    dofs = np.empty(len(points), dtype=np.int32)
    dofs[domain.geometry.input_global_indices[domain.geometry.dofmaps[0]]] = space.dofmap.list
    return space, dofs


def integrals(form: Any) -> Array:
    return np.array(fem.assemble_vector(fem.form(form)).array)


class Bar:
    """The mesh, as planes of the section's nodes, and the power that the coils put into it."""

    def __init__(self, shape: Shape, refinement: float, layers: int) -> None:
        self.shape = shape
        self.section, quads = read_section(shape, refinement)
        self.planes = np.linspace(-shape.length, 0, layers + 1)
        self.lengths = np.gradient(self.planes) * np.r_[0.5, np.ones(layers - 1), 0.5]
        count = len(self.section)
        points = np.c_[np.repeat(self.planes, count), np.tile(self.section, (layers + 1, 1))]
        cells = np.c_[quads, quads + count] + count * np.arange(layers)[:, None, None]
        self.space, dofs = linear_space("hexahedron", cells.reshape(-1, 8), points)
        self.dofs = dofs.reshape(layers + 1, count)

        plane, plane_dofs = linear_space("quadrilateral", quads, self.section)
        test = ufl.TestFunction(plane)
        self.rim = integrals(test * ufl.ds)[plane_dofs]
        samples = fem.functionspace(
            plane.mesh, basix.ufl.quadrature_element("quadrilateral", degree=7)
        )
        heating = fem.Function(samples)
        where = samples.tabulate_dof_coordinates()[:, :2]
        form = fem.form(heating * test * ufl.dx(degree=7))

        @cache
        def shares(level: int) -> Array:
            heating.x.array[:] = shape.heating(where, shape.half_width, 2 ** (level / 4))
            values = fem.assemble_vector(form).array[plane_dofs]
            return np.asarray(values / values.sum())

        self.shares = shares

    def induced(self, start: float, step: float, temp: Array) -> Array:
        """The mean power of each node over a step."""
        ends = [
            np.clip(self.planes[:, None] + SPEED * t - COIL_STARTS, 0, COIL_LENGTH)
            for t in (start, start + step)
        ]
        powers = (ends[1] - ends[0]) @ WATTS_PER_METRE / (SPEED * step) * self.lengths
        levels = 4 * np.log2(skin_depth(temp[self.dofs] @ self.rim / self.rim.sum()))
        load = np.zeros(temp.size)
        for dofs, power, level in zip(self.dofs, powers, levels, strict=True):
            below, rest = int(level // 1), level % 1
            load[dofs] = power * ((1 - rest) * self.shares(below) + rest * self.shares(below + 1))
        return load

    def read(self, temp: Array, x: float, y: float, z: float) -> float:
        """At the nearest node, or between the two that are equally near."""
        distances = np.hypot(*(self.section - [y, z]).T)
        nodes = self.dofs[np.argmin(abs(self.planes - x)), distances < distances.min() + 1e-7]
        return float(temp[nodes].mean())


class Equations:
    """Solves  V (rate * H(T) - history) + conduction + losses = load  for the temperatures."""

    def __init__(self, bar: Bar, method: str, preconditioner: str | None) -> None:
        trial, test = ufl.TrialFunction(bar.space), ufl.TestFunction(bar.space)
        self.volumes = integrals(test * ufl.dx(metadata=LUMPED if method == "forms" else {}))
        self.areas = integrals(test * ufl.ds)
        self.grid = np.arange(-100, 2000, 0.05)
        self.enthalpies = enthalpy(self.grid, np.log)
        self.capacities = np.gradient(self.enthalpies, self.grid)
        self.potentials = 0.05 * np.cumsum(conductivity(self.grid - 0.025))
        self.temp = fem.Function(bar.space)
        self.rate = fem.Constant(bar.space.mesh, 1.0)
        self.right, self.change = (petsc.create_vector(bar.space) for _ in range(2))
        dx = ufl.dx(degree=2)
        self.correction = self.by_forms if method == "forms" else self.by_matrices
        if method == "forms":
            residual = (
                self.rate * enthalpy(self.temp, ufl.ln) * test * ufl.dx(metadata=LUMPED)
                + conductivity(self.temp) * ufl.dot(ufl.grad(self.temp), ufl.grad(test)) * dx
                + loss(self.temp) * test * ufl.ds(metadata=LUMPED)
            )
            self.residual = fem.form(residual, jit_options=COMPILER)
            self.jacobian = fem.form(ufl.derivative(residual, self.temp), jit_options=COMPILER)
            self.matrix = petsc.create_matrix(self.jacobian)
        else:
            form = fem.form(ufl.dot(ufl.grad(trial), ufl.grad(test)) * dx, jit_options=COMPILER)
            self.conduction = petsc.assemble_matrix(form)
            self.conduction.assemble()
            self.diagonal = self.conduction.getDiagonal().array.copy()
            self.matrix = self.conduction.copy()
        self.solver = PETSc.KSP().create(MPI.COMM_SELF)
        self.solver.setOperators(self.matrix)
        self.solver.setType("gmres" if method == "forms" else "cg")
        self.solver.getPC().setType(preconditioner or ("ilu" if method == "forms" else "icc"))
        self.solver.setTolerances(rtol=1e-2)

    def lookup(self, table: Array, temp: Array) -> Array:
        place = (temp - self.grid[0]) / 0.05
        index = place.astype(np.intp)
        return np.asarray(table[index] + (place - index) * (table[index + 1] - table[index]))

    def by_forms(self, temp: Array, known: Array) -> Array:
        self.temp.x.array[:] = temp
        self.right.array[:] = -known
        petsc.assemble_vector(self.right, self.residual)
        self.matrix.zeroEntries()
        petsc.assemble_matrix(self.matrix, self.jacobian)
        self.matrix.assemble()
        self.solver.solve(self.right, self.change)
        return np.asarray(-self.change.array)

    def by_matrices(self, temp: Array, known: Array) -> Array:
        weights = float(self.rate.value) * self.volumes
        self.change.array[:] = self.lookup(self.potentials, temp)
        self.conduction.mult(self.change, self.right)
        self.right.array += (
            weights * self.lookup(self.enthalpies, temp) + self.areas * loss(temp) - known
        )
        kelvin, k = temp + 273.15, conductivity(temp)
        slopes = self.areas * (10 + 4 * RADIATION * kelvin * kelvin * kelvin)
        self.change.array[:] = (
            self.diagonal + (weights * self.lookup(self.capacities, temp) + slopes) / k
        )
        self.matrix.setDiagonal(self.change)
        self.solver.solve(self.right, self.change)
        return np.asarray(-self.change.array / k)

    def solve(self, temp: Array, rate: float, known: Array) -> Array:
        self.rate.value = rate
        for iteration in range(30):
            self.solver.getPC().setReusePreconditioner(iteration > 0)
            change = self.correction(temp, known)
            # Near the peak of the heat capacity, go along the enthalpy where that is shorter.
            near = np.flatnonzero(abs(temp - 735) < 60)
            aim = self.lookup(self.enthalpies, temp[near])
            aim += self.lookup(self.capacities, temp[near]) * change[near]
            other = np.interp(aim, self.enthalpies, self.grid) - temp[near]
            change[near] = np.where(abs(other) < abs(change[near]), other, change[near])
            temp = temp + change
            if abs(change).max() < NEWTON_TOLERANCE:
                return temp
        raise RuntimeError("Newton's method does not converge")


def gauges(name: str) -> dict[str, tuple[float, float, float, float]]:
    """The time and place of each output of examples/oven.toml or examples/oven-billet.toml."""
    if name == "round":
        pyrometers = {
            f"pyrometer{i + 1}": ((4.4 + 4 * i) / SPEED, -0.5, 0.05, 0.0) for i in range(5)
        }
        return pyrometers | {
            "exit_core": (512.5, -0.5, 0, 0),
            "exit_surface": (512.5, -0.5, 0.05, 0),
        }
    return {
        f"{zone}_{section}{point}": ((place - x) / SPEED, x, y, z)
        for zone, place in (("zone2", 7.9), ("exit", 19.9))
        for section, x in (("", -0.25), ("nose_", 0), ("tail_", -0.5))
        for point, y, z in (("core", 0, 0), ("face", 0.045, 0), ("corner", 0.045, 0.045))
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--shape", choices=SHAPES, default="round")
    parser.add_argument("--method", choices=["forms", "matrices"], default="matrices")
    parser.add_argument("--preconditioner", help="of PETSc; by default the fastest found")
    parser.add_argument("--refinement", type=float, default=1, help="of the cross-section")
    parser.add_argument("--layers", type=int, default=16)
    parser.add_argument("--step", type=float, default=1.25, help="1.25 s over a whole number")
    parser.add_argument("--steps", type=int, help="stop after this many")
    options = parser.parse_args()

    started = time.perf_counter()
    bar = Bar(SHAPES[options.shape], options.refinement, options.layers)
    equations = Equations(bar, options.method, options.preconditioner)
    set_up = time.perf_counter()
    step = options.step
    temp = before = np.full(bar.dofs.size, 20.0)
    last_load = np.zeros(temp.size)
    readings = {"largest_difference": 0.0}
    elapsed = []
    for count in range(options.steps or round((20 + bar.shape.length) / SPEED / step)):
        load = bar.induced(count * step, step, 1.5 * temp - 0.5 * before)
        stored = [equations.lookup(equations.enthalpies, t) for t in (temp, before)]
        # Weighted like BDF2's difference of enthalpies, the loads put in exactly their energy.
        known = (
            equations.volumes * (2 * stored[0] - 0.5 * stored[1]) / step
            + 1.5 * load
            - 0.5 * last_load
        )
        before, temp, last_load = temp, equations.solve(2 * temp - before, 1.5 / step, known), load
        for name, (when, x, y, z) in gauges(options.shape).items():
            if abs(when - (count + 1) * step) < 1e-6:
                readings[name] = bar.read(temp, x, y, z)
        middle = -bar.shape.length / 2
        difference = bar.read(temp, middle, bar.shape.half_width, 0) - bar.read(temp, middle, 0, 0)
        readings["largest_difference"] = max(readings["largest_difference"], difference)
        elapsed.append(round(time.perf_counter() - set_up, 3))
    report = {
        "outputs": readings,
        "unknowns": temp.size,
        "set_up_seconds": set_up - started,
        "seconds": time.perf_counter() - started,
        "seconds_after_each_step": elapsed,
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
