"""Runs every system on the same work, and prints the tables behind the conclusions of docs/systems.md.

A cell of the form 97/2/1 counts the recalls that were right, wrong and declined.
"""

import argparse
import itertools
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness import ROOT, Bench
from bench.papers import FONT, SEQUENCES, learn_cycles
from bench.rows import table

VIDEO = "/usr/share/doc/opencv-doc/examples/data/vtest.avi"
NOISES = (0, 0.05, 0.1, 0.15, 0.2)
LENGTHS = (10, 30, 100, 300)
TUNING_SEED, MEASURING_SEED = 2, 1

Settings = Mapping[str, object]


@dataclass(frozen=True)
class System:
    topology: str
    fixed: Settings = field(default_factory=dict)
    grid: Mapping[str, Sequence[object]] = field(default_factory=dict)  # To tune; the first wins a tie.

    def label(self) -> str:
        return ", ".join([f"`{self.topology}`", *([describe(self.fixed)] if self.fixed else [])])


@dataclass(frozen=True)
class Work:
    learn: list[dict[str, object]]
    rounds: int  # How often every position is cued at each level of noise.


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


def describe(settings: Settings) -> str:
    return " ".join(f"{key.split('.')[-1]}={value}" for key, value in settings.items())


def run(bench: Bench, system: System, settings: Settings, config: Settings) -> Any:  # noqa: ANN401 - a result
    path = bench.write(
        "config.yaml", {"topology": system.topology, "set": {**system.fixed, **settings}, **config}
    )
    return bench.tapline("run", path, "--json", repeats=1).json()


def noisy_recalls(work: Work, rounds: int, seed: int) -> Settings:
    cues = [{"evaluate": "all", "noise": noise, "steps": 9} for noise in NOISES for _ in range(rounds)]
    return {"patterns": FONT, "seed": seed, "script": work.learn + cues}


def tuned(bench: Bench, system: System, work: Work) -> Settings:
    """The grid's settings with the most right recalls, under other noise than the tables measure."""
    points = [
        dict(zip(system.grid, values, strict=True)) for values in itertools.product(*system.grid.values())
    ]
    config = noisy_recalls(work, work.rounds // 10, TUNING_SEED)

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
    recall, learning = [], []
    for system in SYSTEMS:
        print("running", system.label(), file=sys.stderr)
        settings = tuned(bench, system, work)
        result = run(bench, system, settings, noisy_recalls(work, work.rounds, MEASURING_SEED))
        entries = result["evaluations"]
        levels = [entries[at : at + work.rounds] for at in range(0, len(entries), work.rounds)]
        modules = result["modules"]
        stored_bits = sum(module["stored_bits"] for module in modules.values())
        step_cycles = round(result["recalling"]["mean_cycles"])
        recall.append([system.label(), *map(outcomes, levels), f"{stored_bits:,}", f"{step_cycles:,}"])

        counts = next(module["statistics"] for name, module in modules.items() if "net" in name)
        presentations = counts["updates"] // counts["pairs"] if "updates" in counts else 1
        learning_cycles = result["cycles"] - sum(entry["cycles"] for entry in entries)
        learning.append([system.label(), describe(settings), f"{presentations:,}", f"{learning_cycles:,}"])
    noises = [f"{noise:.0%} noise" for noise in NOISES]
    return "\n\n".join(
        [
            table(["system", *noises, "stored bits", "cycles per recall step"], recall),
            table(["system", "tuned to", "presentations", "cycles to learn"], learning),
        ]
    )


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


# By the name on the command line: a heading, and what measures the tables under it.
PARTS: dict[str, tuple[str, Callable[[Bench], str]]] = {
    "twenty": ("The 20 sequences", partial(recall_tables, work=Work(learn_cycles(SEQUENCES), 10))),
    "two": ("Fukushima's two sequences", partial(recall_tables, work=Work(learn_cycles(SEQUENCES[:2]), 10))),
    "referee": ("REFEREE", partial(recall_tables, work=Work([{"learn": "REFEREE", "end": "open"}], 25))),
    "capacity": ("Capacity", capacity_table),
    "video": ("Slow video", video_table),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev systems", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/bin/tapline")
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"there is no part '{unknown[0]}'; choose from {', '.join(PARTS)}")

    print("Each cell of three numbers counts the recalls that were right/wrong/declined.")
    with tempfile.TemporaryDirectory(prefix="tapline-systems-") as folder:
        bench = Bench(options.program.resolve(), Path(folder))
        for name in options.parts or PARTS:
            heading, measure = PARTS[name]
            print(f"\n## {heading}\n\n{measure(bench)}", flush=True)


if __name__ == "__main__":
    main()
