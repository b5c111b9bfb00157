"""The calls behind the studio: runs, saving, and what keeps a client within the workspace."""

import json
import os
import shutil
import socket
import subprocess
import unittest
from unittest import mock

from server import ROOT, Server, eventually

# Every kind of object that keeps time or draws, and an assembly, so that deadlocks are sought.
SHOP = {
    "horizon": 400,
    "warm_up": 30,
    "objects": {
        "In": {"class": "Source", "interval": "exponential(1.1)"},
        "Belt": {"class": "Conveyor", "length": 5, "speed": 2, "pitch": 0.5, "route": [2, 1]},
        "A": {
            "class": "Machine",
            "time": "exponential(1.2)",
            "needs": {"Crew": 1},
            "failures": {"between": "exponential(30)", "repair": 3},
        },
        "B": {"like": "A", "shifts": {"period": 24, "on": [[0, 16]]}},
        "Queue": {"class": "Buffer", "capacity": 3},
        "Lids": {"class": "Source"},
        "Join": {"class": "Assembly", "time": "uniform(0.5, 1)"},
        "Crew": {"class": "Resource", "capacity": 2},
        "Level": {"class": "Monitor", "value": "Queue.count"},
        "Out": {"class": "Sink"},
    },
    "links": [
        ["In", "Belt", "A", "Queue", "Join", "Out"],
        ["Belt", "B", "Queue"],
        ["Lids", "Join"],
    ],
}


def line(time=1, **keys):
    machine = {"class": "Machine", "time": time} | keys.pop("machine", {})
    objects = {"In": {"class": "Source"}, "M": machine, "Out": {"class": "Sink"}}
    return {"horizon": 10, "objects": objects, "links": [["In", "M", "Out"]]} | keys


def text_of(model):
    return {"text": json.dumps(model)}


