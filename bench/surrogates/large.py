"""Time, memory and error of fits to large tables."""

import resource
import tempfile
import time
from pathlib import Path

from cases import FUNCTIONS
from product import Product, argument_parser


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--functions", nargs="+", default=["borehole", "noisy_borehole", "creases"])
    arguments = parser.parse_args()
    for function in (function for function in FUNCTIONS if function.name in arguments.functions):
        tables = function.draw(arguments.rows, seed=1)
        with tempfile.TemporaryDirectory() as folder:
            product = Product(arguments.fieldcast, Path(folder))
            seconds = product.fit(tables)
            start = time.perf_counter()
            scores = product.test(tables)
            predicting = time.perf_counter() - start
        megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(
            f"{function.name}: fit {seconds:.0f} s, peak so far {megabytes:.0f} MB, "
            f"error {scores['error']:.1e}, coverage {scores['coverage']:.3f}, "
            f"{len(tables.truth)} predictions {predicting:.2f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
