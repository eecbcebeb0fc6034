"""Holds the choices of `tapline sweep` and `tapline search` against place and route.

Every design of three small sweeps is routed, which takes about ten minutes. Run it from the repository:
python3 -m bench.choices [--cache DIR]. The exit status is 1 if a figure misses its target.
"""

import argparse
import hashlib
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness import ROOT, Bench, require
from bench.rows import marked, table

CELLS_PER_RAM_BLOCK = 16  # As `area` counts them.
MOST_EXCESS = 0.05
MOST_SIMULATED = 0.1

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Job:
    name: str
    config: Json
    target: str
    accuracy: float
    rate: int
    vary: Json


JOBS = [
    Job(
        "letters",
        {"script": [{"learn": "ABYACXDBXEFG", "cyclic": True}, {"evaluate": "all", "cue_length": 4}]},
        "ice40-hx1k",
        1,
        400_000,
        {
            "topology": "coded",
            "one_of": [{"core": ["mann", "tagged"], "networks": [2, 4]}, {"core": "tracker"}],
            "dictionary.similarity": "manhattan",
            "dictionary.lanes": [4, 8, 16],
        },
    ),
    Job(
        "grey",
        {
            "patterns": {"file": "grey.npy"},
            "script": [
                {"learn": {"range": "0..15"}, "cyclic": True},
                {"evaluate": "all", "cue_length": 3, "gaussian": 20},
            ],
        },
        "ice40-hx8k",
        0.9,
        400_000,
        {
            "topology": "coded",
            "core": "tracker",
            "core.vote.counter_lanes": 1,
            "dictionary.weight_bits": [1, 2, 4],
            "dictionary.lanes": [1, 2, 4],
            "dictionary.engines": [1, 2],
        },
    ),
    Job(
        "codes",
        {
            "patterns": {"random": {"size": 16, "active": 8}},
            "script": [{"learn": "ABRACADABRA", "cyclic": True}, {"evaluate": "all", "cue_length": 6}],
        },
        "ice40-up5k",
        1,
        600_000,
        {
            "topology": "coded",
            "core": "tracker",
            "dictionary.lanes": [4, 8, 16],
            "dictionary.engines": [1, 2],
            "core.vote.counter_lanes": [1, 2, 4],
        },
    ),
]


@dataclass(frozen=True)
class Routed:
    area: int
    meets: bool  # All that the job asks, at the routed clock.


class Router:
    """Remembers each result by the Verilog and the target, so that new estimates need no new routes."""

    def __init__(self, bench: Bench, cache: Path) -> None:
        self.bench = bench
        self.cache = cache

    def report_of(self, options: Sequence[str], target: str) -> str:
        folder = self.bench.folder / "hardware"
        shutil.rmtree(folder, ignore_errors=True)
        self.bench.tapline("rtl", *options, "-o", folder, repeats=1)
        sources = [folder / name for name in [*(folder / "design.f").read_text().split(), "synth.ys"]]
        digest = hashlib.sha256(b"".join([target.encode(), *(path.read_bytes() for path in sources)]))
        kept = self.cache / digest.hexdigest()
        if not kept.exists():
            print("routing", *options, file=sys.stderr)
            command = [str(self.bench.program), "rtl", *options, "--route"]
            done = subprocess.run(command, cwd=self.bench.folder, capture_output=True, text=True)
            require("RAM blocks" in done.stdout, f"nextpnr counts the cells: {done.stderr}")
            kept.write_text(done.stdout)
        return kept.read_text()

    def route(self, job: Job, point: Json) -> Routed:
        report = self.report_of(shlex.split(point["command"])[2:], job.target)
        cells, blocks, megahertz = (
            float(found[1].replace(",", ""))
            if (found := re.search(rf"(?m)^{title} +([\d.,]+)", report))
            else 0
            for title in ("logic cells", "RAM blocks", "clock, MHz")
        )
        rate = point["steps_per_second"] * megahertz / point["clock_mhz"]
        return Routed(
            round(cells + CELLS_PER_RAM_BLOCK * blocks),
            rate >= job.rate and point["accuracy"] >= job.accuracy,
        )


