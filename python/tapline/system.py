"""A live system that learns from arrays. The manual is docs/python.md."""

import copy
import json
import numbers
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tapline import _core
from tapline._arrays import headings_of, refuse_newest_first
from tapline._columns import find_clocks
from tapline._commands import run
from tapline._messages import InputError
from tapline._streams import Events, StreamLesson, Thresholds, checked_rate
from tapline.detection import Detection

Label = int | str
Path = str | os.PathLike[str]
Topology = Path | Mapping[str, Any]
Settings = Mapping[str, Any] | Sequence[str] | None

_CONTENTS = np.array(_core.content_names)
_COST_KEYS = [
    *("format", "version", "topology", "seed", "clock_ps", "pixel_bits", "cycles"),
    *("learning", "recalling", "overhead", "modules", "total", "hardware", "warnings"),
]


class _WrongTypeError(InputError, TypeError):
    """scikit-learn expects a `TypeError` for an object that is no number."""


class _Headed(np.ndarray):  # type: ignore[type-arg]
    """An array with a heading for each column, which C++ looks for."""

    headings: list[str]


def as_numbers(values: Any, name: str, axis: str = "columns") -> NDArray[Any]:
    """An array that C++ can read in place. None, and a masked value, become NaN.

    It keeps the headings that pandas has under the attribute `axis`.
    """
    if type(values) is np.ndarray and values.dtype.char in "?BHILQbhilqefd":
        if values.flags.c_contiguous and values.flags.aligned and values.dtype.byteorder in "=|":
            return values
    elif isinstance(values, list | tuple) and any(item is None for item in values):
        shape = next((as_numbers(item, name).shape for item in values if item is not None), ())
        values = [np.full(shape, np.nan) if item is None else item for item in values]
    elif hasattr(values, "filled") and values.mask.any():
        values = values.astype(float).filled(np.nan)
    try:
        array = np.asarray(values)
        if array.dtype.char in "Og" and values is not None:
            array = array.astype(float)
    except (TypeError, ValueError) as error:
        refusal = _WrongTypeError if isinstance(error, TypeError) else InputError
        raise refusal(f"{name}: expected an array of numbers: {error}") from None
    if array.dtype.kind not in "buif":
        found = "text" if array.dtype.kind in "US" else "None" if values is None else array.dtype
        raise InputError(f"{name}: expected an array of real numbers, found {found}")
    array = np.array(array, array.dtype.char, order="C")
    refuse_newest_first(values, name)
    if (headings := headings_of(values, axis)) and array.ndim == (2 if axis == "columns" else 1):
        headed = array.view(_Headed)
        headed.headings = headings
        return headed
    return array


def checked_label(label: Label | None, cyclic: bool, end: str) -> Label | None:
    """Checks the options of a lesson."""
    if end not in ("marker", "open"):
        raise InputError(f"end: expected 'marker' or 'open', found {end!r}")
    if cyclic and end == "open":
        raise InputError("a cyclic sequence has no end; remove `end` or `cyclic`")
    if isinstance(label, np.generic):
        label = label.item()
    if not isinstance(label, int | str | None):
        raise InputError(f"label: expected an int or a str, found a {type(label).__name__}")
    return label


def checked_steps(steps: object) -> int:
    if not (isinstance(steps, numbers.Integral) and 0 <= int(steps) < 2**63):
        raise InputError(f"steps: expected a whole number from 0, found {steps!r}")
    return int(steps)


def labels_named(names: list[str]) -> dict[str, Label]:
    """They are `int` if they are all whole numbers, and otherwise `str`."""
    are_whole = all(re.fullmatch("0|-?[1-9][0-9]*", name) for name in names)
    return {name: int(name) if are_whole else name for name in names}


def _frames_of(reply: Any, form: tuple[str, list[int]] | None) -> NDArray[Any] | None:
    """The reply's own buffer, without a copy."""
    return None if form is None else np.ndarray(form[1], form[0], reply)


@dataclass(frozen=True, eq=False)
class _Pictured:
    _picture: _core.Reply | str | None = field(repr=False)

    def _repr_html_(self) -> str | None:
        return self._picture.html() if isinstance(self._picture, _core.Reply) else self._picture

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_picture": self._repr_html_()}


@dataclass(frozen=True, eq=False)
class Recall(_Pictured):
    """What followed a cue.

    Attributes:
        frames: The output, in the shape, type and units of what was learned. None after learning labels.
        labels: The output of a system that has learned labels. Otherwise None.
        stop: Why it stopped: "steps", "end", "unknown" or "ambiguous".
        cycles: The clock cycles taken, the cue's included.
    """

    frames: Any
    labels: list[Label | None] | None
    stop: str
    cycles: int


