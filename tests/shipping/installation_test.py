"""installation_test.py BUILD: `cmake --install`, the Debian package and pip, as users meet them."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
ARCH, VERSION = CACHE["FIELDCAST_ARCH"], CACHE["CMAKE_PROJECT_VERSION"]
SURROGATE = SOURCE / "tests/runtime/stored/format1-exact.fcast"
NOBODY = 65534


def run(*words, status=0, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == status, f"{words} gave {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout if status == 0 else done.stderr


def scratch(add_cleanup):
    folder = Path(tempfile.mkdtemp())
    add_cleanup(shutil.rmtree, folder)
    folder.chmod(0o755)
    return folder


class Installed(unittest.TestCase):
    """A tree that was installed and then moved, in another user's hands."""

    @classmethod
    def setUpClass(cls):
        folder = scratch(cls.addClassCleanup)
        run("cmake", "--install", BUILD, "--prefix", folder / "first", umask=0o022)
        cls.prefix = (folder / "first").rename(folder / "moved prefix")
        (cls.packages,) = cls.prefix.glob("lib/python*/site-packages")

    def setUp(self):
        self.home = scratch(self.addCleanup)
        self.home.chmod(0o777)

    def as_user(self, *words, path=None, **options):
        environment = {
            "HOME": self.home,
            "PATH": path or f"{self.prefix}/bin:/usr/bin:/bin",
            "PYTHONPATH": self.packages,
        }
        environment |= {k: v for k, v in os.environ.items() if k.startswith("OPENBLAS_")}
        if os.geteuid() == 0:
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        return run(*words, cwd=self.home, env=environment, **options)

    def test_the_tower_becomes_a_surrogate_and_an_fmu(self):
        study = self.prefix / "share/fieldcast/examples/tower.toml"
        result = json.loads(self.as_user("fieldcast", "run", study, "--ranks", "2", "--json"))
        self.assertEqual(result["points"], result["points"] | {"ok": 150, "failed": 0})
        self.as_user("fieldcast", "export", "tower", "--fmu", "tower.fmu")
        self.assertGreater((self.home / "tower.fmu").stat().st_size, 0)

    def test_every_example_and_template_is_there_and_scripts_can_be_run(self):
        for folder in ("examples", "meshes", "slurm"):
            for file in (SOURCE / folder).rglob("*"):
                name = str(file.relative_to(SOURCE))
                if file.is_dir() or re.search(r"(\.run|\.update|__pycache__)/", name):
                    continue
                copy = self.prefix / "share/fieldcast" / name
                self.assertEqual(copy.read_bytes(), file.read_bytes())
                if os.access(file, os.X_OK):
                    self.assertTrue(os.access(copy, os.X_OK), name)

    def test_no_library_comes_from_the_build(self):
        for binary in [*self.prefix.glob("bin/*"), *self.prefix.rglob("*.so")]:
            self.assertNotIn(str(BUILD), run("readelf", "--dynamic", binary))

    def test_the_module_finds_its_own_program(self):
        script = """
import fieldcast, numpy
x = numpy.linspace(0, 1, 20)
print(fieldcast.fit({"x": x}, {"y": x * x}, "square.fcast").predict([0.5]).mean[0])"""
        answer = self.as_user(sys.executable, "-c", script, path="/nonexistent")
        self.assertAlmostEqual(float(answer), 0.25, places=3)

    def test_the_version_is_the_projects(self):
        self.assertEqual(self.as_user("fieldcast", "--version").strip(), VERSION)

    def test_bash_completes_commands_and_options(self):
        script = """source "$0"; COMP_WORDS=(fieldcast "$@"); COMP_CWORD=$#
                    $(complete -p fieldcast | grep -o '_[a-z]*'); echo "${COMPREPLY[@]}" """
        file = self.prefix / "share/bash-completion/completions/fieldcast"

        def offers(*words):
            return self.as_user("bash", "-c", script, file, *words).split()

        usage = self.as_user("fieldcast", "--help")
        listed = re.findall(r"^  ([a-z][a-z-]*)  ", usage, re.MULTILINE)
        self.assertEqual(offers(""), [*listed, "--help", "--version"])
        self.assertEqual(offers("run", "tower.toml", "--ranks-"), ["--ranks-per-point"])
        self.assertEqual(offers("run", "tow"), [])

    @unittest.skipUnless(os.uname().machine == "x86_64", "It emulates an x86-64 processor.")
    @unittest.skipIf(ARCH in ("x86-64", "x86-64-v2"), "This build runs on the old processor.")
    def test_an_old_processor_gets_a_message_and_still_runs_an_fmu(self):
        old = ("qemu-x86_64", "-cpu", "Nehalem")
        for program in self.prefix.glob("bin/*"):
            self.assertIn("this processor lacks avx", run(*old, program, status=1))

        load = (*old, sys.executable, "-Sc", "import ctypes, sys; ctypes.CDLL(sys.argv[1])")
        for pattern in ("libfieldcast.so", "_native*.so"):
            (library,) = self.prefix.rglob(pattern)
            self.assertIn("CPU ISA level is lower than required", run(*load, library, status=1))
        portable = self.prefix / "lib/fieldcast/portable.so"
        run(*load, portable)
        self.assertNotIn("%ymm", run("objdump", "--disassemble", portable))


class Packaged(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self.addCleanup)

    def cpack(self, processor, **options):
        config = ("--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        return run("cpack", *config, "-D", f"FIELDCAST_PACKAGE_FOR={processor}", **options)

    def test_a_build_for_another_processor_is_not_packaged(self):
        another = "x86-64-v2" if ARCH == "x86-64-v3" else ""  # Empty for the default.
        self.assertIn("scripts/package", self.cpack(another, status=1))
        self.assertEqual(list(self.folder.glob("*.deb")), [])

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "This is not Debian.")
    def test_the_debian_package_needs_no_build_tools(self):
        self.cpack(ARCH)
        (package,) = self.folder.glob(f"fieldcast_{VERSION}_*.deb")
        depends = run("dpkg-deb", "--field", package, "Depends")
        for needed in ("libgmsh4", "libdeal.ii-9", "openmpi-bin", "openblas", "python3-numpy"):
            self.assertIn(needed, depends)
        self.assertNotIn("-dev", depends)
        contents = run("dpkg-deb", "--contents", package)
        self.assertIn("./usr/bin/fieldcast-worker", contents)
        self.assertIn("./usr/lib/python3/dist-packages/fieldcast/__init__.py", contents)

    def test_pip_installs_the_module(self):
        # pip writes beside setup.py, so it gets a copy.
        source, venv = self.folder / "source", self.folder / "venv"
        source.mkdir()
        for name in ("setup.py", "pyproject.toml", "CMakeLists.txt"):
            shutil.copy(SOURCE / name, source)
        run(sys.executable, "-m", "venv", "--system-site-packages", venv)
        offline = ("--no-build-isolation", "--no-index")
        environment = os.environ | {"FIELDCAST_BUILD": str(BUILD)}
        run(venv / "bin/pip", "install", *offline, source, env=environment)

        script = """
import fieldcast, importlib.metadata, sys
print(fieldcast.__file__.startswith(sys.prefix), importlib.metadata.version("fieldcast"))
print("%.7f" % fieldcast.Model(sys.argv[1]).predict([0.2, 4]).mean[0])"""
        printed = run(venv / "bin/python", "-Ic", script, SURROGATE)
        self.assertEqual(printed.split(), ["True", VERSION, "1.0540399"])


if __name__ == "__main__":
    unittest.main()
