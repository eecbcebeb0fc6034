"""Forecasts of a series and a text, and recall of films."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from bench.accuracy.trial import Figure, Reals, Trial
from bench.configs import Entry
from bench.harness import require

# The windows that the Numenta Anomaly Benchmark marks in its taxi series.
ANOMALIES = [
    ("2014-10-30 15:30:00", "2014-11-03 22:30:00"),
    ("2014-11-25 12:00:00", "2014-11-29 19:00:00"),
    ("2014-12-23 11:30:00", "2014-12-27 18:30:00"),
    ("2014-12-29 21:30:00", "2015-01-03 04:30:00"),
    ("2015-01-24 20:30:00", "2015-01-29 03:30:00"),
]
STEPS_IN_A_DAY = 48
STEPS_IN_A_WEEK = 7 * STEPS_IN_A_DAY
FILMS = Path("/usr/share/doc/opencv-doc/examples/data")


def linear_forecasts(values: Reals, learned: int, starts: Sequence[int], steps: int) -> Reals:
    """A row for each start, from least squares on 350 lags. Each step is fed the forecasts before it."""
    lags = 350
    windows = np.lib.stride_tricks.sliding_window_view(values, lags)
    inputs = np.column_stack([windows[: learned - lags], np.ones(learned - lags)])
    weights = np.linalg.lstsq(inputs, values[lags:learned], rcond=None)[0]
    rows = windows[np.array(starts) - lags]
    for _ in range(steps):
        rows = np.column_stack([rows, rows[:, -lags:] @ weights[:-1] + weights[-1]])
    return np.asarray(rows[:, lags:])


def simple_errors(values: Reals, learned: int, starts: Sequence[int], steps: int) -> str:
    """The mean absolute errors of the simple methods, over that many steps from each start."""
    positions = np.array(starts)[:, None] + np.arange(steps)
    forecasts = {
        "linear model of 350 lags": linear_forecasts(values, learned, starts, steps),
        "last week's value": values[positions - STEPS_IN_A_WEEK],
        "last value": values[positions[:, :1] - 1],
    }
    return "; ".join(
        f"{name}: {np.abs(forecast - values[positions]).mean():,.0f}" for name, forecast in forecasts.items()
    )


def area_under_curve(marked: Reals, plain: Reals) -> float:
    return float((np.sign(marked[:, None] - plain).mean() + 1) / 2)


def taxi(trial: Trial) -> Iterator[Figure]:
    """New York's taxi passengers: it learns 5,000 half hours, and forecasts the rest."""
    path = next(trial.folder.rglob("nyc_taxi.csv"), trial.folder / "nyc_taxi.csv")
    times, texts = zip(*list(csv.reader(path.read_text().splitlines()))[1:], strict=True)
    values = np.array(texts, np.float64)
    learned = 5000
    starts = np.linspace(learned, len(values) - STEPS_IN_A_DAY, 50, dtype=int).tolist()
    unseen = {"data": "taxi", "range": f"{learned}.."}
    script: list[Entry] = [
        {"learn": {"data": "taxi", "range": f"0..{learned - 1}"}},
        {"evaluate": unseen},
        {"predict": unseen},
    ]
    script += [
        {
            "recall": {"data": "taxi", "range": f"{start - STEPS_IN_A_WEEK}..{start - 1}"},
            "steps": STEPS_IN_A_DAY,
        }
        for start in starts
    ]
    result = trial.run(trial.config({"taxi": {"file": str(path)}}, script))
    found = result["evaluations"][0]
    # The first unseen value only begins the cue.
    baseline = simple_errors(values, learned, range(learned + 1, len(values)), 1)
    yield Figure("taxi: mean absolute error", found["mean_absolute_error"], "{:,.0f}", baseline, most=500)
    yield Figure("taxi: answered", 100 * found["answer_rate"], "{:.1f}%")

    days = [np.ravel(recall["values"]) for recall in result["recalls"]]
    require(all(len(day) == STEPS_IN_A_DAY for day in days), "each forecast has all its steps")
    error = np.abs(np.array(days) - [values[start : start + STEPS_IN_A_DAY] for start in starts]).mean()
    baseline = simple_errors(values, learned, starts, STEPS_IN_A_DAY)
    yield Figure("taxi: the same over 48 steps, from 50 starts", float(error), "{:,.0f}", baseline)

    novelty = np.array(result["predictions"][0]["novelty"], np.float64)
    daily = np.convolve(novelty, np.ones(STEPS_IN_A_DAY) / STEPS_IN_A_DAY, "valid")
    marked = np.array(
        [any(first <= time <= last for first, last in ANOMALIES) for time in times[-len(daily) :]]
    )
    area = area_under_curve(daily[marked], daily[~marked])
    yield Figure("taxi: AUC of the past day's novelty", area, "{:.3f}", least=0.85)


