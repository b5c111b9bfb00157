"""Random problems of buckling, of vibration, of thermal stress and of several analyses."""

import math
from random import Random

import bodies
from bodies import Body
from exact import tube
from physics import METALS, Draft, bend, cantilever, first_period
from study import Input, Point, Study, Table, spread


def push(draft: Draft) -> Table:
    """A force towards the root, at the far end. It is about a tenth of Euler's load."""
    body = draft.body
    size = draft.vary("P", 2e9 * body.width * body.thickness**3 / body.length**2, 5)
    axis = "x" if body.can_be_pulled else "y"
    return {"where": body.far_end, "force": [f"-{size}" if a == axis else 0 for a in "xyz"]}


def buckled(random: Random, body: Body) -> Draft:
    draft = cantilever(random, body, "buckling", random.choice(METALS))
    draft.model["loads"] = [push(draft)]
    if random.random() < 0.3:
        draft.words.append("preload")
        draft.model |= {"preload": "dead", "load_cases": {"dead": {"gravity": [-50, 0, 0]}}}
    for mode in range(1, random.randint(1, 3) + 1):
        draft.outputs[f"factor{mode}"] = {"quantity": "load_factor", "mode": mode}
    return draft


def vibrated(random: Random, body: Body) -> Draft:
    """By a force or by its base, over a band that holds its first few modes."""
    metal, kind = random.choice(METALS), random.choice(["harmonic", "random"])
    draft = cantilever(random, body, kind, metal)
    first = 1 / first_period(body, metal)
    bend(draft, 0)
    if random.random() < 0.5:
        draft.words.append("base")
        draft.model["base_acceleration"] = draft.model.pop("loads")[0]["force"]
    ratio = spread(random, 0.005, 0.05)
    draft.model["damping"] = random.choice(
        [
            {"ratio": ratio},
            {"loss_factor": ratio},
            {"ratio": ratio, "frequencies": [first, 6 * first]},
        ]
    )
    top = first * spread(random, 3, 12)
    if kind == "random":
        draft.model["psd"] = [[first / 20, 0.1], [first / 2, 1], [top, spread(random, 0.05, 2)]]
    else:
        draft.model["band"] = [first / 20, top]
        draft.outputs["hum"] = draft.outputs["tip"] | {"frequency": first * spread(random, 0.1, 3)}
    draft.outputs["stress"]["quantity"] = random.choice(["stress_xx", "von_mises"])
    draft.outputs["shake"] = {"quantity": "acceleration", "at": body.tip}
    return draft


def checked(random: Random, body: Body) -> Draft:
    """Static, modal and buckling analyses in one study."""
    draft = cantilever(random, body, "analyses", random.choice(METALS))
    bend(draft, 0)
    draft.model["load_cases"] = {
        "side": {"loads": draft.model.pop("loads")},
        "push": {"loads": [push(draft)]},
    }
    draft.model["analyses"] = {
        "strength": {"type": "static", "combination": {"side": 1.5, "push": 0.1}},
        "modes": {"type": "modal"},
        "stability": {"type": "buckling", "combination": "push"},
    }
    draft.outputs["f1"] = {"quantity": "frequency", "mode": 1}
    draft.outputs["factor"] = {"quantity": "load_factor", "mode": 1}
    draft.outputs["energy"] = {"quantity": "strain_energy"}
    return draft


def heated_tube(random: Random) -> Draft:
    """In plane strain, under a steady heat study that has a mesh of its own."""
    body, a, b = tube(random)
    metal = random.choice(METALS)
    draft = Draft(random, body, words=["thermal stress"])
    draft.inputs.append(Input("hot", 100, 400))
    film = draft.vary("h", metal.conductivity / (b - a), 30)
    meshing = random.choice([bodies.cad(body), bodies.sized_cad(random, body)])
    heat = {
        "type": "heat",
        "materials": [{"conductivity": metal.conductivity}],
        "boundaries": [
            {"where": f"x^2 + y^2 <= {a}^2", "temperature": "hot"},
            {"where": body.far_end, "ambient": 20, "convection": film},
        ],
    }
    skin = {"skin": {"quantity": "temperature", "at": body.tip}}
    supports = [{"where": f"{axis} <= 0", "fix": axis} for axis in "xyz"]
    draft.model = {
        "type": "static",
        "materials": [metal.elastic() | {"thermal_expansion": 1e-5}],
        "supports": [*supports, {"where": f"z >= {body.dimensions['d']}", "fix": "z"}],
        "temperature_from": Study(list(draft.inputs), heat | meshing.keys, skin, meshing.script),
        "stress_free_temperature": 20,
    }
    draft.outputs["growth"] = {"quantity": "displacement_x", "at": body.tip}
    draft.outputs["hoop"] = {"quantity": "stress_yy", "at": body.gauge}

    def exact(point: Point) -> dict[str, float]:
        wall, nu = math.log(b / a), metal.poisson_ratio
        slope = (point["hot"] - 20) / (wall + metal.conductivity / (point["h"] * b))
        drop = slope * (wall * b**2 / (b**2 - a**2) - 0.5)  # From the bore to the mean.
        return {
            "growth": (1 + nu) * 1e-5 * b * (point["hot"] - 20 - drop),
            "hoop": -metal.youngs_modulus * 1e-5 * drop / (1 - nu),
        }

    draft.exact = exact
    return draft
