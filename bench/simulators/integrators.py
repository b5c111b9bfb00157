"""The twin's own integrators beside CVODE's BDF, in CPU time on one core.

The turbine exercises Dormand-Prince, and Robertson's stiff problem RODAS. Both methods are timed at
equal tolerance, and CVODE again at the loosest tolerance that matches our error.
"""

import math
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = HERE.parents[1] / "build/bin/time-simulators"
# The model, its horizon and its states then: in closed form, and the standard values of ROBER.
CASES = (
    ("turbine.toml", 600, (math.sqrt(1.5e6 / 498000), 52 - 4 * math.exp(-0.3))),
    ("robertson.toml", 40, (0.7158270687, 9.185534765e-6, 0.2841637457)),
)


def measure(case: int, method: str, rtol: float) -> tuple[float, float]:
    """The microseconds of one run, and its greatest relative error."""
    model, horizon, exact = CASES[case]
    command = (PROGRAM, "run", HERE / model, horizon, 200, rtol, rtol * 1e-4, method)
    seconds, _, *values = map(float, subprocess.check_output([str(w) for w in command]).split())
    return 1e6 * seconds, max(abs(a / b - 1) for a, b in zip(values, exact, strict=True))


def main() -> None:
    for case, (model, _, _) in enumerate(CASES):
        cvode = {digits: measure(case, "stiff", 10.0**-digits) for digits in range(2, 13)}
        for digits in (4, 6, 8):
            own, error = measure(case, "adaptive", 10.0**-digits)
            peer, peer_error = cvode[digits]
            matching = [cost for cost, other in cvode.values() if other <= error]
            print(
                f"{model} rtol 1e-{digits}: {own:.1f} us, error {error:.0e}; "
                f"CVODE {peer:.1f} us ({peer / own:.1f}x), error {peer_error:.0e}; "
                + (f"{matching[0] / own:.1f}x at equal error" if matching else "never as accurate")
            )


if __name__ == "__main__":
    main()