@dataclass(frozen=True, eq=False)
class Associations(_Pictured):
    """The association set of a frame, with `frames`, `labels` and `cycles` as in a `Recall`."""

    frames: Any
    labels: list[Label | None] | None
    cycles: int


@dataclass(frozen=True, eq=False)
class Prediction(_Pictured):
    """The answer after each frame of a cue. Item t of each array is the forecast of frame t + 1.

    Attributes:
        frames: Where there is no answer, they are NaN, or blank if the system learned `bool` or `uint8`.
            Other integers come back as `float64`. None after learning labels.
        labels: For a system that has learned labels: each answer, or None. Otherwise None.
        answered: True where there is a frame or label.
        answers: "frame", or why there is none: "end", "unknown", "ambiguous" or "blank".
        place: The learning step that fits best, or -1 if the design names none.
        novelty: How badly the cue fits what was learned; 0 is an exact fit.
        cycles: The clock cycles taken.
    """

    frames: Any
    labels: list[Label | None] | None
    answered: NDArray[np.bool_]
    answers: NDArray[np.str_]
    place: NDArray[np.int64]
    novelty: NDArray[np.float64]
    cycles: int


@dataclass(slots=True, eq=False)
class Answer:
    """One answer, from `step` or `classify`.

    Attributes:
        frame: None if there is no answer, or the system has learned labels.
        label: None if there is no answer, or the system has learned frames.
        answer: "frame", or why there is none: "end", "unknown", "ambiguous" or "blank".
        place: The learning step that fits best, or -1 if the design names none.
        novelty: How badly the recent frames fit what was learned; 0 is an exact fit.
        cycles: The clock cycles taken.
    """

    frame: Any
    label: Label | None
    answer: str
    place: int
    novelty: float
    cycles: int


@dataclass(frozen=True)
class Origin:
    """The learned frame that the last frame of a cue has matched.

    Attributes:
        file: Its file, if the command learned it from a config's `data`. Otherwise None.
        sequence: The number of its lesson, from 0. For a `Classifier`, that is its index in `X`.
        frame: Its number in that recording, from 0.
    """

    file: str | None
    sequence: int
    frame: int


