"""The kinds of answer that are audited. A new kind is one function, and one entry in KINDS."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import answers
import bodies
import checks
import exact
import physics
from formulas import formula_problem
from frames import beam_problem
from judging import INSTANCE, Answer, Answers, Score, judge, model_parts
from members import Route
from physics import Draft
from product import Batch, Product, field_of
from references import SOLVER_ERROR, Reference, References, outputs_of, references
from study import Input, Point, Problem, Study, Table, draw_points, spread
from walls import shell_problem

Scores = dict[str, Score]  # Against the "full model", and against the "truth".


@dataclass(frozen=True)
class Trial:
    problem: Problem
    examine: Callable[[Product], Scores]


def scores(points: list[Point], given: Answers, full: References, true: References) -> Scores:
    found = {"full model": judge(points, model_parts(given), full)} if full else {}
    return found | ({"truth": judge(points, given, true)} if true else {})


def meshed(draft: Draft, cad: float, shape: float = 0) -> Problem:
    """By these chances, the mesh is left to fieldcast, and a dimension is an input."""
    random, body = draft.random, draft.body
    if not draft.exact and random.random() < shape:
        draft.vary_shape()
    if random.random() < cad:
        return draft.on(bodies.cad(body))
    return draft.on(random.choice([bodies.sized_cad, bodies.structured])(random, body))


def any_draft(random: Random) -> Draft:
    """The models that step through time are the dearest, and keep to bars."""
    if random.random() < 0.25:
        return random.choice([exact.pressed_tube, exact.lagged_pipe, exact.quenched_slab])(random)
    if random.random() < 0.2:
        body = random.choice(bodies.BARS)(random)
        return random.choice([physics.shaken, physics.warming])(random, body)
    model = random.choice([physics.bent, physics.pulled, physics.vibrating, physics.steady])
    return model(random, random.choice(bodies.SHAPES)(random))


def with_tables(problem: Problem, **tables: Table) -> Problem:
    return replace(problem, study=replace(problem.study, tables=tables))


def steady_artifact(random: Random, problem: Problem) -> Trial:
    study = problem.study
    points = draw_points(random, study.inputs, 8, 4)

    def examine(product: Product) -> Scores:
        artifact = answers.build(product, study)
        given = [answers.predicted(product, artifact, list(study.outputs), x) for x in points]
        return scores(points, given, *references(product, problem, points))

    return Trial(problem, examine)


def stepped_artifact(random: Random, problem: Problem, levels: tuple[int, ...]) -> Trial:
    """Its inputs are held, and it is read early, midway and at the end of the study's duration."""
    study = problem.study
    points = draw_points(random, study.inputs, 2, 2)
    shares = [random.uniform(0.05, 0.2), random.uniform(0.3, 0.7), 1]
    instants = [share * study.model["duration"] for share in shares]
    outputs = {
        f"{name}{INSTANCE}{number}": {**output, "time": instant}
        for number, instant in enumerate(instants)
        for name, output in study.outputs.items()
    }
    timed = Problem(
        problem.description,
        replace(study, outputs=outputs, tables={}),
        problem.finer and replace(problem.finer, outputs=outputs),
    )
    # A mesh that fieldcast chose for other outputs is not this artifact's full model.
    same_mesh = "mesh_size" in study.model or "Layers" in study.script

    def examine(product: Product) -> Scores:
        artifact = answers.build(product, study)
        names = list(study.outputs)
        given = [answers.held_for(product, artifact, names, x, instants) for x in points]
        return scores(points, given, *references(product, timed, points, levels * same_mesh))

    return Trial(problem, examine)


def solved_at(problem: Problem, points: list[Point]) -> Trial:
    def examine(product: Product) -> Scores:
        given = answers.solved(product, problem.study, points)
        return scores(points, given, *references(product, problem, points, ()))

    return Trial(problem, examine)


