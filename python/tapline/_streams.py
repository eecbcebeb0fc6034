"""What `System` and `Board` need to listen to streams."""

import csv
import math
import numbers
import os
import re
import wave
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import numpy as np

from tapline._messages import InputError

Label = int | str
Events = Iterable[tuple[float, float, Label]]

SOUND_RATE = 16_000


def checked_rate(rate: object) -> int | None:
    if rate is None:
        return None
    if not (isinstance(rate, numbers.Real) and 1 <= float(rate) < 2**31 and float(rate).is_integer()):
        raise InputError(f"rate: expected a whole number of samples per second, found {rate!r}")
    return int(float(rate))


class Thresholds(MutableMapping[Label, float]):
    """Each label's threshold. Assigning to it changes the running design."""

    def __init__(
        self,
        labels: Mapping[str, Label],
        read: Callable[[], dict[str, float]],
        write: Callable[[dict[str, float]], None],
    ) -> None:
        """`labels` gives the user's label for each name that `read` and `write` use."""
        self._names = {labels[name]: name for name in read()}
        self._read = read
        self._write = write

    def assign(self, values: Mapping[Label, float] | float) -> None:
        changes = dict(values) if isinstance(values, Mapping) else dict.fromkeys(self._names, values)
        for label, value in changes.items():
            if label not in self._names:
                raise InputError(f"thresholds: {label!r} was not learned; the labels are {list(self._names)}")
            if not isinstance(value, numbers.Real) or math.isnan(value):
                raise InputError(f"thresholds: expected a number for {label!r}, found {value!r}")
        self._write({self._names[label]: float(value) for label, value in changes.items()})

    def __getitem__(self, label: Label) -> float:
        return self._read()[self._names[label]]

    def __setitem__(self, label: Label, value: float) -> None:
        self.assign({label: value})

    def __delitem__(self, label: Label) -> None:
        raise TypeError("every label has a threshold; set it to `math.inf` to ignore that label")

    def __iter__(self) -> Iterator[Label]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))


class StreamLesson:
    """Puts the arguments of `learn_stream` into a config, so that it learns exactly as the command does."""

    def __init__(self, folder: str, rate: float | None, is_sound: bool, scale: object) -> None:
        self._folder = Path(folder)
        self._rate = checked_rate(rate) if is_sound else rate
        self._is_sound = is_sound
        self._scale = {} if scale is None else {"scale": np.asarray(scale).tolist()}
        self.labels: dict[str, Label] = {}

    def config(self, stream: Any, events: Any, examples: Any) -> dict[str, Any]:
        marks: dict[str, Any] = {"background": True} if events is None else {"events": self._events(events)}
        data = {"stream": self._item(stream, "stream.wav") | marks}
        if isinstance(examples, Mapping):
            data["examples"] = self._examples(examples)
        elif examples is not None:
            data["examples"] = {"file": examples} | self._scale
        return {"data": data, "script": [{"learn": {"data": name}} for name in data]}

    def in_arguments(self, message: str) -> str:
        """Names the arguments in place of the files that stood for them."""
        folder = re.escape(str(self._folder))
        message = re.sub(rf"{folder}/events\.txt:(\d+)", lambda line: f"events[{int(line[1]) - 2}]", message)
        return re.sub(rf"{folder}/([\w/]+)(\.txt|\.wav)?", r"\1", message)

    def _item(self, source: Any, sound_name: str) -> dict[str, Any]:
        if self._is_sound and not _is_path(source):
            return {"file": self._write_sound(source, sound_name)}
        rate = {} if self._is_sound or self._rate is None else {"rate": self._rate}
        return {"file": source} | rate | self._scale

    def _name_of(self, label: object) -> str:
        plain = label.item() if isinstance(label, np.generic) else label
        if not isinstance(plain, int | str):
            raise InputError(f"label: expected an int or a str, found a {type(plain).__name__}")
        self.labels[str(plain)] = plain
        return str(plain)

    def _events(self, events: Any) -> object:
        if _is_path(events):
            return events
        rows = list(events.itertuples(index=False) if hasattr(events, "itertuples") else events)
        if any(isinstance(row, str) or np.shape(row) != (3,) for row in rows):
            raise InputError(
                "events: expected (first, last, label) for each, or the path of a file of events"
            )
        path = self._folder / "events.txt"
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(("start_s", "end_s", "label") if self._is_sound else ("first", "last", "label"))
            table.writerows((first, last, self._name_of(label)) for first, last, label in rows)
        return path

    def _examples(self, examples: Mapping[Label, Any]) -> dict[str, Any]:
        takes = [(self._name_of(label), take) for label, own in examples.items() for take in own]
        labels = [name for name, _ in takes]
        if not self._is_sound:
            return {"file": [np.asarray(take) for _, take in takes], "labels": labels} | self._scale
        for number, (_, take) in enumerate(takes):
            self._write_sound(take, f"examples/{number}.wav")
        return {"file": self._folder / "examples", "labels": labels}

    def _write_sound(self, source: Any, name: str) -> Path:
        samples = np.asarray(source)
        if samples.dtype == np.uint8:
            samples = samples / 128 - 1
        elif samples.dtype.kind == "i":
            samples = samples / (2**31 if samples.dtype == np.int32 else 2**15)
        if samples.dtype.kind != "f" or samples.ndim not in (1, 2) or not np.all(np.abs(samples) <= 16):
            raise InputError(
                "expected samples of sound, of shape (time,) or (time, channels): "
                "floats with a full scale of 1, int16, int32 or uint8"
            )
        path = self._folder / name
        path.parent.mkdir(exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setnchannels(1 if samples.ndim == 1 else samples.shape[1])
            file.setsampwidth(4)
            file.setframerate(self._rate or SOUND_RATE)
            file.writeframes(
                np.clip(samples.astype(float) * 2**31, -(2**31), 2**31 - 1).astype(np.int32).tobytes()
            )
        return path


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)
