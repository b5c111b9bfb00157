"""The service under load: a prediction's time among slow clients, and its memory at the limits."""

import argparse
import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOKEN = "benchmark"
PREDICT = "/artifacts/wide/predict"
OUTPUTS = 40
LARGEST = 1 << 20


def post(port: int, path: str, body: str) -> tuple[int, int]:
    """The status and the size of the reply."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("POST", path, body, {"Authorization": f"Bearer {TOKEN}"})
    reply = connection.getresponse()
    size = sum(len(piece) for piece in iter(lambda: reply.read(1 << 20), b""))
    connection.close()
    return reply.status, size


def time_prediction(port: int) -> float:
    start = time.perf_counter()
    assert post(port, PREDICT, '{"inputs": {"x": 0.5}}')[0] == 200
    return 1e3 * (time.perf_counter() - start)


def among_slow_clients(port: int, count: int) -> None:
    slow = [socket.create_connection(("127.0.0.1", port)) for _ in range(count)]
    for client in slow:
        client.send(b"POST /jobs HTTP/1.1\r\nHost: ")
    worst = max(time_prediction(port) for _ in range(20))
    print(f"{count} slow clients: the slowest of 20 predictions takes {worst:.1f} ms")
    for client in slow:
        client.close()


def at_the_limit(port: int, server: int, name: str, body: str, status: int) -> None:
    with ThreadPoolExecutor(64) as pool:
        replies = [pool.submit(post, port, PREDICT, body.ljust(LARGEST)) for _ in range(64)]
        time.sleep(0.5)
        meanwhile = time_prediction(port)
    assert all(reply.result()[0] == status for reply in replies)
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server}/status").read_text())[0])
    print(
        f"64 of {name}, each answered with {replies[0].result()[1] / 1e6:.0f} MB: "
        f"{peak / 1e3:.0f} MB at the peak so far, and a prediction meanwhile in {meanwhile:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/fieldcast")
    program = parser.parse_args().program
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(FIELDCAST_STORE=f"{folder}/store", FIELDCAST_TOKEN=TOKEN)
        study = Path(folder, "wide.toml")
        study.write_text(
            "inputs.x.range = [0, 1]\nmodel.type = 'formula'\ndesign.points = 12\n"
            + "".join(f"outputs.y{i}.formula = 'sin(x + {i})'\n" for i in range(OUTPUTS))
        )
        subprocess.run([program, "run", study, "--dir", f"{folder}/run"], capture_output=True)
        command = [program, "serve", "--port", "0", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                port = int(json.loads(server.stdout.readline())["url"].rpartition(":")[2])
                for count in (64, 900):
                    among_slow_clients(port, count)
                points = json.dumps({"points": [{"x": 0.5}] * 10_000})
                at_the_limit(port, server.pid, "10,000 points in 1 MiB", points, 200)
                objects = '{"points":[' + ",".join(["{}"] * (LARGEST // 3 - 10)) + "]}"
                at_the_limit(port, server.pid, "1 MiB of empty objects", objects, 400)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
