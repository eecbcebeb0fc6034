"""One network learning noisy images with a vigilance below 1."""

from collections.abc import Iterator

import numpy as np

from bench import data, searches
from bench.configs import frames_from, mann, saved
from bench.harness import Bench, require
from bench.rows import Row

SIZES = (6_000, 60_000)


def neurons_of_numpy_loop(frames: data.Frames, vigilance: float) -> int:
    """One network's competitive layer, without its associations."""
    queries = data.normalised(frames)
    rows = np.zeros_like(queries)
    sums = np.zeros(frames.shape, np.int32)
    counts = np.zeros(len(frames), np.int32)
    neurons = 1
    for frame, query in zip(frames, queries, strict=True):
        scores = rows[:neurons] @ query
        winner = int(scores.argmax())
        if scores[winner] < vigilance and counts[0] > 0:
            winner = neurons
            neurons += 1
        sums[winner] += frame
        counts[winner] += 1
        rows[winner] = data.normalised(np.floor(sums[winner] / counts[winner] + 0.5).astype(np.uint8)[None])[
            0
        ]
    return neurons


def learn(bench: Bench, frames: data.Frames, vigilance: float) -> tuple[float, int]:
    """tapline's time, and the neurons that it grows."""
    settings = {"networks": 1, "net.vigilance": vigilance}
    script = [{"learn": frames_from(0, len(frames))}]
    config = bench.write("learn.yaml", mann(saved(bench, frames), script, settings))
    run = bench.tapline("run", config, "--json", repeats=3 if len(frames) <= 10_000 else 1)
    return run.seconds, run.json()["modules"]["net_1"]["statistics"]["neurons"]


def different_images(bench: Bench, size: int) -> Row:
    """Most frames become neurons, so searching is most of the work, and the peer does nothing else."""
    frames = data.with_noise(data.fashion()[:size], 0.05)
    seconds, neurons = learn(bench, frames, 0.8)
    # Growth slows as a layer fills, so its mean size is more than this half.
    peer = searches.strongest(bench, frames[: neurons // 2], frames[-searches.SAMPLE :])
    return peer.against("learn different noisy images, vigilance 0.8; frames", size, seconds, size, 2)


def repeated_images(bench: Bench, size: int) -> Row:
    """Most frames merge into a few means, so the peer must keep those too."""
    frames = data.with_noise(np.tile(data.fashion()[:300], (size // 300, 1)), 0.05)
    seconds, neurons = learn(bench, frames, 0.6)

    def loop() -> None:
        grown = neurons_of_numpy_loop(frames, 0.6)
        require(abs(grown - neurons) <= max(size / 200, 5), "both grow about as many neurons")

    peer = searches.Peer("NumPy loop", bench.time(loop, repeats=1) / size)
    return peer.against("learn 300 noisy images over and over, vigilance 0.6; frames", size, seconds, size, 2)


def measure(bench: Bench) -> Iterator[Row]:
    for case in (different_images, repeated_images):
        for size in SIZES:
            yield case(bench, size)
