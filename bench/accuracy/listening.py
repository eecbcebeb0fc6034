"""Words and gestures in endless streams, with thresholds fitted on the learned data alone."""

import csv
import wave
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from bench.accuracy.trial import Figure, Trial
from bench.configs import Entry
from bench.harness import require

# The targets, by the name of a pair of streams' folder.
LEAST_HITS = {"30dB": 93.0, "10dB": 70.0}
LEAST_HITS_FROM_EXAMPLES = {"30dB": 80.0}
MOST_FALSE_ALARMS = 2.0
MOST_LISTENER_LOSS = 2.0
LEAST_GESTURE_F1 = 0.95
GESTURE_RATE = 32


def evaluation(trial: Trial, topology: str, data: Entry, script: Sequence[Entry]) -> Mapping[str, Any]:
    config = trial.bench.write("config.yaml", {"topology": topology, "data": data, "script": script})
    result: Mapping[str, Any] = trial.run(config)["evaluations"][0]
    return result


def on_test_stream(trial: Trial, topology: str, folder: Path, learned: Entry) -> Mapping[str, Any]:
    script: list[Entry] = [*({"learn": {"data": name}} for name in learned), {"evaluate": {"data": "test"}}]
    return evaluation(trial, topology, {**learned, "test": stream(folder, "test")}, script)


def stream(folder: Path, name: str) -> Entry:
    return {"file": str(folder / f"{name}.wav"), "events": str(folder / f"{name}.txt")}


def cut_up(trial: Trial, folder: Path, takes: int) -> Entry:
    """The training stream's first takes of each word, and as background all of it that has no word."""
    out = trial.bench.folder / f"{folder.name}-{takes}"
    with wave.open(str(folder / "train.wav")) as file:
        form, sound = file.getparams(), file.readframes(file.getnframes())

    def offset(seconds: str) -> int:
        return int(round(float(seconds) * form.framerate) * form.nchannels * form.sampwidth)

    def write(path: Path, samples: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams(form)
            file.writeframes(samples)

    seen: Counter[str] = Counter()
    background, done = [], 0
    for line in (folder / "train.txt").read_text().splitlines():
        start, end, word = line.split("\t")
        background.append(sound[done : offset(start)])
        done = offset(end)
        seen[word] += 1
        if seen[word] <= takes:
            write(out / "words" / word / f"{seen[word]}.wav", sound[offset(start) : done])
    write(out / "background.wav", b"".join([*background, sound[done:]]))
    return {
        "words": {"file": str(out / "words")},
        "background": {"file": str(out / "background.wav"), "background": True},
    }


def rates(what: str, result: Mapping[str, Any], least: float | None) -> Iterator[Figure]:
    yield Figure(f"{what}: hits", 100 * result["hit_rate"], "{:.1f}%", least=least)
    alarms = result["false_alarms_per_hour_and_label"]
    most = None if least is None else MOST_FALSE_ALARMS
    yield Figure(f"{what}: false alarms per hour and word", alarms, "{:.2f}", most=most)


def words(trial: Trial) -> Iterator[Figure]:
    """words in a stream, learned from a marked stream and from cut examples"""
    folders = sorted(track.parent for track in trial.folder.rglob("train.txt"))
    require(bool(folders), f"{trial.folder} holds a folder with train.wav, train.txt, test.wav and test.txt")
    for folder in folders:
        name, whole = folder.name, {"train": stream(folder, "train")}
        tally = on_test_stream(trial, "tally", folder, whole)
        yield from rates(f"{name}, tally", tally, LEAST_HITS.get(name))
        listener = on_test_stream(trial, "listener", folder, whole)
        yield from rates(f"{name}, listener", listener, 100 * tally["hit_rate"] - MOST_LISTENER_LOSS)
        few = on_test_stream(trial, "tally", folder, cut_up(trial, folder, 20))
        yield from rates(f"{name}, tally from 20 takes", few, LEAST_HITS_FROM_EXAMPLES.get(name))
        enrolled = on_test_stream(trial, "aligner", folder, cut_up(trial, folder, 5))
        yield from rates(f"{name}, aligner from 5 takes", enrolled, None)


def gestures(trial: Trial) -> Iterator[Figure]:
    """gestures in a stream, learned from the first half of its events"""
    found = list(trial.folder.rglob("gestures/events.csv"))
    require(bool(found), f"{trial.folder} holds gestures/events.csv and gestures/stream.csv")
    events = found[0]
    with events.open(newline="") as file:
        half = sum(1 for _ in csv.DictReader(file)) // 2
    data: Entry = {
        "arm": {"file": str(events.with_name("stream.csv")), "events": str(events), "rate": GESTURE_RATE}
    }
    script: list[Entry] = [
        {"learn": {"data": "arm", "events": f"0..{half - 1}"}},
        {"evaluate": {"data": "arm", "events": f"{half}.."}},
    ]
    for topology, least in (("tally", LEAST_GESTURE_F1), ("aligner", None)):
        f1 = evaluation(trial, topology, data, script)["f1"]
        yield Figure(f"gestures, {topology}: F1", f1, "{:.3f}", least=least)
