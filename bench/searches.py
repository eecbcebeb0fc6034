"""What one search costs the peers. They score every row, so the frames' contents do not matter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import faiss
import numpy as np

from bench.data import Frames, normalised
from bench.harness import Bench
from bench.rows import Ratio


@dataclass(frozen=True)
class Peer:
    name: str
    seconds_a_search: float

    def against(
        self, work: str, size: int, seconds: float, searches: int, target: float | None = None
    ) -> Ratio:
        return Ratio(work, f"{size:,}", seconds, self.name, searches * self.seconds_a_search, target)


def fastest(bench: Bench, searches: int, candidates: Mapping[str, Callable[[], object]]) -> Peer:
    peers = [Peer(name, bench.time(work) / searches) for name, work in candidates.items()]
    return min(peers, key=lambda peer: peer.seconds_a_search)


def sample_of(queries: Frames, stored: Frames) -> Frames:
    """Enough for a few tenths of a second."""
    return queries[: 1_500_000 // len(stored)]


def one_at_a_time(bench: Bench, stored: Frames, queries: Frames) -> Peer:
    rows, sample = normalised(stored), normalised(sample_of(queries, stored))
    index = faiss.IndexFlatIP(rows.shape[1])
    index.add(rows)
    candidates = {
        "NumPy": lambda: [(rows @ query).argmax() for query in sample],
        "FAISS": lambda: [index.search(query, 1) for query in sample[:, None]],
    }
    return fastest(bench, len(sample), candidates)


def in_one_batch(bench: Bench, stored: Frames, queries: Frames) -> Peer:
    rows, sample = normalised(stored), normalised(queries[:1024])
    index = faiss.IndexFlatIP(rows.shape[1])
    index.add(rows)
    candidates = {
        "NumPy": lambda: (sample @ rows.T).argmax(axis=1),
        "FAISS": lambda: index.search(sample, 1),
    }
    return fastest(bench, len(sample), candidates)


def by_hamming_distance(bench: Bench, stored: Frames, queries: Frames) -> Peer:
    rows, sample = np.packbits(stored, axis=1), np.packbits(sample_of(queries, stored), axis=1)
    index = faiss.IndexBinaryFlat(8 * rows.shape[1])
    index.add(rows)
    candidates = {"FAISS": lambda: [index.search(query, 1) for query in sample[:, None]]}
    return fastest(bench, len(sample), candidates)
