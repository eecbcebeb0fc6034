"""Collections of labelled recordings."""

import itertools
import operator
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.accuracy.trial import LEARN_AND_EVALUATE, Figure, Reals, Split, Trial
from bench.configs import Entry


def read_series(path: Path) -> Split:
    """The values of a .ts file, in their own units."""
    split = Split([], [])
    for row in map(str.strip, path.read_text(encoding="utf-8").splitlines()):
        if row and row[0] not in "#@%":
            *channels, label = row.split(":")
            split.recordings.append(np.array([channel.split(",") for channel in channels], np.float64).T)
            split.labels.append(label)
    return split


def dtw_totals(train: Split, recordings: list[Reals]) -> Iterator[Reals]:
    """Each recording's distances from all of `train` under DTW, with squared distances and no window."""
    lengths = np.array([len(recording) for recording in train.recordings])
    stored = np.zeros((len(lengths), lengths.max(), train.recordings[0].shape[1]))
    for padded, recording in zip(stored, train.recordings, strict=True):
        padded[: len(recording)] = recording
    for recording in recordings:
        costs = np.full((len(lengths), lengths.max() + 1), np.inf)
        costs[:, 0] = 0
        for frame in recording:
            distances = np.square(stored - frame).sum(axis=2)
            entered = np.minimum(costs[:, 1:], costs[:, :-1]) + distances
            # A path that enters the row and runs along it costs a difference of the row's running sums.
            sums = distances.cumsum(axis=1)
            costs[:, 1:] = np.minimum.accumulate(entered - sums, axis=1) + sums
            costs[:, 0] = np.inf
        yield costs[np.arange(len(lengths)), lengths]


def nearest_by_dtw(train: Split, test: Split) -> float:
    """The percentage that the nearest neighbour gets right."""
    answers = [train.labels[totals.argmin()] for totals in dtw_totals(train, test.recordings)]
    return 100 * float(np.mean(list(map(operator.eq, answers, test.labels))))


def accuracy(trial: Trial) -> Iterator[Figure]:
    """Each labelled set against 1-NN DTW, on the same frames or raw values, whichever is better."""
    errors = []
    for each in trial.labelled_sets():
        ours = 100 * trial.run(trial.config(each.data(), LEARN_AND_EVALUATE))["evaluations"][0]["accuracy"]
        dtw = nearest_by_dtw(*trial.frames_of(each))
        if each.train.is_file():
            dtw = max(dtw, nearest_by_dtw(read_series(each.train), read_series(each.test)))
        errors.append((100 - ours, 100 - dtw))
        yield Figure(f"{each.name}: right", ours, "{:.1f}%", f"DTW {dtw:.1f}%", least=dtw - 1)
    ours, dtw = np.mean(errors, axis=0)
    yield Figure(f"mean error of {len(errors)} sets", ours, "{:.2f}%", f"DTW {dtw:.2f}%", most=dtw / 2)


def unknown_classes(trial: Trial) -> Iterator[Figure]:
    """The spoken digits at `false_accepts: 0.05`, with each pair of them withheld in turn."""
    digits = trial.digits()
    names = sorted(folder.name for folder in digits.train.iterdir() if folder.is_dir())
    right, accepted = [], []
    for withheld in itertools.combinations(names, 2):
        known = [name for name in names if name not in withheld]
        script: list[Entry] = [{"learn": {"data": "train", "classes": known}}, {"evaluate": {"data": "test"}}]
        found = trial.run(trial.config(digits.data(), script, {"false_accepts": 0.05}))["evaluations"][0]
        strangers = found["unlearned"]
        known_right = sum(found["confusion"][name].get(name, 0) for name in known)
        right.append(100 * known_right / (found["trials"] - strangers["trials"]))
        accepted.append(100 * strangers["answered"] / strangers["trials"])
    what = f"two digits withheld, {len(right)} pairs"
    yield Figure(f"{what}: others right, mean", float(np.mean(right)), "{:.1f}%", least=80)
    yield Figure(f"{what}: others right, worst", min(right), "{:.1f}%", least=80)
    yield Figure(f"{what}: false accepts, mean", float(np.mean(accepted)), "{:.1f}%", most=5)
    yield Figure(f"{what}: false accepts, worst", max(accepted), "{:.1f}%")
