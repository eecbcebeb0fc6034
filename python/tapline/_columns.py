"""Which columns of data frames are data. The rules are those of the command's tables."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from tapline import _core
from tapline._messages import warn


def named_columns(frames: NDArray[Any]) -> list[str]:
    """The headings, unless they only number the columns."""
    headings: list[str] = getattr(frames, "headings", [])
    return [] if _core.are_numbers(headings) else headings


def find_clocks(recordings: Sequence[NDArray[Any]], labels: Sequence[object]) -> list[str]:
    """The columns that only their even steps show to be clocks. It warns of these, and of doubtful ones."""
    first = recordings[0]
    channels = [
        heading
        for at, heading in enumerate(named_columns(first))
        if not _core.is_clock(heading, first[:, at].astype(float).tolist())
    ]
    steady = {
        heading: column for heading in channels if (column := _watch(heading, recordings, labels)).step() != 0
    }
    if len(steady) == len(channels):  # The data is a ramp.
        return []
    for heading, column in steady.items():
        remedy = "pass plain arrays to keep it" if column.spans_classes() else "drop it if it is one"
        warn(f"{column.describe(heading)}; {remedy}")
    return [heading for heading, column in steady.items() if column.spans_classes()]


def _watch(
    heading: str, recordings: Sequence[NDArray[Any]], labels: Sequence[object]
) -> "_core.SteadyColumn":
    column = _core.SteadyColumn()
    for frames, label in zip(recordings, labels, strict=True):
        if heading not in (headings := named_columns(frames)):
            continue
        if not column.add_recording(frames[:, headings.index(heading)].astype(float).tolist(), str(label)):
            break
    return column
