"""The tracker on a million random frames, and `analyze` against learning them."""

from collections.abc import Iterator
from pathlib import Path

from bench.harness import Bench, require
from bench.rows import Limit, Ratio, Row

SHORT = 10_000
LONG = 1_000_000
CUE = 5


def config(bench: Bench, length: int, *, repeats: bool, recall: bool) -> Path:
    """Frames of 100 bits with 5 on. Each cue has one bit moved in every frame, and must run to the end."""
    frames: dict[str, object] = {"range": f"1..{length}"}
    if repeats:
        frames = {"random": {"length": length, "vocabulary": length // 2}}
    recalls = [
        {
            "recall": {"slice": "all", "range": f"{start}..{start + CUE - 1}"},
            "move": 1,
            "expect": {"slice": "all", "range": f"{start + CUE}..{length - 1}"},
            "expect_stop": "end",
        }
        for start in ([length // 2, 0] if recall else [])
    ]
    experiment = {
        "topology": "tracker",
        "patterns": {"random": {"size": 100, "active": 5}},
        "script": [{"learn": frames, "name": "all"}, *recalls],
    }
    return bench.write(f"{length}-{repeats}-{recall}.yaml", experiment)


def measure(bench: Bench) -> Iterator[Row]:
    for repeats in (False, True):
        data = "a vocabulary of half the length" if repeats else "all distinct"
        work = f"tracker, {LONG:,} frames, {data}"
        short = bench.tapline("run", config(bench, SHORT, repeats=repeats, recall=True), "--json")
        whole = config(bench, LONG, repeats=repeats, recall=True)
        long = bench.tapline("run", whole, "--json", repeats=1)
        result = long.json()
        require(result["expectations"] == {"met": 2, "unmet": 0}, "both cues recall all that follows them")
        growth = (long.seconds / LONG) / (short.seconds / SHORT)
        yield Limit(f"{work}: time per frame, over that at {SHORT:,}", growth, "x", 3)
        yield Limit(f"{work}: peak memory", bench.peak_megabytes("run", whole, "--json"), "MB", 1000)
        yield Limit(f"{work}: stored", result["total"]["stored_bits_per_frame"], "bits per frame")

        learning = config(bench, LONG, repeats=repeats, recall=False)
        analysis = bench.tapline("analyze", learning, "--json", repeats=1)
        require(isinstance(analysis.json()["networks_needed"], int), "the analysis is complete")
        learned = bench.tapline("run", learning, "--json", repeats=1)
        yield Ratio(
            f"`analyze`, {data}; frames", f"{LONG:,}", analysis.seconds, "learning them", learned.seconds, 1
        )
