"""Error and interval coverage beside the best of four other kriging codes.

The peers are slow, so their scores are kept in a file and computed only once.
"""

import hashlib
import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import peers
from cases import FUNCTIONS, Campaign, Tables
from product import DEFAULT_PROGRAM, Product, argument_parser, score

SEEDS = (1, 2, 3)


@dataclass(frozen=True)
class Case:
    name: str
    group: str
    draw: Callable[[int], Tables]


def all_cases(campaigns: list[list[str]]) -> Iterator[Case]:
    for function in FUNCTIONS:
        for size in function.sizes:
            yield Case(f"{function.name} {size}", function.group, partial(function.draw, size))
    for file, inputs, outputs, points in campaigns:
        campaign = Campaign(Path(file), int(inputs))
        for output in outputs.split(","):
            yield Case(f"{output} {points}", "field", partial(campaign.draw, output, int(points)))


def peer_score(fit: peers.Fitter, tables: Tables, noisy: bool) -> dict[str, float]:
    span, centre, spread = tables.high - tables.low, tables.y.mean(), tables.y.std()
    try:
        model = fit((tables.x - tables.low) / span, (tables.y - centre) / spread, noisy)
        means, sds = model((tables.test_x - tables.low) / span)
    except (subprocess.CalledProcessError, RuntimeError, TypeError, ValueError) as error:
        print(f"A peer failed: {error}")
        return {"error": np.inf, "coverage": 0}
    return score(centre + spread * means, spread * sds, tables)


def cached_score(file: Path, name: str, fit: peers.Fitter, case: Case, seed: int) -> list[float]:
    tables = case.draw(seed)
    key = f"{name}, {case.name}, {hashlib.sha256(tables.y.tobytes()).hexdigest()[:12]}"
    known = dict(map(json.loads, file.read_text().splitlines())) if file.exists() else {}
    if key not in known:
        known[key] = peer_score(fit, tables, case.group == "noise")
        with file.open("a") as lines:
            print(json.dumps([key, known[key]]), file=lines)
    return list(known[key].values())


def our_score(product: Product, tables: Tables) -> list[float]:
    product.fit(tables)
    return list(product.test(tables).values())


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--dakota", default="dakota")
    parser.add_argument("--scores", type=Path, default=DEFAULT_PROGRAM.parents[1] / "peers.jsonl")
    parser.add_argument("--only", default="", help="run the cases whose names hold this")
    parser.add_argument(
        "--campaign",
        nargs=4,
        action="append",
        default=[],
        metavar=("RESULTS", "INPUTS", "OUTPUTS", "POINTS"),
        help="a results table, its number of inputs, outputs (a,b,...), and rows to train on",
    )
    arguments = parser.parse_args()

    ratios: dict[str, list[float]] = defaultdict(list)
    coverages = []
    print("| Case | Error | Coverage | Best peer | Its error | Its coverage | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for case in all_cases(arguments.campaign):
        if arguments.only not in case.name:
            continue
        theirs = {
            name: np.median([cached_score(arguments.scores, name, fit, case, s) for s in SEEDS], 0)
            for name, fit in peers.fitters(arguments.dakota).items()
        }
        best = min(theirs, key=lambda name: theirs[name][0])
        with tempfile.TemporaryDirectory() as folder:
            product = Product(arguments.fieldcast, Path(folder))
            error, coverage = np.median([our_score(product, case.draw(s)) for s in SEEDS], 0)
        ratios[case.group].append(error / theirs[best][0])
        coverages.append(coverage)
        print(
            f"| {case.name} | {error:.1e} | {coverage:.2f} | {best} | {theirs[best][0]:.1e} "
            f"| {theirs[best][1]:.2f} | {ratios[case.group][-1]:.3f} |",
            flush=True,
        )
    for group, values in ratios.items():
        mean = np.exp(np.mean(np.log(values)))
        print(f"{group}: geometric-mean ratio {mean:.3f}, worst {max(values):.2f}")
    print(f"coverage: median {np.median(coverages):.3f}, least {min(coverages):.3f}")


if __name__ == "__main__":
    main()
