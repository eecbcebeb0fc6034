import os

import pytest

os.environ["TAPLINE_FATAL_WARNINGS"] = "1"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Every test starts in an empty folder of its own."""
    monkeypatch.chdir(tmp_path)
