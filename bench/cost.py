"""Checks the estimates against the tools, on random designs that no calibration has seen.

python3 -m bench.cost [--designs 42] [--seed 1] [--targets NAME...] [--cache DIR] [--jobs N]
"""

import argparse
import functools
import json
import random
import statistics
import string
import struct
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.harness import ROOT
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
FAMILIES = ("mann", "coded mann", "tracker", "coded tracker", "tagged", "aligner", "coded tagged")

Settings = dict[str, object]


def search_settings(draw: random.Random, prefix: str, *, grey: bool, ratios: bool) -> Settings:
    """Left out as too slow to synthesise: Pearson or cosine on grey, and weights of 3, 5, 6 or 7 bits."""
    others = ["euclidean"] if grey else ["pearson", "pearson", "cosine", "euclidean"]
    similarity = draw.choice(["manhattan"] * 2 + (others if ratios else []))
    settings: Settings = {
        "similarity": similarity,
        "recall_threshold": draw.choice([0.5, 0.5, 0.7, 0.8, 1]),
        "lanes": draw.choice([1, 2, 4, 6] if grey else [2, 4, 5, 8, 12, 16, 16, 24]),
        "engines": draw.choice([1, 1, 2, 3]) if similarity == "manhattan" else 1,
        "pipeline": draw.choice([4, 5, 8, 8, 10, 15]),
        "weight_bits": draw.choice([8, 8, 8, 8, 4, 2]),
    }
    return {f"{prefix}.{key}": value for key, value in settings.items()}


def design_settings(draw: random.Random, family: str, *, grey: bool) -> Settings:
    if family == "aligner":
        return {
            "networks": draw.choice([1, 1, 2, 4]),
            "align.lanes": draw.choice([1, 2, 3]),
            "align.cost_bits": draw.choice([12, 16, 24, 28]),
        }
    core = family.split()[-1]
    coded = core != family
    settings = search_settings(draw, "dictionary" if coded else "net", grey=grey, ratios=core == "mann")
    inner = "core." if coded else ""
    if coded:
        settings["core"] = core
    else:
        settings |= {key: draw.choice([2, 4, 5, 8, 16, 16]) for key in ("line.bus", "net.bus", "vote.lanes")}
    if core != "tracker":
        most = 4 if coded else 2 if settings["net.similarity"] == "manhattan" and not grey else 1
        settings["delays"] = sorted(draw.sample(range(1, 7), draw.randint(1, most)))
    if core != "mann":
        settings[f"{inner}vote.counter_lanes"] = draw.choice([2, 3, 4, 8, 16, 16])
    if family == "mann" and draw.random() < 1 / 3:
        settings |= {"net.when_full": "evict", "net.capacity": draw.randint(6, 20)}
    return settings


def write_design(folder: Path, seed: int, number: int) -> str:
    """Writes config.yaml, and returns a title. Sizes follow from what the script learns."""
    draw = random.Random(f"{seed} {number}")
    family = FAMILIES[number % len(FAMILIES)]
    grey = number % 3 == 1 or (family == "aligner" and number % 3 == 2)
    by_words = family.startswith("coded") or family == "aligner"
    binary_pixels, grey_pixels = ((20, 300), (8, 50)) if by_words else ((10, 50), (4, 8))
    pixels = draw.randint(*(grey_pixels if grey else binary_pixels))
    frames = draw.randint(8, 60)
    shades = range(256) if grey else (0, 255)
    data = bytes(draw.choice(shades) for _ in range(frames * pixels))
    (folder / "frames.idx").write_bytes(struct.pack(">4B3I", 0, 0, 8, 3, frames, 1, pixels) + data)

    sequences = [draw.choices(range(frames), k=draw.randint(6, 40)) for _ in range(draw.randint(2, 5))]
    labelled = family == "aligner" and draw.random() < 1 / 2
    script: list[Settings] = [
        {"learn": sequence} | ({"label": label} if labelled else {})
        for sequence, label in zip(sequences, string.ascii_lowercase, strict=False)
    ]
    script.append({"classify" if labelled else "recall": sequences[0][:5]})
    config = {
        "topology": family.split()[0],
        "set": design_settings(draw, family, grey=grey),
        "word_bits": draw.choice([8, 8, 8, 16]),
        "patterns": {"file": "frames.idx"},
        "script": script,
    }
    (folder / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    return f"{family}, {pixels} {'grey' if grey else 'binary'} pixels"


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
    parser.add_argument("--designs", type=int, default=42)
    parser.add_argument("--seed", type=int, default=1)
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
