"""What the parts of the accuracy benchmark share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cbor2
import numpy as np
import numpy.typing as npt

from bench.configs import Entry
from bench.harness import Bench, require
from bench.rows import marked

Reals = npt.NDArray[np.float64]


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    form: str  # For the value and its bounds, such as "{:.1f}%".
    baseline: str = ""
    least: float | None = None
    most: float | None = None

    @property
    def met(self) -> bool:
        return (self.least is None or self.value >= self.least) and (
            self.most is None or self.value <= self.most
        )

    def cells(self) -> list[str]:
        bounds = [("≥", self.least), ("≤", self.most)]
        target = " ".join(f"{sign} {self.form.format(bound)}" for sign, bound in bounds if bound is not None)
        return [self.what, marked(self.form.format(self.value), self.met), self.baseline, target]


@dataclass(frozen=True)
class LabelledSet:
    name: str
    train: Path
    test: Path

    def data(self) -> Entry:
        return {"train": {"file": str(self.train)}, "test": {"file": str(self.test)}}


@dataclass(frozen=True)
class Split:
    recordings: list[Reals]  # Each has a row for each frame.
    labels: list[object]


LEARN_AND_EVALUATE: list[Entry] = [{"learn": {"data": "train"}}, {"evaluate": {"data": "test"}}]


@dataclass(frozen=True)
class Trial:
    bench: Bench
    folder: Path
    aeon: Path | None

    def config(
        self, data: Entry, script: Sequence[Entry], settings: Mapping[str, object] | None = None
    ) -> Path:
        own = {f"align.{name}": value for name, value in (settings or {}).items()}
        return self.bench.write(
            "config.yaml", {"topology": "aligner", "data": data, "set": own, "script": script}
        )

    def run(self, config: Path, *options: str) -> Any:  # noqa: ANN401 - as Run.json
        return self.bench.tapline("run", config, "--json", *options, repeats=1).json()

    def labelled_sets(self) -> list[LabelledSet]:
        """Each NAME_TRAIN.ts with its NAME_TEST.ts, and each folder that holds `train` and `test`."""
        sets = []
        for train in sorted(self.folder.rglob("*_TRAIN.ts")):
            name = train.name.removesuffix("_TRAIN.ts")
            sets.append(LabelledSet(name, train, train.with_name(f"{name}_TEST.ts")))
        sets += [
            LabelledSet(at.parent.name, at, at.with_name("test")) for at in sorted(self.folder.rglob("train"))
        ]
        require(bool(sets), f"{self.folder} holds a labelled set")
        return sets

    def digits(self) -> LabelledSet:
        found = [each for each in self.labelled_sets() if each.name == "digits"]
        require(bool(found), f"{self.folder} holds digits/train and digits/test")
        return found[0]

    def frames_of(self, labelled: LabelledSet) -> tuple[Split, Split]:
        """Both splits as tapline scales them. A memory holds all that it was taught."""
        script: list[Entry] = [{"learn": {"data": "train"}}, {"learn": {"data": "test"}}]
        config = self.config(labelled.data(), script, {"place_capacity": 1})
        count = self.run(config, "--save", "frames.memory")["data"]["train"]["recordings"]
        memory = cbor2.loads((self.bench.folder / "frames.memory").read_bytes())
        pixels = memory["sequences"][0]["cs"]["pixels"]
        stored = next(table for table in memory["frames"] if table["pixels"] == pixels)
        require(stored["bits"] == 8, "the frames are grey")
        frames = np.frombuffer(stored["data"], np.uint8).reshape(-1, pixels).astype(np.float64)

        def rows(array: Mapping[str, Any]) -> npt.NDArray[np.int64]:
            return np.frombuffer(array["data"], array["type"]).astype(np.int64) - 1

        recordings = [frames[rows(sequence["cs"])] for sequence in memory["sequences"]]
        labels: list[object] = [int(rows(sequence["label"])[0]) for sequence in memory["sequences"]]
        return Split(recordings[:count], labels[:count]), Split(recordings[count:], labels[count:])
