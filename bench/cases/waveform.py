"""Writing a waveform, against GTKWave's converter reading it."""

from collections.abc import Iterator

from bench.data import fashion_file
from bench.harness import ROOT, Bench
from bench.rows import Ratio, Row


def letters(steps: int, lanes: int) -> dict[str, object]:
    widths = ["net.lanes", "net.bus", "line.bus", "vote.lanes"]
    return {
        "topology": "mann",
        "set": dict.fromkeys(widths, lanes),
        "script": [{"learn": "ABCDEFGHI", "cyclic": True}, {"recall": "ABC", "steps": steps}],
    }


def small_trace(bench: Bench) -> Iterator[Row]:
    """Here the program takes longer to start than to write, so the writing is also timed by itself."""
    run = ["run", str(ROOT / "configs/paper-1999.yaml"), "--json"]
    untraced = bench.tapline(*run, repeats=20).seconds
    traced = bench.tapline(*run, "--vcd", "trace.vcd", repeats=20).seconds
    peer = bench.peer("vcd2fst", "trace.vcd", "trace.fst", repeats=20).seconds
    yield Ratio("simulating and writing a VCD: the 1999 example", traced, "vcd2fst reading it", peer)
    yield Ratio("the same, less the run without a VCD", traced - untraced, "vcd2fst reading it", peer, 1)


def measure(bench: Bench) -> Iterator[Row]:
    yield from small_trace(bench)
    images = {
        "topology": "mann",
        "patterns": {"file": str(fashion_file("t10k"))},
        "script": [{"learn": {"range": "0..199"}}, {"recall": {"range": "0..2"}, "noise": 0.05}],
    }
    configs = {
        "2,000 steps of recall": bench.write("usual.yaml", letters(2_000, 16)),
        "20,000 steps of recall": bench.write("large.yaml", letters(20_000, 16)),
        "10,000 steps on 128 lanes, with few idle cycles": bench.write("dense.yaml", letters(10_000, 128)),
        "200 Fashion-MNIST frames": bench.write("images.yaml", images),
    }
    for work, config in configs.items():
        ours = bench.tapline("run", config, "--json", "--vcd", "trace.vcd")
        peer = bench.peer("vcd2fst", "trace.vcd", "trace.fst")
        megabytes = (bench.folder / "trace.vcd").stat().st_size / 1e6
        title = f"simulating and writing a VCD of {megabytes:.1f} MB: {work}"
        yield Ratio(title, ours.seconds, "vcd2fst reading it", peer.seconds, 1)
