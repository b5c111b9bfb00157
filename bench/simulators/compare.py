"""The simulators beside SimPy and SciPy, in CPU time on one core. Needs simpy and scipy.

python bench/simulators/compare.py [queue] [calendar] [turbine] [calls]
"""

import math
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import Any

import simpy
from scipy.integrate import odeint, solve_ivp

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ROUNDS = 5


def ours(*arguments: object) -> list[float]:
    command = [str(word) for word in (ROOT / "build/bin/time-simulators", *arguments)]
    return [float(word) for word in subprocess.check_output(command).split()]


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    start = time.process_time()
    for _ in range(repeats):
        result = work()
    return (time.process_time() - start) / repeats, result


def simpy_queue(customers: int) -> float:
    environment = simpy.Environment()
    store = simpy.Store(environment)
    draw = random.Random(1).expovariate
    total = 0.0

    def produce() -> Generator[Any, Any, None]:
        for _ in range(customers):
            yield environment.timeout(draw(0.9))
            yield store.put(environment.now)

    def serve() -> Generator[Any, Any, None]:
        nonlocal total
        while True:
            arrived = yield store.get()
            yield environment.timeout(draw(1.0))
            total += environment.now - arrived

    environment.process(produce())
    environment.process(serve())
    environment.run()
    return total / customers


def queue() -> None:
    """Customers a second on M/M/1, whose exact time in system is 10."""
    rates: dict[str, list[float]] = {"SimPy": [], "library objects": [], "coroutines": []}
    for _ in range(ROUNDS):
        seconds, peer_time = timed(partial(simpy_queue, 200_000))
        rates["SimPy"].append(200_000 / seconds)
        seconds, _, served, library_time = ours("run", HERE / "queue.json", 1e7 / 0.9, 1)
        rates["library objects"].append(served / seconds)
        seconds, coroutine_time = ours("coroutines", 10_000_000)
        rates["coroutines"].append(1e7 / seconds)
    for name, stay in zip(rates, (peer_time, library_time, coroutine_time), strict=True):
        rate = statistics.median(rates[name])
        ratio = rate / statistics.median(rates["SimPy"])
        print(f"{name:16} {rate / 1e6:6.2f} million a second, {ratio:5.1f}x, W = {stay:.2f}")


def calendar() -> None:
    for power in range(1, 7):
        cost = 1e9 * statistics.median(ours("calendar", 10**power, 3_000_000)[0] for _ in range(3))
        print(f"{10**power:8} pending: {cost:5.1f} ns, {cost / math.log2(10**power):.1f} per log2")


def rates_of(_: float, y: Any) -> list[float]:
    return [(1.5e6 - 498000 * y[0] ** 2) / 6e6, (40000 - 1000 * (y[1] - 12)) / 2e6]


def turbine_error(w: float, oil: float) -> float:
    """The greater relative error at 600 s."""
    return max(abs(w / math.sqrt(1.5e6 / 498000) - 1), abs(oil / (52 - 4 * math.exp(-0.3)) - 1))


def turbine() -> None:
    for rtol in (1e-6, 1e-8, 1e-10):
        settings = {"rtol": rtol, "atol": rtol / 1000}
        by_ivp = partial(solve_ivp, rates_of, (0, 600), [1.7, 48], "LSODA", **settings)
        by_odeint = partial(odeint, rates_of, [1.7, 48], (0, 600), tfirst=True, **settings)
        rounds = [
            (
                timed(by_ivp, 50)[0],
                timed(by_odeint, 200)[0],
                *ours("run", HERE / "turbine.toml", 600, 5000, rtol, rtol / 1000),
            )
            for _ in range(ROUNDS)
        ]
        ivp, bare, own, steps, w, oil = (statistics.median(r[i] for r in rounds) for i in range(6))
        print(
            f"rtol {rtol:.0e}: {own * 1e6:.1f} us, {steps:.0f} steps, "
            f"error {turbine_error(w, oil):.0e}; solve_ivp {ivp * 1e6:.0f} us ({ivp / own:.0f}x), "
            f"error {turbine_error(*by_ivp().y[:, -1]):.0e}; "
            f"odeint {bare * 1e6:.0f} us ({bare / own:.0f}x)"
        )


def calls() -> None:
    """What an optimiser or an ensemble pays for each run."""
    for model, horizon in (
        ("three-machines.json", 0),
        ("three-machines.json", 480),
        ("bearing.toml", 600),
        ("turbine.toml", 3600),
    ):
        seconds = ours("run", ROOT / "examples" / model, horizon, 5000)[0]
        print(f"{model} to {horizon}: {seconds * 1e6:.2f} us a run")


if __name__ == "__main__":
    for case in (queue, calendar, turbine, calls):
        if case.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            case()
