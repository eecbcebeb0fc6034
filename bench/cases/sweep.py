"""Sweeps: two jobs against one, a point against a lone run, and 10,000 points against 1,000."""

import shutil
import time
from collections.abc import Iterator
from dataclasses import replace

from bench.harness import ROOT, Bench, require
from bench.rows import Limit, Ratio, Row


def sweep_seconds(bench: Bench, base: str, networks: int, seeds: int, jobs: int, repeats: int) -> float:
    """Into an empty folder, from start to exit: checking the points and writing the report are included."""
    vary = {"networks": f"3..{networks + 2}", "seed": f"1..{seeds}"}
    sweep = bench.write("sweep.yaml", {"base": str(ROOT / "configs" / base), "vary": vary})
    times = []
    for _ in range(repeats):
        run = bench.tapline("sweep", sweep, "-o", "out", "--jobs", str(jobs), repeats=1)
        require(f": {networks * seeds:,} ok" in run.stdout, "every point is ok")
        shutil.rmtree(bench.folder / "out")
        times.append(run.seconds)
    return min(times)


def against_lone_runs(bench: Bench, base: str, seeds: int) -> Row:
    config = ROOT / "configs" / base
    lone = sum(
        bench.tapline("run", config, "--set", f"seed={seed}", "--json").seconds
        for seed in range(1, seeds + 1)
    )
    ratio = sweep_seconds(bench, base, 1, seeds, jobs=1, repeats=3) / lone
    return Limit(f"a point of {base}, against a lone run of it", ratio, "x", 1.2)


def measure(bench: Bench) -> Iterator[Row]:
    # Only the wall clock shows what a second core gains.
    wall = replace(bench, clock=time.perf_counter)
    for seeds in (25, 250):
        one, two = (sweep_seconds(wall, "tongue-twister.yaml", 8, seeds, jobs, repeats=2) for jobs in (1, 2))
        yield Ratio("a sweep with 2 jobs; points", f"{8 * seeds:,}", two, "1 job", one, 1.8)

    yield against_lone_runs(bench, "referee.yaml", 100)
    yield against_lone_runs(bench, "tongue-twister.yaml", 50)

    few = sweep_seconds(bench, "referee.yaml", 4, 250, jobs=2, repeats=2) / 1_000
    many = sweep_seconds(bench, "referee.yaml", 4, 2_500, jobs=2, repeats=1) / 10_000
    yield Limit("time per point among 10,000, against that among 1,000", many / few, "x", 1.1)
