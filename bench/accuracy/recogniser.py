"""A recogniser of one speaker's digits, as hardware."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.accuracy.trial import Figure, Trial
from bench.configs import Entry
from bench.harness import require

SETTINGS = {"weight_bits": 4, "cost_bits": 16, "lanes": 2}
BANDS = 8
TAKES_LEARNED = 5
FRAMES_IN_A_SECOND = 50


def take_of(file: Path) -> int:
    """A file's name is DIGIT_SPEAKER_TAKE.wav."""
    return int(file.stem.split("_")[2])


def copy_takes(trial: Trial, source: Path, speaker: str, most: int | None) -> Entry:
    target = trial.bench.folder / speaker / source.name
    for digit in filter(Path.is_dir, source.iterdir()):
        (target / digit.name).mkdir(parents=True)
        for file in sorted(digit.glob(f"*_{speaker}_*.wav"), key=take_of)[:most]:
            shutil.copy(file, target / digit.name)
    return {"file": str(target), "bands": BANDS}


def figure_in(report: str, pattern: str) -> float:
    found = re.search(pattern, report)
    require(found is not None, f"the report has `{pattern}`")
    return float(found[1].replace(",", "")) if found else 0


def on_ice40(trial: Trial) -> Iterator[Figure]:
    """Five takes of each digit for each speaker. The largest memory is verified and routed on an HX8K."""
    digits = trial.digits()
    memories: dict[str, tuple[int, Entry]] = {}
    for speaker in sorted({file.stem.split("_")[1] for file in digits.train.rglob("*.wav")}):
        data = {
            "train": copy_takes(trial, digits.train, speaker, TAKES_LEARNED),
            "test": copy_takes(trial, digits.test, speaker, None),
        }
        trial.run(trial.config(data, [{"learn": {"data": "train"}}], SETTINGS), "--save", f"{speaker}.memory")
        result = trial.run(
            trial.config(data, [{"evaluate": {"data": "test"}}], SETTINGS), "--load", f"{speaker}.memory"
        )
        memories[speaker] = result["modules"]["align"]["statistics"]["places"], data
        right = 100 * result["evaluations"][0]["accuracy"]
        yield Figure(f"recogniser of {speaker}: right", right, "{:.0f}%", least=90)

    speaker = max(memories, key=lambda name: memories[name][0])
    config = trial.config(memories[speaker][1], [{"evaluate": {"data": "test"}}], SETTINGS)
    options = ["--load", f"{speaker}.memory", "--set", "target=ice40-hx8k", "--verify", "--route"]
    report = trial.bench.tapline("rtl", config, *options, repeats=1).stdout
    require("PASS" in report, "the Verilog gives the simulator's answers")
    what = f"recogniser of {speaker}, routed"
    yield Figure(f"{what}: logic cells", figure_in(report, r"logic cells +([\d,]+)"), "{:,.0f}", most=7680)
    yield Figure(f"{what}: RAM blocks", figure_in(report, r"RAM blocks +(\d+)"), "{:.0f}", most=32)
    yield Figure(f"{what}: clock", figure_in(report, r"clock, MHz +([\d.]+)"), "{:.1f} MHz")
    rate = 1e6 / figure_in(report, r"\(([\d.e+]+) us\) at worst")
    yield Figure(f"{what}: frames per second", rate, "{:,.0f}", least=FRAMES_IN_A_SECOND)
