"""Free recall: the papers' design against waking every module on every edge, and all of Fashion-MNIST."""

from collections.abc import Iterator

from bench import data
from bench.configs import Entry, frames_from, mann
from bench.harness import Bench, require
from bench.rows import Limit, Ratio, Row


def letters(bench: Bench, steps: int) -> Row:
    script: list[Entry] = [{"learn": each, "cyclic": True} for each in ("ABCDEFGHI", "I23456", "JKLJMNJOP")]
    script.append({"recall": "GHI", "steps": steps})
    config = bench.write("letters.yaml", mann("letters", script))
    ours = bench.tapline("run", config, "--json")
    peer = bench.tapline("run", config, "--json", "--every-edge", repeats=1)
    require(len(ours.json()["recalls"][0]["output"]) == steps, "the recall runs to its last step")
    require(all(ours.json()[key] == peer.json()[key] for key in ("cycles", "recalls")), "both runs agree")
    return Ratio(
        "free recall, 11x11; steps",
        f"{steps:,}",
        ours.seconds,
        "`--every-edge`",
        peer.seconds,
        20,
        on_page=True,
    )


def fashion(bench: Bench, size: int = 60_000) -> Iterator[Row]:
    script: list[Entry] = [
        {"learn": frames_from(0, size)},
        {"recall": frames_from(0, 3), "noise": 0.02, "expect": frames_from(3, size - 3)},
    ]
    config = bench.write("fashion.yaml", mann({"file": str(data.fashion_file())}, script))
    work = f"learn and recall {size:,} Fashion-MNIST images"
    yield Limit(f"{work}: time", bench.tapline("run", config, "--json").seconds, "s")
    yield Limit(f"{work}: peak memory", bench.peak_megabytes("run", config, "--json"), "MB", 141)


def measure(bench: Bench) -> Iterator[Row]:
    for steps in (20_000, 200_000):
        yield letters(bench, steps)
    yield from fashion(bench)
