"""Designs so small that many engines or networks fit an HX8K, for the table of clocks in docs/figures.md."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from bench.harness import ROOT, Bench

RECORDINGS = """\
@classLabel true a b
@data
6,3,44,50,40,27,31,27,48,12,20,19:a
53,149,147,41,45,41,129,71,142,24,104,68:b
38,30,42,13,0,17,9,49,16,47,0,19:a
36,86,12,111,19,122,88,117,118,147,139,70:b
44,44,6,41,39,11,25,36,20,14,41,40:a
68,68,129,70,124,127,61,135,76,91,129,27:b
0,31,23,11,1,0,4,41,1,37,46,21:a
97,128,14,114,15,8,62,55,74,50,98,37:b
"""
LEVELS = """\
68 130 253 241 107 249 199 1 136 52 15 13 195 216 113 253 176 112 148 213
95 61 216 155 255 17 124 212 187 44 55 201 250 240 157 87 116 102 207 180
"""
SMALL_ALIGNER = {
    **dict.fromkeys(("slope", "centre", "forget", "slack", "forecast", "share"), 0),
    **{"lanes": 1, "weight_bits": 3, "cost_bits": 8, "power": 1, "warp": 40, "edge": 9},
    **{"neighbours": 1, "limit": 255, "place_capacity": 96},
}


@dataclass(frozen=True)
class Design:
    name: str
    counted: str  # The setting that is varied.
    counts: tuple[int, ...]
    arguments: tuple[str | Path, ...]


def parallel_designs(bench: Bench) -> list[Design]:
    def letters(name: str, topology: str, settings: Mapping[str, object]) -> tuple[Path]:
        script = [{"learn": "ABCDEFGAB", "cyclic": True}, {"recall": "ABC", "noise": 0.05, "steps": 6}]
        patterns = {"random": {"size": 32, "active": 10}}
        config = {"topology": topology, "set": settings, "patterns": patterns, "script": script}
        return (bench.write(f"{name}.yaml", config),)

    paper = (ROOT / "configs/paper-1999.yaml", "--set", "topology=coded")
    one_network = {"networks": 1, "net.similarity": "manhattan", "net.capacity": 96}
    exact = {
        "topology": "mann",
        "set": {"net.recall_threshold": 1},
        "patterns": {"random": {"size": 6, "active": 3}},
        "script": [{"learn": "ABCA", "cyclic": True}, {"recall": "ABC", "steps": 6}],
    }
    tally = {
        "topology": "tally",
        "set": {"net.groups": 1, "net.vote_bits": 2},
        "data": {"all": {"file": str(bench.write("recordings.ts", RECORDINGS))}},
        "script": [{"learn": {"data": "all"}}],
    }
    levels = bench.write("levels.csv", LEVELS.replace(" ", "\n"))
    aligner = {
        "topology": "aligner",
        "set": {"align": SMALL_ALIGNER},
        "patterns": {"file": str(levels), "scale": [0, 255]},
        "script": [{"learn": list(range(20 * label, 20 * label + 20)), "label": label} for label in (0, 1)],
    }
    return [
        Design("the 1999 experiment on coded", "dictionary.engines", (1, 12, 16), paper),
        Design("mann", "net.engines", (1, 12, 16), letters("mann", "mann", one_network)),
        Design("coded", "networks", (1, 12, 16), letters("coded", "coded", {})),
        Design("coded, tagged", "networks", (1, 12), letters("tagged", "coded", {"core": "tagged"})),
        Design("mann, exact", "networks", (1, 12), (bench.write("exact.yaml", exact),)),
        Design("aligner", "networks", (1, 12), (bench.write("aligner.yaml", aligner), "--untrained")),
        Design("tally", "networks", (1, 10), (bench.write("tally.yaml", tally),)),
    ]