def solve(random: Random) -> Trial:
    problem = meshed(any_draft(random), cad=0.5, shape=0.15)
    return solved_at(problem, draw_points(random, problem.study.inputs, 1, 1))


def formula(random: Random) -> Trial:
    """A surrogate of a model that has no mesh. With noise, the truth is a new run."""
    problem = formula_problem(random)
    points = draw_points(random, problem.study.inputs, 100, 8)

    def examine(product: Product) -> Scores:
        given = answers.tabulated(product, answers.build(product, problem.study), "y", points)
        return scores(points, given, [], references(product, problem, points)[0])

    return Trial(problem, examine)


def surrogate(random: Random) -> Trial:
    problem = meshed(any_draft(random), cad=0.3, shape=0.25)
    return steady_artifact(random, with_tables(problem, design={}))


def rods(random: Random) -> Trial:
    return steady_artifact(random, with_tables(exact.fan_of_rods(random), design={}))


def parametric(random: Random) -> Trial:
    model = random.choice([physics.bent, physics.vibrating])
    problem = meshed(model(random, random.choice(bodies.SHAPES)(random)), cad=0.2, shape=0.2)
    return steady_artifact(random, with_tables(problem, reduced={"type": "parametric"}))


def modal(random: Random) -> Trial:
    draft = physics.suddenly_loaded(random, random.choice(bodies.BARS)(random), 0, 0.1)
    reduced = {"type": "modal", "band": spread(random, 20, 60) / draft.model["duration"]}
    # The reduced model is exact in time, so the full one's steps must not count.
    draft.model["time_step"] = draft.model["duration"] / 2000
    return stepped_artifact(random, with_tables(meshed(draft, 0.2), reduced=reduced), (0, 1))


def stepping(random: Random) -> Trial:
    draft = physics.warming(random, random.choice(bodies.BARS)(random))
    draft.model["order"] = random.choice([1, 1, 1, 2])
    reduced = {"type": "stepping", "driven": ["q", "h"]}
    problem = with_tables(meshed(draft, cad=0.1), reduced=reduced, design={"points": 12})
    return stepped_artifact(random, problem, (0,))


def field(random: Random) -> Trial:
    """At random nodes, and where the field is greatest."""
    model = random.choice([physics.bent, physics.steady, physics.steady, physics.spot_heated])
    problem = meshed(model(random, random.choice(bodies.STRAIGHT)(random)), cad=0.15, shape=0.15)
    name = "temperature" if problem.study.model["type"] == "heat" else "displacement"
    study = replace(
        problem.study, tables={"reduced": {"type": "field", "fields": [name]}, "design": {}}
    )
    points = draw_points(random, study.inputs, 8, 4)

    def examine(product: Product) -> Scores:
        artifact = answers.build(product, study)
        records = product.run_batches([Batch(study, points, keep_fields=True)])[0]
        given: Answers = []
        full: References = []
        for point, record in zip(points, records, strict=True):
            found = answers.field_values(product, artifact, name, point)
            values = [] if record["failure"] else field_of(record, name)
            greatest = max(range(len(values)), key=lambda i: abs(values[i]), default=0)
            places = [greatest, *random.sample(range(len(values)), 19)] if values else []
            named = {f"{name}{INSTANCE}{place}": place for place in places}
            noise = SOLVER_ERROR * abs(values[greatest]) if values else 0
            given.append(
                {key: found[i] if found else Answer("refused") for key, i in named.items()}
            )
            full.append({key: Reference(values[i], noise) for key, i in named.items()})
        return scores(points, given, full, [])

    return Trial(replace(problem, study=study), examine)


