"""Learning noisy images with a vigilance below 1, against an incremental NumPy loop."""

from collections.abc import Iterator

import numpy as np

from bench import data
from bench.configs import frames_from, mann, saved
from bench.harness import Bench, require
from bench.rows import Ratio, Row

NETWORKS = 3
TARGET_SIZE = 60_000
SIZES = (600, 6_000, TARGET_SIZE)


class NumpyLayer:
    """One network's competitive layer, without its associations."""

    def __init__(self, frames: data.Frames, vigilance: float) -> None:
        self.vigilance = vigilance
        self.frames = frames
        self.queries = data.normalised(frames)
        self.rows = self.queries.copy()
        self.sums = frames.astype(np.int32)
        self.counts = np.ones(len(frames), np.int32)
        self.neurons = 1

    def learn(self, step: int) -> None:
        scores = self.rows[: self.neurons] @ self.queries[step]
        winner = int(scores.argmax())
        if scores[winner] >= self.vigilance:
            self.sums[winner] += self.frames[step]
            self.counts[winner] += 1
            mean = np.floor(self.sums[winner] / self.counts[winner] + 0.5).astype(np.uint8)
            self.rows[winner] = data.normalised(mean[None])[0]
        else:
            self.rows[self.neurons] = self.queries[step]
            self.sums[self.neurons] = self.frames[step]
            self.neurons += 1

    def learn_all(self) -> None:
        for step in range(1, len(self.frames)):
            self.learn(step)

    def learn_sample(self, steps: range, final_neurons: int) -> None:
        """Growth slows as a layer fills, so taking it as even flatters the peer."""
        for step in steps:
            self.neurons = max(1, final_neurons * step // len(self.frames))
            self.learn(step)


def compare(bench: Bench, work: str, images: data.Frames, vigilance: float) -> Row:
    size = len(images)
    in_full = size <= 10_000
    frames = data.with_noise(images, 0.05)
    settings = {"networks": NETWORKS, "net.vigilance": vigilance}
    config = bench.write(
        "learn.yaml", mann(saved(bench, frames), [{"learn": frames_from(0, size)}], settings)
    )
    run = bench.tapline("run", config, "--json", repeats=3 if in_full else 1)
    neurons = run.json()["modules"]["net_1"]["statistics"]["neurons"]

    layer = NumpyLayer(frames, vigilance)
    if in_full:
        seconds = bench.time(layer.learn_all, repeats=1)
        require(abs(layer.neurons - neurons) <= max(size / 200, 5), "both grow about as many neurons")
    else:
        steps = range(0, size, 100)
        seconds = bench.time(lambda: layer.learn_sample(steps, neurons), repeats=1) * steps.step
    work = f"learn {work}, vigilance {vigilance}; noisy frames"
    target = 5 if size == TARGET_SIZE else None
    return Ratio(work, f"{size:,}", run.seconds, "NumPy loop", NETWORKS * seconds, target)


def measure(bench: Bench) -> Iterator[Row]:
    for size in SIZES:
        yield compare(bench, "different images", data.fashion()[:size], 0.8)
    # Here most frames merge, so the means keep changing.
    for size in SIZES:
        yield compare(bench, "the same 300 images", np.tile(data.fashion()[:300], (size // 300, 1)), 0.6)
