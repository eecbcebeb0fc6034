"""Checks the estimates against the tools, on random designs that no calibration has seen.

python3 -m bench.cost [--designs 40] [--seed 13] [--targets NAME...] [--cache DIR] [--jobs N]
"""

import argparse
import functools
import json
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.harness import ROOT
from bench.random_designs import write_design
from bench.synthesis import Synthesis

TARGETS = {"ice40-hx8k": "--route", "ice40-up5k": "--route", "xc7a200t": "--synth", "osu018": "--synth"}
# From their names in `tapline rtl` to those in a run's `hardware`.
FIGURES = {
    "logic cells": "logic_cells",
    "RAM blocks": "ram_blocks",
    "DSP blocks": "dsp_blocks",
    "clock, MHz": "reachable_mhz",
    "area of logic, µm²": "logic_area_um2",
    "power of logic, mW": "logic_power_mw",
}


def check(
    synthesis: Synthesis, seed: int, target: str, number: int
) -> tuple[str, dict[str, tuple[float, float]]]:
    """A title, and each figure as estimated and as measured."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        title, options = write_design(folder, seed, number)
        design = ["config.yaml", "--set", f"target={target}"]
        estimate = json.loads(synthesis.output_of(folder, "run", *design, "--json"))["hardware"]
        # Power is measured at the estimated clock and activity.
        salt = json.dumps(estimate) if estimate["area_um2"] else ""
        measured = synthesis.measure(folder, design + options, TARGETS[target], salt)
    return title, {
        FIGURES[name]: (estimate[FIGURES[name]], value) for name, value in measured.items() if name in FIGURES
    }


def summary_row(target: str, name: str, pairs: list[tuple[float, float]]) -> str:
    if name.endswith("_blocks"):
        exact = sum(estimated == measured for estimated, measured in pairs)
        return f"| {target} | `{name}` | {len(pairs)} | exact in {exact} | |"
    errors = [abs(estimated / measured - 1) for estimated, measured in pairs]
    return f"| {target} | `{name}` | {len(pairs)} | {statistics.mean(errors):.1%} | {max(errors):.1%} |"


def check_target(synthesis: Synthesis, seed: int, target: str, designs: int, jobs: int) -> list[str]:
    """Prints each design, and returns the rows of the summary."""
    pairs: dict[str, list[tuple[float, float]]] = {}
    with ThreadPoolExecutor(jobs) as pool:
        checks = pool.map(functools.partial(check, synthesis, seed, target), range(designs))
        for number, (title, figures) in enumerate(checks):
            cells = (
                f"{name} {estimated:.6g} for {measured:.6g}"
                for name, (estimated, measured) in figures.items()
            )
            print(f"{target} {number} ({title}): {', '.join(cells)}", file=sys.stderr, flush=True)
            for name, pair in figures.items():
                pairs.setdefault(name, []).append(pair)
    return [summary_row(target, name, found) for name, found in pairs.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/bin/tapline")
    parser.add_argument("--designs", type=int, default=40)
    parser.add_argument("--seed", type=int, default=13)
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=TARGETS)
    parser.add_argument(
        "--cache", type=Path, default=ROOT / "build/cost-check", help="keeps the tools' results"
    )
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    synthesis = Synthesis(options.program.resolve(), options.cache.resolve())
    rows = ["| target | figure | designs | mean error | worst |", "|---|---|---|---|---|"]
    for target in options.targets:
        rows += check_target(synthesis, options.seed, target, options.designs, options.jobs)
    print("\n".join(rows))


if __name__ == "__main__":
    main()
