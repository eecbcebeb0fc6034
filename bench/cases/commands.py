"""Every command that reads a config, and every output of a run, against the plain run."""

from collections.abc import Iterator

from bench.configs import SIZES, learn_and_ask
from bench.data import small_shapes
from bench.harness import Bench
from bench.rows import Ratio, Row

COMMANDS = (
    "check",
    "check --resolved",
    "draw -o netlist.svg",
    "analyze",
    "rtl -o verilog",
    "run",
    "run --explain",
    "run --explain --json",
    "run --report report.html",
    "run --frames output.npy",
    "run --save memory",
    "run --load memory",
)


def measure(bench: Bench) -> Iterator[Row]:
    for size in SIZES:
        config = learn_and_ask(bench, "mann", small_shapes(size))
        plain = bench.tapline("run", config, "--json").seconds
        for command in COMMANDS:
            seconds = bench.tapline(*command.split(), config).seconds
            yield Ratio(f"`{command}`; frames", f"{size:,}", seconds, "`run --json`", plain)
