"""Peak memory over many noisy steps on 100 stored frames, which should not grow with the steps."""

from collections.abc import Iterator

from bench import data
from bench.configs import Entry, frames_from, mann, saved
from bench.harness import Bench
from bench.rows import Limit, Row

STORED = 100
EVERY = frames_from(0, STORED)
# Ten times the work may take this much more memory.
FLAT = 1.25


def megabytes(bench: Bench, frames: data.Frames, script: list[Entry], settings: Entry | None = None) -> float:
    config = mann(saved(bench, frames), script, settings)
    return bench.peak_megabytes("run", bench.write("memory.yaml", config), "--json")


def asking(bench: Bench, question: str, steps: int) -> float:
    """The cue goes round the stored frames. Each is held for 100 steps, with fresh noise in every step."""
    cue = [EVERY] * (steps // (100 * STORED))
    script: list[Entry] = [{"learn": EVERY}, {question: cue, "hold": 100, "noise": 0.05}]
    return megabytes(bench, data.fashion()[:STORED], script)


def learning(bench: Bench, presentations: int) -> float:
    """Random frames are far apart, so each stays one neuron. `evaluate` draws every noisy copy again."""
    lesson = {"learn": EVERY, "presentations": presentations, "noise": 0.05}
    frames = data.random_frames(STORED, 784)
    return megabytes(bench, frames, [lesson, {"evaluate": "all"}], {"net.vigilance": 0.7})


def measure(bench: Bench) -> Iterator[Row]:
    short, long = (asking(bench, "recall", steps) for steps in (100_000, 1_000_000))
    yield Limit("a noisy cue of 1,000,000 steps: peak memory", long, "MB", short * FLAT)

    short, long = (asking(bench, "predict", steps) for steps in (100_000, 1_000_000))
    yield Limit("predicting 1,000,000 noisy steps: peak memory", long, "MB")
    yield Limit("the same, for each further answer", (long - short) * 1e6 / 900_000, "bytes", 40)

    short, long = (learning(bench, presentations) for presentations in (1_000, 10_000))
    yield Limit("10,000 noisy presentations, then `evaluate`: peak memory", long, "MB", short * FLAT)
