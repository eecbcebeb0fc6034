"""Checks the estimates against the tools, on random designs that no calibration has seen.

python3 -m bench.cost [--designs 42] [--seed 1] [--targets NAME...] [--cache DIR] [--jobs N]
"""

import argparse
import hashlib
import json
import random
import re
import shutil
import statistics
import string
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.harness import ROOT, Argument, BenchError

LIBERTY = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
DEVICES = {"ice40-hx8k": ("--hx8k", "ct256"), "ice40-up5k": ("--up5k", "sg48")}
TARGETS = (*DEVICES, "osu018", "xc7a200t")
FAMILIES = ("mann", "coded mann", "tracker", "coded tracker", "tagged", "aligner", "coded tagged")

Settings = dict[str, object]
Figures = dict[str, float]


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


def output_of(folder: Path, *command: Argument) -> str:
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise BenchError(f"{command[0]} failed in {folder}:\n{run.stderr}")
    return run.stdout


def number_after(label: str, text: str) -> float:
    found = re.search(label + r"\s*([-+.\de]+)", text)
    if not found:
        raise BenchError(f"no '{label}' in:\n{text}")
    return float(found[1])


def route(folder: Path, target: str) -> Figures:
    """A design that does not fit has no clock."""
    device, package = DEVICES[target]
    log = folder / f"{target}.log"
    if not log.exists():
        command = [
            "nextpnr-ice40",
            device,
            "--package",
            package,
            "--json",
            "synth.json",
            "--timing-allow-fail",
        ]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        log.write_text(run.stderr, encoding="utf-8")
    text = log.read_text(encoding="utf-8")
    figures = {
        "logic_cells": number_after("ICESTORM_LC:", text),
        "ram_blocks": number_after("ICESTORM_RAM:", text),
    }
    if "Program finished normally" in text:
        figures["clock_mhz"] = float(re.findall(r"Max frequency for clock .*: ([\d.]+) MHz", text)[-1])
    return figures


def count_primitives(folder: Path) -> Figures:
    cells = json.loads((folder / "synth_cells.json").read_text(encoding="utf-8"))["design"][
        "num_cells_by_type"
    ]
    return {
        "logic_cells": sum(count for name, count in cells.items() if name.startswith(("LUT", "SRL"))),
        "ram_blocks": cells.get("RAMB18E1", 0) + 2 * cells.get("RAMB36E1", 0),
    }


def time_cells(folder: Path, estimate: Figures) -> Figures:
    """OpenSTA reads no waveform, so it is given the run's clock and activity."""
    period = 1000 / estimate["clock_mhz"]
    (folder / "check.tcl").write_text(
        f"""read_liberty cells.lib; read_verilog synth.v; link_design tapline_stream
create_clock -name clk -period {period} [get_ports clk]
set_input_delay 0 -clock clk [delete_from_list [all_inputs] [get_ports clk]]
set_output_delay 0 -clock clk [all_outputs]
report_worst_slack -digits 4
set_power_activity -global -activity {estimate["activity"]}
report_power -digits 5
""",
        encoding="utf-8",
    )
    report = output_of(folder, "sta", "-no_init", "-no_splash", "-exit", "check.tcl")
    return {
        "logic_area_um2": number_after(
            "tapline_stream':", (folder / "synth_area.txt").read_text(encoding="utf-8")
        ),
        "clock_mhz": 1000 / (period - number_after("worst slack", report)),
        "logic_power_mw": 1000 * number_after(r"\nTotal(?: +\S+){3} ", report),
    }


@dataclass(frozen=True)
class Checker:
    program: Path
    cache: Path
    seed: int

    def synthesised(self, export: Path) -> Path:
        """The cache's folder for this Verilog and script."""
        names = [*(export / "design.f").read_text(encoding="utf-8").split(), "synth.ys"]
        folder = (
            self.cache / hashlib.sha256(b"".join((export / name).read_bytes() for name in names)).hexdigest()
        )
        if not folder.exists():
            (export / "cells.lib").symlink_to(LIBERTY)
            output_of(export, "yosys", "-q", "-s", "synth.ys")
            shutil.move(export, folder)
        return folder

    def check(self, number: int, target: str) -> tuple[str, dict[str, tuple[float, float]]]:
        """A title, and each figure as estimated and as measured."""
        with tempfile.TemporaryDirectory(dir=self.cache) as scratch:
            folder = Path(scratch)
            title = write_design(folder, self.seed, number)
            design = ("config.yaml", "--set", f"target={target}")
            estimate = json.loads(output_of(folder, self.program, "run", *design, "--json"))["hardware"]
            output_of(folder, self.program, "rtl", *design, "--untrained", "-o", "export")
            synthesis = self.synthesised(folder / "export")
        if target in DEVICES:
            measured = route(synthesis, target)
        else:
            measured = time_cells(synthesis, estimate) if target == "osu018" else count_primitives(synthesis)
        return title, {name: (estimate[name], value) for name, value in measured.items()}


def summary_row(target: str, name: str, pairs: list[tuple[float, float]]) -> str:
    if name == "ram_blocks":
        exact = sum(estimated == measured for estimated, measured in pairs)
        return f"| {target} | `{name}` | {len(pairs)} | exact in {exact} | |"
    errors = [abs(estimated / measured - 1) for estimated, measured in pairs]
    return f"| {target} | `{name}` | {len(pairs)} | {statistics.mean(errors):.1%} | {max(errors):.1%} |"


def check_target(checker: Checker, target: str, designs: int, jobs: int) -> list[str]:
    """Prints each design, and returns the rows of the summary."""
    pairs: dict[str, list[tuple[float, float]]] = {}
    with ThreadPoolExecutor(jobs) as pool:
        for number, (title, figures) in enumerate(
            pool.map(checker.check, range(designs), [target] * designs)
        ):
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
    options.cache.mkdir(parents=True, exist_ok=True)
    checker = Checker(options.program.resolve(), options.cache.resolve(), options.seed)
    rows = ["| target | figure | designs | mean error | worst |", "|---|---|---|---|---|"]
    for target in options.targets:
        rows += check_target(checker, target, options.designs, options.jobs)
    print("\n".join(rows))


if __name__ == "__main__":
    main()
