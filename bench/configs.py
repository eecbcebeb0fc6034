"""Pieces of the configs that the cases run."""

from collections.abc import Mapping, Sequence

import numpy as np

from bench.data import Frames
from bench.harness import Bench

Entry = Mapping[str, object]


def frames_from(first: int, count: int) -> Entry:
    return {"range": f"{first}..{first + count - 1}"}


def saved(bench: Bench, frames: Frames) -> Entry:
    """The `patterns` of a config that reads these frames."""
    path = bench.folder / "frames.npy"
    np.save(path, frames)
    return {"file": path.name}


def mann(patterns: object, script: Sequence[Entry], settings: Entry | None = None) -> Entry:
    hardware: Entry = {"net.lanes": 16, "net.engines": 1, **(settings or {})}
    return {"topology": "mann", "set": hardware, "patterns": patterns, "script": script}
