"""Holds the choices of `tapline sweep` and `tapline search` against place and route.

Every design of three small sweeps is routed, which takes about ten minutes. Run it from the repository:
python3 -m bench.choices [--grid]. A figure that misses its target is bold, and gives exit status 1.
"""

import argparse
import csv
import json
import re
import shlex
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
from bench.synthesis import Synthesis

BLOCK_CELLS = {"RAM blocks": 16, "DSP blocks": 32}  # As `area` counts them.
MOST_EXCESS = 0.05
MOST_SIMULATED = 0.1
OTHER_RATES = 20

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
        0.9,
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
                {"learn": {"range": "0..7"}, "cyclic": True},
                {"evaluate": "all", "cue_length": 3, "gaussian": 20},
            ],
        },
        "ice40-hx8k",
        0.9,
        1_000_000,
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
    rate: float  # At the routed clock. 0 if it does not fit, or is not accurate enough.


def routed(synthesis: Synthesis, bench: Bench, job: Job, point: Json) -> Routed:
    figures = synthesis.measure(bench.folder, shlex.split(point["command"])[2:], "--route")
    area = figures["logic cells"] + sum(cells * figures.get(name, 0) for name, cells in BLOCK_CELLS.items())
    rate = point["steps_per_second"] * figures.get("clock, MHz", 0) / point["clock_mhz"]
    return Routed(round(area), rate if point["accuracy"] >= job.accuracy else 0)


def winner_of(results: Json) -> Json | None:
    return next((point for point in results["points"] if point["set"] == results["cheapest"]), None)


def excess_of(route: Routed, routes: Sequence[Routed], rate: float) -> float:
    """Its area over that of the smallest design that has the rate."""
    return route.area / min(other.area for other in routes if other.rate >= rate) - 1


def is_good(route: Routed, routes: Sequence[Routed], rate: float) -> bool:
    return route.rate >= rate and excess_of(route, routes, rate) <= MOST_EXCESS


def judged(route: Routed | None, job: Job, routes: Sequence[Routed]) -> str:
    if route is None:
        return marked("none", False)
    remark = "" if route.rate >= job.rate else f", but only {route.rate:,.0f} steps/s"
    text = f"{route.area:,} ({excess_of(route, routes, job.rate):+.1%}){remark}"
    return marked(text, is_good(route, routes, job.rate))


def at_other_rates(bench: Bench, job: Job, points: Sequence[Json], routes: Sequence[Routed]) -> str:
    """One rate may be lucky, so the sweep chooses again over the whole range that its designs reach."""
    reached = [route.rate for route in routes if route.rate > 0]
    counts = {"good": 0, "too large": 0, "too slow": 0, "none": 0}
    for rate in np.geomspace(0.9 * min(reached), 0.99 * max(reached), OTHER_RATES):
        options = ["-o", job.name, "--collect", "--json", "--require", f"steps_per_second={rate}"]
        chosen = bench.tapline("sweep", *options, repeats=1).json()["cheapest"]
        route = next(
            (route for point, route in zip(points, routes, strict=True) if point["set"] == chosen), None
        )
        if route is None:
            counts["none"] += 1
        elif route.rate < rate:
            counts["too slow"] += 1
        else:
            counts["good" if is_good(route, routes, rate) else "too large"] += 1
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count > 0)


def sweep_row(bench: Bench, synthesis: Synthesis, job: Job, config: str) -> tuple[list[str], list[Routed]]:
    goal = {"accuracy": job.accuracy, "require": {"fits": True, "steps_per_second": job.rate}}
    small = bench.write("small.yaml", {"base": config, "target": job.target, "vary": job.vary, **goal})
    sweep = bench.tapline("sweep", small, "-o", job.name, "--json", repeats=1).json()
    routes = [routed(synthesis, bench, job, point) for point in sweep["points"]]
    winner = winner_of(sweep)
    return [
        f"{job.name}: {job.accuracy:.0%}, {job.rate:,} steps/s, `{job.target}`",
        str(len(routes)),
        f"{min(route.area for route in routes if route.rate >= job.rate):,}",
        judged(routed(synthesis, bench, job, winner) if winner else None, job, routes),
        at_other_rates(bench, job, sweep["points"], routes),
    ], routes


def against_grid(bench: Bench, job: Job, asked: Sequence[str], best: Json | None) -> str:
    grid = bench.write("grid.yaml", bench.tapline(*asked, "--grid", repeats=1).stdout)
    bench.tapline("sweep", grid, "-o", f"{job.name}-grid", repeats=1)
    with (bench.folder / f"{job.name}-grid/means.csv").open(encoding="utf-8") as means:
        least = next((float(row["area"]) for row in csv.DictReader(means) if row["cheapest"] == "1"), None)
    area = best["area"] if best else None
    return marked(f"{area / least - 1:+.1%}" if area and least else "none", area == least)


def search_row(
    bench: Bench, synthesis: Synthesis, job: Job, routes: Sequence[Routed], *, sweeps_grid: bool
) -> list[str]:
    asked = [
        "search",
        f"{job.name}.yaml",
        f"--target={job.target}",
        f"--accuracy={job.accuracy}",
        f"--rate={job.rate}",
    ]
    command = [str(bench.program), *asked, "--json"]
    done = subprocess.run(command, cwd=bench.folder, capture_output=True, text=True)
    require(" simulations, " in done.stderr, f"the search runs: {done.stderr}")
    designs, runs, whole = (int(text.replace(",", "")) for text in re.findall(r"\d[\d,]*", done.stderr))
    best = winner_of(json.loads(done.stdout))
    return [
        job.name,
        f"{designs:,}",
        marked(f"{runs} ({runs / designs:.1%})", runs <= MOST_SIMULATED * designs),
        str(whole),
        against_grid(bench, job, asked, best) if sweeps_grid else "-",
        judged(routed(synthesis, bench, job, best) if best else None, job, routes),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.choices", description=__doc__)
    parser.add_argument(
        "--cache", type=Path, default=ROOT / "build/cost-check", help="keeps the tools' results"
    )
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/bin/tapline")
    parser.add_argument("--grid", action="store_true", help="also sweep all that each search chose from")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tapline-choices-") as folder:
        bench = Bench(arguments.program.resolve(), Path(folder))
        np.save(bench.folder / "grey.npy", np.random.RandomState(1).randint(0, 256, (8, 2, 4), np.uint8))
        synthesis = Synthesis(bench.program, arguments.cache.resolve())
        sweeps, searches = [], []
        for job in JOBS:
            config = bench.write(f"{job.name}.yaml", {"topology": "mann", **job.config}).name
            row, routes = sweep_row(bench, synthesis, job, config)
            sweeps.append(row)
            searches.append(search_row(bench, synthesis, job, routes, sweeps_grid=arguments.grid))
    of_sweeps = ["job", "designs", "smallest, routed", "the choice, routed", f"at {OTHER_RATES} other rates"]
    of_searches = ["job", "grid", "simulations", "of the whole script", "against the grid's best", "routed"]
    text = f"{table(of_sweeps, sweeps)}\n\n{table(of_searches, searches)}"
    print(text)
    return int("**" in text)


if __name__ == "__main__":
    sys.exit(main())
