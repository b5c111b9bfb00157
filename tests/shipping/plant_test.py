"""Plant models in the Python module, which must be on the PYTHONPATH."""

import json
import math
import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import fieldcast

EXAMPLES = Path(__file__).parents[2] / "examples"
LINE = {
    "horizon": 10,
    "variables": {"skill": 0},
    "objects": {
        "In": {"class": "Source", "arrivals": 4},
        "M": {"class": "Machine", "behaviour": "custom"},
        "Out": {"class": "Sink"},
    },
    "links": [["In", "M", "Out"]],
    "outputs": {"end": "Out.last_time"},
}


class Learner:
    def time(self, visit):
        return 1 / (1 + visit["skill"])

    def on_done(self, visit):
        visit["skill"] += 1


class Behaviour(unittest.TestCase):
    def test_it_sets_times_and_variables_on_any_number_of_threads(self):
        line = fieldcast.open_plant(LINE, {"custom": Learner})
        for threads in (1, 3):
            end = fieldcast.simulate(line, replications=6, threads=threads)["outputs"]["end"]
            self.assertAlmostEqual(end["mean"], 1 + 1 / 2 + 1 / 3 + 1 / 4)

    def test_its_exception_reaches_the_caller_and_a_kept_visit_is_void(self):
        kept = []

        class Faulty:
            def time(self, visit):
                kept.append(visit)
                raise KeyError(visit.object)

        with self.assertRaisesRegex(KeyError, "M"):
            fieldcast.simulate(fieldcast.open_plant(LINE, {"custom": Faulty}))
        with self.assertRaisesRegex(fieldcast.WorkError, "only for the call"):
            kept[0]["t"]

    def test_a_model_is_saved_as_it_was_given(self):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "line.json"
            fieldcast.save_plant(fieldcast.open_plant(LINE, {"custom": Learner}), file)
            self.assertEqual(json.loads(file.read_text()), LINE | {"format": 1})


class Links(unittest.TestCase):
    def test_a_request_declares_them_and_reads_and_writes_through_them(self):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "plan.json").write_text('{"t": [0], "places": [5]}')
            data = {
                name: {"type": "file", "connection": "share", "file": f"{name}.json"}
                for name in ("plan", "out")
            }
            model = EXAMPLES / "three-machines.json"
            with mock.patch.dict(os.environ, FIELDCAST_LINK_SHARE=folder):
                fieldcast.simulate(model, "link:plan", data=data, write_to=["out"], replications=1)
            records = json.loads((Path(folder) / "out.json").read_text())
        outputs = fieldcast.simulate(model, {"places": 5}, replications=1)["outputs"]
        self.assertEqual(
            {record["name"]: record["value"] for record in records},
            {name: output["mean"] for name, output in outputs.items()},
        )


class Optimising(unittest.TestCase):
    def test_each_call_gives_what_simulate_gives(self):
        model = fieldcast.open_model(EXAMPLES / "three-machines.json")
        line = fieldcast.Objective(model, replications=3, seed=5)
        for inputs in ({"places": 5}, {}, {"time2": 1.25}):
            result = fieldcast.simulate(model, inputs, replications=3, seed=5)
            self.assertEqual(line(**inputs)["wip"], result["outputs"]["wip"]["mean"])
        with self.assertRaisesRegex(fieldcast.InputError, "whole number"):
            line(places=1.5)
        self.assertTrue(math.isfinite(line()["throughput"]))


if __name__ == "__main__":
    unittest.main()
