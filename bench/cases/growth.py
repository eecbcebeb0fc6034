"""How time and memory grow with the number of networks, delays, frame sizes and association sets."""

from collections.abc import Callable, Iterator

import numpy as np

from bench import data
from bench.configs import Entry, frames_from, mann, saved
from bench.harness import Bench
from bench.rows import Limit, Row

# How much faster than the job a figure may grow: larger jobs fall out of the caches.
ALLOWANCE = 1.5


def noisy_images(bench: Bench, frames: data.Frames, settings: Entry) -> Entry:
    shown = frames_from(0, len(frames))
    return mann(saved(bench, frames), [{"learn": shown}, {"predict": shown, "noise": 0.05}], settings)


def with_networks(bench: Bench, count: int) -> Entry:
    return noisy_images(bench, data.fashion()[:5_000], {"networks": count})


def with_delay(bench: Bench, steps: int) -> Entry:
    return noisy_images(bench, data.fashion()[:15_000], {"delays": [1, 2, steps]})


def with_side(bench: Bench, side: int) -> Entry:
    """Each frame is a mosaic of different images, one of 32x32 to a tile."""
    count, tiles = 300, (side // 32) ** 2
    images = data.fashion()[: count * tiles].reshape(-1, 28, 28)
    return noisy_images(bench, np.pad(images, ((0, 0), (2, 2), (2, 2))).reshape(count, -1), {})


def with_sets(_: Bench, size: int) -> Entry:
    """Every other frame is the same one, so it has `size` successors. 2,000 steps are predicted."""
    sequence = [name for n in range(size) for name in ("hub", f"f{n}")]
    script = [{"learn": sequence}, {"predict": sequence * (1_000 // size)}]
    return mann({"random": {"size": 100, "active": 5}}, script)


def compare(
    bench: Bench, work: str, make: Callable[[Bench, int], Entry], sizes: tuple[int, int], job: float
) -> Iterator[Row]:
    """`job` is how many times larger the second size makes the work."""
    seconds, megabytes = [], []
    for size in sizes:
        config = bench.write("growth.yaml", make(bench, size))
        seconds.append(bench.tapline("run", config, "--json", repeats=2).seconds)
        megabytes.append(bench.peak_megabytes("run", config, "--json"))
    yield Limit(f"{work}: time", seconds[1] / seconds[0], "times", job * ALLOWANCE)
    yield Limit(f"{work}: peak memory", megabytes[1] / megabytes[0], "times", job * ALLOWANCE)


def measure(bench: Bench) -> Iterator[Row]:
    yield from compare(bench, "64 networks against 8", with_networks, (8, 64), 8)
    yield from compare(bench, "a delay of 10,000 against 10", with_delay, (10, 10_000), 1)
    yield from compare(bench, "256x256 frames against 64x64", with_side, (64, 256), 16)
    yield from compare(bench, "association sets of 1,000 against 100", with_sets, (100, 1_000), 10)
