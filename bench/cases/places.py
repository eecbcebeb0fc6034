"""`tracker` and `tagged` on sequences in which each frame occurs at many places."""

import textwrap
from collections.abc import Iterator, Mapping

import numpy as np

from bench.harness import Bench, Run, require
from bench.rows import Limit, Row

Entry = Mapping[str, object]

SIZE = 30_000
TRACKER: Entry = {"topology": "tracker"}
DESIGNS: dict[str, Entry] = {
    "`tracker`": TRACKER,
    "`tagged`": {"topology": "tagged"},
    "`coded`, `core: tracker`": {"topology": "coded", "set": {"core": "tracker"}},
}
TAGGED_24: Entry = {"topology": "tagged", "set": {"networks": 24}}


def bases(length: int, seed: int = 1) -> str:
    return "".join(np.random.default_rng(seed).choice(list("ACGT"), length))


def substituted(text: str, share: float) -> str:
    """Replaces that share of the letters, each by another of the text's letters."""
    random = np.random.default_rng(2)
    letters, alphabet = list(text), sorted(set(text))
    for at in random.choice(len(text), round(share * len(text)), replace=False):
        letters[at] = random.choice([letter for letter in alphabet if letter != text[at]])
    return "".join(letters)


def words(length: int) -> list[str]:
    """Drawn by Zipf's law from 5,000 words, so that the commonest is about a ninth of them."""
    weights = 1 / np.arange(1, 5_001)
    return [f"w{rank}" for rank in np.random.default_rng(3).choice(5_000, length, p=weights / weights.sum())]


def run(bench: Bench, design: Entry, *script: Entry) -> Run:
    patterns = {"random": {"size": 100, "active": 20}}
    config: Entry = {**design, "patterns": patterns, "script": list(script)}
    return bench.tapline("run", bench.write("places.yaml", config), "--json", repeats=1)


def evaluation(bench: Bench, design: Entry, sequence: object) -> float:
    done = run(bench, design, {"learn": sequence}, {"evaluate": "all"})
    require(done.json()["evaluations"][0]["trials"] == SIZE - 2, "every cue of three frames is tried")
    return done.seconds


def replay(bench: Bench, length: int) -> float:
    text = bases(length)
    return run(bench, TAGGED_24, {"learn": text}, {"recall": text[:24], "expect": text[24:]}).seconds


def far_cue(bench: Bench, length: int) -> float:
    return run(bench, TAGGED_24, {"learn": bases(length)}, {"predict": bases(length, 2)}).seconds


def in_turn(bench: Bench, length: int) -> float:
    parts = textwrap.wrap(bases(length), 300)
    return run(bench, TAGGED_24, *({entry: part} for part in parts for entry in ("learn", "predict"))).seconds


def prediction(bench: Bench, design: Entry, text: str, share: float) -> float:
    return run(bench, design, {"learn": text}, {"predict": substituted(text, share)}).seconds


def measure(bench: Bench) -> Iterator[Row]:
    clean, changed = (prediction(bench, TRACKER, bases(100_000), share) for share in (0, 0.01))
    yield Limit("`tracker` predicts 100,000 bases: 1% substituted against none", changed / clean, "times", 5)

    for data, sequence in {"equal frames": "A" * SIZE, "words": words(SIZE)}.items():
        mann = evaluation(bench, {"topology": "mann"}, sequence)
        for name, design in DESIGNS.items():
            ratio = evaluation(bench, design, sequence) / mann
            yield Limit(f"{name} evaluates {SIZE:,} {data}, against `mann`", ratio, "times", 5)

    for doing, job in (
        ("replays", replay),
        ("predicts unseen", far_cue),
        ("learns and predicts in turn", in_turn),
    ):
        growth = job(bench, SIZE) / job(bench, SIZE // 10)
        yield Limit(
            f"`tagged`, 24 networks, {doing} {SIZE:,} bases against {SIZE // 10:,}", growth, "times", 12
        )

    for name, design in DESIGNS.items():
        short, long = (prediction(bench, design, "ABACABD" * count, 0.01) for count in (1_000, 10_000))
        work = f"{name} predicts a period of 7, 1% substituted: 70,000 frames against 7,000"
        yield Limit(work, long / short, "times", 15)
