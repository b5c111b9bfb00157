"""Random formulas: the shapes that a load takes, and whole responses."""

from collections.abc import Callable
from random import Random

from study import Input, Problem, Study, around, spread


def share(each: Input) -> str:
    """How far the input is through its range."""
    return f"(({each.name} - {each.low}) / {each.high - each.low:.6g})"


def place(random: Random, each: Input) -> float:
    return float(f"{each.at(random.uniform(0.15, 0.85)):.4g}")


def step(random: Random, each: Input) -> str:
    return f"({each.name} < {place(random, each)} ? 1 : {spread(random, 1.2, 2.5)})"


def peak(random: Random, each: Input) -> str:
    centre, height = place(random, each), spread(random, 1.5, 4)
    width = (each.high - each.low) * spread(random, 0.03, 0.12)
    if random.random() < 0.5:
        return f"(1 + {height - 1:.3g} * exp(-(({each.name} - {centre}) / {width:.3g})^2))"
    rows = f"{centre - width:.5g}, 1, {centre}, {height}, {centre + width:.5g}, 1"
    return f"interp({each.name}, {rows})"


def dead_band(random: Random, each: Input) -> str:
    centre, span = place(random, each), each.high - each.low
    width = span * spread(random, 0.03, 0.15)
    offset = f"({each.name} - {centre})"
    return f"(1 + (abs{offset} < {width:.3g} ? 0 : {offset} / {span:.3g}))"


def rough_factor(random: Random, each: Input) -> tuple[str, str]:
    """The name of a feature, and a positive factor of about 1 that has it."""
    feature = random.choice([step, peak, dead_band])
    return feature.__name__.replace("_", " "), feature(random, each)


def plane(random: Random, inputs: list[Input]) -> str:
    terms = (f"{random.choice([-1, 1]) * spread(random, 0.2, 1)} * {share(x)}" for x in inputs)
    return f"({' + '.join(terms)})".replace("+ -", "- ")


def power_law(random: Random, inputs: list[Input]) -> str:
    powers = [-2, -1, -0.5, 0.5, 0.8, 1, 1, 2, 3]
    return " * ".join(f"({x.name} / {x.at(0.5):.3g})^({random.choice(powers)})" for x in inputs)


def in_series(random: Random, inputs: list[Input]) -> str:
    return f"1 / (1 / ({power_law(random, inputs)}) + 1 / ({power_law(random, inputs[:2])}))"


def wave(random: Random, inputs: list[Input]) -> str:
    phase = f"{spread(random, 1.5, 4)} * {plane(random, inputs)}"
    return f"sin({phase}) + {plane(random, inputs)} * {share(inputs[0])}"


def decades(random: Random, inputs: list[Input]) -> str:
    """As a fatigue life or a reaction rate is."""
    bend = f"{share(inputs[0])} * {share(inputs[-1])}"
    return f"10^({spread(random, 1.5, 4)} * ({plane(random, inputs)} + {bend}))"


def resonance(random: Random, inputs: list[Input]) -> str:
    tuning = f"(0.5 + {share(inputs[0])}) / (0.8 + 0.4 * {share(inputs[-1])})"
    damping = spread(random, 0.05, 0.25)
    gain = f"sqrt((1 - ({tuning})^2)^2 + ({2 * damping} * {tuning})^2)"
    return f"(4 + {plane(random, inputs)}) / {gain}"


def worst_of_two(random: Random, inputs: list[Input]) -> str:
    rival = f"{spread(random, 0.3, 1.5)} * {power_law(random, inputs)}"
    return f"max({power_law(random, inputs)}, {rival})"


def front(random: Random, inputs: list[Input]) -> str:
    across = f"{share(inputs[0])} + 0.5 * {share(inputs[-1])}^2 - {random.uniform(0.4, 0.9):.2f}"
    return f"tanh({spread(random, 3, 12)} * ({across})) + 0.3 * {plane(random, inputs)}"


Response = Callable[[Random, list[Input]], str]
SMOOTH: list[Response] = [power_law, in_series, wave]
RESPONSES: list[Response] = [*SMOOTH, decades, resonance, worst_of_two, front]


def formula_problem(random: Random) -> Problem:
    names = "abcde"[: random.choice([1, 2, 2, 3, 3, 3, 4, 5])]
    inputs = [around(random, name, spread(random, 0.01, 1000), 12) for name in names]
    flaw = random.choices(["", "rough", "noise", "varying noise"], [14, 4, 1, 1])[0]
    response = random.choice(SMOOTH if flaw else RESPONSES)
    description, text = response.__name__.replace("_", " "), response(random, inputs)
    output = {"formula": text}
    points = len(inputs) * random.choice([10, 10, 20])
    if flaw == "rough":
        flaw, factor = rough_factor(random, random.choice(inputs))
        output["formula"] = f"({text}) * {factor}"
    elif flaw:
        size = f"0.1 + abs({text})" if flaw == "varying noise" else "1"
        output["noise"] = f"{spread(random, 0.01, 0.1)} * ({size})"
        points *= 2
    design = {"points": points, "seed": random.randint(1, 1000)}
    return Problem(
        f"{description}{flaw and ' with '}{flaw}, {points} runs of {len(inputs)} inputs",
        Study(inputs, {"type": "formula"}, {"y": output}, tables={"design": design}),
    )
