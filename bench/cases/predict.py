"""Whole runs of `predict`, against peers that do only the searches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bench import data, searches
from bench.configs import Entry, frames_from, mann, saved
from bench.harness import Bench, Run, require
from bench.rows import Ratio, Row
from bench.searches import SAMPLE

STEPS = 10_000
SIZES = (1_000, 10_000, 60_000)
RECALL_THRESHOLD = 0.5


@dataclass(frozen=True)
class Job:
    name: str
    stored: data.Frames
    noise: float = 0
    unseen: data.Frames | None = None  # Shown in place of the stored frames.
    networks: int = 1
    small_target: float | None = None

    def work(self, detail: str = "") -> str:
        return f"predict, {self.name}{detail}; frames stored"

    def stated(self, target: float) -> float | None:
        """With a small memory, most of the time is simulation."""
        return target if len(self.stored) >= 10_000 else self.small_target

    def queries(self) -> data.Frames:
        """Like tapline's first queries, but with other noise."""
        return (
            data.with_noise(self.stored[:SAMPLE], self.noise) if self.unseen is None else self.unseen[:SAMPLE]
        )

    def run(self, bench: Bench) -> Run:
        size = len(self.stored)
        frames = self.stored if self.unseen is None else np.concatenate([self.stored, self.unseen])
        first, count = (0, min(size, STEPS)) if self.unseen is None else (size, STEPS)
        # Each entry has noise of its own, so no query repeats.
        prediction: Entry = {"predict": frames_from(first, count), "noise": self.noise}
        script = [{"learn": frames_from(0, size)}, *[prediction] * (STEPS // count)]
        config = bench.write("predict.yaml", mann(saved(bench, frames), script, {"networks": self.networks}))
        run = bench.tapline("run", config, "--json", repeats=7 if size <= STEPS else 2)
        self.check(answers_of(run))
        return run

    def check(self, answers: list[str | None]) -> None:
        """A right answer is the frame after the nearest one. Noise hides some frames, from NumPy as well."""
        require(len(answers) == STEPS, f"there are {STEPS} predictions")
        scores = data.normalised(self.queries()) @ data.normalised(self.stored).T
        nearest = scores.argmax(axis=1)
        meant = np.arange(SAMPLE) if self.unseen is None else nearest
        possible = np.mean((nearest == meant) & (scores.max(axis=1) >= RECALL_THRESHOLD))
        right = np.mean([answer == str(row + 1) for answer, row in zip(answers, meant, strict=False)])
        require(bool(right > possible - 0.05), f"'{self.work()}' is right as often as NumPy")

    def against(self, peer: searches.Peer, run: Run, target: float, detail: str = "") -> Ratio:
        return peer.against(self.work(detail), len(self.stored), run.seconds, STEPS, self.stated(target))

    def against_build(self, bench: Bench, program: Path, run: Run) -> Ratio:
        other = self.run(replace(bench, program=program))
        require(answers_of(other) == answers_of(run), "both builds give the same answers")
        return self.against(searches.Peer("earlier tapline", other.seconds / STEPS), run, 1.5)


def answers_of(run: Run) -> list[str | None]:
    return [name for entry in run.json()["predictions"] for name in entry["output"]]


def measure_size(bench: Bench, size: int) -> Iterator[Row]:
    stored = data.fashion()[:size]
    images = Job("grey images", stored, 0.05, small_target=1.5)
    patches = Job("grey patches", data.patches()[:size], 0.05)
    binary = Job("binary images", data.binary(stored), 0.05, small_target=0.6)
    peers = {
        job.name: searches.strongest(bench, job.stored, job.queries()) for job in (images, patches, binary)
    }
    runs = {job.name: job.run(bench) for job in (images, patches, binary)}
    for job, target in ((images, 5), (patches, 5), (binary, 2)):
        yield job.against(peers[job.name], runs[job.name], target)

    # A scan takes the same time for any grey frames of one size.
    for job in (
        Job("grey images, 10% noise", stored, 0.1),
        Job("unseen grey images", stored, unseen=data.fashion("t10k")),
        Job("random grey frames", data.random_frames(*stored.shape), 0.05),
        Job("grey images, three networks", stored, 0.05, networks=3),
    ):
        yield job.against(peers[images.name], job.run(bench), 2)

    batch = searches.strongest(bench, stored, images.queries(), batch=SAMPLE)
    yield replace(images, small_target=None).against(batch, runs[images.name], 1, ", the peer in batches")
    if bench.other_build:
        for job in (images, patches):
            yield job.against_build(bench, bench.other_build, runs[job.name])


def measure(bench: Bench) -> Iterator[Row]:
    for size in SIZES:
        yield from measure_size(bench, size)
