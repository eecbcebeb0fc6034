import importlib.metadata
import subprocess
import sys
from pathlib import Path

import tapline


def test_the_package_and_the_command_that_it_brings_have_one_version():
    printed = subprocess.check_output([Path(sys.executable).with_name("tapline"), "--version"], text=True)
    assert printed == f"tapline {tapline.__version__}\n"
    assert importlib.metadata.version("tapline") == tapline.__version__


def test_importing_prints_nothing():
    done = subprocess.run([sys.executable, "-c", "import tapline"], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""


def test_the_stubs_match_the_module():
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "tapline._core"], check=True)
