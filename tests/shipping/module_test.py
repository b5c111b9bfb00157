"""The Python module, which must be on the PYTHONPATH."""

import csv
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fieldcast
import numpy as np
from fieldcast._program import call

STORED = Path(__file__).parent.parent / "runtime/stored"
SURROGATE = STORED / "format1-exact.fcast"


class Predicting(unittest.TestCase):
    model = fieldcast.Model(SURROGATE)

    def test_a_batch_gives_the_stored_answers(self):
        with SURROGATE.with_suffix(".csv").open() as file:
            rows = list(csv.DictReader(file))
        columns = {name: [float(row[name] or "nan") for row in rows] for name in ("b", "a", "y")}
        answer = self.model.predict(columns)
        np.testing.assert_allclose(answer.mean[:, 0], columns["y"], atol=1e-8)
        self.assertEqual(list(answer.status), [row["status"] for row in rows])
        self.assertEqual(answer.reason, [row["reason"] for row in rows])

    def test_every_layout_of_an_array_gives_the_same(self):
        points = np.array([[0.25, 4], [0.5, 2], [0.75, 3]])
        expected = self.model.predict(points).high
        strided = np.repeat(points, 2, axis=1)[:, ::2]
        for same in (np.asfortranarray(points), strided, points.astype("f4"), points.tolist()):
            np.testing.assert_array_equal(self.model.predict(same).high, expected)
        np.testing.assert_array_equal(self.model.predict({"a": 0.5, "b": 2}).high, expected[1])
        self.assertEqual(self.model.predict(points[:0]).mean.shape, (0, 1))

    def test_threads_may_share_a_model(self):
        points = np.random.default_rng(1).uniform([0.1, 2], [0.9, 5], (2000, 2))
        with ThreadPoolExecutor(4) as pool:
            means = pool.map(
                lambda i: self.model.predict(points if i % 50 == 0 else points[i]).mean, range(200)
            )
            expected = self.model.predict(points).mean
            for i, mean in enumerate(means):
                np.testing.assert_array_equal(mean, expected if i % 50 == 0 else expected[i])

    def test_a_refusal_is_an_answer_and_bad_input_an_error(self):
        answer = self.model.predict([0.2, 400])
        self.assertEqual(answer.status, "refused")
        self.assertTrue(np.isnan(answer.mean[0]))
        for inputs in ([1, 2, 3], {"a": 1}, 5.0):
            self.assertRaises(fieldcast.InputError, self.model.predict, inputs)
        self.assertRaisesRegex(ValueError, "not a fieldcast artifact", fieldcast.Model, __file__)

    def test_steps_change_the_callers_state(self):
        for artifact in STORED.glob("*.fcast"):
            model = fieldcast.Model(artifact)
            point = [min(each.nominal + 1e-3, each.high) for each in model.inputs]
            state = model.initial_state()
            model.step(state, point, 0.5)
            expected = model.predict(point, after=0.5).mean
            np.testing.assert_array_equal(model.read(state, point).mean, expected)


class Simulating(unittest.TestCase):
    def test_series_go_in_and_records_come_out_as_arrays(self):
        a = fieldcast.Series(np.arange(3.0), np.array([0.2, 0.4, 0.6]), "forecast")
        result = fieldcast.simulate(SURROGATE, {"a": a, "b": 4}, every=1, records=True)
        expected = fieldcast.Model(SURROGATE).predict({"a": a.values, "b": 4}).mean[:, 0]
        np.testing.assert_array_equal(result["records"]["value"], expected)
        np.testing.assert_array_equal(result["records"]["as_of"], a.instants)
        self.assertEqual(set(result["records"]["name"]), {"y"})
        self.assertTrue(fieldcast.reproduce(result)["matched"])

    def test_a_replay_of_arrays_gives_residuals(self):
        readings = {"a": [0.2, 0.2], "b": [4, 4], "y": [1.5540398544, np.nan]}
        result = fieldcast.simulate(fieldcast.open_model(SURROGATE), readings=readings)
        self.assertEqual(result["residuals"]["y"]["count"], 1)
        self.assertAlmostEqual(result["residuals"]["y"]["bias"], 0.5)

    def test_a_misspelt_key_is_named(self):
        with self.assertRaisesRegex(fieldcast.InputError, "Did you mean 'horizon'"):
            fieldcast.simulate(SURROGATE, horizn=1)


class Building(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_a_fit_to_arrays_predicts_their_function(self):
        x = np.random.default_rng(1).uniform(size=(30, 2))
        model = fieldcast.fit(
            x, np.sin(x[:, 0]) + x[:, 1], self.folder / "f.fcast", kernel="gaussian"
        )
        self.assertEqual([each.name for each in model.inputs + model.outputs], ["x1", "x2", "y"])
        self.assertAlmostEqual(model.predict([0.5, 0.5]).mean[0], np.sin(0.5) + 0.5, 3)

    def test_a_model_tells_when_an_update_has_left_it_stale(self):
        study, readings = self.folder / "line.toml", self.folder / "readings.csv"
        study.write_text("""name = "line"
            inputs = { x.range = [0, 2], slope.range = [1, 5] }
            model.type = "formula"
            outputs.y.formula = "slope * x"
            design.points = 10
            update = { parameters = ["slope"], hold = true, samples = 100 }""")
        places = {"store": self.folder / "store", "dir": self.folder / "work"}

        def update(slope: float) -> None:
            readings.write_text(f"x,y,sd\n1,{slope},0.01\n")
            call("update", study, measured=readings, **places)

        update(2)
        model = fieldcast.Model(call("run", study, **places)["artifact"])
        self.assertFalse(model.stale)
        update(4)
        self.assertTrue(model.stale)
        self.assertEqual(model.staleness.current, "line.model@2")
        with self.assertLogs("fieldcast") as logs:
            fieldcast.Model("line", places["store"])
        self.assertIn("stale", logs.output[0])

    def test_a_job_is_submitted_and_collected(self):
        study = self.folder / "square.toml"
        study.write_text("""name = "square"
            inputs.x.range = [1, 2]
            model.type = "formula"
            outputs.y.formula = "x * x"
            design = { type = "lhs", points = 10, seed = 1 }""")
        store = self.folder / "store"
        job = fieldcast.jobs.submit(study, store=store)
        artifact = fieldcast.jobs.collect(job, wait=True, store=store)["artifact"]
        self.assertEqual(fieldcast.jobs.status(job, store=store)["state"], "succeeded")
        self.assertAlmostEqual(fieldcast.Model(artifact).predict([1.5]).mean[0], 2.25, 3)
        self.assertRaises(fieldcast.InputError, fieldcast.jobs.status, "none", store=store)

        generated = fieldcast.simulate(study, mode="generate", store=store)
        self.assertEqual(len(Path(generated["results"]).read_text().splitlines()), 11)


if __name__ == "__main__":
    unittest.main()
