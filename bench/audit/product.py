"""Runs fieldcast's commands as a user would, and its full models in batches."""

import csv
import io
import json
import os
import resource
import subprocess
from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from study import Point, Study, Table

DEFAULT_PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/fieldcast"
# Seconds of processor time for any one process. A sanitizer slows the program several times.
PATIENCE = 600 if os.environ.get("FIELDCAST_SANITIZE") else 60
MARK = "@fieldcast 0 "
# What fieldcast gives a lone worker, so that MPI starts quickly.
WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_orte_create_session_dirs": "0",
    "OMPI_MCA_btl": "self",
    "OMPI_MCA_pml": "ob1",
    "HWLOC_PLUGINS_PATH": "/nonexistent",
}


class Failure(Exception):
    """A study that gave nothing to judge."""

    def __init__(self, outcome: str, log: str) -> None:
        super().__init__(" ".join(log.split())[-300:])
        self.outcome = outcome


@dataclass(frozen=True)
class Batch:
    """Runs of one study's full model."""

    study: Study
    points: list[Point]
    mesh_level: int = 0
    time_level: int = 0
    keep_fields: bool = False


def settings(point: Point) -> list[str]:
    return [f"--set={name}={value!r}" for name, value in point.items()]


class Product:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder

    def command(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        store = {"FIELDCAST_STORE": str(self.folder / "store")}
        return self.execute([str(self.program), *map(str, arguments)], store)

    def execute(
        self, words: list[str], environment: dict[str, str], text: str = ""
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            words,
            input=text,
            cwd=self.folder,
            env={**os.environ, **environment},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE, PATIENCE)),
            capture_output=True,
            text=True,
            check=False,
        )

    def result(self, *arguments: object) -> Any:
        """Also of a refused point, or of a version that failed its gate."""
        done = self.command(*arguments, "--json")
        if not done.stdout.startswith("{"):
            raise Failure("refused" if done.returncode == 2 else "failed", done.stderr)
        return json.loads(done.stdout)

    def predict_table(self, artifact: str, points: list[Point]) -> list[dict[str, str]]:
        rows = [",".join(points[0]), *(",".join(map(repr, each.values())) for each in points)]
        (self.folder / "points.csv").write_text("\n".join(rows) + "\n")
        done = self.command("predict", artifact, "--table=points.csv", "--threads=1")
        if done.returncode != 0:
            raise Failure("failed", done.stderr)
        return list(csv.DictReader(io.StringIO(done.stdout)))

    def run_batches(self, batches: list[Batch]) -> list[list[Table]]:
        """The worker's records. One process serves all, as its start is dearer than a solve."""
        orders: list[Table] = []
        for number, batch in enumerate(batches):
            if number == 0 or batch.study is not batches[number - 1].study:
                orders.append({"open": self.opening(batch.study, f"reference{number}.toml")})
            orders.append({"run": self.requests(batch)})
        done = self.execute(
            [str(self.program.with_name("fieldcast-worker")), "alone"],
            {**WORKER_ENVIRONMENT, "TMPDIR": str(self.folder)},
            "".join(f"{MARK}{json.dumps(order)}\n" for order in orders),
        )
        replies = [json.loads(line.partition(MARK)[2]) for line in done.stdout.splitlines()]
        errors = [reply["error"] for reply in replies if "error" in reply]
        if errors or len(replies) < len(orders):
            raise Failure("no reference", errors[0] if errors else done.stderr)
        return [reply["results"] for reply in replies if "results" in reply]

    def opening(self, study: Study, name: str) -> Table:
        file = study.write(self.folder / name)
        return {
            "file": str(file),
            "text": file.read_text(),
            "reference": [each.at(0.5) for each in study.inputs],
            "ranges": [[each.low, each.high] for each in study.inputs],
        }

    @staticmethod
    def requests(batch: Batch) -> list[Table]:
        return [
            {
                "inputs": [point[each.name] for each in batch.study.inputs],
                "mesh_level": batch.mesh_level,
                "time_level": batch.time_level,
                "seed": seed,
                "keep_fields": batch.keep_fields,
            }
            for seed, point in enumerate(batch.points)
        ]


def field_of(record: Table, name: str) -> list[float]:
    """From the file that the worker left."""
    entry = next(each for each in record["fields"] if each["name"] == name)
    values = array("d")
    with open(record["fields_file"], "rb") as file:
        file.seek(entry["offset"])
        values.fromfile(file, entry["count"])
    return values.tolist()
