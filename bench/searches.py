"""What one search costs the peers. Each of them scores every stored frame."""

import ctypes
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import faiss
import numpy as np
import numpy.typing as npt

from bench.data import Floats, Frames, normalised
from bench.harness import ROOT, Bench, require
from bench.rows import Ratio

Winners = npt.NDArray[np.int32]

# So many queries are timed. It is also the size of a batch.
SAMPLE = 384


@dataclass(frozen=True)
class Peer:
    name: str
    seconds_per_step: float

    def against(self, work: str, size: int, seconds: float, steps: int, target: float | None) -> Ratio:
        peer_seconds = steps * self.seconds_per_step
        return Ratio(work, f"{size:,}", seconds, self.name, peer_seconds, target, on_page=True)


@functools.cache
def scan_library(bench: Bench) -> ctypes.CDLL:
    path = bench.folder / "plain_scan.so"
    flags = ["-std=c++20", "-O3", "-march=native", "-shared", "-fPIC"]
    bench.peer("g++", *flags, ROOT / "bench/plain_scan.cpp", "-o", path, repeats=1)
    library = ctypes.CDLL(str(path))
    frames, winners = (np.ctypeslib.ndpointer(kind, flags="C") for kind in (np.uint8, np.int32))
    library.make_scan.argtypes = [frames, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_bool]
    library.make_scan.restype = ctypes.c_void_p
    library.find_winners.argtypes = [ctypes.c_void_p, frames, ctypes.c_size_t, ctypes.c_size_t, winners]
    library.free_scan.argtypes = [ctypes.c_void_p]
    return library


@contextmanager
def tuned_scan(
    bench: Bench, stored: Frames, queries: Frames, bits: bool, batch: int
) -> Iterator[Callable[[], Winners]]:
    """Gives a function that searches for all the queries with bench/plain_scan.cpp."""
    library = scan_library(bench)
    rows, asked = (np.packbits(each, axis=1) if bits else each for each in (stored, queries))
    scan = library.make_scan(rows, *stored.shape, bits)

    def search() -> Winners:
        winners = np.zeros(len(asked), np.int32)
        library.find_winners(scan, asked, len(asked), batch, winners)
        return winners

    try:
        yield search
    finally:
        library.free_scan(scan)


def strongest(bench: Bench, stored: Frames, queries: Frames, batch: int = 1) -> Peer:
    """The fastest of the tuned scan, NumPy and FAISS, when they get `batch` queries at a time."""
    queries = queries[:SAMPLE]
    bits = all(bool(((each == 0) | (each == 255)).all()) for each in (queries, stored))
    rows, asked = normalised(stored), normalised(queries)
    with tuned_scan(bench, stored, queries, bits, batch) as search:
        scores = asked @ rows.T
        shortfall = scores.max(axis=1) - scores[np.arange(len(asked)), search()]
        require(bool((shortfall < 1e-5).all()), "the tuned scan finds every winner")
        peers = [Peer(f"tuned {'popcount' if bits else '8-bit'} scan", bench.time(search, 5) / len(asked))]

    # The libraries are slower, so they get fewer queries.
    starts = range(0, min(len(asked), 600_000 // len(stored)), batch)
    batches = [slice(start, start + batch) for start in starts]
    for_faiss: Frames | Floats = asked
    if bits:
        for_faiss = np.packbits(queries, axis=1)
        index = faiss.IndexBinaryFlat(8 * for_faiss.shape[1])
        index.add(np.packbits(stored, axis=1))
    else:
        index = faiss.IndexFlatIP(rows.shape[1])
        index.add(rows)
    libraries: dict[str, Callable[[], object]] = {
        "NumPy": lambda: [(asked[each].squeeze() @ rows.T).argmax(axis=-1) for each in batches],
        "FAISS": lambda: [index.search(for_faiss[each], 1) for each in batches],
    }
    peers += [Peer(name, bench.time(work, 2) / (len(batches) * batch)) for name, work in libraries.items()]
    return min(peers, key=lambda peer: peer.seconds_per_step)
