"""What `System.listen` and `Board.listen` give."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Detection:
    """One occurrence of a word or a gesture in a stream.

    Attributes:
        frame: The step in which the detector gave it, from 0 at the last `clear`.
        seconds: The same as a time, or None if the stream has no rate.
        label: What it was.
        score: How well it fitted, in the units of `thresholds`. A perfect fit scores 1.
    """

    frame: int
    seconds: float | None
    label: int | str
    score: float
