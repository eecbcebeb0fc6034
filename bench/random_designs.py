"""Random designs of every kind that has Verilog, drawn independently of those that calibration measures."""

import json
import random
import string
import struct
import wave
from pathlib import Path

import numpy as np

FAMILIES = (
    "mann",
    "coded mann",
    "tracker",
    "coded tracker",
    "tagged",
    "aligner",
    "coded tagged",
    "tally",
    "listening tally",
    "listener",
    "listening aligner",
)
SOUND_RATE = 16000

Settings = dict[str, object]


def search_settings(draw: random.Random, prefix: str, *, grey: bool, ratios: bool) -> Settings:
    """Left out as too slow to synthesise: Pearson or cosine on grey, and weights of 3, 5, 6 or 7 bits."""
    others = ["euclidean"] if grey else ["pearson", "pearson", "cosine", "euclidean"]
    similarity = draw.choice(["manhattan"] * 2 + (others if ratios else []))
    settings: Settings = {
        "similarity": similarity,
        "recall_threshold": draw.choice([0.5, 0.5, 0.7, 0.8, 1]),
        "lanes": draw.choice([1, 2, 4, 6] if grey else [2, 4, 5, 8, 12, 16, 16, 24]),
        "engines": draw.choice([1, 1, 2, 3]) if similarity == "manhattan" else 1,
        "pipeline": draw.choice([4, 5, 8, 8, 10, 15]),
        "weight_bits": draw.choice([8, 8, 8, 8, 4, 2]),
    }
    return {f"{prefix}.{key}": value for key, value in settings.items()}


def design_settings(draw: random.Random, family: str, *, grey: bool) -> Settings:
    if family == "listener":
        return {"bank.bands": draw.randint(8, 24), "core.groups": draw.randint(4, 48)}
    if family.endswith("tally"):
        return {
            "networks": draw.choice([1, 1, 2]),
            "net.groups": draw.randint(3, 32),
            "net.vote_bits": draw.randint(3, 8),
        }
    if family.endswith("aligner"):
        return {
            "networks": draw.choice([1, 1, 2, 4] if family == "aligner" else [1, 2]),
            "align.lanes": draw.choice([1, 2, 3]),
            "align.cost_bits": draw.choice([12, 16, 24, 28]),
        }
    core = family.split()[-1]
    coded = core != family
    settings = search_settings(draw, "dictionary" if coded else "net", grey=grey, ratios=core == "mann")
    inner = "core." if coded else ""
    if coded:
        settings["core"] = core
    else:
        settings |= {key: draw.choice([2, 4, 5, 8, 16, 16]) for key in ("line.bus", "net.bus", "vote.lanes")}
    if core != "tracker":
        most = 4 if coded else 2 if settings["net.similarity"] == "manhattan" and not grey else 1
        settings["delays"] = sorted(draw.sample(range(1, 7), draw.randint(1, most)))
    if core != "mann":
        settings[f"{inner}vote.counter_lanes"] = draw.choice([2, 3, 4, 8, 16, 16])
    if family == "mann" and draw.random() < 1 / 3:
        settings |= {"net.when_full": "evict", "net.capacity": draw.randint(6, 20)}
    return settings


def write_stream(folder: Path, draw: random.Random, *, sound: bool) -> tuple[Settings, str]:
    """Noise with events of a few labels, each a wave of its own. Returns its `data` item and a title."""
    labels, channels, length = draw.randint(2, 6), 1 if sound else draw.randint(3, 16), draw.randint(6, 24)
    step = SOUND_RATE // 50 if sound else 1
    noise = np.random.RandomState(draw.getrandbits(32))
    values = noise.normal(0, 0.01, (9 * labels * length * step, channels))
    events = ["first,last,label"]
    for event in range(3 * labels):
        first, label = (3 * event + 1) * length * step, event % labels
        phases = np.add.outer(0.2 * (label + 1) * np.arange(length * step), label * np.arange(channels))
        values[first : first + length * step] += 0.5 * np.sin(phases)
        seconds = f"{first / SOUND_RATE}\t{(first + length * step) / SOUND_RATE}\tword{label}"
        events.append(seconds if sound else f"{first},{first + length - 1},move{label}")
    if not sound:
        np.savetxt(folder / "stream.csv", values, "%.4f", ",")
        (folder / "events.csv").write_text("\n".join(events), encoding="utf-8")
        return {"file": "stream.csv", "events": "events.csv"}, f"{channels} channels, {labels} labels"
    with wave.open(str(folder / "stream.wav"), "wb") as file:
        file.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
        file.writeframes((32767 * values).astype("<i2").tobytes())
    (folder / "events.txt").write_text("\n".join(events[1:]), encoding="utf-8")
    return {"file": "stream.wav", "events": "events.txt"}, f"{labels} labels"


def write_frames(folder: Path, draw: random.Random, family: str, number: int) -> tuple[Settings, str]:
    """Sequences of random frames. Returns a config that learns them, and a title."""
    grey = number % 3 == 1 or (family == "aligner" and number % 3 == 2)
    by_words = family.startswith("coded") or family == "aligner"
    binary_pixels, grey_pixels = ((20, 150), (8, 40)) if by_words else ((10, 50), (4, 8))
    pixels = draw.randint(*(grey_pixels if grey else binary_pixels))
    frames = draw.randint(8, 60)
    shades = range(256) if grey else (0, 255)
    data = bytes(draw.choice(shades) for _ in range(frames * pixels))
    (folder / "frames.idx").write_bytes(struct.pack(">4B3I", 0, 0, 8, 3, frames, 1, pixels) + data)

    sequences = [draw.choices(range(frames), k=draw.randint(6, 40)) for _ in range(draw.randint(2, 5))]
    labelled = family == "tally" or (family == "aligner" and draw.random() < 1 / 2)
    script: list[Settings] = [
        {"learn": sequence} | ({"label": label} if labelled else {})
        for sequence, label in zip(sequences, string.ascii_lowercase, strict=False)
    ]
    script.append({"classify" if labelled else "recall": sequences[0][:5]})
    config: Settings = {
        "topology": family.split()[0],
        "set": design_settings(draw, family, grey=grey),
        "patterns": {"file": "frames.idx"},
        "script": script,
    }
    return config, f"{pixels} {'grey' if grey else 'binary'} pixels"


def write_design(folder: Path, seed: int, number: int) -> tuple[str, list[str]]:
    """Writes config.yaml. Returns a title, and its options for `tapline rtl`."""
    draw = random.Random(f"{seed} {number}")
    family = FAMILIES[number % len(FAMILIES)]
    if family.startswith("listen"):
        item, title = write_stream(folder, draw, sound=family == "listener")
        config: Settings = {
            "topology": family.split()[-1],
            "set": design_settings(draw, family, grey=True),
            "data": {"stream": item},
            "script": [{"learn": {"data": "stream"}}],
        }
    else:
        config, title = write_frames(folder, draw, family, number)
    config["word_bits"] = draw.choice([8, 8, 8, 16])
    (folder / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    is_fitted_by_host = family.startswith("listen") or family == "tally"
    return f"{family}, {title}", [] if is_fitted_by_host else ["--untrained"]