def components(random: Random) -> Trial:
    """The references take each part's variant as an input that scales its modulus."""
    body, metal = random.choice(bodies.BOXES)(random), random.choice(physics.METALS)
    draft = physics.cantilever(random, body, random.choice(["static", "modal"]), metal, vary=0)
    if draft.model["type"] == "static":
        physics.bend(draft, rough=0)
        draft.model["loads"][0]["force"][2] = draft.inputs.pop().low
        names = list(draft.outputs)
    else:
        draft.model["modes"], draft.outputs = 4, {"mass": {"quantity": "mass"}}
        names = [f"frequency_{mode}" for mode in (1, 2, 3, 4)]
    count = random.randint(2, 4)
    left = {f"part{i + 1}": random.uniform(0.4, 0.9) * metal.youngs_modulus for i in range(count)}
    parts = {
        part: {"region": part, "variants": {"worn": {"youngs_modulus": modulus}}}
        for part, modulus in left.items()
    }
    script = bodies.segmented(body, count, (random.randint(12, 20) // count, 2, 1))
    study = Study([], draft.model, draft.outputs, script)
    materials = [
        {
            **draft.model["materials"][0],
            "region": part,
            "youngs_modulus": f"{part} > 0.5 ? {modulus} : {metal.youngs_modulus}",
        }
        for part, modulus in left.items()
    ]
    inputs = [Input(part, 0, 1) for part in left]
    full = replace(study, inputs=inputs, model={**study.model, "materials": materials})
    finer = replace(full, script=bodies.segmented(body, count, (60 // count, 6, 3)))
    problem = Problem(f"{body.name} of {count} parts, {draft.words[0]}", full, finer)
    study = replace(study, tables={"reduced": {"type": "components", "components": parts}})
    points = draw_points(random, inputs, 0, 6)

    def read(reference: Study, record: Table) -> dict[str, float]:
        frequencies = record["lists"].get("frequencies", [])
        ascending = {f"frequency_{mode}": value for mode, value in enumerate(frequencies, 1)}
        return outputs_of(reference, record) | ascending

    def examine(product: Product) -> Scores:
        artifact = answers.build(product, study)
        given = [answers.predicted(product, artifact, names, point) for point in points]
        return scores(points, given, *references(product, problem, points, read=read))

    return Trial(problem, examine)


def of_members(random: Random, draw: Callable[[Random, Route], Problem]) -> Trial:
    """Mostly one plain solve, and otherwise an artifact whose inputs include a section's size."""
    route = random.choices(list(Route), [6, 1, 1])[0]
    problem = draw(random, route)
    if route is Route.SOLVE:
        return solved_at(problem, [{}])
    problem = replace(problem, description=f"{problem.description}, {route.name.lower()}")
    if route is Route.SURROGATE:
        return steady_artifact(random, with_tables(problem, design={}))
    return steady_artifact(random, with_tables(problem, reduced={"type": "parametric"}))


def shells(random: Random) -> Trial:
    return of_members(random, shell_problem)


def beams(random: Random) -> Trial:
    return of_members(random, beam_problem)


def solved_or_fitted(random: Random, draft: Draft) -> Trial:
    """Mostly one plain solve, and otherwise a surrogate."""
    problem = meshed(draft, cad=0.4)
    if random.random() < 0.8:
        return solved_at(problem, draw_points(random, problem.study.inputs, 1, 0))
    problem = replace(problem, description=f"{problem.description}, surrogate")
    return steady_artifact(random, with_tables(problem, design={}))


def buckling(random: Random) -> Trial:
    return solved_or_fitted(random, checks.buckled(random, random.choice(bodies.SHAPES)(random)))


def vibration(random: Random) -> Trial:
    return solved_or_fitted(random, checks.vibrated(random, random.choice(bodies.SHAPES)(random)))


def analyses(random: Random) -> Trial:
    return solved_or_fitted(random, checks.checked(random, random.choice(bodies.SHAPES)(random)))


def thermal(random: Random) -> Trial:
    return solved_or_fitted(random, checks.heated_tube(random))


KINDS: dict[str, Callable[[Random], Trial]] = {
    kind.__name__: kind
    for kind in (
        *(solve, formula, surrogate, field, parametric, modal, stepping, components),
        *(rods, shells, beams, buckling, vibration, analyses, thermal),
    )
}