def back_off_accuracies(learned: str, unseen: str, longest: int) -> dict[int, float]:
    """For each n, the percentage that an n-gram gets right if it backs off to the longest known context."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for at, letter in enumerate(learned):
        for length in range(min(at + 1, longest)):
            counts[learned[at - length : at]][letter] += 1
    right: Counter[int] = Counter()
    for at in range(1, len(unseen)):
        guess = ""
        for length in range(longest):
            context = unseen[max(at - length, 0) : at]
            guess = counts[context].most_common(1)[0][0] if context in counts else guess
            right[length + 1] += guess == unseen[at]
    return {order: 100 * count / (len(unseen) - 1) for order, count in right.items()}


def text(trial: Trial) -> Iterator[Figure]:
    """Genesis in lower case: it learns 100,000 characters, and forecasts each of the next 5,000."""
    book = trial.bench.peer("bible", "-l100000", "gen1:1-gen50:26", repeats=1).stdout
    letters = " ".join(re.sub(r"Genesis \d+|\d+", "", book).lower().split())
    learned, unseen = letters[:100_000].rstrip(), letters[100_000:105_000].strip()
    script = [
        {"learn": {"text_file": str(trial.bench.write("learned.txt", learned))}},
        {"evaluate": {"text_file": str(trial.bench.write("unseen.txt", unseen))}},
    ]
    config = {"topology": "aligner", "patterns": {"random": {"size": 64, "active": 16}}, "script": script}
    found = trial.run(trial.bench.write("config.yaml", config))["evaluations"][0]
    require(found["trials"] == len(unseen) - 1, "every character but the first is forecast")
    order, best = max(back_off_accuracies(learned, unseen, 12).items(), key=lambda item: item[1])
    baseline = f"back-off {order}-gram {best:.1f}%"
    yield Figure("Genesis: next character", 100 * found["accuracy"], "{:.1f}%", baseline, least=best - 1)


def film(trial: Trial, name: str, learned: int) -> Iterator[Figure]:
    # Each cue's noise, and the percentage that must be right.
    cues: dict[str, tuple[Entry, float]] = {
        "clean": ({}, 100),
        "Gaussian noise of 40": ({"gaussian": 40}, 95),
        "half speed": ({"speed": 0.5}, 95),
        "double speed": ({"speed": 2}, 85),
    }
    stored = {"data": "film", "range": f"0..{learned - 1}"}
    recall = {"cue_length": 10, "tolerance": 2}
    script: list[Entry] = [{"learn": stored}]
    script += [{"evaluate": stored, **recall, **noise} for noise, _ in cues.values()]
    script.append({"evaluate": {"data": "film", "range": f"{learned}.."}, **recall})
    data = {"film": {"file": str(FILMS / name), "size": "64x48"}}
    *found, unseen = trial.run(trial.config(data, script))["evaluations"]
    for (cue, (_, least)), each in zip(cues.items(), found, strict=True):
        yield Figure(f"{name}, {cue}: right", 100 * each["accuracy"], "{:.1f}%", least=least)
    wrong = max(100 * each["wrong"] / each["trials"] for each in found)
    yield Figure(f"{name}: wrong, in the worst of those", wrong, "{:.1f}%", most=1)
    yield Figure(f"{name}: unseen cues answered", 100 * unseen["answer_rate"], "{:.1f}%", most=5)


def films(trial: Trial) -> Iterator[Figure]:
    """A fixed camera, and a film with cuts: it learns three quarters, and recalls from every 10-frame cue."""
    yield from film(trial, "vtest.avi", 596)
    yield from film(trial, "Megamind.avi", 202)
