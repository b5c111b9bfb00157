"""Has CMake build the Python module for pip. $FIELDCAST_BUILD may name a build that has it."""

import os
import re
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


def cmake(*arguments: str) -> None:
    subprocess.run(["cmake", *arguments], check=True)


class BuildWithCMake(build_ext):
    def build_extension(self, extension: Extension) -> None:
        build = os.environ.get("FIELDCAST_BUILD") or self.compile_module()
        cmake("--install", build, "--component", "wheel", "--strip", "--prefix", self.build_lib)
        if not Path(self.get_ext_fullpath(extension.name)).exists():
            sys.exit(f"{build} holds no module for {sys.executable}. Unset FIELDCAST_BUILD.")

    def compile_module(self) -> str:
        # pip keeps its wheels, and people copy them, so the default is not this very processor.
        usual = "x86-64-v3" if os.uname().machine == "x86_64" else "native"
        cmake(
            *("-S", ".", "-B", self.build_temp),
            "-DFIELDCAST_PYTHON_ONLY=ON",
            f"-DFIELDCAST_ARCH={os.environ.get('FIELDCAST_ARCH', usual)}",
            f"-DPython_EXECUTABLE={sys.executable}",
        )
        cores = str(len(os.sched_getaffinity(0)))
        cmake("--build", self.build_temp, "--parallel", cores, "--target", "fieldcast_python")
        return str(self.build_temp)


setup(
    version=re.findall(r"project\(fieldcast VERSION (\S+)", Path("CMakeLists.txt").read_text())[0],
    packages=[],
    ext_modules=[Extension("fieldcast._native", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
    options={"build": {"build_base": "build-wheel"}},
)
