"""fmu_test.py BUILD: the FMUs of every stored artifact, as FMPy sees them."""

import ctypes
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import fmpy
import numpy as np
from fmpy.validation import validate_fmu

BUILD = Path(sys.argv.pop(1)).resolve()
STORED = sorted((Path(__file__).parent.parent / "runtime/stored").glob("*.fcast"))
PROGRAM = BUILD / "bin/fieldcast"
STEP, STEPS = 0.125, 8

native = ctypes.CDLL(str(BUILD / "lib/libfieldcast.so"))
native.fieldcast_open.restype = ctypes.c_void_p
native.fieldcast_state_size.restype = ctypes.c_size_t
native.fieldcast_initial_state.restype = ctypes.POINTER(ctypes.c_double)


def native_answers(artifact, points, outputs):
    """A row for each step: the status, then four numbers for each output."""
    model = ctypes.c_void_p(native.fieldcast_open(bytes(artifact), None))
    state = np.array(native.fieldcast_initial_state(model)[: native.fieldcast_state_size(model)])
    rows = []
    for point in points:
        estimates = np.zeros(4 * outputs)
        native.fieldcast_step(model, state.ctypes, point.ctypes, ctypes.c_double(STEP))
        status = native.fieldcast_read(model, state.ctypes, point.ctypes, estimates.ctypes)
        rows.append([status, *estimates])
    native.fieldcast_close(model)
    return np.array(rows)


class Unit:
    """An exported FMU, unpacked, and one instance of it."""

    def __init__(self, artifact, version, scratch, portable=False):
        self.file = scratch / "model.fmu"
        export = [PROGRAM, "export", artifact, "--fmu", self.file, "--fmi", str(version)]
        subprocess.run(export, check=True, stdout=subprocess.DEVNULL)
        self.folder = Path(fmpy.extract(self.file, tempfile.mkdtemp(" 100% ü", dir=scratch)))
        if portable:
            facts_file = self.folder / "resources/fmu.json"
            facts = json.loads(facts_file.read_text())
            facts_file.write_text(json.dumps({**facts, "processor_features": ["of another"]}))
        self.description = fmpy.read_model_description(self.file)
        variables = self.description.modelVariables
        self.inputs = [v for v in variables if v.causality == "input"]
        self.outputs = [v for v in variables if v.causality == "output"][1:]
        self.named = {v.name: [v.valueReference] for v in variables}
        self.fmu = fmu = fmpy.instantiate_fmu(str(self.folder), self.description)
        old = version == 2
        self.set, self.get = (fmu.setReal, fmu.getReal) if old else (fmu.setFloat64, fmu.getFloat64)
        self.get_integer = fmu.getInteger if old else fmu.getInt32
        self.spelled = lambda name: getattr(fmu, name.replace("State", "state") if old else name)
        if old:
            fmu.setupExperiment()
        fmu.enterInitializationMode()
        fmu.exitInitializationMode()

    def points(self):
        """Inside the ranges, and near the start."""
        random = np.random.default_rng(1)
        start = np.array([float(v.start) for v in self.inputs])
        points = start + (0.05 * abs(start) + (start == 0)) * random.uniform(
            size=(STEPS, len(start))
        )
        whole = [v.min == "0" and v.start.isdigit() for v in self.inputs]  # Perhaps a variant.
        points = np.where(whole, np.ceil(points), points)
        return np.minimum(points, [float(v.max or "inf") for v in self.inputs])

    def step(self, number, point):
        self.set([v.valueReference for v in self.inputs], point)
        self.fmu.doStep(number * STEP, STEP)
        values = self.get([v.valueReference for v in self.outputs])
        return [*self.get_integer(self.named["status"]), *values]

    def text(self, name):
        text = self.fmu.getString(self.named[name])[0]
        return text.decode() if isinstance(text, bytes) else text


