"""What a multi-fidelity fit of the oven costs, in solver seconds, beside a plain fit as good.

The cheap runs use a coarser mesh, at other points. Campaigns are kept in --folder and reused.
"""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from cases import Array, Campaign, Tables
from product import DEFAULT_PROGRAM, Product, argument_parser, write_table

OVEN = Path(__file__).resolve().parents[2] / "examples/oven.toml"
SCORED = ("exit_core", "exit_surface", "largest_difference")
SEEDS = (1, 2, 3)
PLAIN_SIZES = (40, 80, 160, 240)
MIXES = ((10, 80), (12, 160), (16, 240))  # Dear runs and cheap runs.


def run_oven(product: Product, refinement: float, points: int, seed: int) -> tuple[Campaign, float]:
    """A campaign's results, and the solver seconds of one run."""
    text = OVEN.read_text().replace('"../meshes', f'"{OVEN.parents[1]}/meshes')
    text = text.replace("parameters = { ", f"parameters = {{ refinement = {refinement}, ")
    text = re.sub(r"(?s)\[design\].*", f'[design]\ntype = "lhs"\npoints = {points}\n', text)
    study = product.folder / f"oven-{refinement}.toml"
    study.write_text(f'{text}seed = {seed}\n[surrogate]\ntype = "polynomial"\n')
    folders = [f"--dir={study.with_suffix('')}", f"--store={product.folder / 'store'}"]
    result = json.loads(product.run("run", study, *folders, "--ranks=1", "--json"))
    manifest = json.loads(product.run("inspect", result["artifact"], "--json"))
    campaign = Campaign(Path(result["results"]), len(manifest["inputs"]))
    return campaign, manifest["provenance"]["cost"]["core_seconds"] / points


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--folder", type=Path, default=DEFAULT_PROGRAM.parents[1] / "fidelity")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    product = Product(arguments.fieldcast, arguments.folder.resolve())
    dear, dear_cost = run_oven(product, 1, 360, seed=1)
    cheap, cheap_cost = run_oven(product, 0.35, 300, seed=2)
    print(f"A dear run takes {dear_cost:.3f} s, and a cheap one {cheap_cost:.3f} s.")

    def error(output: str, dear_runs: int, cheap_runs: int, seed: int) -> float:
        tables: Tables = dear.draw(output, max(PLAIN_SIZES), seed)
        options: list[str | Path] = []
        if cheap_runs:
            rough = cheap.draw(output, cheap_runs, seed)
            options = ["--cheap", write_table(product.folder / "cheap.csv", rough.x, rough.y)]
        product.fit(replace(tables, x=tables.x[:dear_runs], y=tables.y[:dear_runs]), *options)
        return product.test(tables)["error"]

    def median_errors(output: str, sizes: tuple[tuple[int, int], ...]) -> Array:
        errors = [[error(output, *size, seed) for seed in SEEDS] for size in sizes]
        return np.asarray(np.median(errors, axis=1))

    for output in SCORED:
        plain = np.minimum.accumulate(median_errors(output, tuple((n, 0) for n in PLAIN_SIZES)))
        print(output, *(f"{n} runs: {e:.1e};" for n, e in zip(PLAIN_SIZES, plain, strict=True)))
        for (dear_runs, cheap_runs), mixed in zip(MIXES, median_errors(output, MIXES), strict=True):
            equal = np.exp(np.interp(-np.log(mixed), -np.log(plain), np.log(PLAIN_SIZES), -np.inf))
            cost = dear_runs + cheap_runs * cheap_cost / dear_cost
            print(
                f"  {dear_runs} dear and {cheap_runs} cheap runs: {mixed:.1e}, as {equal:.0f} "
                f"dear runs give, at {cost / equal:.2f} of their cost",
                flush=True,
            )


if __name__ == "__main__":
    main()
