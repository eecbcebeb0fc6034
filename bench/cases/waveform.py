"""Writing a waveform, against GTKWave's converter reading it."""

from collections.abc import Iterator

from bench.data import fashion_file
from bench.harness import Bench
from bench.rows import Ratio, Row, number

PEER = "vcd2fst"


def trace_size(bench: Bench) -> str:
    return f"{number((bench.folder / 'trace.vcd').stat().st_size / 1e6)} MB"


def letters(steps: int, lanes: int) -> dict[str, object]:
    widths = ["net.lanes", "net.bus", "line.bus", "vote.lanes"]
    return {
        "topology": "mann",
        "set": dict.fromkeys(widths, lanes),
        "script": [{"learn": "ABCDEFGHI", "cyclic": True}, {"recall": "ABC", "steps": steps}],
    }


def measure(bench: Bench) -> Iterator[Row]:
    images: dict[str, object] = {
        "topology": "mann",
        "patterns": {"file": str(fashion_file("t10k"))},
        "script": [{"learn": {"range": "0..199"}}, {"recall": {"range": "0..2"}, "noise": 0.05}],
    }
    configs = [
        *(("letters", letters(steps, 16)) for steps in (2_000, 20_000)),
        ("letters on 128 lanes, with few idle cycles", letters(10_000, 128)),
        ("Fashion-MNIST", images),
    ]
    for work, config in configs:
        path = bench.write("traced.yaml", config)
        ours = bench.tapline("run", path, "--json", "--vcd", "trace.vcd", "--window", "0..")
        peer = bench.peer("vcd2fst", "trace.vcd", "trace.fst")
        yield Ratio(
            f"simulating and writing a VCD: {work}", trace_size(bench), ours.seconds, PEER, peer.seconds, 1
        )
