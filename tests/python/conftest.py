import json
import os
import subprocess

import pytest

from tapline._program import PROGRAM

os.environ["TAPLINE_FATAL_WARNINGS"] = "1"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Every test starts in an empty folder of its own."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """Runs the `tapline` program. With `--json`, the outcome also has `.json`."""

    def run(*words):
        done = subprocess.run([PROGRAM, *words], capture_output=True, text=True)
        if "--json" in words and done.returncode < 2:
            done.json = json.loads(done.stdout)
        return done

    return run
