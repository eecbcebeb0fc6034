"""Reading Fashion-MNIST from each kind of file, and from a saved memory."""

import gzip
from collections.abc import Callable, Iterator

import numpy as np

from bench.data import fashion, fashion_file
from bench.harness import Bench
from bench.rows import Limit, Ratio, Row


def config(path: str, script: list[object]) -> dict[str, object]:
    return {"topology": "mann", "patterns": {"file": path}, "script": script}


def measure(bench: Bench) -> Iterator[Row]:
    gz, npy, csv = fashion_file(), bench.folder / "images.npy", bench.folder / "images.csv"
    np.save(npy, fashion())
    np.savetxt(csv, fashion("t10k"), fmt="%d", delimiter=",")
    peers: list[tuple[str, str, str, Callable[[], object]]] = [
        ("60,000 images from .gz", str(gz), "gzip.decompress", lambda: gzip.decompress(gz.read_bytes())),
        ("60,000 images from .npy", str(npy), "numpy.load", lambda: np.load(npy)),
        ("10,000 images from .csv", str(csv), "numpy.loadtxt", lambda: np.loadtxt(csv, delimiter=",")),
    ]
    for work, path, peer, read in peers:
        file = bench.write("read.yaml", config(path, [{"learn": [0]}]))
        yield Ratio(
            f"read and index {work}", "", bench.tapline("check", file).seconds, peer, bench.time(read)
        )
        yield Limit(f"peak memory, reading {work}", bench.peak_megabytes("check", file), "MB", 141)

    learn = bench.write("learn.yaml", config(str(gz), [{"learn": {"range": "0..59999"}}]))
    bench.tapline("run", learn, "--save", "images.memory", repeats=1)
    size = (bench.folder / "images.memory").stat().st_size
    yield Limit("saved memory of 60,000 images (47 MB), three networks", size / 1e6, "MB")
