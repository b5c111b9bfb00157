"""Times a campaign in which one point in twenty crashes its worker, against a clean one."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
POINTS = 100
STUDY = f"""inputs.a.range = [0, 1]
outputs.y = {{}}
model = {{ type = "command", command = ["bash", "driver.sh"] }}
surrogate = {{ type = "polynomial", degree = 1 }}
design.points = {POINTS}
"""
# The design has one point in each hundredth of the range. A crash comes at the end of the work.
DRIVER = """a=$(sed -n 's/.*: //p' inputs.json)
end=$((${EPOCHREALTIME/./} + MICROSECONDS))
while ((${EPOCHREALTIME/./} < end)); do :; done
if [[ $CRASHES && $a =~ ^0\\.[13579]0 ]]; then kill -SEGV $PPID; sleep 600; fi
sed s/a/y/ inputs.json > outputs.json
"""


def time_campaign(program: Path, ranks: int, seconds: float, crashes: bool) -> float:
    environment = {"MICROSECONDS": str(round(1e6 * seconds)), "CRASHES": "yes" * crashes}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.toml").write_text(STUDY)
        Path(folder, "driver.sh").write_text(DRIVER)
        start = time.perf_counter()
        done = subprocess.run(
            [program, "run", "study.toml", "--store", "store", "--ranks", str(ranks), "--json"],
            cwd=folder,
            env=os.environ | environment,
            capture_output=True,
            check=True,
        )
        taken = time.perf_counter() - start
    assert json.loads(done.stdout)["points"]["failed"] == crashes * POINTS // 20
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/fieldcast")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--seconds", type=float, nargs="+", default=[0.1, 0.5], help="of a point")
    options = parser.parse_args()
    for seconds in options.seconds:
        clean, crashing = (
            time_campaign(options.program.resolve(), options.ranks, seconds, crashes)
            for crashes in (False, True)
        )
        print(
            f"{seconds} s a point: {clean:.1f} s clean, {crashing:.1f} s with crashes: "
            f"{crashing / clean:.2f}x"
        )


if __name__ == "__main__":
    main()
