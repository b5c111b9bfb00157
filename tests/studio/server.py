"""A real `fieldcast serve` on loopback. $FIELDCAST_PROGRAM is the program."""

import http.client
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("FIELDCAST_PROGRAM", str(ROOT / "build/bin/fieldcast"))


def eventually(look: Callable[[], Any], passing: tuple[type[Exception], ...] = ()) -> Any:
    """The first true value that `look` gives, whatever `passing` faults it meets meanwhile."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        try:
            if value := look():
                return value
        except passing:
            pass
        time.sleep(0.03)
    raise TimeoutError("it never came about")


class Server:
    """It runs in `folder`, beside its store and its workspace."""

    def __init__(self, offers: str = "", files: dict[str, str] | None = None) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)
        self.workspace = self.folder / "models"
        self.workspace.mkdir()
        for name, text in {"service.toml": offers, **(files or {})}.items():
            (self.folder / name).write_text(text)
        self._environment = os.environ | {
            "FIELDCAST_STORE": str(self.folder / "store"),
            "FIELDCAST_TOKEN": "",
        }
        options = "serve --port 0 --workspace models --config service.toml --json"
        self._process = subprocess.Popen(
            [PROGRAM, *options.split()],
            cwd=self.folder,
            env=self._environment,
            stdout=subprocess.PIPE,
        )
        assert self._process.stdout
        ready = json.loads(self._process.stdout.readline())
        self.url: str = ready["url"]
        self.token: str = ready["token"]

    def close(self) -> None:
        self._process.terminate()
        self._process.communicate()
        self._scratch.cleanup()

    def command(self, *words: str) -> Any:
        """What the command line prints with --json."""
        printed = subprocess.check_output(
            [PROGRAM, *words, "--json"],
            cwd=self.folder,
            env=self._environment,
            stderr=subprocess.DEVNULL,
        )
        return json.loads(printed)

    def call(self, path: str, body: Any = None) -> tuple[int, Any]:
        """A GET, or with a body a POST. Gives the status and the JSON."""
        connection = http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=60)
        connection.request(
            "GET" if body is None else "POST",
            path,
            None if body is None else json.dumps(body),
            {"Authorization": f"Bearer {self.token}"},
        )
        reply = connection.getresponse()
        answer = json.load(reply)
        connection.close()
        return reply.status, answer

    def ok(self, path: str, body: Any = None) -> Any:
        status, answer = self.call(path, body)
        assert status < 300, answer
        return answer

    def add_model(self, name: str, model: Any) -> None:
        (self.workspace / f"{name}.json").write_text(json.dumps(model))
