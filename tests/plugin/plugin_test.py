"""plugin_test.py BUILD: plug-ins, built outside the tree against the installed package."""

import contextlib
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
TEST_TARGETS = """
find_package(MPI REQUIRED COMPONENTS CXX)
add_library(scripted MODULE scripted.cpp)
target_link_libraries(scripted fieldcast::plugin MPI::MPI_CXX gain1)
foreach(gain 1 3)
  add_library(gain${gain} SHARED gain.c)
  target_compile_definitions(gain${gain} PRIVATE GAIN=${gain})
endforeach()
foreach(version 1 999)
  add_library(foreign${version} MODULE foreign.c)
  target_compile_definitions(foreign${version} PRIVATE VERSION=${version})
endforeach()
"""
SCRIPTED = """
inputs.x = {{ range = [1, 3] }}
outputs.y = {{}}
design.points = 5
[model]
type = "plugin"
library = "build/libscripted.so"
[model.settings]
behaviour = "{}"
"""


def run(*words, status=0):
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == status, f"{words} gave {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def install_and_build(build, folder):
    """Leaves the package in FOLDER/prefix, and the example with its libraries in FOLDER/own."""
    cache = dict(re.findall(r"^([\w.]+):\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M))
    prefix, own = folder / "prefix", folder / "own"
    for component in ("runtime", "programs"):
        run("cmake", "--install", build, "--component", component, "--prefix", prefix)
    shutil.copytree(prefix / "share/fieldcast/examples/deal-ii", own)
    for name in ("scripted.cpp", "foreign.c", "gain.c"):
        shutil.copy(HERE / name, own)
    with (own / "CMakeLists.txt").open("a") as lists:
        lists.write(TEST_TARGETS)
    same = ("CMAKE_CXX_COMPILER", "MPI_CXX_COMPILER", "deal.II_DIR")
    options = [f"-D{key}={cache[key]}" for key in same] + [f"-DCMAKE_PREFIX_PATH={prefix}"]
    try:
        run("cmake", "-S", own, "-B", own / "build", "-G", "Ninja", *options)
    except AssertionError as error:
        if "needs a deal.II with p4est" in str(error):
            sys.exit(77)
        raise
    run("cmake", "--build", own / "build")


def exact(diffusivity=0.06, decay_rate=0.5):
    """The example's outputs after one second, by separation of variables."""
    peak = math.exp(-2 * math.pi**2 * diffusivity - decay_rate)
    return {"peak": peak, "mean": 4 / math.pi**2 * peak}


def fieldcast(*words, status=0):
    return run(PROGRAM, *words, status=status)


def answer(*words):
    return json.loads(fieldcast(*words, "--json").stdout)


def write_study(text, *changes):
    for old, new in changes:
        assert old in text, old
        text = text.replace(old, new)
    Path("study.toml").write_text(text)
    return "study.toml"


def example(*changes):
    return write_study(Path("diffusion.toml").read_text(), *changes)


def scripted(behaviour, *changes):
    return write_study(SCRIPTED.format(behaviour), *changes)


class Example(unittest.TestCase):
    def test_the_stated_error_holds_the_exact_solution_on_one_rank_and_two(self):
        done = fieldcast("solve", "diffusion.toml", "--json")
        self.assertEqual(done.stderr, "")
        alone, shared = json.loads(done.stdout), answer("solve", "diffusion.toml", "--ranks", "2")
        self.assertEqual(alone["status"], "ok")
        for name, value in exact().items():
            error = abs(alone["outputs"][name] - value)
            self.assertLess(error, alone["errors"][name])
            self.assertLess(alone["errors"][name], 4 * error)
            for part in ("outputs", "errors"):
                self.assertAlmostEqual(shared[part][name], alone[part][name], delta=1e-9)

    def test_a_coarse_mesh_or_a_long_step_is_uncertain(self):
        for level in (("--mesh-level", "-3"), ("--time-level", "-4")):
            result = answer("solve", "diffusion.toml", *level)
            self.assertEqual(result["status"], "uncertain")
            for name, value in exact().items():
                self.assertLess(abs(result["outputs"][name] - value), result["errors"][name])

    def test_it_converges_at_second_order(self):
        study = answer("converge", "diffusion.toml")
        self.assertTrue(study["converged"])
        for name, value in exact().items():
            output = study["outputs"][name]
            self.assertAlmostEqual(output["mesh"]["order"], 2, delta=0.1)
            self.assertAlmostEqual(output["time"]["order"], 2, delta=0.1)
            self.assertLess(abs(output["value"] - value), output["error"])

    def test_only_the_same_run_resumes_a_checkpoint(self):
        shutil.copy("build/libdiffusion.so", "copy.so")
        study = example(
            ("steps = 32", "steps = 500"),
            ('"build/libdiffusion.so"', '"copy.so"\ncheckpoint_interval = 0.001'),
        )
        command = ("solve", study, "--no-errors", "--json", "--checkpoint", "saved")
        saved = None
        with subprocess.Popen([PROGRAM, *command, "--ranks", "2"], stdout=subprocess.PIPE) as first:
            while saved is None and first.poll() is None:
                time.sleep(0.002)
                with contextlib.suppress(FileNotFoundError):
                    saved = Path("saved").read_bytes()
            whole = json.load(first.stdout)["outputs"]
        self.assertFalse(Path("saved").exists())

        def resume(*options):
            Path("saved").write_bytes(saved)
            return fieldcast(*command, *options)

        resumed = resume("--ranks", "2")
        self.assertIn("Resumed at", resumed.stderr)
        self.assertEqual(json.loads(resumed.stdout)["outputs"], whole)
        self.assertIn("began anew", resume().stderr)
        self.assertIn("began anew", resume("--ranks", "2", "--set", "decay_rate=0").stderr)
        with open("copy.so", "ab") as library:
            library.write(b"another build")
        self.assertIn("began anew", resume("--ranks", "2").stderr)

    def test_a_campaign_gives_a_surrogate_that_states_the_error_of_the_mesh(self):
        outcome = answer("run", "diffusion.toml", "--ranks", "2")
        self.assertEqual(outcome["points"]["failed"], 0)
        inputs = ("--set", "diffusivity=0.05", "--set", "decay_rate=0.4")
        prediction = answer("predict", "diffusion", *inputs)
        self.assertEqual(prediction["status"], "ok")
        for name, value in exact(0.05, 0.4).items():
            output = prediction["outputs"][name]
            self.assertTrue(output["low"] < value < output["high"], (output, value))
            self.assertGreater(output["parts"]["mesh"], 0)


class StatedErrors(unittest.TestCase):
    def test_a_plugins_own_error_is_used_and_judged(self):
        result = answer("solve", scripted("states its error"))
        self.assertEqual((result["errors"]["y"], result["status"]), (0.25, "uncertain"))
        study = scripted("states its error", ("y = {}", "y = { scale = 10 }"))
        self.assertEqual(answer("solve", study)["status"], "ok")

    def test_finer_levels_serve_where_there_are_no_coarser(self):
        result = answer("solve", scripted("has no coarser mesh"), "--vtu", "y.vtu")
        self.assertEqual(result["status"], "ok")
        self.assertTrue(0.005 < result["errors"]["y"] < 0.01)  # The true error is 2 * 0.05^2.
        self.assertEqual(Path("y.vtu").read_text(), "level 0")

    def test_an_error_that_nothing_bounds_is_never_ok(self):
        self.assertEqual(answer("solve", scripted("is singular"))["singular"], ["y"])
        pretended = answer("solve", scripted("only pretends to refine"))
        self.assertEqual(pretended["status"], "uncertain")
        study = scripted("has one mesh", ("y = {}", "y = { scale = 1000 }"))
        self.assertEqual(answer("solve", study)["status"], "uncertain")
        self.assertIn("error of y is unknown", fieldcast("run", study).stderr)
        done = subprocess.run([PROGRAM, "predict", "study", "--set", "x=2"], capture_output=True)
        self.assertIn(b"uncertain: the error that the mesh leaves", done.stdout + done.stderr)

    def test_an_input_may_be_fixed_and_a_file_is_part_of_the_key(self):
        changes = [("inputs.x = { range = [1, 3] }", ""), ("design.points = 5", "")]
        changes.append(("behaviour", 'x = 5\nfactor = "f"\nbehaviour'))
        digests = set()
        for factor in (2, 3):
            Path("f").write_text(str(factor))
            result = answer("solve", scripted("works", *changes))
            self.assertAlmostEqual(result["outputs"]["y"], 5 * factor * 1.0025)
            digests.add(result["provenance"]["model_digest"])
        self.assertEqual(len(digests), 2)

    def test_a_linked_library_is_part_of_the_key_and_a_listed_copy_is_the_one_used(self):
        first = answer("solve", scripted("works"))
        shutil.copy("build/libgain1.so", "kept.so")
        shutil.copy("build/libgain3.so", "build/libgain1.so")
        self.addCleanup(shutil.copy, "kept.so", "build/libgain1.so")
        rebuilt = answer("solve", scripted("works"))
        self.assertAlmostEqual(rebuilt["outputs"]["y"], 3 * first["outputs"]["y"])
        self.assertNotEqual(*(each["provenance"]["model_digest"] for each in (first, rebuilt)))
        study = scripted("works", ("[model.settings]", 'files = ["kept.so"]\n[model.settings]'))
        self.assertEqual(answer("solve", study)["outputs"], first["outputs"])


class Faults(unittest.TestCase):
    def test_a_bad_study_or_library_is_refused_with_a_remedy(self):
        (runtime,) = PROGRAM.parents[1].rglob("libfieldcast.so")
        library = "build/libdiffusion.so"
        for old, new, message in [
            (library, "absent.so", "model.library: there is no file"),
            (library, "diffusion.cpp", "cannot be loaded"),
            (library, str(runtime), "Add FIELDCAST_PLUGIN"),
            (library, "build/libforeign999.so", "version 999 of the plug-in interface"),
            (library, "build/libforeign1.so", "takes MPI from"),
            ("steps =", "stepps =", "unknown key. Did you mean 'steps'?"),
            ("steps =", "colour = 1\nsteps =", "model.settings.colour: unknown key"),
            ("duration = 1", "duration = -1", "the duration must be above zero"),
            ("mean =", "meen =", "Did you mean 'mean'?"),
            ('"m2/s"', '"mm2/s"', "the plug-in works in 'm2/s'"),
        ]:
            with self.subTest(new):
                self.assertIn(message, fieldcast("solve", example((old, new)), status=2).stderr)
        study = scripted("works", ("inputs.x = { range = [1, 3] }", ""), ("design.points = 5", ""))
        self.assertIn("Add [inputs.x]", fieldcast("solve", study, status=2).stderr)

    def test_a_faulty_solve_fails(self):
        for behaviour, ranks, message in [
            ("gives nan", "1", "'y' came out as nan"),
            ("forgets its time step", "1", "it gave no time_step"),
            ("gives nothing", "1", "it gave no 'y'"),
            ("forgets to reduce", "2", "Reduce it over the communicator"),
            ("throws before a barrier", "2", "on rank 1, the plug-in failed: cell 7"),
        ]:
            with self.subTest(behaviour):
                done = fieldcast("solve", scripted(behaviour), "--ranks", ranks, status=1)
                self.assertIn(message, done.stderr)

    def test_printing_and_static_objects_do_no_harm(self):
        done = fieldcast("solve", scripted("works"), "--no-errors")
        self.assertEqual(done.stdout, "y = 2.005 m\n")
        self.assertEqual(done.stderr, '@fieldcast 0 {"results": []}\n')

    def test_a_failure_on_one_rank_fails_the_point(self):
        study = scripted("throws after a barrier")
        done = fieldcast("run", study, "--ranks", "1", "--ranks-per-point", "2", status=1)
        self.assertIn("5 of 5 points failed", done.stderr)
        self.assertIn("the plug-in failed: cell 7", done.stderr)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        install_and_build(Path(sys.argv.pop(1)).resolve(), Path(scratch))
        PROGRAM = Path(scratch, "prefix/bin/fieldcast")
        os.environ["FIELDCAST_STORE"] = f"{scratch}/store"
        os.chdir(f"{scratch}/own")
        unittest.main()
