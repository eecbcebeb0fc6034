"""The topology `tally`, against published figures and aeon's MiniRocket."""

import csv
import json
import shutil
import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from bench.accuracy.recogniser import figure_in
from bench.accuracy.trial import LEARN_AND_EVALUATE, Figure, LabelledSet, Trial
from bench.configs import Entry
from bench.harness import require
from bench.rows import duration

LEAST_RATE = 1000
DIGITS_ON_UP5K = {"networks": 3}
SHORTEST_PEER_SECONDS = 0.3

# For each set, it prints the CPU time of fitting and predicting, without reading or Numba's compiling.
MINIROCKET = """
import json, os, sys, time
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
import numpy as np
from aeon.classification.convolution_based import RocketClassifier
from aeon.datasets import load_from_tsfile

def run(train, labels, test):
    start = time.process_time()
    RocketClassifier(rocket_transform="minirocket", random_state=1).fit(train, labels).predict(test)
    return time.process_time() - start

for channels in 1, 2:
    noise = np.random.default_rng(1).random((4, channels, 20))
    run(noise, np.array([0, 1, 0, 1]), noise)
for train_file, test_file in json.loads(sys.argv[1]):
    (train, labels), (test, _) = load_from_tsfile(train_file), load_from_tsfile(test_file)
    padding = [(0, 0), (0, 0), (0, max(9 - train.shape[2], 0))]  # It needs nine frames.
    print(run(np.pad(train, padding), labels, np.pad(test, padding)), flush=True)
"""


def config(
    trial: Trial,
    data: Entry,
    script: Sequence[Entry] = LEARN_AND_EVALUATE,
    settings: Mapping[str, object] | None = None,
) -> Path:
    design = {"topology": "tally", "target": "ice40-up5k", "set": settings or {}}
    return trial.bench.write("config.yaml", {**design, "data": data, "script": script})


def percent_right(trial: Trial, path: Path) -> float:
    return 100 * float(trial.run(path)["evaluations"][0]["accuracy"])


def published_sets(trial: Trial) -> list[tuple[LabelledSet, dict[str, str]]]:
    tables = list(trial.folder.rglob("published.csv"))
    require(bool(tables), f"{trial.folder} holds published.csv")
    sets = {each.name: each for each in trial.labelled_sets()}
    rows = list(csv.DictReader(tables[0].read_text(encoding="utf-8").splitlines()))
    require(all(row["name"] in sets for row in rows), "each set of published.csv is there")
    return [(sets[row["name"]], row) for row in rows]


def archives(trial: Trial) -> Iterator[Figure]:
    """The default tally on each set of published.csv: its accuracy, and whether it fits a UP5K."""
    results: dict[str, list[tuple[float, float]]] = {"UCR": [], "UEA": []}
    peers = {"UCR": ("MiniRocket", 1), "UEA": ("ROCKET", 0)}  # With the points by which we may trail.
    fitting = []
    for labelled, row in published_sets(trial):
        result = trial.run(config(trial, labelled.data()))
        peer = peers[row["archive"]][0]
        ours, theirs = 100 * result["evaluations"][0]["accuracy"], 100 * float(row[peer.lower()])
        results[row["archive"]].append((ours, theirs))
        cost = result["hardware"]
        fitting.append(cost["fits"] and cost["steps_per_second"] >= LEAST_RATE)
        size = "{logic_cells:,} cells, {ram_blocks} blocks, {steps_per_second:,.0f} frames/s".format(**cost)
        yield Figure(f"{labelled.name} ({size}): right", ours, "{:.1f}%", f"{peer} {theirs:.1f}%")
    for archive, (peer, margin) in peers.items():
        ours, theirs = np.mean(results[archive], axis=0)
        what = f"mean of {len(results[archive])} {archive} sets"
        yield Figure(what, ours, "{:.1f}%", f"{peer} {theirs:.1f}%", least=theirs - margin)
    what = f"of {len(fitting)} sets, fit a UP5K at {LEAST_RATE:,} frames/s"
    yield Figure(what, sum(fitting), "{:.0f}", least=0.8 * len(fitting))


def without_speaker(trial: Trial, digits: LabelledSet, speaker: str) -> Entry:
    """Learns the others' training takes, and tests all of this speaker's takes."""
    folder = trial.bench.folder / speaker
    for source in digits.train, digits.test:
        for file in source.rglob("*.wav"):
            is_new = file.stem.split("_")[1] == speaker
            if is_new or source == digits.train:
                target = folder / ("test" if is_new else "train") / file.parent.name
                target.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, target)
    return LabelledSet(speaker, folder / "train", folder / "test").data()


