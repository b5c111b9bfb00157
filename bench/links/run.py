"""Times the data links through the whole program, with a model that costs next to nothing.

Usage: run.py FIELDCAST. Starts Mosquitto and PostgreSQL on the loopback interface.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROWS = 50_000
MESSAGES = 5_000
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"))
USER = "nobody" if os.geteuid() == 0 else None
MODEL = """
parameters.inflow = 0
outputs.twice = "2 * inflow"
states.level = { initial = 0, rate = 0 }

[data]
log = { type = "odbc", connection = "db", table = "log", where.provenance = "simulated" }
write = { type = "odbc", connection = "db", table = "log" }
json = { type = "file", file = "log.json", where.provenance = "simulated" }
in = { type = "mqtt", connection = "shop", topic = "in" }
out = { type = "mqtt", connection = "shop", topic = "out" }
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for(process: "subprocess.Popen[str]", words: str) -> None:
    assert process.stderr is not None
    if not any(words in line for line in process.stderr):
        sys.exit(f"{process.args!r} did not start")


@contextmanager
def serving(command: list[str], ready: str) -> Iterator[None]:
    with subprocess.Popen(command, user=USER, stderr=subprocess.PIPE, text=True) as server:
        try:
            wait_for(server, ready)
            yield
        finally:
            server.send_signal(signal.SIGINT)


def report(name: str, count: int, unit: str, result: str) -> None:
    seconds = json.loads(result)["provenance"]["wall_seconds"]
    print(f"{name:44} {count / seconds:9,.0f} {unit}/s")


def time_rows(simulate: list[str], name: str, target: str, source: str | None) -> None:
    write = ["--horizon", str(ROWS - 1), "--every", "1", "--records", target]
    report(f"{name}: write", ROWS, "records", subprocess.check_output(simulate + write, text=True))
    if source is not None:
        read = subprocess.check_output([*simulate, "--archive", source], text=True)
        assert json.loads(read)["readings"]["taken"] == ROWS
        report(f"{name}: read", ROWS, "records", read)


def time_stream(simulate: list[str], port: int, name: str, more: list[str]) -> None:
    lines = "".join(f'{{"t": {i}, "inflow": {i}}}\n' for i in range(MESSAGES + 1))
    command = [*simulate, "--stream", "link:in", "--horizon", str(MESSAGES - 1), *more]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as twin:
        wait_for(twin, "follows")
        publish = ["mosquitto_pub", "-h", "127.0.0.1", "-p", str(port), "-t", "in", "-q", "2", "-l"]
        began = time.perf_counter()
        subprocess.run(publish, input=lines, text=True, check=True)
        result = json.loads(twin.communicate()[0])
    assert result["readings"]["taken"] == MESSAGES + 1
    print(f"{name:44} {MESSAGES / (time.perf_counter() - began):9,.0f} messages/s")


def main() -> None:
    simulate = [str(Path(sys.argv[1]).resolve()), "simulate", "model.toml", "--json"]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if USER is not None:
            shutil.chown(folder, USER)
        Path("model.toml").write_text(MODEL)
        time_rows(simulate, "JSON file", "log.json", "link:json")
        os.environ["FIELDCAST_LINK_DB"] = "Driver=SQLite3;Database=log.db"
        time_rows(simulate, "SQLite", "link:write", "link:log")

        port = free_port()
        create = [f"{POSTGRES}/initdb", "--no-sync", "--auth=trust", "--username=twin", "data"]
        subprocess.run(create, user=USER, check=True, capture_output=True)
        os.environ["FIELDCAST_LINK_DB"] = (
            f"Driver={{PostgreSQL Unicode}};Server=127.0.0.1;Port={port};Database=postgres;"
            "Uid=twin;CommLog=0"
        )
        serve = [f"{POSTGRES}/postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with serving(serve, "ready to accept"):
            time_rows(simulate, "PostgreSQL", "link:write", "link:log")

        port = free_port()
        Path("broker").write_text(
            f"listener {port} 127.0.0.1\nallow_anonymous true\nmax_queued_messages {ROWS}\n"
        )
        os.environ["FIELDCAST_LINK_SHOP"] = f"mqtt://127.0.0.1:{port}"
        with serving(["/usr/sbin/mosquitto", "-c", "broker"], " running"):
            time_rows(simulate, "Mosquitto", "link:out", None)
            time_stream(simulate, port, "Mosquitto: shadow", [])
            time_stream(simulate, port, "Mosquitto: shadow and answer", ["--records", "link:out"])


if __name__ == "__main__":
    main()
