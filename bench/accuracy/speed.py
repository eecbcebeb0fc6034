"""Whole runs of the aligner against a pruned DTW that reads the same files."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.accuracy.labelled import dtw_totals, read_series
from bench.accuracy.trial import LEARN_AND_EVALUATE, Figure, LabelledSet, Split, Trial
from bench.harness import ROOT, require
from bench.rows import duration

COUNTS = {"places", "frames", "labels", "declined"}  # The other statistics are the settings.
SWEEPS = ["rows", "diagonals"]
TARGETS = {("given settings", "rows"): 2}


def saved_as_series(trial: Trial, name: str, split: Split) -> Path:
    """A .ts file that holds exactly these frames."""
    labels = " ".join(sorted(set(map(str, split.labels))))
    rows = [
        ":".join([*(",".join(map(str, channel)) for channel in frames.astype(int).T), str(label)])
        for frames, label in zip(split.recordings, split.labels, strict=True)
    ]
    return trial.bench.write(f"{name}.ts", "\n".join([f"@classLabel true {labels}", "@data", *rows, ""]))


def time_aligner(trial: Trial, labelled: LabelledSet) -> dict[str, float]:
    fitted = trial.bench.tapline("run", trial.config(labelled.data(), LEARN_AND_EVALUATE), "--json")
    reported = fitted.json()["modules"]["align"]["statistics"]
    settings = {name: value for name, value in reported.items() if name not in COUNTS}
    given = trial.bench.tapline("run", trial.config(labelled.data(), LEARN_AND_EVALUATE, settings), "--json")
    require(
        given.json()["evaluations"] == fitted.json()["evaluations"], "given settings answer as fitted ones"
    )
    # With next to nothing stored, the time is that of starting, reading and simulating the steps.
    empty = trial.config(labelled.data(), LEARN_AND_EVALUATE, settings | {"place_capacity": 2})
    bare = trial.bench.tapline("run", empty, "--json")
    return {"given settings": given.seconds, "fitting": fitted.seconds, "no search": bare.seconds}


def time_dtw(trial: Trial, program: Path, labelled: LabelledSet) -> dict[str, float]:
    train, test = labelled.train, labelled.test
    if train.is_dir():
        learned, tested = trial.frames_of(labelled)
        train, test = saved_as_series(trial, "train", learned), saved_as_series(trial, "test", tested)
    runs = {sweep: trial.bench.peer(program, sweep, train, test) for sweep in SWEEPS}
    rows, diagonals = (np.array(run.stdout.split()[::2], float) for run in runs.values())
    unpruned = [totals.min() for totals in dtw_totals(read_series(train), read_series(test).recordings[:2])]
    require(
        np.allclose(rows, diagonals, rtol=1e-3) and np.allclose(rows[:2], unpruned, rtol=1e-3),
        "the pruned DTW finds the least distances",
    )
    return {sweep: run.seconds for sweep, run in runs.items()}


def against_dtw(trial: Trial) -> Iterator[Figure]:
    """CPU time from start to exit, against bench/pruned_dtw.cpp."""
    program = trial.bench.folder / "pruned_dtw"
    flags = ["-std=c++20", "-O3", "-march=native"]
    trial.bench.peer("g++", *flags, ROOT / "bench/pruned_dtw.cpp", "-o", program, repeats=1)
    ratios: dict[tuple[str, str], list[float]] = defaultdict(list)
    for each in trial.labelled_sets():
        dtw = time_dtw(trial, program, each)
        baseline = ", ".join(f"by {sweep} {duration(seconds)}" for sweep, seconds in dtw.items())
        for how, seconds in time_aligner(trial, each).items():
            for sweep in SWEEPS:
                ratios[how, sweep].append(dtw[sweep] / seconds)
            what = f"{each.name}, with {how}: {duration(seconds)}"
            yield Figure(what, dtw["rows"] / seconds, "{:.2f}x", f"DTW {baseline}")
    for (how, sweep), values in ratios.items():
        what = f"geometric mean of {len(values)} sets, with {how}"
        mean = statistics.geometric_mean(values)
        yield Figure(what, mean, "{:.2f}x", f"DTW by {sweep}", least=TARGETS.get((how, sweep)))
