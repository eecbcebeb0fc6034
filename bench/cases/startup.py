"""The 1999 paper's experiment, from start to exit."""

import sys
from collections.abc import Iterator

from bench.harness import ROOT, Bench
from bench.rows import Ratio, Row


def measure(bench: Bench) -> Iterator[Row]:
    ours = bench.tapline("run", ROOT / "configs/paper-1999.yaml", repeats=20)
    peer = bench.peer(sys.executable, "-c", "import numpy", repeats=20)
    yield Ratio("the 1999 example, start to exit", ours.seconds, "importing NumPy", peer.seconds, 5)
