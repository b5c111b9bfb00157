"""Fitting and prediction times at 400 points, on one thread, beside the peers in the same run."""

import subprocess
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import peers
from cases import FUNCTIONS
from product import Product, argument_parser

POINTS = 400


def fastest_peer_prediction(models: list[peers.Model], inputs: int) -> float:
    """Microseconds for one mean with its spread."""
    point = np.full((1, inputs), 0.4)
    return min(min(timeit.repeat(partial(m, point), number=50, repeat=5)) for m in models) / 50e-6


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    timer = arguments.fieldcast.with_name("time-predictions")
    for function in (function for function in FUNCTIONS if function.group == "reference"):
        tables = function.draw(POINTS, seed=1)
        x = (tables.x - tables.low) / (tables.high - tables.low)
        y = (tables.y - tables.y.mean()) / tables.y.std()
        start = timeit.default_timer()
        scikit_learn = peers.fit_scikit_learn(x, y, False)
        theirs = timeit.default_timer() - start
        # SMT takes too long to fit here, and Dakota predicts only as a whole process.
        models = [scikit_learn, peers.fit_openturns(x, y, False)]
        peer_prediction = fastest_peer_prediction(models, x.shape[1])

        with tempfile.TemporaryDirectory() as folder:
            product = Product(arguments.fieldcast, Path(folder))
            fixed = product.fit(tables, "--kernel=matern52", "--no-calibration")
            whole = product.fit(tables)
            print(
                f"{function.name}: scikit-learn fits in {theirs:.2f} s; whole fit {whole:.2f} s "
                f"({whole / theirs:.2f} of it); one kernel {fixed:.3f} s (1/{theirs / fixed:.0f})\n"
                f"  fastest peer's prediction: {peer_prediction:.0f} us",
                flush=True,
            )
            subprocess.run([timer, product.artifact], check=True)


if __name__ == "__main__":
    main()
