"""The simulator against Verilator's build of the same design and script."""

from collections.abc import Iterator

from bench.configs import Entry, frames_from, mann
from bench.harness import Bench, require
from bench.rows import Ratio, Row

BUILD = (
    "verilator --cc --exe --build -j 0 -O3 --x-assign fast --x-initial fast --unroll-count 128 "
    "-MAKEFLAGS OPT_FAST=-O3 -MAKEFLAGS OPT_GLOBAL=-O3 -CFLAGS -march=native "
    "--top-module tapline_bench -f design.f -f bench.f bench/main.cpp"
)


def compare(bench: Bench, frames: int, lanes: int, target: float | None) -> Row:
    # Each stored frame is shown again with noise, so every network searches all its neurons in every step.
    shown = frames_from(0, frames)
    script: list[Entry] = [{"learn": shown}, {"predict": shown, "noise": 0.05}]
    config = bench.write(
        "config.yaml", mann({"random": {"size": "11x11", "active": 50}}, script, {"net.lanes": lanes})
    )
    ours = bench.tapline("run", config, "--json", repeats=10)
    result = ours.json()
    successors = [str(frame) for frame in range(1, frames)]
    require(result["predictions"][0]["output"][:-1] == successors, "every frame is predicted")

    bench.tapline("rtl", config, "--untrained", "--all", "-o", ".", repeats=1)
    bench.peer(*BUILD.split(), repeats=1)
    peer = bench.peer("obj_dir/Vtapline_bench", repeats=2)
    require(peer.stdout.endswith(f" {result['cycles']} cycles\n"), "Verilator takes the same cycles")
    work = f"learn and predict, 11x11, {lanes} lanes; frames"
    return Ratio(work, f"{frames:,}", ours.seconds, "Verilator", peer.seconds, target, on_page=True)


def measure(bench: Bench) -> Iterator[Row]:
    for frames in (1_000, 3_000):
        yield compare(bench, frames, 16, 100)
    yield compare(bench, 1_000, 128, None)
