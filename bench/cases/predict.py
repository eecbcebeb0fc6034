"""Whole runs of `predict`, against peers that do only the searches."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bench import data, searches
from bench.configs import Entry, frames_from, mann, saved
from bench.harness import Bench, require
from bench.rows import Row

STEPS = 10_000


@dataclass(frozen=True)
class Job:
    name: str
    stored: data.Frames
    noise: float = 0
    unseen: data.Frames | None = None  # Shown in place of the stored frames.

    def work(self, networks: int) -> str:
        return f"predict, {self.name}, {networks} network{'s' * (networks > 1)}; frames stored"

    def seconds(self, bench: Bench, networks: int) -> float:
        size = len(self.stored)
        frames = self.stored if self.unseen is None else np.concatenate([self.stored, self.unseen])
        first, count = (0, min(size, STEPS)) if self.unseen is None else (size, STEPS)
        # Each entry has noise of its own, so no query repeats.
        prediction: Entry = {"predict": frames_from(first, count), "noise": self.noise}
        script = [{"learn": frames_from(0, size)}, *[prediction] * (STEPS // count)]
        config = bench.write("predict.yaml", mann(saved(bench, frames), script, {"networks": networks}))
        run = bench.tapline("run", config, "--json", repeats=3 if size <= STEPS else 1)
        self.check([name for entry in run.json()["predictions"] for name in entry["output"]], networks)
        return run.seconds

    def check(self, answers: list[str | None], networks: int) -> None:
        require(len(answers) == STEPS, f"there are {STEPS} predictions")
        if self.unseen is None:
            nearest = np.arange(STEPS) % len(self.stored)
        elif networks == 1:
            nearest = (data.normalised(self.unseen[:200]) @ data.normalised(self.stored).T).argmax(axis=1)
        else:
            return  # The nearest frames of unrelated images seldom share a successor.
        right = sum(answer == str(row + 1) for answer, row in zip(answers, nearest, strict=False))
        require(right > 0.8 * len(nearest), f"most answers of '{self.work(networks)}' are right")


def measure_size(bench: Bench, size: int) -> Iterator[Row]:
    def stated(target: float) -> float | None:
        """The targets are set for 10,000 and 60,000 stored frames."""
        return target if size >= 10_000 else None

    stored = data.fashion()[:size]
    queries = data.with_noise(data.fashion()[:2000], 0.05)
    single = searches.one_at_a_time(bench, stored, queries)
    noisy = Job("5% noise", stored, 0.05)
    seconds = noisy.seconds(bench, 3)
    yield single.against(noisy.work(3), size, seconds, 3 * STEPS, stated(10))
    batch = searches.in_one_batch(bench, stored, queries)
    yield batch.against("the same, against all queries at once", size, seconds, 3 * STEPS, stated(1))
    yield single.against(noisy.work(1), size, noisy.seconds(bench, 1), STEPS, stated(4))

    binary = Job("binary, 5% noise", data.binary(stored), 0.05)
    hamming = searches.by_hamming_distance(bench, binary.stored, data.binary(queries))
    yield hamming.against(binary.work(3), size, binary.seconds(bench, 3), 3 * STEPS, stated(5))

    for job in (
        Job("10% noise", stored, 0.1),
        Job("unseen images", stored, unseen=data.fashion("t10k")),
        Job("random frames, 5% noise", data.random_frames(*stored.shape), 0.05),
    ):
        for networks in (3, 1):
            seconds = job.seconds(bench, networks)
            yield single.against(job.work(networks), size, seconds, networks * STEPS, stated(2))


def measure(bench: Bench) -> Iterator[Row]:
    for size in (1_000, 10_000, 60_000):
        yield from measure_size(bench, size)
