"""Times `submit` and `status` with 1,000 jobs on record, and the service's predictions on one core.

It needs two cores, and wrk on the PATH.
"""

import argparse
import json
import math
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TOWER = ROOT / "examples/tower.toml"
INPUTS = ["a", "b", "c", "d", "e"]
TOKEN = "benchmark"


class Program:
    def __init__(self, path: Path, store: Path) -> None:
        self.path = path
        self.store = store
        self.milliseconds: dict[str, list[float]] = {}

    def __call__(self, command: str, *arguments: str | Path) -> Any:
        start = time.perf_counter()
        output = subprocess.check_output([self.path, command, *arguments, "--json"])
        self.milliseconds.setdefault(command, []).append(1e3 * (time.perf_counter() - start))
        return json.loads(output)


def time_commands(fieldcast: Program, repeats: int) -> None:
    first = fieldcast("submit", TOWER)["job"]
    fieldcast("cancel", first)
    jobs = fieldcast.store / "jobs"
    for number in range(999):
        shutil.copytree(jobs / first, jobs / f"{number:012x}")
    os.sync()

    fieldcast.milliseconds.clear()
    for _ in range(repeats):
        job = fieldcast("submit", TOWER)["job"]
        fieldcast("status", job)
        fieldcast("cancel", job)
    for _ in range(5):
        assert len(fieldcast("jobs")["jobs"]) == 1000 + repeats
    for command in ("submit", "status", "jobs"):
        times = fieldcast.milliseconds[command]
        print(f"{command:7} median {statistics.median(times):5.1f} ms, worst {max(times):5.1f} ms")


def publish_surrogate(fieldcast: Program, folder: Path, points: int) -> None:
    generator = random.Random(1)
    rows = [",".join([*INPUTS, "y", "z"])]
    for _ in range(points):
        a, b, c, d, e = (generator.random() for _ in INPUTS)
        y = math.sin(math.pi * a * b) + 2 * (c - 0.5) ** 2 + d + e / 2
        rows.append(",".join(map(repr, [a, b, c, d, e, y, math.exp(-a * e) / (1 + b + c * d)])))
    table = folder / "table.csv"
    table.write_text("\n".join(rows))
    versions = fieldcast.store / "artifacts/model"
    versions.mkdir(parents=True)
    fieldcast("fit", table, "--to", versions / "1.fcast", "--output", "y", "z")


def load(url: str, body: dict[str, Any], connections: int, folder: Path, core: int) -> float:
    """Requests a second."""
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with urllib.request.urlopen(
        urllib.request.Request(url, json.dumps(body).encode(), headers)
    ) as reply:
        assert b'"mean"' in reply.read()
    script = folder / "load.lua"
    script.write_text(f"wrk.method = 'POST'\nwrk.body = '{json.dumps(body)}'\n")
    wrk = ["wrk", "-t1", f"-c{connections}", "-d3s", "-H", f"Authorization: Bearer {TOKEN}"]
    report = subprocess.check_output(
        ["taskset", "-c", str(core), *wrk, "-s", str(script), url], text=True
    )
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])


def time_service(fieldcast: Program, folder: Path) -> None:
    ours, theirs = sorted(os.sched_getaffinity(0))[:2]
    command = ["taskset", "-c", str(ours), str(fieldcast.path), "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = json.loads(server.stdout.readline())["url"] + "/artifacts/model@1/predict"
            point = dict.fromkeys(INPUTS, 0.4)
            for connections in (1, 16):
                rate = load(url, {"inputs": point}, connections, folder, theirs)
                print(f"one point a call, {connections:2} connections: {rate:7.0f} predictions/s")
            rate = 100 * load(url, {"points": [point] * 100}, 4, folder, theirs)
            print(f"100 points a call, 4 connections: {rate:7.0f} predictions/s")
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/fieldcast")
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--points", type=int, default=200, help="that the surrogate is fitted to")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(FIELDCAST_STORE=str(folder / "store"), FIELDCAST_TOKEN=TOKEN)
        os.environ.pop("FIELDCAST_PROFILE", None)
        fieldcast = Program(options.program, folder / "store")
        time_commands(fieldcast, options.repeats)
        publish_surrogate(fieldcast, folder, options.points)
        time_service(fieldcast, folder)


if __name__ == "__main__":
    main()
