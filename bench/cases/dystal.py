"""Dystal on the 1995 paper's twenty sequences, and on thousands of grey frames."""

from collections.abc import Iterator

import numpy as np

from bench import data
from bench.data import Floats, Frames
from bench.harness import Bench, require
from bench.papers import FONT, SEQUENCES, learn_cycles
from bench.rows import Ratio, Row

DELAYS = (1, 2, 3)
PEER = "NumPy Dystal"


class Network:
    """All neurons share one search. Each row of `ucs` has the mean of the patches that tie for its CS."""

    def __init__(self, sequences: list[Frames], delay: int) -> None:
        successors: dict[bytes, list[Frames]] = {}
        for frames in sequences:
            for cs, us in zip(np.roll(frames, delay, axis=0), frames, strict=True):
                successors.setdefault(cs.tobytes(), []).append(us)
        self.patches = data.normalised(np.array([np.frombuffer(cs, np.uint8) for cs in successors]))
        # A black-and-white pixel has at most two patches for one CS, and no grey CS comes twice.
        means = [
            us[0] if len(us) == 1 else np.min(us, 0) / 2 + np.max(us, 0) / 2 for us in successors.values()
        ]
        self.ucs = np.array(means, np.float32)


def unit(frame: Floats) -> Floats:
    centred: Floats = frame - frame.sum() / frame.size
    centred /= max(float(centred @ centred) ** 0.5, 1e-9)
    return centred


def recall(networks: list[Network], cue: Floats, steps: int, grey: bool) -> list[Floats]:
    recent = [unit(frame) for frame in cue]
    output: list[Floats] = []
    for _ in range(steps):
        rows = []
        for delay, network in zip(DELAYS, networks, strict=True):
            scores = network.patches @ recent[-delay]
            best = scores.argmax()
            if scores[best] >= 0.5:
                rows.append(network.ucs[best])
        if len(rows) < 2:
            break
        ucs = np.array(rows)
        agree = np.abs(ucs[:, None] - ucs).max(axis=2) <= (64 if grey else 128)
        group = agree[agree.sum(axis=1).argmax()]
        votes = np.count_nonzero(group)
        if votes < 2:
            break
        mean = (group / np.float32(votes)) @ ucs
        output.append(np.rint(mean) if grey else (mean > 127.5) * np.float32(255))
        recent.append(unit(output[-1]))
    return output


def twenty_sequences(bench: Bench, rounds: int) -> Row:
    steps = 9
    learn = learn_cycles(SEQUENCES)
    replay = [{"recall": text[-3:], "steps": len(text)} for text in SEQUENCES]
    glyphs = bench.write("glyphs.yaml", {"topology": "mann", "patterns": FONT, "script": learn + replay})
    bench.tapline("run", glyphs, "--frames", "glyphs.npy", repeats=1)
    frames = np.load(bench.folder / "glyphs.npy").reshape(-1, 121)
    sequences = np.split(frames, np.cumsum([len(text) for text in SEQUENCES[:-1]]))

    evaluate = {"evaluate": "all", "noise": 0.05, "steps": steps}
    script = [*learn, *[evaluate] * rounds]
    config = bench.write("twenty.yaml", {"topology": "dystal", "patterns": FONT, "script": script})
    ours = bench.tapline("run", config, "--json")
    recalled = sum(entry["right"] for entry in ours.json()["evaluations"])

    runs = [
        one[np.arange(at, at + 3 + steps) % len(one)] for one in sequences for at in range(len(one))
    ] * rounds
    cues = [data.with_noise(run[:3], 0.05, seed).astype(np.float32) for seed, run in enumerate(runs)]
    outputs: list[list[Floats]] = []

    def peer() -> None:
        networks = [Network(sequences, delay) for delay in DELAYS]
        outputs[:] = [recall(networks, cue, steps, grey=False) for cue in cues]

    seconds = bench.time(peer)
    right = sum(np.array_equal(np.array(output), run[3:]) for output, run in zip(outputs, runs, strict=True))
    # Noise misleads Dystal itself now and then, so neither side is right every time.
    require(recalled >= 0.999 * len(runs), "tapline recalls the sequences")
    require(right >= 0.99 * len(runs), "the peer recalls the sequences")
    return Ratio(
        "`dystal`, the 20 sequences; noisy cues",
        f"{len(runs):,}",
        ours.seconds,
        PEER,
        seconds,
        10,
        on_page=True,
    )


def fashion(bench: Bench) -> Row:
    stored, steps = 10_000, 500
    script = [
        {"learn": {"range": f"0..{stored - 1}"}, "cyclic": True},
        {"recall": {"range": "0..2"}, "noise": 0.05, "steps": steps, "expect": {"range": f"3..{steps + 2}"}},
    ]
    patterns = {"file": str(data.fashion_file("t10k"))}
    config = bench.write("fashion.yaml", {"topology": "dystal", "patterns": patterns, "script": script})
    ours = bench.tapline("run", config)

    frames = data.fashion("t10k")
    cue = data.with_noise(frames[:3], 0.05).astype(np.float32)

    def peer() -> None:
        output = recall([Network([frames], delay) for delay in DELAYS], cue, steps, grey=True)
        require(np.array_equal(output[-1], frames[steps + 2]), "the peer recalls the images")

    work = f"`dystal`, recalling {steps} grey frames; frames stored"
    return Ratio(work, f"{stored:,}", ours.seconds, PEER, bench.time(peer, repeats=1))


def measure(bench: Bench) -> Iterator[Row]:
    for rounds in (20, 200):
        yield twenty_sequences(bench, rounds)
    yield fashion(bench)
