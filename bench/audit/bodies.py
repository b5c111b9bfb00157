"""Random bodies, each a profile in x and y that is extruded along z, and their Gmsh scripts."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from study import Table, spread

Coordinate = float | str  # A string is a formula of the body's dimensions.
OPEN_CASCADE = 'SetFactory("OpenCASCADE");\n'
ROUND_ARCS = "Mesh.MeshSizeFromCurvature = 16;\n"


@dataclass(frozen=True)
class Corner:
    x: Coordinate
    y: Coordinate
    centre: tuple[Coordinate, Coordinate] | None = None  # Of the arc to the next corner, if any.


@dataclass(frozen=True)
class Body:
    """It has flat faces at x = 0, y = 0 and z = 0, and is held or heated at the first."""

    name: str
    loops: list[list[Corner]]  # The outline, which ends along x = 0, and then any holes.
    dimensions: dict[str, float]  # The depth `d`, and the radius `r` of its arcs.
    length: float  # From the root to the far end, along the body.
    width: float  # Of the profile, where it is narrowest.
    far_end: str  # A `where`.
    tip: list[float]  # A point of the far end.
    gauge: list[float]  # A point of the surface, well away from both ends.
    can_be_pulled: bool = True  # Whether x = 0, y = 0 and z = 0 serve as planes of symmetry.
    is_box: bool = False

    @property
    def thickness(self) -> float:
        return min(self.width, self.dimensions["d"])


def straight(
    name: str, length: float, width: float, loops: list[list[Corner]], **sizes: float
) -> Body:
    """A body that runs along x."""
    return Body(
        name,
        loops,
        sizes,
        length,
        width,
        far_end=f"x >= {length}",
        tip=[length, 0, 0],
        gauge=[round(0.7 * length, 6), 0, 0],
        is_box="r" not in sizes,
    )


def box(name: str, length: float, width: float, depth: float) -> Body:
    outline = [Corner(0, 0), Corner(length, 0), Corner(length, width), Corner(0, width)]
    return straight(name, length, width, [outline], d=depth)


def beam(random: Random) -> Body:
    length = spread(random, 0.1, 3)
    depth = length / spread(random, 8, 25)
    return box("beam", length, depth * spread(random, 1.3, 2.5), depth)


def block(random: Random) -> Body:
    length = spread(random, 0.03, 0.5)
    depth = length / spread(random, 3, 6)
    return box("block", length, depth * spread(random, 1.25, 1.8), depth)


def sheet(random: Random) -> Body:
    length = spread(random, 0.08, 0.6)
    return box("sheet", length, length / spread(random, 2.5, 5), length / spread(random, 40, 120))


def holed_plate(random: Random) -> Body:
    length = spread(random, 0.06, 0.5)
    width = length / spread(random, 3, 5)
    x, y = length * random.uniform(0.25, 0.4), width / 2
    rim: list[tuple[Coordinate, Coordinate]]
    rim = [(f"{x} + r", y), (x, f"{y} + r"), (f"{x} - r", y), (x, f"{y} - r")]
    loops = [box("", length, width, 0).loops[0], [Corner(*each, (x, y)) for each in rim]]
    radius, depth = width * random.uniform(0.12, 0.25), width / spread(random, 3, 8)
    return straight("holed plate", length, width, loops, d=depth, r=radius)


def notched_plate(random: Random) -> Body:
    """Also a quarter of a plate with a central hole."""
    length = spread(random, 0.05, 0.5)
    width = length / spread(random, 2, 4)
    outline = [Corner(0, "r", (0, 0)), Corner("r", 0), Corner(length, 0)]
    outline += [Corner(length, width), Corner(0, width)]
    radius, depth = width * random.uniform(0.15, 0.45), width / spread(random, 3, 8)
    return straight("notched plate", length, width, [outline], d=depth, r=radius)


def shoulder(random: Random) -> Body:
    """A bar that steps down through a fillet."""
    length = spread(random, 0.06, 0.6)
    width = length / spread(random, 6, 10)
    step, wide = length * random.uniform(0.2, 0.35), width * random.uniform(1.8, 2.4)
    outline = [Corner(0, 0), Corner(length, 0), Corner(length, width)]
    outline += [Corner(f"{step} + r", width, (f"{step} + r", f"{width} + r"))]
    outline += [Corner(step, f"{width} + r"), Corner(step, wide), Corner(0, wide)]
    radius, depth = width * random.uniform(0.2, 0.5), width * spread(random, 0.4, 0.8)
    return straight("shoulder", length, width, [outline], d=depth, r=radius)


def bracket(random: Random) -> Body:
    """An angle with a fillet inside its bend."""
    reach = spread(random, 0.04, 0.3)
    height, wall = round(reach * random.uniform(0.5, 1), 4), reach / spread(random, 7, 16)
    inner = reach - wall
    outline = [Corner(0, 0), Corner(reach, 0), Corner(reach, height), Corner(inner, height)]
    outline += [Corner(inner, f"{wall} + r", (f"{inner} - r", f"{wall} + r"))]
    outline += [Corner(f"{inner} - r", wall), Corner(0, wall)]
    return Body(
        "bracket",
        [outline],
        {"d": wall * spread(random, 2, 5), "r": wall * random.uniform(0.5, 1.2)},
        reach + height,
        wall,
        far_end=f"y >= {height}",
        tip=[reach, height, 0],
        gauge=[reach / 2, 0, 0],
        can_be_pulled=False,
    )


def quarter_tube(bore: float, outside: float) -> Body:
    """About the z axis."""
    outline = [Corner(0, "r", (0, 0)), Corner("r", 0), Corner(outside, 0, (0, 0))]
    wall = outside - bore
    return Body(
        "tube",
        [[*outline, Corner(0, outside)]],
        {"d": wall / 2, "r": bore},
        outside,
        wall,
        far_end=f"x^2 + y^2 >= {outside}^2",
        tip=[outside, 0, 0],
        gauge=[bore, 0, 0],
    )


Shape = Callable[[Random], Body]
BARS: list[Shape] = [beam, block]
BOXES: list[Shape] = [*BARS, sheet]
STRAIGHT: list[Shape] = [*BOXES, holed_plate, notched_plate, shoulder]
SHAPES: list[Shape] = [*STRAIGHT, bracket]


def constants(body: Body) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in body.dimensions.items())
    return f"DefineConstant[{values}];\n"


def profile(body: Body) -> tuple[str, list[int]]:
    """The script of surface 1, and the curves that are arcs."""
    script, arcs, first = constants(body), [], 1
    for number, loop in enumerate(body.loops, 1):
        for tag, corner in enumerate(loop, first):
            script += f"Point({tag}) = {{{corner.x}, {corner.y}, 0}};\n"
        for tag, corner in enumerate(loop, first):
            following = first + (tag + 1 - first) % len(loop)
            if corner.centre is None:
                script += f"Line({tag}) = {{{tag}, {following}}};\n"
                continue
            script += f"Point({100 + tag}) = {{{corner.centre[0]}, {corner.centre[1]}, 0}};\n"
            script += f"Circle({tag}) = {{{tag}, {100 + tag}, {following}}};\n"
            arcs.append(tag)
        script += f"Curve Loop({100 * number}) = {{{first}:{first + len(loop) - 1}}};\n"
        first += len(loop)
    loops = ", ".join(str(100 * (number + 1)) for number in range(len(body.loops)))
    return script + f"Plane Surface(1) = {{{loops}}};\n", arcs


def extrusion(layers: str = "") -> str:
    cells = f" Layers{{{layers}}}; Recombine;" if layers else ""
    return (
        f'v[] = Extrude{{0, 0, d}}{{Surface{{1}};{cells}}};\nPhysical Volume("body") = {{v[1]}};\n'
    )


def hexahedra(body: Body, x: str, y: str, z: str) -> str:
    """A box, given the `Layers` along each axis."""
    return (
        f"{constants(body)}Point(1) = {{0, 0, 0}};\n"
        f"l[] = Extrude{{{body.length}, 0, 0}}{{Point{{1}}; Layers{{{x}}};}};\n"
        f"s[] = Extrude{{0, {body.width}, 0}}{{Line{{l[1]}}; Layers{{{y}}}; Recombine;}};\n"
    ) + extrusion(z).replace("Surface{1}", "Surface{s[1]}")


@dataclass(frozen=True)
class Meshing:
    name: str
    script: str
    keys: Table  # Of `[model]`.


def cad(body: Body) -> Meshing:
    """Leaves the mesh to fieldcast."""
    return Meshing("CAD", OPEN_CASCADE + profile(body)[0] + extrusion(), {})


def usual_size(random: Random, body: Body) -> float:
    size = min(body.length / 7, 1.2 * body.width, 5 * body.thickness)
    return float(f"{size * random.uniform(0.7, 1):.2g}")


def sized_cad(random: Random, body: Body) -> Meshing:
    script = cad(body).script + ROUND_ARCS
    return Meshing("sized CAD", script, {"mesh_size": usual_size(random, body)})


def structured(random: Random, body: Body) -> Meshing:
    if body.is_box:
        counts = random.randint(10, 20), random.randint(2, 4), random.randint(1, 2)
        return Meshing("hexahedra", hexahedra(body, *map(str, counts)), {})
    script = OPEN_CASCADE + profile(body)[0] + extrusion(str(random.randint(1, 2))) + ROUND_ARCS
    return Meshing("prisms", script, {"mesh_size": usual_size(random, body)})


def graded_layers(axis: str, count: int, place: str) -> tuple[str, str]:
    """A script, and the `Layers` that it defines. `place` maps s, from 0 to 1, onto itself."""
    script = (
        f"n = Ceil({count} * refinement - 0.01);\n"
        "For i In {1:n}\n  s = i / n;\n"
        f"  {axis}_cells[i - 1] = 1; {axis}_ends[i - 1] = {place};\nEndFor\n"
    )
    return script, f"{{{axis}_cells[]}}, {{{axis}_ends[]}}"


def graded(body: Body, plane: bool) -> Meshing:
    """The reference: quadratic hexahedra or prisms that shrink towards the root, faces and arcs.

    It owes nothing to fieldcast's own choice of mesh, and level -1 is a coarser one of its family.
    A `plane` solution is the same across a box's width.
    """
    both_ends = "(1 - Cos(Pi * s)) / 2"
    script = "DefineConstant[refinement = 1];\n"
    along_z, z = graded_layers("z", 3 if body.dimensions["d"] < body.width else 4, both_ends)
    if body.is_box:
        along_x, x = graded_layers("x", 21, "s^2.5 * (2.3 - 1.3 * s)")
        along_y, y = ("", "1") if plane else graded_layers("y", 6, both_ends)
        return Meshing("", script + along_x + along_y + along_z + hexahedra(body, x, y, z), {})
    outline, arcs = profile(body)
    largest = min(0.6 * body.width, 2 * body.thickness)
    script += outline + along_z + extrusion(z)
    smallest = [(arcs, body.dimensions["r"] / 7), ([len(body.loops[0])], body.thickness / 3)]
    for tag, (curves, size) in enumerate(smallest, 1):
        script += (
            f"Field[{tag}] = Distance;\n"
            f"Field[{tag}].CurvesList = {{{', '.join(map(str, curves))}}};\n"
            f"Field[{tag + 2}] = Threshold; Field[{tag + 2}].InField = {tag};\n"
            f"Field[{tag + 2}].DistMin = 0; Field[{tag + 2}].DistMax = {2 * (largest - size)};\n"
            f"Field[{tag + 2}].SizeMin = {size} / refinement;\n"
            f"Field[{tag + 2}].SizeMax = {largest} / refinement;\n"
        )
    script += "Field[5] = Min; Field[5].FieldsList = {3, 4}; Background Field = 5;\n"
    return Meshing("", script + "Mesh.MeshSizeExtendFromBoundary = 0;\n", {"mesh_size": largest})


def segmented(body: Body, parts: int, cells: tuple[int, int, int]) -> str:
    """A box of the regions "part1" and so on, each with `cells` times the refinement."""
    x, y, z = (f"Ceil({count} * refinement - 0.01)" for count in cells)
    script = (
        "DefineConstant[refinement = 1];\nPoint(1) = {0, 0, 0};\n"
        f"l[] = Extrude{{0, {body.width}, 0}}{{Point{{1}}; Layers{{{y}}};}};\n"
        f"s[] = Extrude{{0, 0, {body.dimensions['d']}}}"
        f"{{Line{{l[1]}}; Layers{{{z}}}; Recombine;}};\n"
        "face = s[1];\n"
    )
    for part in range(1, parts + 1):
        script += (
            f"v[] = Extrude{{{body.length} / {parts}, 0, 0}}"
            f"{{Surface{{face}}; Layers{{{x}}}; Recombine;}};\n"
            f'face = v[0]; Physical Volume("part{part}") = {{v[1]}};\n'
        )
    return script
