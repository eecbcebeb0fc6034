"""`tapline.System` and `tapline.Classifier`, against the command on the same files."""

import importlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import numpy as np

from bench import data
from bench.configs import frames_from, mann, saved
from bench.harness import Bench, require
from bench.rows import Limit, Ratio, Row

PEER = "the command"
WITHIN_A_FIFTH = 0.833


def images(bench: Bench, tapline: ModuleType, name: str, stored: data.Frames, cue: data.Frames | None) -> Row:
    """Both read the images from a file. Without a cue of its own, the stored images are shown again."""
    count = len(stored)
    frames = stored if cue is None else np.concatenate([stored, cue])
    shown = (0, count) if cue is None else (count, len(cue))
    script = [{"learn": frames_from(0, count)}, {"predict": frames_from(*shown)}]
    config = mann(saved(bench, frames.reshape(-1, 28, 28)), script)
    run = bench.tapline("run", bench.write("images.yaml", config), "--json")

    def work() -> None:
        loaded = np.load(bench.folder / "frames.npy")
        system = tapline.System("mann", set=config["set"]).learn(loaded[:count])
        prediction = system.predict(loaded[shown[0] :])
        require(prediction.cycles == cycles, "Python counts the command's cycles")

    cycles = run.json()["predictions"][0]["cycles"]
    return Ratio(
        f"Python: learn, predict {name}", f"{count:,}", bench.time(work), PEER, run.seconds, WITHIN_A_FIFTH
    )


def step_overhead(bench: Bench, tapline: ModuleType) -> Row:
    """What a call of `step` takes beyond one frame of `predict`."""
    frames = data.fashion()[:1000].reshape(-1, 28, 28)
    system = tapline.System("mann").learn(frames, cyclic=True).settle()
    cue = np.tile(frames, (50, 1, 1))

    def loop() -> None:
        for frame in cue:
            answer = system.step(frame)
        require(np.array_equal(answer.frame, cue[-1]), "the last step expects its frame")

    extra = bench.time(loop) - bench.time(lambda: system.predict(cue))
    return Limit("Python: the overhead of one `step`", extra / len(cue) * 1e6, "µs", 10)


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def many_systems(bench: Bench, tapline: ModuleType) -> Iterator[Row]:
    frames = data.small_shapes(8)

    def build(count: int) -> None:
        for _ in range(count):
            recall = tapline.System("mann").learn(frames).recall(frames[:3])
            require(np.array_equal(recall.frames, frames[3:]), "each system recalls its frames")

    build(100)
    before = resident_megabytes()
    seconds = bench.time(lambda: build(10_000), repeats=1)
    yield Limit("Python: growth over 10,000 systems", max(resident_megabytes() - before, 0), "MB", 1)
    yield Limit("Python: to build, teach, ask and drop one system", seconds / 10, "ms")


def classifier(bench: Bench, tapline: ModuleType, count: int) -> Row:
    """Each image is a recording of 28 frames, and its class is its brightest quarter."""
    recordings = data.fashion()[: 2 * count].reshape(-1, 28, 28) / 255
    labels = recordings.reshape(-1, 4, 196).sum(axis=2).argmax(axis=1)
    for name, part in {"train": slice(count), "test": slice(count, None)}.items():
        np.save(bench.folder / name, recordings[part])
        np.save(bench.folder / f"{name}-labels", labels[part])
    config = {
        "topology": "aligner",
        "data": {name: {"file": f"{name}.npy", "labels": f"{name}-labels.npy"} for name in ("train", "test")},
        "script": [{"learn": {"data": "train"}}, {"evaluate": {"data": "test"}}],
    }
    run = bench.tapline("run", bench.write("recordings.yaml", config), "--json")
    expected = run.json()["evaluations"][0]["output"]
    model = tapline.Classifier()

    def work() -> None:
        answers = model.fit(recordings[:count], labels[:count]).predict(recordings[count:])
        require(answers.astype(str).tolist() == expected, "Classifier gives the command's answers")

    work_done = "Python: Classifier, fit and predict; recordings"
    return Ratio(work_done, str(count), bench.time(work), PEER, run.seconds, WITHIN_A_FIFTH)


def measure(bench: Bench) -> Iterator[Row]:
    sys.path.insert(0, str(bench.program.parent.parent / "python"))  # The package built with this program.
    tapline = importlib.import_module("tapline")
    stored = data.fashion()
    yield images(bench, tapline, "the same images", stored, None)
    yield images(bench, tapline, "10,000 with 5% noise", stored, data.with_noise(stored[:10_000], 0.05))
    yield step_overhead(bench, tapline)
    yield from many_systems(bench, tapline)
    for count in (20, 300):
        yield classifier(bench, tapline, count)
