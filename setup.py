"""Has CMake build the module and the command. Everything else about the package is in pyproject.toml."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Command, Extension, setup
from setuptools.command.build_ext import build_ext

NEEDS = """
tapline could not be built. CMake's message above names what is missing. It needs a C++20 compiler, CMake and
some libraries. On Debian 12 this installs them all:

    sudo apt-get install {}
"""


def configure(folder: str) -> None:
    options = ["-DTAPLINE_PYTHON=ON", "-DTAPLINE_TESTS=OFF", f"-DPython_EXECUTABLE={sys.executable}"]
    # Libraries outside the system's folders, as conda's are, must still be found after installing.
    options.append("-DCMAKE_INSTALL_RPATH_USE_LINK_PATH=ON")
    # Compiling each folder as one unit parses the libraries' headers far fewer times.
    options.append("-DCMAKE_UNITY_BUILD=ON")
    if not shutil.which("cmake") or subprocess.call(["cmake", "-S", ".", "-B", folder, *options]) != 0:
        packages = re.findall(r"^build: (.*)", Path("packages.txt").read_text(), re.MULTILINE)
        sys.exit(NEEDS.format(" ".join(packages)))


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        # ./dev names a folder that is configured already, so that nothing is compiled twice.
        folder = os.environ.get("TAPLINE_BUILD_DIR")
        if not folder:
            configure(folder := self.build_temp)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        self.spawn(["cmake", "--build", folder, "-j", jobs, "--target", "tapline_python"])
        self.spawn(
            ["cmake", "--install", folder, "--component", "python", "--prefix", self.root(), "--strip"]
        )

    def root(self) -> str:
        """The folder from which the package is imported. `pip install -e` leaves it among the sources."""
        return "python" if self.inplace or self.editable_mode else str(self.build_lib)


class CopyProgram(Command):  # type: ignore[misc]
    """Puts the program itself on PATH. A script that started it would make every command wait for Python."""

    def initialize_options(self) -> None:
        self.build_dir = None

    def finalize_options(self) -> None:
        self.set_undefined_options("build", ("build_scripts", "build_dir"))

    def get_source_files(self) -> list[str]:
        return []

    def run(self) -> None:
        root = self.get_finalized_command("build_ext").root()
        self.copy_tree(f"{root}/tapline/bin", self.build_dir)


setup(
    version=re.findall(r"project\(tapline VERSION (\S+)", Path("CMakeLists.txt").read_text())[0],
    ext_modules=[Extension("tapline._core", [])],
    scripts=["tapline"],
    cmdclass={"build_ext": BuildWithCMake, "build_scripts": CopyProgram},
    options={"build": {"build_base": "build/wheel"}},
)
