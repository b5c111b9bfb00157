"""fmu_elsewhere_test.py BUILD: each stored artifact's FMU, under Wine and with glibc 2.28."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import xml.etree.ElementTree as ET
import zipfile
from pathlib import Path
from urllib.parse import quote

BUILD = Path(sys.argv.pop(1)).resolve()
HERE = Path(__file__).resolve().parent
STORED = sorted((HERE.parent / "runtime/stored").glob("*.fcast"))
DRIVER = HERE / "drive_fmu.c"
MINGW = "x86_64-w64-mingw32-gcc-posix"


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{words} gave {done.returncode}\n{done.stderr}"
    return done.stdout


class Unit:
    """An exported FMU, unpacked in a folder with an odd name."""

    def __init__(self, artifact, version, scratch):
        self.name, self.version = f"{artifact.stem} {version}", version
        file, self.folder = scratch / "model.fmu", scratch / f"{self.name} 100% ü"
        run(BUILD / "bin/fieldcast", "export", artifact, "--fmu", file, "--fmi", str(version))
        zipfile.ZipFile(file).extractall(self.folder)
        root = ET.parse(self.folder / "modelDescription.xml").getroot()
        self.token = root.get("guid") or root.get("instantiationToken")
        variables = list(root.find("ModelVariables"))
        inputs = [v[0] if version == 2 else v for v in variables if v.get("causality") == "input"]
        self.counts = len(inputs), sum(v.get("causality") == "output" for v in variables) - 1
        self.steps = [" ".join(str(self.moved(v, step)) for v in inputs) for step in range(6)]

    @staticmethod
    def moved(variable, step):
        start = float(variable.get("start"))
        if variable.get("min") == "0" and start.is_integer():  # Perhaps a variant.
            return min(start + step % 2, float(variable.get("max", "inf")))
        return min(start + 0.01 * step * (abs(start) or 1), float(variable.get("max", "inf")))

    def answers(self, *driver, suffix=".so", drive="", **options):
        (library,) = self.folder.glob(f"binaries/*/*{suffix}")
        resources = f"{drive}{self.folder}/resources"
        if self.version == 2:
            resources = "file:///" + quote(resources.lstrip("/"), safe="/:")
        elif drive:
            resources = resources.replace("/", "\\") + "\\"
        lines = [library.relative_to(self.folder), self.version, self.token, resources]
        text = "\n".join(map(str, [*lines, *self.counts, *self.steps]))
        printed = run(*driver, input=text, cwd=self.folder, **options)
        return [[float(word) for word in line.split()] for line in printed.splitlines()]


class Elsewhere(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.scratch)
        cls.units = [Unit(a, version, cls.scratch) for a in STORED for version in (2, 3)]
        run("cc", DRIVER, "-ldl", "-o", cls.scratch / "drive")
        cls.here = [unit.answers(cls.scratch / "drive") for unit in cls.units]

    def compare(self, answers_of, tolerance_of):
        """The statuses are equal, and the means agree relative to the greatest."""
        worst = 0
        for unit, here in zip(self.units, self.here, strict=True):
            there = answers_of(unit)
            self.assertEqual([row[0] for row in there], [row[0] for row in here], unit.name)
            self.assertEqual([row[0] < 2 for row in here], [True] * 6, unit.name)
            expected = [value for row in here for value in row[1::4]]
            found = [value for row in there for value in row[1::4]]
            scale = max(map(abs, expected))
            errors = [abs(a - b) / scale for a, b in zip(found, expected, strict=True)]
            self.assertTrue(all(e <= tolerance_of(unit) for e in errors), (unit.name, max(errors)))
            worst = max(worst, *errors)
        print(f"{self.id()}: the greatest difference is {worst:.1e}", file=sys.stderr)

    def test_no_function_is_newer_than_glibc_2_28(self):
        for library in self.units[0].folder.rglob("*.so"):
            needed = re.findall(r"GLIBC_2\.(\d+)\S* +(\S+)", run("objdump", "-T", library))
            self.assertEqual([name for minor, name in needed if int(minor) > 28], [])
            self.assertNotIn("DT_RELR", run("readelf", "--version-info", library))

    def test_glibc_2_28_gives_the_same_numbers(self):
        tools = BUILD / "glibc-2.28"
        if not tools.exists():
            if not shutil.which("micromamba") and not os.environ.get("CI"):
                self.skipTest("It takes that glibc through micromamba.")
            create = ("micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge")
            run(*create, "--prefix", tools, "sysroot_linux-64=2.28")
        root = tools / "x86_64-conda-linux-gnu/sysroot"
        driver = self.scratch / "drive-old"
        search = [f"-{flag}{root}/{name}" for flag in "BL" for name in ("usr/lib64", "lib64")]
        run("cc", f"--sysroot={root}", *search, DRIVER, "-ldl", "-o", driver)
        loader = (root / "lib64/ld-2.28.so", "--inhibit-cache", "--library-path", root / "lib64")
        self.compare(lambda unit: unit.answers(*loader, driver), lambda _: 1e-14)

    @unittest.skipUnless(shutil.which("wine") and shutil.which(MINGW), "It needs Wine and mingw.")
    def test_windows_gives_the_same_numbers_to_rounding(self):
        driver = self.scratch / "drive.exe"
        run(MINGW, DRIVER, "-o", driver)
        environment = os.environ | {
            "WINEPREFIX": str(self.scratch / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=",
            "LC_ALL": "C.UTF-8",
        }
        (self.scratch / "wine").mkdir()
        quiet = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["wineserver", "--persistent"], check=True, **quiet)
        self.addCleanup(subprocess.run, ["wineserver", "--wait"], **quiet)
        self.addCleanup(subprocess.run, ["wineserver", "--kill"], **quiet)
        subprocess.run(["wineboot"], check=True, **quiet)
        # The tolerances are those of the portable build for Linux, in fmu_test.py.
        rounds_more = re.compile("-(exact|fields|large|stepping)")
        self.compare(
            lambda unit: unit.answers("wine", driver, suffix=".dll", drive="Z:", env=environment),
            lambda unit: 1e-6 if rounds_more.search(unit.name) else 1e-8,
        )


if __name__ == "__main__":
    unittest.main()