def spoken_digits(trial: Trial) -> Iterator[Figure]:
    """The spoken digits: from speakers that were learned and that were not, and with two digits withheld."""
    digits = trial.digits()
    speakers = sorted({file.stem.split("_")[1] for file in digits.train.rglob("*.wav")})
    splits = [without_speaker(trial, digits, speaker) for speaker in speakers]
    for design, settings in {"default": None, "for a UP5K": DIGITS_ON_UP5K}.items():
        right = percent_right(trial, config(trial, digits.data(), settings=settings))
        yield Figure(f"digits, {design}: right", right, "{:.1f}%", least=97)
        each = [percent_right(trial, config(trial, data, settings=settings)) for data in splits]
        yield Figure(f"digits, {design}: a new speaker, mean", statistics.mean(each), "{:.1f}%", least=80)
        yield Figure(f"digits, {design}: a new speaker, worst", min(each), "{:.1f}%")

    names = sorted(folder.name for folder in digits.train.iterdir() if folder.is_dir())
    rights, accepted = [], []
    for withheld in zip(names[::2], names[1::2], strict=True):
        known = [name for name in names if name not in withheld]
        script: list[Entry] = [{"learn": {"data": "train", "classes": known}}, {"evaluate": {"data": "test"}}]
        found = trial.run(config(trial, digits.data(), script, {"vote.false_accepts": 0.05}))["evaluations"][
            0
        ]
        strangers = found["unlearned"]
        rights.append(100 * found["right"] / (found["trials"] - strangers["trials"]))
        accepted.append(100 * strangers["answered"] / strangers["trials"])
    what = f"two digits withheld, {len(rights)} pairs"
    yield Figure(f"{what}: others right, mean", statistics.mean(rights), "{:.1f}%", least=80)
    yield Figure(f"{what}: false accepts, mean", statistics.mean(accepted), "{:.1f}%", most=5)
    yield Figure(f"{what}: false accepts, worst", max(accepted), "{:.1f}%")


def on_up5k(trial: Trial) -> Iterator[Figure]:
    """The recogniser of all the speakers' digits, verified on one take and routed."""
    digits = trial.digits()
    data = {"train": {"file": str(digits.train)}, "take": {"file": str(min(digits.test.rglob("*.wav")))}}
    script: list[Entry] = [{"learn": {"data": "train"}}, {"classify": {"data": "take"}}]
    path = config(trial, data, script, DIGITS_ON_UP5K)
    report = trial.bench.tapline("rtl", path, "--verify", "--route", repeats=1).stdout
    require("PASS" in report, "the Verilog gives the simulator's answers")
    yield Figure(
        "digits, routed: logic cells", figure_in(report, r"logic cells +([\d,]+)"), "{:,.0f}", most=5280
    )
    yield Figure("digits, routed: RAM blocks", figure_in(report, r"RAM blocks +(\d+)"), "{:.0f}", most=30)
    yield Figure("digits, routed: clock", figure_in(report, r"clock, MHz +([\d.]+)"), "{:.1f} MHz")
    rate = 1e6 / figure_in(report, r"\(([\d.e+]+) us\) at worst")
    yield Figure("digits, routed: frames per second", rate, "{:,.0f}", least=LEAST_RATE)


def against_minirocket(trial: Trial) -> Iterator[Figure]:
    """CPU time from start to exit, against MiniRocket's fitting and predicting alone."""
    require(trial.aeon is not None, "--aeon names a Python that has aeon")
    sets = [labelled for labelled, _ in published_sets(trial)]
    files = json.dumps([[str(each.train), str(each.test)] for each in sets])
    times = trial.bench.peer(str(trial.aeon), "-c", MINIROCKET, files, repeats=1).stdout.split()
    ratios = []
    for labelled, theirs in zip(sets, map(float, times), strict=True):
        ours = trial.bench.tapline("run", config(trial, labelled.data()), "--json", repeats=1).seconds
        if theirs > SHORTEST_PEER_SECONDS:
            ratios.append(theirs / ours)
        yield Figure(
            f"{labelled.name}: {duration(ours)}", theirs / ours, "{:.1f}x", f"aeon {duration(theirs)}"
        )
    what = f"geometric mean of the {len(ratios)} sets that take aeon over {SHORTEST_PEER_SECONDS} s"
    yield Figure(what, statistics.geometric_mean(ratios), "{:.1f}x", least=2)


def growth(trial: Trial) -> Iterator[Figure]:
    """Random walks of five classes: ten times as many, and ten times as long."""

    def measure(recordings: int, frames: int) -> tuple[float, float]:
        walks = np.random.default_rng(1).integers(-9, 10, (recordings, frames)).cumsum(axis=1)
        rows = [f"{','.join(map(str, walk))}:{number % 5}\n" for number, walk in enumerate(walks)]
        file = trial.bench.write("walks.ts", "@classLabel true 0 1 2 3 4\n@data\n" + "".join(rows))
        path = config(trial, LabelledSet("walks", file, file).data())
        return trial.bench.tapline("run", path, repeats=1).seconds, trial.bench.peak_megabytes("run", path)

    seconds, megabytes = measure(1200, 100)
    for what, (more_seconds, more_megabytes) in ("many", measure(12_000, 100)), ("long", measure(1200, 1000)):
        yield Figure(
            f"ten times as {what}: time", more_seconds / seconds, "{:.1f}x", duration(seconds), most=12
        )
        yield Figure(
            f"ten times as {what}: memory",
            more_megabytes / megabytes,
            "{:.1f}x",
            f"{megabytes:.0f} MB",
            most=12,
        )
