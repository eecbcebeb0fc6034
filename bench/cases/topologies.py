"""Every topology, against a peer that does only its searches or its matrix products."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bench import data, searches
from bench.configs import SIZES, learn_and_ask
from bench.data import Frames
from bench.harness import ROOT, Bench, require
from bench.rows import Row

Statistics = Mapping[str, int]
SAMPLE = 500
HIDDEN = 128
# These are for recordings and streams, and have their peers in the accuracy and sound benchmarks.
ELSEWHERE = ("aligner", "tally", "listener")


def product_seconds(bench: Bench, rows: int, columns: int) -> float:
    matrix, vector = np.ones((rows, columns), np.float32), np.ones(columns, np.float32)
    return bench.time(lambda: [matrix @ vector for _ in range(SAMPLE)]) / SAMPLE


def update_seconds(bench: Bench, rows: int, columns: int) -> float:
    matrix = np.ones((rows, columns), np.float32)
    column, row = np.ones((rows, 1), np.float32), np.ones((1, columns), np.float32)
    return bench.time(lambda: [np.add(matrix, column * row, out=matrix) for _ in range(SAMPLE)]) / SAMPLE


def numpy_seconds(bench: Bench, kind: str, frames: Frames, networks: Sequence[Statistics]) -> float:
    """For dense networks. Only `backprop` is charged for learning; the others could learn in one batch."""
    steps, pixels = frames.shape
    answers = steps * len(networks)

    def total(statistic: str) -> int:
        return sum(network[statistic] for network in networks)

    if kind == "backprop":
        product, update = product_seconds(bench, HIDDEN, pixels), update_seconds(bench, HIDDEN, pixels)
        return total("updates") * (3 * product + 2 * update) + answers * 2 * product
    return (answers + (total("sweeps") if kind == "hopfield" else 0)) * product_seconds(bench, pixels, pixels)


def compare(bench: Bench, topology: str, size: int) -> Row:
    frames = data.small_shapes(size)
    run = bench.tapline(
        "run", learn_and_ask(bench, topology, frames), "--json", repeats=1 if topology == "backprop" else 3
    )
    result = run.json()
    require(result["recalling"]["steps"] >= size, "every frame is asked about")
    # `coded` searches only in its dictionary.
    networks = [
        module for name, module in result["modules"].items() if name.startswith(("net", "dictionary"))
    ]
    kind, statistics = networks[0]["kind"], [network["statistics"] for network in networks]
    if kind in ("backprop", "hebbian", "hopfield"):
        peer = searches.Peer("NumPy", numpy_seconds(bench, kind, frames, statistics) / size)
    else:
        # The networks hold the same frames, so one search per step serves them all.
        stored = frames[: statistics[0].get("used_neurons", size)]
        peer = searches.strongest(bench, stored, data.with_noise(frames[: searches.SAMPLE], 0.05))
    row = peer.against(f"`{topology}`, binary 14x14; frames", size, run.seconds, size, None)
    return replace(row, on_page=size == 10_000 and topology == "mann")


def measure(bench: Bench) -> Iterator[Row]:
    for path in sorted((ROOT / "topologies/library").glob("*.yaml")):
        for size in () if path.stem in ELSEWHERE else SIZES:
            # Training in epochs takes a thousand times as long as the other rules.
            yield compare(bench, path.stem, size // 100 if path.stem == "backprop" else size)