class System:
    """A simulated sequence memory that learns from arrays, and answers in the same shape and units.

    An array's first axis is time: (time,), (time, channels) or (time, height, width). In a cue, a frame of
    NaN, or None in a list, is a gap. The columns of data frames are matched by their headings. Any thread may
    call a system; calls to the same one take turns.

    Args:
        topology: A shipped name such as "mann" or "aligner", a path, or a dict.
        set: Settings as for `--set`, such as `{"networks": 5, "seed": 2, "target": "ice40-hx8k"}`.
        scale: The values `(low, high)` that the hardware holds as 0 and 255, or a pair for each channel.
            Values beyond them are clipped, with a warning. By default the scale follows what is learned.

    Raises:
        InputError: From any method, for a setting, array or file that cannot be used.
    """

    _has_learned = False

    def __init__(self, topology: Topology, set: Settings = None, *, scale: ArrayLike | None = None) -> None:
        # The file is read again at the first lesson, by when the working folder may have changed.
        if isinstance(topology, str | os.PathLike) and os.path.splitext(topology)[1]:
            topology = os.path.abspath(topology) if os.path.isfile(topology) else topology
        self._session = _core.Session(topology, set, scale)
        self._design = copy.deepcopy((topology, dict(set) if isinstance(set, Mapping) else set, scale))
        self._labels: dict[str, Label] = {}

    def learn(
        self,
        frames: ArrayLike,
        label: Label | None = None,
        *,
        us: ArrayLike | None = None,
        cyclic: bool = False,
        end: Literal["marker", "open"] = "marker",
    ) -> Self:
        """Learns one sequence, and returns the system.

        The frames are copied now, and simulated at the next question, so that the scale can be fitted to all
        the lessons. If a later lesson changes the scale, the system learns everything again.

        Args:
            frames: The sequence.
            label: Its class, for `classify`. The topology must take labels, as "aligner" does.
            us: The frames to answer with, one for each of `frames`, in place of those themselves.
            cyclic: Whether the first frame follows the last.
            end: What follows the last frame otherwise: an end "marker", or nothing ("open").
        """
        label = checked_label(label, cyclic, end)
        text = None if label is None else str(label)
        if text in self._labels and isinstance(self._labels[text], str) != isinstance(label, str):
            raise InputError(f"label: {label!r} and {self._labels[text]!r} would be one class; use one type")
        paired = None if us is None else as_numbers(us, "us")
        lesson = as_numbers(frames, "frames")
        if not self._has_learned:
            find_clocks([lesson], [label])
        name = self._session.learn(lesson, paired, text, cyclic, end == "open", "frames")
        self._has_learned = True
        if label is not None:
            self._labels.setdefault(name, label)
        return self

    def learn_stream(
        self,
        stream: ArrayLike | Path,
        events: Events | Path | None = None,
        *,
        examples: Mapping[Label, Sequence[ArrayLike]] | Path | None = None,
        rate: float | None = None,
        sound: bool = False,
    ) -> Self:
        """Learns to find events in a stream, fits the thresholds, and returns the system.

        Args:
            stream: An array, or a file as in a config's `data`. All but its events is background.
            events: A file of events, or `(first, last, label)` for each: in rows, or for sound in seconds.
            examples: Occurrences that were cut out, by label, or a folder of them.
            rate: The rows or samples per second of the arrays.
            sound: Whether the arrays are samples of sound, as for `listen`.
        """
        topology, settings, scale = self._design
        with tempfile.TemporaryDirectory(prefix="tapline-") as folder:
            lesson = StreamLesson(folder, rate, sound, scale)
            config = {"topology": topology} | lesson.config(stream, events, examples)
            earlier, memory = (os.path.join(folder, name) for name in ("earlier memory", "memory"))
            if has_learned := not self._session.is_empty():
                self.save(earlier)
            try:
                run(config, settings, load=earlier if has_learned else None, save=memory)
            except InputError as error:
                raise InputError(lesson.in_arguments(str(error))) from None
            known = self._labels | lesson.labels
            self.load(memory)
        self._labels = {name: known.get(name, label) for name, label in self._labels.items()}
        return self

    def settle(self) -> Self:
        """Simulates the lessons now, and returns the system. Otherwise the next question does."""
        self._session.settle()
        return self

    def recall(self, cue: ArrayLike, steps: int | None = None) -> Recall:
        """Shows the cue, then runs on the system's own output.

        Args:
            cue: The frames to show.
            steps: The most frames to give. By default, as many as have been learned. If it is given, an
                aligner that has learned a series forecasts the frames that it cannot recall.
        """
        most = None if steps is None else checked_steps(steps)
        reply = self._session.recall(as_numbers(cue, "cue"), most)
        return Recall(reply, *self._output_of(reply), reply.stop(), reply.cycles())

    def predict(self, cue: ArrayLike) -> Prediction:
        """Shows the cue, and gives the system's answer after each of its frames."""
        reply = self._session.predict(as_numbers(cue, "cue"))
        answers = _CONTENTS[np.frombuffer(reply.contents(), np.uint8)]
        place, novelty = np.frombuffer(reply.places(), np.int64), np.frombuffer(reply.novelties(), np.float64)
        return Prediction(
            reply, *self._output_of(reply), answers == "frame", answers, place, novelty, reply.cycles()
        )

    def classify(self, cue: ArrayLike) -> Answer:
        """Gives the label of the cue. Frames of NaN at its end are padding."""
        return self._answer_of(self._session.classify([(as_numbers(cue, "cue"), "cue")], 0, False))

    def scores(self, cue: ArrayLike) -> dict[Label, float]:
        """How well each label fits the cue, with the best first. Higher is better.

        The aligner's score is minus the cue's novelty among that label's recordings. A design without scores
        gives 1 to its answer and 0 to the other labels. In a tie, the answer's score is raised by the least
        that a float allows.
        """
        scores = self._scores([(as_numbers(cue, "cue"), "cue")], list(self._labels), 0)[0]
        by_label: dict[Label, float] = dict(zip(self._labels.values(), scores.tolist(), strict=True))
        return dict(sorted(by_label.items(), key=lambda item: -item[1]))

    def origin(self, place: int) -> Origin | None:
        """Where an answer's `place` was learned. None for -1, or if a loaded memory is too old to say."""
        if not isinstance(place, numbers.Integral):
            raise InputError(f"place: expected a whole number, found {place!r}")
        found = self._session.origin(int(place)) if 0 <= place < 2**32 else None
        return None if found is None else Origin(*found)

    def associations(self, cue: ArrayLike) -> Associations:
        """Reads out the association set of the cue's last frame, in a topology such as "associator"."""
        reply = self._session.associations(as_numbers(cue, "cue"))
        return Associations(reply, *self._output_of(reply), reply.cycles())

    def step(self, frame: ArrayLike | None = None) -> Answer:
        """Takes the hardware through one step, for a closed loop.

        The answer is what the system expected in this step, from the frames of earlier steps. Without a
        frame, the system takes that answer as its input. A frame of NaN is a gap. Any other question makes
        the next step start afresh, but a lesson does not. An aligner joins lessons of one frame between steps
        into one sequence.
        """
        shown = None if frame is None else as_numbers(frame, "step", "index")
        return self._answer_of(self._session.step(shown))

    def listen(self, chunk: ArrayLike, rate: int | None = None) -> list[Detection]:
        """Takes the next part of a stream, and gives the events that the detector reports during it.

        The events do not depend on how the stream is cut into chunks. `clear` starts a new stream.

        Args:
            chunk: Rows, or samples of sound: floats with a full scale of 1, or integers as in a WAV file.
            rate: The samples per second of sound; 16,000 unless the stream began with another.
        """
        events = self._session.listen(as_numbers(chunk, "chunk"), checked_rate(rate))
        return [Detection(frame, time, self._labels[name], score) for frame, time, name, score in events]

    @property
    def thresholds(self) -> Thresholds:
        """The score that each label must reach. Assign to an item, or a dict or one number to the whole.

        A change makes the design forget its recent frames, so an event that is under way is lost.
        """
        return Thresholds(self._labels, self._session.thresholds, self._session.set_thresholds)

    @thresholds.setter
    def thresholds(self, values: Mapping[Label, float] | float) -> None:
        self.thresholds.assign(values)

    def clear(self) -> None:
        """Forgets the frames of earlier steps and chunks, but nothing that was learned."""
        self._session.clear()

    def costs(self) -> dict[str, Any]:
        """Cycles, bits and the estimates for the target, under the keys of `tapline run --json`."""
        result = json.loads(self._session.costs())
        return {key: result[key] for key in _COST_KEYS}

    @property
    def scale(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The lowest and the highest values that are not clipped: one of each, or one for each channel."""
        low, high = np.array(self._session.scales()).T
        return low, high

    @property
    def channels(self) -> list[str]:
        """The headings of the channels, in the order of the answers. Empty if the lessons had none."""
        return self._session.channels()

    def save(self, path: Path) -> None:
        """Writes a memory file, as `tapline run --save` does. It appears whole or not at all."""
        self._session.save(path)

    def load(self, path: Path) -> Self:
        """Replaces all that was learned with a memory file of the same design, and returns the system.

        Its labels come back as `int` if they are all whole numbers, and otherwise as `str`.
        """
        self._labels = labels_named(self._session.load(path))
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_session": self._session.state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _session=_core.Session(*state["_design"]), _labels=dict(state["_labels"]))
        if state["_session"] is not None:
            self._session.restore(*state["_session"])

    def __repr__(self) -> str:
        topology, settings, scale = self._design
        given = [
            f", {key}={value!r}" for key, value in [("set", settings), ("scale", scale)] if value is not None
        ]
        return f"System({topology!r}{''.join(given)})"

    def _learn_labelled(self, frames: NDArray[Any], label: Label, name: str) -> str:
        """For `Classifier`, whose messages name each recording. Returns the label as replies spell it."""
        spelled = self._session.learn(frames, None, str(label), False, False, name)
        self._labels[spelled] = label
        return spelled

    def _scores(
        self, cues: list[tuple[NDArray[Any], str]], names: list[str], quiet_share: float
    ) -> NDArray[np.float64]:
        """A row for each cue, and a column for each of the labels, as replies spell them."""
        reply = self._session.classify(cues, quiet_share, True)
        table = np.empty((len(cues), len(names)))
        for row, scores, answer in zip(table, reply.scores(), reply.labels(), strict=True):
            given = scores or {answer: 1.0}
            out_of_reach = min(given.values()) - 1
            row[:] = [given.get(name, out_of_reach) for name in names]
            # The design has broken any tie, and the highest score must name its answer.
            if answer in given and (row == given[answer]).sum() > 1:
                row[names.index(answer)] = np.nextafter(given[answer], np.inf)
        return table

    def _output_of(self, reply: _core.Reply) -> tuple[NDArray[Any] | None, list[Label | None] | None]:
        frames = _frames_of(reply, reply.form())
        return frames, [self._labels.get(name) for name in reply.labels()] if frames is None else None

    def _answer_of(self, reply: _core.Reply) -> Answer:
        form, answer, place, novelty, cycles = reply.only_answer()
        if form is None:
            return Answer(None, self._labels.get(reply.labels()[0]), answer, place, novelty, cycles)
        frames = _frames_of(reply, form) if answer == "frame" else None
        return Answer(None if frames is None else frames[0], None, answer, place, novelty, cycles)