class Routes(unittest.TestCase):
    def setUp(self):
        self.server = Server()
        self.addCleanup(self.server.close)

    def start(self, model, **keys):
        return "/runs/" + self.server.ok("/models/m/runs", text_of(model) | keys)["run"]

    def finish(self, run):
        self.server.ok(f"{run}/play", {})
        eventually(lambda: self.server.ok(run)["state"] != "running")
        return self.server.ok(run)

    def test_watching_changes_no_figure(self):
        ok = self.server.ok
        self.server.add_model("m", SHOP)
        expected = self.server.command("simulate", "models/m.json", "--seed", "7")
        run = self.start(SHOP, seed=7)
        for speed in (3, 40, 7, 300):
            for _ in range(5):
                before = ok(f"{run}/pause", {})["events"]
                self.assertEqual(ok(f"{run}/step", {})["events"], before + 1)
            ok(f"{run}/statistics")
            ok(f"{run}/evaluate", {"formula": "wip + A.blocked"})
            for formula in ("uniform(0, 1)", "part.weight"):
                self.assertEqual(self.server.call(f"{run}/evaluate", {"formula": formula})[0], 400)
            now = ok(f"{run}/play", {"speed": speed})["time"]
            eventually(lambda now=now: ok(run)["time"] > now)
        self.assertEqual(self.finish(run)["state"], "finished")
        figures = ok(f"{run}/statistics")
        for key in ("objects", "bottleneck", "unfinished"):
            self.assertEqual(figures[key], expected[key])
        throughput = expected["outputs"]["Out.throughput"]["mean"]
        self.assertEqual(figures["outputs"]["Out.throughput"]["mean"], throughput)
        self.assertEqual(figures["history"]["Out"][-1], [400, throughput])

    def test_replications_are_the_command_lines(self):
        shutil.copy(ROOT / "examples/three-machines.json", self.server.workspace)
        result = self.server.ok("/models/three-machines/simulate", {"seed": 3})
        expected = self.server.command("simulate", "models/three-machines.json", "--seed", "3")
        self.assertEqual(result["outputs"], expected["outputs"])

    def test_a_run_without_end_pauses_and_stays_paused(self):
        run = self.start(line(horizon=1e15))
        self.server.ok(f"{run}/play", {})
        eventually(lambda: self.server.ok(run)["events"] > 100_000)
        paused = self.server.ok(f"{run}/pause", {})
        self.assertEqual(paused["state"], "paused")
        self.assertEqual(self.server.ok(run), paused)
        self.server.ok(f"{run}/play", {})
        self.server.ok(f"{run}/end", {})
        self.assertEqual(self.server.call(run)[0], 404)

    def test_a_part_on_a_belt_is_where_its_speed_puts_it(self):
        model = line(horizon=100)
        model["objects"]["In"]["arrivals"] = 1
        model["objects"]["M"] = {"class": "Conveyor", "length": 50, "speed": 2, "pitch": 1}
        run = self.start(model)
        self.server.ok(f"{run}/play", {"speed": 0.5})
        eventually(lambda: self.server.ok(run)["time"] > 0.05)
        frame = self.server.ok(f"{run}/pause", {})
        self.assertAlmostEqual(frame["objects"][1][2][1], 1000 * 2 * frame["time"] / 50, delta=0.5)

    def test_faults_name_their_cause_and_no_path(self):
        status, answer = self.server.call("/models/m/check", text_of(line("exponential(speed)")))
        self.assertEqual(status, 400)
        self.assertRegex(answer["error"], r"^m\.json: objects\.M\.time: .*speed")
        self.assertIn("clock has stopped", self.finish(self.start(line(0)))["fault"])
        for keys in ({"seed": -1}, {"seed": 1.5}, {"seed": "1"}, {"text": 1}):
            self.assertEqual(self.server.call("/models/m/runs", text_of(line()) | keys)[0], 400)

    def test_a_silent_topic_does_not_hold_a_call_for_its_patience(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        broker = subprocess.Popen([program, "-p", str(port)], stderr=subprocess.PIPE, text=True)
        self.addCleanup(broker.communicate)
        self.addCleanup(broker.terminate)
        self.assertTrue(any("running" in logged for logged in broker.stderr))
        with mock.patch.dict(os.environ, FIELDCAST_LINK_SHOP=f"mqtt://127.0.0.1:{port}"):
            server = Server()
        self.addCleanup(server.close)
        link = {"type": "mqtt", "connection": "shop", "topic": "orders", "patience": 1e6}
        model = line(data={"orders": link}, tables={"orders": "link:orders"})
        self.assertIn(" 3 s", server.call("/models/m/check", text_of(model))[1]["error"])

    def test_saving_loses_nobodys_work(self):
        call, workspace = self.server.call, self.server.workspace
        first = self.server.ok("/models/m", text_of(line(1)))
        self.assertEqual(call("/models/m", text_of(line(2)))[0], 409)
        self.assertEqual(call("/models/m", text_of(line(3)) | first)[0], 200)
        self.assertEqual(call("/models/m", text_of(line(4)) | first)[0], 409)
        self.assertEqual(json.loads((workspace / "m.json").read_text()), line(3))

        (workspace / "settings.json").write_text("{}")
        self.assertEqual(call("/models/settings")[0], 404)
        self.assertEqual(call("/models/settings", text_of(line()))[0], 409)
        self.assertEqual(call("/models/package", text_of(line(scripts={})))[0], 400)
        self.assertEqual(self.server.ok("/models"), {"models": ["m"]})

    def test_nothing_outside_the_workspace_is_read_or_written(self):
        call, folder, workspace = self.server.call, self.server.folder, self.server.workspace
        table = "x,y\n" + "".join(f"{x},{2 * x}\n" for x in range(8))
        for place in (folder / "secret.csv", workspace / "own.csv", workspace / ".hidden.csv"):
            place.write_text(table)
        self.server.command("fit", "secret.csv", "--output", "y", "--to", "secret.fcast")
        shutil.copy(folder / "secret.fcast", workspace / "own.fcast")
        shutil.copy(folder / "secret.fcast", folder / "plain")
        (folder / "secret.json").write_text(json.dumps(line()))
        (workspace / "up").symlink_to(folder)
        for suffix in ("csv", "fcast", "json"):
            (workspace / f"link.{suffix}").symlink_to(folder / f"secret.{suffix}")

        def outside(suffix):
            file = f"secret.{suffix}"
            return [f"../{file}", f"{folder}/{file}", f"up/{file}", f"link.{suffix}"]

        def asking(use):
            return {"artifact": {"use": use, "inputs": {"x": 1}}}

        for model in (line(tables={"a": "./own.csv"}), line(machine=asking("own.fcast"))):
            self.server.ok("/models/m/check", text_of(model))
        models = [line(machine=asking("up/plain"))]
        for file in [*outside("csv"), ".hidden.csv", "link.csv\0"]:
            models += [
                line(tables={"a": file}),
                line(replay=file),
                line(ensemble={"posterior": file}),
                line(data={"a": {"type": "file", "file": file}}, tables={"a": "link:a"}),
            ]
        for file in outside("fcast"):
            inherited = {"Oven": {"class": "Machine"} | asking(file)}
            models += [
                line(machine=asking(file)),
                line(machine={"class": "Oven"}, classes=inherited),
            ]
        for model in models:
            self.server.add_model("given", model)
            calls = [(path, text_of(model)) for path in ("m", "m/check", "m/runs")]
            for path, body in [*calls, ("given/simulate", {})]:
                status, answer = call(f"/models/{path}", body)
                self.assertEqual(status, 400, model)
                self.assertIn("outside the workspace", answer["error"])
        # This one lies in the server's own folder, where the command line would find it.
        self.assertIn(
            "holds no", call("/models/m/runs", text_of(line(machine=asking("plain"))))[1]["error"]
        )

        for name in ("link", "..%2Fsecret", "up%2Fsecret", "%2E%2E", "a%00b", "a" * 300):
            for body in (None, text_of(line(9))):
                self.assertIn(call(f"/models/{name}", body)[0], (400, 404), name)
        self.assertEqual(json.loads((folder / "secret.json").read_text()), line())
        self.assertEqual(self.server.ok("/models"), {"models": ["given"]})

    def test_a_model_runs_no_code(self):
        for model in (line(machine={"behaviour": "os.system"}), line('system("touch ran")')):
            self.assertEqual(self.server.call("/models/m/runs", text_of(model))[0], 400)
        name = "--records=ran;touch%20ran%20$(touch%20ran)"
        self.server.ok(f"/models/{name}", text_of(line()))
        result = self.server.ok(f"/models/{name}/simulate", {})
        self.assertEqual(result["outputs"]["Out.throughput"]["mean"], 1)
        self.assertEqual(list(self.server.folder.rglob("ran*")), [])


if __name__ == "__main__":
    unittest.main()
