"""The simulator against Verilator's build of the same design and script."""

from collections.abc import Iterator

from bench.configs import frames_from, mann
from bench.harness import Bench, require
from bench.rows import Ratio, Row

FRAMES = 1000
ALL = frames_from(0, FRAMES)

# Each stored frame is shown once more with noise, so every network searches all its neurons in every step.
CONFIG = mann({"random": {"size": "11x11", "active": 50}}, [{"learn": ALL}, {"predict": ALL, "noise": 0.05}])

BUILD = (
    "verilator --cc --exe --build -j 0 -O3 --x-assign fast --x-initial fast --unroll-count 128 "
    "-MAKEFLAGS OPT_FAST=-O3 -MAKEFLAGS OPT_GLOBAL=-O3 -CFLAGS -march=native "
    "--top-module tapline_bench -f design.f -f bench.f bench/main.cpp"
)


def measure(bench: Bench) -> Iterator[Row]:
    config = bench.write("config.yaml", CONFIG)
    for lanes, target in ((16, 100), (128, None)):
        design = (config, "--set", f"net.lanes={lanes}")
        ours = bench.tapline("run", *design, "--json", repeats=10)
        result = ours.json()
        successors = [str(frame) for frame in range(1, FRAMES)]
        require(result["predictions"][0]["output"][:-1] == successors, "every frame is predicted")

        bench.tapline("rtl", *design, "-o", ".", repeats=1)
        bench.peer(*BUILD.split(), repeats=1)
        peer = bench.peer("obj_dir/Vtapline_bench", repeats=2)
        require(peer.stdout.endswith(f" {result['cycles']} cycles\n"), "Verilator takes the same cycles")
        work = f"learn and predict {FRAMES:,} frames of 11x11, {lanes} lanes, {result['cycles']:,} cycles"
        yield Ratio(work, ours.seconds, "Verilator -O3", peer.seconds, target)