def winner_of(results: Json) -> Json:
    require(results["cheapest"] is not None, "some design meets the goal")
    found: Json = next(point for point in results["points"] if point["set"] == results["cheapest"])
    return found


def compare(bench: Bench, router: Router, job: Job) -> tuple[list[str], list[str], bool]:
    """A row about the sweep, one about the search, and whether both meet their targets."""
    config = bench.write(f"{job.name}.yaml", {"topology": "mann", **job.config}).name
    goal = {"accuracy": job.accuracy, "require": {"fits": True, "steps_per_second": job.rate}}
    small = bench.write("small.yaml", {"base": config, "target": job.target, "vary": job.vary, **goal})
    sweep = bench.tapline("sweep", small, "-o", job.name, "--json", repeats=1).json()
    routes = [router.route(job, point) for point in sweep["points"]]
    smallest = min(route.area for route in routes if route.meets)

    def against_smallest(route: Routed) -> tuple[str, bool]:
        excess = route.area / smallest - 1
        met = route.meets and excess <= MOST_EXCESS
        return marked(f"{route.area:,} ({excess:+.1%}){'' if route.meets else ', but misses'}", met), met

    picked, sweep_met = against_smallest(router.route(job, winner_of(sweep)))
    asked = [
        "search",
        config,
        "--target",
        job.target,
        "--accuracy",
        str(job.accuracy),
        "--rate",
        str(job.rate),
    ]
    done = subprocess.run(
        [bench.program, *asked, "--json"], cwd=bench.folder, capture_output=True, text=True, check=True
    )
    designs, simulations, whole = (
        int(text.replace(",", "")) for text in re.findall(r"\d[\d,]*", done.stderr)
    )
    best = winner_of(json.loads(done.stdout))
    grid = bench.write("grid.yaml", bench.tapline(*asked, "--grid", repeats=1).stdout)
    of_grid = winner_of(bench.tapline("sweep", grid, "-o", f"{job.name}-grid", "--json", repeats=1).json())
    found, search_met = against_smallest(router.route(job, best))
    is_quick, is_best = simulations <= MOST_SIMULATED * designs, best["area"] == of_grid["area"]
    return (
        [
            f"{job.name}: {job.accuracy:.0%}, {job.rate:,} steps/s on `{job.target}`",
            str(len(routes)),
            str(sum(route.meets for route in routes)),
            f"{smallest:,}",
            picked,
        ],
        [
            job.name,
            f"{designs:,}",
            marked(f"{simulations} ({simulations / designs:.1%})", is_quick),
            str(whole),
            marked(f"{best['area'] / of_grid['area'] - 1:+.1%}", is_best),
            found,
        ],
        sweep_met and search_met and is_quick and is_best,
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.choices", description=__doc__)
    parser.add_argument("--cache", type=Path, default=ROOT / "build/routes", help="keeps the routed results")
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/bin/tapline")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="tapline-choices-") as folder:
        bench = Bench(arguments.program.resolve(), Path(folder))
        np.save(bench.folder / "grey.npy", np.random.RandomState(1).randint(0, 256, (16, 3, 4), np.uint8))
        rows = [compare(bench, Router(bench, arguments.cache), job) for job in JOBS]
    sweeps = ["job", "designs", "that meet it", "smallest, routed", "the sweep's choice, routed"]
    searches = ["job", "grid", "simulations", "of the whole script", "area against the grid's best", "routed"]
    print(table(sweeps, [row[0] for row in rows]), table(searches, [row[1] for row in rows]), sep="\n\n")
    return int(not all(row[2] for row in rows))


if __name__ == "__main__":
    sys.exit(main())
