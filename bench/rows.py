"""What a case reports, and the Markdown tables made of it."""

from collections.abc import Sequence
from dataclasses import dataclass


def number(value: float) -> str:
    """Three significant figures, with no exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{number(seconds)} s"
    return f"{number(seconds * 1e3)} ms" if seconds >= 1e-3 else f"{number(seconds * 1e6)} µs"


def verdict(met: bool | None) -> str:
    return {True: "yes", False: "**no**", None: ""}[met]


@dataclass(frozen=True)
class Ratio:
    """The same work, timed twice. `target` is how many times as fast as the peer tapline should be."""

    work: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float | None = None

    @property
    def met(self) -> bool | None:
        return None if self.target is None else self.peer_seconds >= self.target * self.seconds

    def cells(self) -> list[str]:
        ratio = f"{number(self.peer_seconds / self.seconds)}x"
        target = "" if self.target is None else f"{self.target:g}x"
        times = [duration(self.seconds), self.peer, duration(self.peer_seconds)]
        return [self.work, *times, ratio, target, verdict(self.met)]


@dataclass(frozen=True)
class Limit:
    """A figure without a peer, such as peak memory, which should be at most `limit`."""

    work: str
    value: float
    unit: str
    limit: float | None = None

    @property
    def met(self) -> bool | None:
        return None if self.limit is None else self.value <= self.limit

    def cells(self) -> list[str]:
        limit = "" if self.limit is None else f"{number(self.limit)} {self.unit}"
        return [self.work, f"{number(self.value)} {self.unit}", limit, verdict(self.met)]


Row = Ratio | Limit

HEADINGS: dict[type[Row], list[str]] = {
    Ratio: ["work", "tapline", "peer", "peer's time", "ratio", "target", "met"],
    Limit: ["work", "measured", "limit", "met"],
}


def line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def tables(rows: Sequence[Row]) -> str:
    blocks = []
    for kind, headings in HEADINGS.items():
        lines = [line(row.cells()) for row in rows if isinstance(row, kind)]
        if lines:
            blocks.append("\n".join([line(headings), "|---" * len(headings) + "|", *lines]))
    return "\n\n".join(blocks)