class Fmus(unittest.TestCase):
    def units(self, artifacts=STORED, **options):
        for artifact in artifacts:
            for version in (2, 3):
                with tempfile.TemporaryDirectory() as scratch:
                    unit = Unit(artifact, version, Path(scratch), **options)
                    yield artifact, version, unit
                    unit.fmu.freeInstance()

    def test_validate_simulate_and_match_the_native_runtime(self):
        for artifact, version, unit in self.units():
            with self.subTest(artifact=artifact.name, version=version):
                self.assertEqual(validate_fmu(str(unit.file)), [])
                points, outputs = unit.points(), len(unit.outputs) // 4
                expected = native_answers(artifact, points, outputs)
                self.assertTrue(np.isfinite(expected).all())
                answers = [unit.step(*each) for each in enumerate(points)]
                np.testing.assert_allclose(answers, expected, rtol=1e-12, atol=0)

                held = dict(zip((v.name for v in unit.inputs), points[0], strict=True))
                result = fmpy.simulate_fmu(
                    str(unit.file), start_values=held, stop_time=STEP * STEPS, output_interval=STEP
                )
                expected = native_answers(artifact, points[[0] * STEPS], outputs)
                answers = [result[v.name][-1] for v in unit.outputs]
                np.testing.assert_allclose(answers, expected[-1, 1:], rtol=1e-12, atol=0)

    def test_on_another_processor_agree_to_rounding(self):
        for artifact, _, unit in self.units(portable=True):
            self.assertNotIn(str(unit.folder / "resources"), Path("/proc/self/maps").read_text())
            points = unit.points()
            expected = native_answers(artifact, points, len(unit.outputs) // 4)[:, 1::4]
            answers = np.array([unit.step(*each) for each in enumerate(points)])[:, 1::4]
            # A surrogate's weights are large and cancel, so that rounding alone reaches 1e-8 in
            # format1-fields. A stepping model's kernel works in single precision.
            rounds_more = artifact.stem.split("-")[1] in ("exact", "fields", "large", "stepping")
            tolerance = 1e-6 if rounds_more else 1e-8
            np.testing.assert_allclose(answers, expected, atol=tolerance * abs(expected).max())

    def test_go_back_to_a_saved_state(self):
        for _, version, unit in self.units():
            points = unit.points()
            unit.step(0, points[0])
            saved = unit.spelled("serializeFMUState")(unit.spelled("getFMUState")())
            first = unit.step(1, points[1])
            unit.step(2, points[2])
            unpack = unit.fmu.deSerializeFMUstate if version == 2 else unit.fmu.deserializeFMUState
            unit.spelled("setFMUState")(unpack(saved))
            self.assertEqual(unit.step(1, points[1]), first)

    def test_refuse_outside_the_domain_and_name_their_parent(self):
        for artifact, _, unit in self.units([a for a in STORED if a.stem == "format1-exact"]):
            status, mean, *_ = unit.step(0, [0.2, 400])
            self.assertEqual(status, 2)
            self.assertTrue(np.isnan(mean))
            self.assertIn("input b is 400", unit.text("reason"))
            self.assertEqual(unit.step(1, [0.2, 4])[0], 0)
            self.assertEqual(unit.text("artifact"), artifact.name)
            digest = hashlib.sha256(artifact.read_bytes()).hexdigest()
            self.assertEqual(unit.text("artifact_sha256"), digest)

    def test_are_well_formed_for_any_name_and_unit(self):
        with tempfile.TemporaryDirectory() as scratch:
            study = Path(scratch) / "study.toml"
            study.write_text(r"""name = "a<b>&'\uFFFF"
                inputs.p = { range = [0, 1], unit = "<\"&\uFFFE\u0001" }
                inputs.q = { range = [0, 1], unit = "<\"&\uFFFF\u0002" }
                model.type = "formula"
                outputs.y = { formula = "p + q", unit = "]]>\U0001F600" }
                design.points = 10""")
            run = [PROGRAM, "run", study, "--store", "store", "--json"]
            artifact = json.loads(subprocess.check_output(run, cwd=scratch))["artifact"]
            for _, _, unit in self.units([artifact]):
                self.assertEqual(validate_fmu(str(unit.file)), [])
                self.assertEqual(unit.outputs[0].unit, "]]>\U0001f600")

    def test_declare_base_units_dependencies_and_notices(self):
        expected = {
            "kN": {"kg": 1, "m": 1, "s": -2, "factor": 1e3},
            "C": {"K": 1, "offset": 273.15},
            "F": {"K": 1, "factor": 5 / 9, "offset": 459.67 * 5 / 9},
            "rpm": {"rad": 1, "s": -1, "factor": np.pi / 30},
            "W/m2K": {"kg": 1, "s": -3, "K": -1},
            "%": {"factor": 0.01},
            "lb": None,
            "widgets": None,
        }
        with tempfile.TemporaryDirectory() as scratch:
            study = Path(scratch) / "study.toml"
            study.write_text(
                "inputs = { p.range = [0, 1], q.range = [0, 1] }\n"
                "model.type = 'formula'\ndesign.points = 10\n"
                + "".join(
                    f"outputs.y{i} = {{ formula = 'p + q', unit = '{unit}' }}\n"
                    for i, unit in enumerate(expected)
                )
            )
            run = [PROGRAM, "run", study, "--store", "store", "--json"]
            artifact = json.loads(subprocess.check_output(run, cwd=scratch))["artifact"]
            for _, _, unit in self.units([artifact]):
                self.assertEqual(validate_fmu(str(unit.file)), [])
                bases = {u.name: u.baseUnit for u in unit.description.unitDefinitions}
                for name, parts in expected.items():
                    self.assertEqual(bases[name] is None, parts is None, name)
                    for key in ("kg", "m", "s", "K", "rad", "factor", "offset") if parts else ():
                        wanted = parts.get(key, key == "factor")
                        self.assertAlmostEqual(getattr(bases[name], key), wanted, msg=name)
                for output in unit.description.outputs:
                    self.assertEqual([v.name for v in output.dependencies], ["p", "q"])
                    variable = output.variable
                    self.assertEqual(variable.relativeQuantity, variable.name.endswith("_sd"))
                notices = unit.folder / "documentation/licenses"
                self.assertIn("Mozilla Public License", (notices / "license.txt").read_text())

    @unittest.skipIf(os.environ.get("FIELDCAST_SANITIZE"), "They need the sanitizer's library too.")
    def test_export_every_function_and_need_only_the_c_library(self):
        for _, version, unit in self.units(STORED[:1]):
            platform = fmpy.platform if version == 2 else fmpy.platform_tuple
            name = unit.description.coSimulation.modelIdentifier
            binary = unit.folder / "binaries" / platform / f"{name}.so"
            symbols = subprocess.check_output(["nm", "-D", "--defined-only", binary], text=True)
            header = Path(fmpy.__file__).parent / f"c-code/fmi{version}Functions.h"
            declared = header.read_text()
            exported = re.findall(rf"T (fmi{version}\w+)", symbols)
            self.assertEqual(len(exported), {2: 34, 3: 75}[version])
            self.assertEqual([f for f in exported if f"{f}TYPE" not in declared], [])
            for library in unit.folder.rglob("*.so"):
                dynamic = subprocess.check_output(["readelf", "-d", library], text=True)
                for needed in re.findall(r"NEEDED.*\[(.*)\]", dynamic):
                    self.assertRegex(needed, r"^(lib(c|m|dl|pthread)\.|ld-linux)")


if __name__ == "__main__":
    unittest.main()
