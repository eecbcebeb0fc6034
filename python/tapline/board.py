"""A design on an FPGA board, with the calls of a `System`. The manual is docs/host.md."""

import hashlib
import itertools
import math
import os
import struct
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tapline import _core
from tapline._board_changes import BoardChanges
from tapline._exports import connect
from tapline._messages import InputError, warn
from tapline._steps import Frame, Header, Reply, Stepper, command
from tapline._streams import Label, Thresholds, checked_rate
from tapline.detection import Detection
from tapline.system import Answer, Prediction, Recall, as_numbers, checked_label, checked_steps, labels_named

Activity = Literal["steps", "chunks", "microphone"] | None

MOST_SCORE = 2**31 - 1


def until_stop(replies: Iterable[Reply]) -> tuple[list[Reply], str]:
    output: list[Reply] = []
    for reply in replies:
        if reply.content != "frame":
            return output, reply.content if reply.content in ("end", "ambiguous") else "unknown"
        output.append(reply)
    return output, "steps"


class Board:
    """A board that holds a bitstream from `tapline rtl --board`, or `tapline emulate` in its place.

    Its calls are those of a `System`, with the same units and labels. The hardware does not report `place`,
    `novelty` or `cycles`, which are -1, NaN and 0. Use a board from one thread at a time.

    Args:
        port: The serial port, such as "/dev/ttyUSB1".
        folder: The export. By default, the one that the board holds is looked for in the working folder and
            in those directly below it.
        timeout: The seconds for which a request is repeated, if the line loses it or its answer.

    Attributes:
        labels: By the hardware's numbers. `learn` adds new ones.

    Raises:
        BoardError: From any method, if the board is silent, holds another design, or has restarted.
        InputError: For an array or a call that the design cannot take.
    """

    def __init__(
        self,
        port: str | os.PathLike[str],
        folder: str | os.PathLike[str] | None = None,
        *,
        timeout: float = 10,
    ) -> None:
        self._changes = BoardChanges(os.fspath(port))
        self._link, export = connect(os.fspath(port), folder, timeout, self._changes)
        self._identity: str = export.board["identity"]
        encoding = export.encoding
        self._design, self._detector = encoding["design"], encoding["detection"]
        self._cs = _core.Codec(encoding["cs"], self._design["pixel_bits"])
        is_paired = encoding["us"] != encoding["cs"]
        self._us = _core.Codec(encoding["us"], self._design["pixel_bits"]) if is_paired else self._cs
        self._stepper = Stepper(
            self._link, export.board["request_bytes"], export.board["reply_bytes"], self._us.frame_bytes()
        )
        self._has_microphone = export.board["microphone"] is not None
        self._rate: float | None = encoding["cs"].get("stream", {}).get("rate")
        self._label_shape = (1, encoding["us"]["height"], encoding["us"]["width"])
        self._label_pixels = {label["name"]: label["pixels"] for label in encoding["labels"]}
        self._has_labels = bool(self._label_pixels or self._detector)
        self._brief = Header.BRIEF if self._has_labels and self._design["scored"] else 0
        self.labels = list(labels_named(list(self._label_pixels)).values())[: self._design["labels_held"]]
        self._frames_learned: int = self._design["frames_learned"]
        if changed := self._changes.read(self._identity):
            self.labels, self._frames_learned = changed["labels"], changed["frames_learned"]
            self._detector = changed["detector"]
        self._frames_heard = 0
        self._is_settled = not changed
        self._activity: Activity = None

    def learn(
        self,
        frames: ArrayLike,
        label: Label | None = None,
        *,
        us: ArrayLike | None = None,
        cyclic: bool = False,
        end: Literal["marker", "open"] = "marker",
    ) -> Self:
        """Learns one sequence on the chip, which holds it until it loses power. The scale cannot change."""
        if not self._design["learns"]:
            raise InputError(
                "this design cannot learn on the chip; add the lesson to its config, and export again"
            )
        label = checked_label(label, cyclic, end)
        if (label is not None) != self._has_labels or (us is not None and self._has_labels):
            needs = "a `label`, and no `us`" if self._has_labels else "no `label`"
            raise InputError(f"this design was exported for sequences with {needs}")
        if us is None and label is None and self._us is not self._cs:
            raise InputError("this design was exported for sequences with `us`")
        self.clear()
        lesson = as_numbers(frames, "frames")
        shown = self._cs.chunk(lesson, None) if self._detector else self._cs.lesson(lesson, "frames")
        if not shown or None in shown:
            raise InputError(
                "frames: a sequence to learn needs at least one whole frame, and cannot have a gap"
            )
        code = None if label is None else self._frame_of(label)
        taught = [code] * len(shown) if us is None else self._us.lesson(as_numbers(us, "us"), "us")
        if len(taught) != len(shown):
            raise InputError(
                f"the US has {len(taught)} frames and the CS {len(shown)}; they pair up one to one"
            )

        # A design that listens stays adapted to the stream that it was hearing.
        commands = [] if self._detector else [command(Header.CLEAR)]
        if cyclic:
            commands += (
                command(Header.PRIME, shown[at % len(shown)])
                for at in range(-self._design["longest_delay"], 0)
            )
        commands += (command(Header.LEARN, *pair) for pair in zip(shown, taught, strict=True))
        if end == "marker" and not cyclic:
            commands.append(command(Header.END, None, code))
        self._is_settled = False
        self._frames_learned += len(shown)
        if label is not None and str(label) not in map(str, self.labels):
            self.labels.append(label)
        self._keep_changes()
        if list(self._stepper.run(commands))[-1].is_full:
            warn("the design is full, and has not kept all of this; export it with larger capacities")
        return self

    def settle(self) -> Self:
        """Tells the design that learning is over. Otherwise the next question does."""
        if not self._is_settled:
            list(self._stepper.run([command(Header.SETTLE)]))
            self._is_settled = True
        return self

    def recall(self, cue: ArrayLike, steps: int | None = None) -> Recall:
        """Shows the cue, then runs on the design's own output, for at most `steps` frames."""
        most = self._frames_learned if steps is None else checked_steps(steps)
        shown = self._showing(cue)
        forecasts = "never" if steps is None else self._design["forecasts"]
        output: list[Reply] = []
        stop = "unknown"
        if forecasts != "always":
            self._ask(shown)
            output, stop = until_stop(
                self._stepper.run(itertools.repeat(command(Header.NEXT | self._brief), most))
            )
        if (
            forecasts != "never"
            and stop != "steps"
            and not (stop == "end" and self._fits(shown, len(output)))
        ):
            self._ask(shown)
            output, stop = until_stop(itertools.islice(self._forecasts(), most))
        return Recall(None, *self._output_of(output, may_be_gaps=False), stop, 0)

    def predict(self, cue: ArrayLike) -> Prediction:
        """Shows the cue, and gives the design's answer after each of its frames."""
        replies = self._answers_to(self._showing(cue))
        answers = np.array([reply.content for reply in replies])
        place, novelty = np.full(len(replies), -1, np.int64), np.full(len(replies), math.nan)
        output = self._output_of(replies, may_be_gaps=True)
        return Prediction(None, *output, answers == "frame", answers, place, novelty, 0)

    def classify(self, cue: ArrayLike) -> Answer:
        """Gives the label of the cue. Frames of NaN at its end are padding."""
        return self._answer_of(self._classified(cue))

    def scores(self, cue: ArrayLike) -> dict[Label, float]:
        """Only the answer, with the hardware's own score: a tally's votes, an aligner's cost, or else 1."""
        reply = self._classified(cue)
        label = self._label_in(reply)
        return {} if label is None else {label: float(reply.score if self._brief else 1)}

    def step(self, frame: ArrayLike | None = None) -> Answer:
        """One step of a closed loop, as for a `System`. Any other call makes the next step start afresh."""
        own_output = command(Header.NEXT | self._brief)
        step = own_output if frame is None else self._show(self._cs.frame(as_numbers(frame, "step", "index")))
        return self._answer_of(self._ask([step], "steps")[0])

    def listen(self, chunk: ArrayLike, rate: int | None = None) -> list[Detection]:
        """Sends the next part of a stream, as for a `System`, and gives the events that it brings."""
        self._need_detector()
        if self._activity != "chunks":
            self.clear()
        frames = self._cs.chunk(as_numbers(chunk, "chunk"), checked_rate(rate))
        replies = enumerate(self._ask(map(self._show, frames), "chunks"), self._frames_heard)
        self._frames_heard += len(frames)
        return [self._detection(frame, reply) for frame, reply in replies if reply.content == "frame"]

    def hear(self, seconds: float | None = None) -> Iterator[Detection]:
        """Yields the events of the board's own microphone as they come, for so long or for ever.

        The microphone runs on between calls, and its events wait. Any other call stops it, and its frames
        then count from 0 again.
        """
        if not self._has_microphone:
            raise InputError("this design has no microphone; send it the stream with `listen`")
        deadline = math.inf if seconds is None else time.monotonic() + seconds
        while True:
            self._ask([], "microphone")
            if not self._link.events:
                self._link.listen()
            while self._link.events:
                event = self._link.events.popleft()
                yield self._detection(
                    int.from_bytes(event[7:11], "little"), next(self._stepper.replies_in(event))
                )
            if time.monotonic() >= deadline:
                return

    @property
    def thresholds(self) -> Thresholds:
        """As for a `System`."""
        self._need_detector()
        return Thresholds(
            {str(label): label for label in self.labels}, self._thresholds, self._set_thresholds
        )

    @thresholds.setter
    def thresholds(self, values: Mapping[Label, float] | float) -> None:
        self.thresholds.assign(values)

    def clear(self) -> None:
        """Makes the next step, chunk or `hear` start afresh. Nothing that was learned is forgotten."""
        self._activity = None
        self._link.events.clear()
        self._cs.restart()
        self._frames_heard = 0

    @property
    def scale(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The lowest and the highest values that are not clipped: one of each, or one for each channel."""
        low, high = np.array(self._cs.scales()).T
        return low, high

    @property
    def channels(self) -> list[str]:
        """The headings of the channels. Empty if the lessons had none."""
        return self._cs.channels()

    @property
    def repeats(self) -> int:
        """The requests that were sent again, since the line had lost or damaged a byte, or was slow."""
        return self._link.repeats

    def close(self) -> None:
        """Frees the port. A microphone that is running goes on, and lights the LEDs."""
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, commands: Iterable[bytes], activity: Activity = None) -> list[Reply]:
        """Clears first, unless the commands go on with the `activity` of the call before."""
        self.settle()
        start = [] if activity is not None and activity == self._activity else [command(Header.CLEAR)]
        self._activity = None  # It stays so if the commands are cut short.
        replies = list(self._stepper.run(itertools.chain(start, commands)))
        self._activity = activity
        return replies[len(start) :]

    def _show(self, frame: Frame) -> bytes:
        return command((Header.GAP if frame is None else Header.SHOW) | self._brief, frame)

    def _showing(self, cue: ArrayLike) -> list[bytes]:
        if self._detector:
            raise InputError("this design finds events in a stream; give it the stream with `listen`")
        return [self._show(frame) for frame in self._cs.cue(as_numbers(cue, "cue"))]

    def _answers_to(self, shown: list[bytes]) -> list[Reply]:
        lag: int = self._design["lag"]
        return self._ask(shown + [self._show(None)] * lag)[lag:]

    def _classified(self, cue: ArrayLike) -> Reply:
        if not self._has_labels:
            raise InputError("this design has learned no labels")
        shown = self._showing(cue)
        while len(shown) > 1 and shown[-1] == self._show(None):
            shown.pop()
        return self._answers_to(shown)[-1]

    def _fits(self, shown: list[bytes], steps: int) -> bool:
        """Whether the last of so many frames is recalled from an exact fit, which scores 0."""
        return steps > 0 and self._ask(shown + [command(Header.NEXT | Header.BRIEF)] * steps)[-1].score == 0

    def _forecasts(self) -> Iterator[Reply]:
        shown: list[bytes] = []
        while True:
            *_, reply = self._stepper.run([*shown, command(Header.PEEK)])
            yield reply
            shown = [self._show(reply.frame)]

    def _frame_of(self, label: Label) -> Frame:
        """A new label gets a random code, as in the simulator."""
        code = hashlib.shake_128(str(label).encode()).digest(math.prod(self._label_shape))
        pixels = self._label_pixels.get(str(label)) or [255 * (byte % 2) for byte in code]
        return self._us.lesson(np.array(pixels, np.uint8).reshape(self._label_shape), "label")[0]

    def _label_in(self, reply: Reply) -> Label | None:
        if reply.content != "frame":
            return None
        if reply.label is not None:
            return self.labels[reply.label] if reply.label < len(self.labels) else f"#{reply.label}"
        return next((label for label in self.labels if self._frame_of(label) == reply.frame), None)

    def _output_of(self, replies: list[Reply], may_be_gaps: bool) -> tuple[Any, list[Label | None] | None]:
        if self._has_labels:
            return None, [self._label_in(reply) for reply in replies]
        values, number_type, axes = self._us.numbers([reply.frame for reply in replies], may_be_gaps)
        return np.ndarray(axes, number_type, values), None

    def _answer_of(self, reply: Reply) -> Answer:
        frames, labels = self._output_of([reply], may_be_gaps=False)
        frame = None if reply.frame is None or frames is None else frames[0]
        return Answer(frame, labels[0] if labels else None, reply.content, -1, math.nan, 0)

    def _need_detector(self) -> None:
        if not self._detector:
            raise InputError(
                "this design has no detector; learn data with `events` or `background`, and export again"
            )

    def _detection(self, frame: int, reply: Reply) -> Detection:
        label = self._label_in(reply)
        assert label is not None
        seconds = frame / self._rate if self._rate else None
        return Detection(frame, seconds, label, reply.score / self._detector["full_score"])

    def _thresholds(self) -> dict[str, float]:
        scores = zip(self.labels, self._detector["thresholds"], strict=False)
        return {str(label): score / self._detector["full_score"] for label, score in scores}

    def _set_thresholds(self, changes: dict[str, float]) -> None:
        scores = list(self._detector["thresholds"])
        for name, threshold in changes.items():
            size = math.floor(min(abs(threshold) * self._detector["full_score"], MOST_SCORE) + 0.5)
            scores[list(map(str, self.labels)).index(name)] = int(math.copysign(size, threshold))
        upload = bytes(self._detector["upload_start"]) + struct.pack(f"<{len(scores)}i", *scores)
        primes = [
            command(Header.PRIME, bytes([byte]).ljust(self._cs.frame_bytes(), b"\0")) for byte in upload
        ]
        was_listening = self._activity == "chunks"
        self._ask([*primes, command(Header.CLEAR)])
        self._activity = "chunks" if was_listening else None
        self._detector["thresholds"] = scores
        self._keep_changes()

    def _keep_changes(self) -> None:
        self._changes.write(
            self._identity, labels=self.labels, frames_learned=self._frames_learned, detector=self._detector
        )
