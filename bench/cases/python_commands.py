"""`run`, `analyze`, `sweep` and `rtl` called from Python with an array, against the command with its file."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bench.configs import learn_and_ask
from bench.data import fashion
from bench.harness import ROOT, Bench
from bench.rows import Ratio, Row

VARY = {"networks": [1, 2]}


def measure(bench: Bench) -> Iterator[Row]:
    for size in (100, 60_000):
        yield from against_the_command(bench, size)


def against_the_command(bench: Bench, size: int) -> Iterator[Row]:
    # `./dev python` installs the package for this same interpreter.
    sys.path += map(str, ROOT.glob("build/python/lib/python*/site-packages"))
    import tapline

    path = learn_and_ask(bench, "mann", fashion()[:size])
    config = json.loads(path.read_text())
    del config["script"][1]["noise"]
    bench.write(path.name, config)
    config["patterns"] = np.load(bench.folder / config["patterns"]["file"])
    sweep_file = bench.write("sweep.yaml", {"base": path.name, "vary": VARY})
    verilog = bench.folder / "verilog"

    def command(*words: str | Path) -> float:
        return bench.tapline(*words, "--json").seconds

    def fresh_sweep(number: int) -> float:
        return bench.tapline("sweep", sweep_file, "-o", f"out-{size}-{number}", "--json", repeats=1).seconds

    calls: list[tuple[str, Callable[[], object], float]] = [
        ("run", partial(tapline.run, config), command("run", path)),
        ("analyze", partial(tapline.analyze, config), command("analyze", path)),
        ("sweep", partial(tapline.sweep, {"base": config, "vary": VARY}), min(map(fresh_sweep, range(3)))),
        ("rtl", partial(tapline.rtl, config, output=verilog), command("rtl", path, "-o", verilog)),
    ]
    for name, call, seconds in calls:
        yield Ratio(f"`tapline.{name}`; images", f"{size:,}", bench.time(call), "the command", seconds)
