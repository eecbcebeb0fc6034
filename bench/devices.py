"""Measures the hardware of docs/figures.md, with Yosys, nextpnr and Verilator."""

import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.configs import frames_from
from bench.data import fashion_file
from bench.harness import ROOT, Bench, cpu_seconds, require
from bench.papers import FONT
from bench.parallel_designs import parallel_designs
from bench.rows import table

Figure = tuple[str, str]
LICENCE = Path("/usr/share/common-licenses/GPL-3")
TRACKER = {"topology": "coded", "set": {"core": "tracker"}}


def after(label: str, report: str) -> str:
    found = re.search(rf"{label}\s+([\d.,]+)", report)
    require(found is not None, f"the report has '{label}'")
    return found[1] if found else ""


def routed(report: str) -> str:
    return (
        f"{after('logic cells', report)} logic cells, {after('RAM blocks', report)} RAM blocks, "
        f"{after('clock, MHz', report)} MHz, "
        f"at most {after('a recall step takes', report)} cycles per recall step"
    )


def paper(bench: Bench) -> Iterator[Figure]:
    settings = ("--set", "topology=coded", "--set", "target=ice40-hx1k")
    report = bench.tapline("rtl", ROOT / "configs/paper-1999.yaml", *settings, "--route", repeats=1).stdout
    yield "the 1999 experiment on an HX1K", routed(report)


def text_config(bench: Bench, characters: int | None, *, learn: bool = True, recall: bool = True) -> Path:
    text = " ".join(LICENCE.read_text(encoding="utf-8").split())[:characters]
    script: list[object] = [{"learn": text}] if learn else []
    if recall:
        script.append({"recall": text[:40], "noise": 0.05, "expect": text[40:], "expect_stop": "end"})
    return bench.write("config.yaml", {**TRACKER, "patterns": FONT, "script": script})


def bits(bench: Bench) -> Iterator[Figure]:
    script = [{"learn": frames_from(0, 8000)}]
    config = bench.write(
        "config.yaml", {**TRACKER, "patterns": {"random": {"size": 100, "active": 5}}, "script": script}
    )
    stored = bench.tapline("run", config, "--json", repeats=1).json()["total"]["stored_bits"]
    yield "8,000 distinct frames of 100 bits", f"{stored / 8000:.1f} bits each"

    result = bench.tapline("run", text_config(bench, None), "--json", repeats=1).json()
    recall = result["recalls"][0]
    steps = len(recall["output"])
    yield "the GPL-3", f"{result['total']['stored_bits'] / (steps + 40):.1f} bits per character"
    yield "its replay, the cue included", f"{recall['cycles'] / steps:.1f} cycles per free-running step"


def preloaded(bench: Bench) -> Iterator[Figure]:
    bench.tapline("run", text_config(bench, 4000, recall=False), "--save", "text.memory", repeats=1)
    options = ("--load", "text.memory", "--set", "target=ice40-hx8k", "--verify", "--route")
    report = bench.tapline("rtl", text_config(bench, 4000, learn=False), *options, repeats=1).stdout
    yield "4,000 characters preloaded on an HX8K", f"{report.splitlines()[0]}; {routed(report)}"


def large(bench: Bench) -> Iterator[Figure]:
    script = [{"learn": frames_from(0, 2000)}]
    for topology in ("coded", "mann"):
        design = {"topology": topology, "target": "xc7a200t", "patterns": {"file": str(fashion_file("t10k"))}}
        run = bench.tapline(
            "rtl", bench.write("config.yaml", {**design, "script": script}), "--synth", repeats=1
        )
        cells = re.findall(r"^(LUT|FD|RAMB36|RAMB18)\w*\s+(\d+)", run.stdout, re.MULTILINE)
        totals = {kind: sum(int(count) for name, count in cells if name == kind) for kind, _ in cells}
        yield f"2,000 grey frames on {topology}, 7-series", f"{run.seconds:.0f} s of CPU; {totals}"


def parallel(bench: Bench) -> Iterator[Figure]:
    for design in parallel_designs(bench):
        for count in design.counts:
            settings = ("--set", f"{design.counted}={count}", "--target", "ice40-hx8k")
            report = bench.tapline("rtl", *design.arguments, *settings, "--route", repeats=1).stdout
            cells, clock = after("logic cells", report), after("clock, MHz", report)
            yield f"{design.name}, {design.counted}: {count}", f"{cells} logic cells, {clock} MHz"


def main() -> None:
    jobs: list[Callable[[Bench], Iterator[Figure]]] = [paper, bits, preloaded, large, parallel]
    with tempfile.TemporaryDirectory(prefix="tapline-bench-") as folder:
        bench = Bench(ROOT / "build/release/bin/tapline", Path(folder), cpu_seconds)
        wanted = [job for job in jobs if job.__name__ in sys.argv[1:] or len(sys.argv) == 1]
        print(table(("design", "measured"), [figure for job in wanted for figure in job(bench)]))


if __name__ == "__main__":
    main()
