"""The whole simulation against aeon's DTW on the same frames."""

import pickle
from collections.abc import Iterator

from bench.accuracy.trial import LEARN_AND_EVALUATE, Figure, Split, Trial
from bench.configs import Entry
from bench.harness import require
from bench.rows import duration

COUNTS = {"places", "frames", "labels", "declined"}  # The other statistics are the settings.
SHORTEST_SECONDS = 0.5

# It prints the CPU time of the call alone, once Numba has compiled it.
AEON = """
import pickle, time
import numpy as np
from aeon.distances import dtw_pairwise_distance

train, test = ([np.array(each) for each in split] for split in pickle.load(open("frames.pickle", "rb")))
if len({each.shape for each in train + test}) == 1:
    train, test = np.array(train), np.array(test)
dtw_pairwise_distance(test[:2], train[:2])
start = time.process_time()
dtw_pairwise_distance(test, train)
print(time.process_time() - start)
"""


def saved_as_series(trial: Trial, name: str, split: Split) -> Entry:
    """The `data` item of a .ts file that holds exactly these frames."""
    labels = " ".join(sorted(set(map(str, split.labels))))
    rows = [
        ":".join([*(",".join(map(str, channel)) for channel in frames.astype(int).T), str(label)])
        for frames, label in zip(split.recordings, split.labels, strict=True)
    ]
    path = trial.bench.write(f"{name}.ts", "\n".join([f"@classLabel true {labels}", "@data", *rows, ""]))
    return {"file": str(path), "scale": [0, 255]}


def compare(trial: Trial, name: str, data: Entry, aeon: float) -> Iterator[Figure]:
    fitted = trial.bench.tapline("run", trial.config(data, LEARN_AND_EVALUATE), "--json")
    statistics = fitted.json()["modules"]["align"]["statistics"]
    settings = {key: value for key, value in statistics.items() if key not in COUNTS}
    given = trial.bench.tapline("run", trial.config(data, LEARN_AND_EVALUATE, settings), "--json")
    require(
        given.json()["evaluations"] == fitted.json()["evaluations"], "given settings answer as fitted ones"
    )
    for how, run, target in [("given settings", given, 10), ("fitting", fitted, 2)]:
        what = f"{name}, with {how}: {duration(run.seconds)}"
        least = target if aeon > SHORTEST_SECONDS else None
        yield Figure(what, aeon / run.seconds, "{:.1f}x", f"aeon {duration(aeon)}", least=least)


def against_aeon(trial: Trial) -> Iterator[Figure]:
    """CPU time from start to exit, against `dtw_pairwise_distance` alone."""
    require(trial.aeon is not None, "--aeon names a Python that has aeon")
    for each in trial.labelled_sets():
        train, test = trial.frames_of(each)
        splits = [[frames.T.tolist() for frames in split.recordings] for split in (train, test)]
        (trial.bench.folder / "frames.pickle").write_bytes(pickle.dumps(splits, protocol=4))
        aeon = float(trial.bench.peer(str(trial.aeon), "-c", AEON, repeats=1).stdout)
        if each.train.is_dir():
            frames = {
                "train": saved_as_series(trial, "train", train),
                "test": saved_as_series(trial, "test", test),
            }
            yield from compare(trial, f"{each.name} as frames", frames, aeon)
        yield from compare(trial, each.name, each.data(), aeon)
