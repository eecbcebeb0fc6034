"""Runs every system on the same work, and rewrites the tables of docs/systems.md."""

import itertools
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness import ROOT, Bench
from bench.papers import FONT, SEQUENCES, learn_cycles
from bench.rows import table

PAGE = ROOT / "docs/systems.md"
VIDEO = "/usr/share/doc/opencv-doc/examples/data/vtest.avi"
NOISES = (0, 0.05, 0.1, 0.15, 0.2)
LENGTHS = (10, 30, 100, 300)
TUNING_SEED, MEASURING_SEED = 2, 1

Settings = Mapping[str, object]


@dataclass(frozen=True)
class System:
    topology: str
    fixed: Settings = field(default_factory=dict)
    grid: Mapping[str, Sequence[object]] = field(default_factory=dict)  # Of equals, the first is chosen.

    def label(self) -> str:
        return ", ".join([f"`{self.topology}`", *([spelled(self.fixed)] if self.fixed else [])])


@dataclass(frozen=True)
class Work:
    name: str
    learn: list[dict[str, object]]
    rounds: int  # Times that every position is cued, at each level of noise.
    with_cost: bool = True


THRESHOLDS = {"vote.threshold": (0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.65)}
RIDGES = {"net.ridge": (4, 1, 16)}
DYNAMICS = {"networks": (1, 3), "vote.lambda": (1.2, 2, 8), "vote.tau": (1, 4)}
SYSTEMS = (
    System("mann"),
    System("tagged"),
    System("tracker"),
    System("coded"),
    System("rate_independent"),
    System("dystal"),
    System("dystal", {"net.scaled": "true"}),
    System("focpn", grid={"net.neurons": (16, 128)}),
    System("backprop", grid={"net.hidden": (32, 128, 256), "net.jitter": (0.05, 0.1)}),
    System("hopfield"),
    System("hopfield", {"net.rule": "hebb"}),
    System("fukushima", grid=THRESHOLDS),
    System("fukushima", {"net.rule": "projection"}, THRESHOLDS | RIDGES),
    System("delayed_hopfield", grid=THRESHOLDS | DYNAMICS),
    System("delayed_hopfield", {"net.rule": "projection"}, RIDGES | DYNAMICS),
)
WORKS = (
    Work("twenty", learn_cycles(SEQUENCES), 10),
    Work("two", learn_cycles(SEQUENCES[:2]), 10, with_cost=False),
    Work("referee", [{"learn": "REFEREE", "end": "open"}], 25),
)


def spelled(settings: Settings) -> str:
    return " ".join(f"{key.split('.')[-1]}={value}" for key, value in settings.items())


def run(bench: Bench, system: System, settings: Settings, config: Settings) -> Any:  # noqa: ANN401 - a result
    path = bench.write(
        "config.yaml", {"topology": system.topology, "set": {**system.fixed, **settings}, **config}
    )
    return bench.tapline("run", path, "--json", repeats=1).json()


def trial(work: Work, rounds: int, seed: int) -> Settings:
    cues = [{"evaluate": "all", "noise": noise, "steps": 9} for noise in NOISES for _ in range(rounds)]
    return {"patterns": FONT, "seed": seed, "script": work.learn + cues}


