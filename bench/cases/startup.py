"""The 1999 paper's experiment, and the commands that read no config, from start to exit."""

import sys
from collections.abc import Iterator

from bench.harness import ROOT, Bench
from bench.rows import Ratio, Row

PEER = "importing NumPy"


def measure(bench: Bench) -> Iterator[Row]:
    peer = bench.peer(sys.executable, "-c", "import numpy", repeats=20).seconds
    ours = bench.tapline("run", ROOT / "configs/paper-1999.yaml", repeats=20)
    yield Ratio("the 1999 example, start to exit", "", ours.seconds, PEER, peer, on_page=True)
    for command in ("kinds", "examples", "schema"):
        yield Ratio(
            "commands without a config",
            f"`{command}`",
            bench.tapline(command, repeats=20).seconds,
            PEER,
            peer,
        )
