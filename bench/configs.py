"""Pieces of the configs that the cases run."""

from collections.abc import Mapping, Sequence
from pathlib import Path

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


SIZES = (1_000, 10_000)


def learn_and_ask(bench: Bench, topology: str, frames: Frames) -> Path:
    """Learns the frames, then asks about each of them with 5% noise, in the way that the topology answers."""
    every = frames_from(0, len(frames))
    learn: dict[str, object] = {"learn": every}
    if topology == "classifier":
        learn["label"] = "all"
    ask = {"list" if topology == "associator" else "predict": every, "noise": 0.05}
    config = {"topology": topology, "patterns": saved(bench, frames), "script": [learn, ask]}
    return bench.write("config.yaml", config)


def mann(patterns: object, script: Sequence[Entry], settings: Entry | None = None) -> Entry:
    hardware: Entry = {"net.lanes": 16, "net.engines": 1, **(settings or {})}
    return {"topology": "mann", "set": hardware, "patterns": patterns, "script": script}