def tuned(bench: Bench, system: System, work: Work) -> Settings:
    """The point of the grid with the most right recalls, on other noise than the table's."""
    points = [
        dict(zip(system.grid, values, strict=True)) for values in itertools.product(*system.grid.values())
    ]
    config = trial(work, work.rounds // 10, TUNING_SEED)

    def right(point: Settings) -> int:
        return sum(entry["right"] for entry in run(bench, system, point, config)["evaluations"])

    return max(points, key=right) if system.grid else {}


def outcomes(evaluations: Sequence[Mapping[str, int]]) -> str:
    total: Counter[str] = Counter()
    for entry in evaluations:
        total.update(
            right=entry["right"], wrong=entry["wrong"], declined=entry["ambiguous"] + entry["unknown"]
        )
    return "/".join(map(str, total.values()))


def recall_tables(bench: Bench, work: Work) -> str:
    accuracy, cost = [], []
    for system in SYSTEMS:
        print(work.name, system.label(), file=sys.stderr)
        settings = tuned(bench, system, work)
        result = run(bench, system, settings, trial(work, work.rounds, MEASURING_SEED))
        entries = result["evaluations"]
        levels = [entries[at : at + work.rounds] for at in range(0, len(entries), work.rounds)]
        accuracy.append([system.label(), *map(outcomes, levels), spelled(settings)])

        modules = result["modules"]
        counts = next(module["statistics"] for name, module in modules.items() if "net" in name)
        figures = (
            counts["updates"] // counts["pairs"] if "updates" in counts else 1,
            sum(module["stored_bits"] for module in modules.values()),
            result["cycles"] - sum(entry["cycles"] for entry in entries),
            round(result["recalling"]["mean_cycles"]),
        )
        cost.append([system.label(), *(f"{figure:,}" for figure in figures)])
    text = table(["system", *(f"{noise:.0%} noise" for noise in NOISES), "tuned to"], accuracy)
    headings = ["system", "presentations", "stored bits", "cycles to learn", "cycles a recall step"]
    return f"{text}\n\n{table(headings, cost)}" if work.with_cost else text


def capacity_table(bench: Bench) -> str:
    def cell(system: System, length: int) -> str:
        script = [
            {"learn": list(range(length)), "cyclic": True},
            {"evaluate": "all", "noise": 0.05, "steps": 9},
        ]
        config = {"patterns": {"random": {"size": "11x11", "active": 60}}, "script": script}
        return outcomes(run(bench, system, {}, config)["evaluations"])

    rows = [[system.label(), *(cell(system, length) for length in LENGTHS)] for system in SYSTEMS]
    return table(["system", *(f"{length} frames" for length in LENGTHS)], rows)


def video_table(bench: Bench) -> str:
    bench.peer(
        "ffmpeg", "-i", VIDEO, "-vf", "scale=64:48", "-pix_fmt", "gray", "-f", "rawvideo", "raw", repeats=1
    )
    frames = np.fromfile(bench.folder / "raw", np.uint8).reshape(-1, 48, 64)
    np.save(bench.folder / "video.npy", frames)

    def cell(topology: str, speed: float, hold: str) -> str:
        cues = [
            [start + int(speed * (step + number % 2)) for step in range(8)]
            for number, start in enumerate(range(0, len(frames) - 20, 8))
        ]
        script: list[Settings] = [{"learn": list(range(len(frames)))}]
        script += [{"recall": cue, "noise": 0.05, "hold": hold, "steps": 3} for cue in cues]
        result = run(bench, System(topology), {}, {"patterns": {"file": "video.npy"}, "script": script})
        counts = Counter(right=0, wrong=0, declined=0)
        for cue, recall in zip(cues, result["recalls"], strict=True):
            output, wanted = recall["output"], [str(cue[-1] + step) for step in (1, 2, 3)]
            misplaced = output != wanted[: len(output)] or recall["stop"] == "end"
            counts["wrong" if misplaced else "right" if output == wanted else "declined"] += 1
        return "/".join(map(str, counts.values()))

    paces = {"as learned": (1, "1"), "held": (1, "1..3"), "fast": (1.5, "1"), "fast and held": (1.5, "1..3")}
    rows = [
        [f"`{topology}`", *(cell(topology, *pace) for pace in paces.values())]
        for topology in ("mann", "rate_independent")
    ]
    return table(["system", *paces], rows)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="tapline-systems-") as folder:
        bench = Bench(ROOT / "build/release/bin/tapline", Path(folder))
        tables = {work.name: recall_tables(bench, work) for work in WORKS} | {
            "capacity": capacity_table(bench),
            "video": video_table(bench),
        }
    page = re.sub(
        r"(<!-- (\w+) -->\n).*?(<!-- /\2 -->)",
        lambda found: f"{found[1]}\n{tables[found[2]]}\n\n{found[3]}",
        PAGE.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
