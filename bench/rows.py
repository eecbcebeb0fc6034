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


def marked(figure: str, met: bool | None) -> str:
    return f"**{figure}**" if met is False else figure


@dataclass(frozen=True)
class Ratio:
    """The same work at one size, timed twice. tapline should be `target` times as fast as the peer."""

    work: str
    size: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float | None = None
    on_page: bool = False  # Whether the table of docs/figures.md shows it.

    @property
    def met(self) -> bool | None:
        return None if self.target is None else self.peer_seconds >= self.target * self.seconds

    def cells(self) -> list[str]:
        ratio = marked(number(self.peer_seconds / self.seconds), self.met)
        target = "-" if self.target is None else f"{self.target:g}"
        return [self.work, self.peer, self.size, duration(self.seconds), ratio, target]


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
        limit = "-" if self.limit is None else number(self.limit)
        return [self.work, f"{marked(number(self.value), self.met)} {self.unit}", limit]


Row = Ratio | Limit

HEADINGS: dict[type[Row], list[str]] = {
    Ratio: ["work", "peer", "sizes", "tapline's time", "times as fast", "target"],
    Limit: ["work", "measured", "limit"],
}


def line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


def side_by_side(cells: Sequence[str]) -> str:
    return cells[0] if len(set(cells)) == 1 else " / ".join(cells)


def tables(rows: Sequence[Row]) -> str:
    """The sizes of one piece of work with one peer share a line. A figure that misses its target is bold."""
    blocks = []
    for kind, headings in HEADINGS.items():
        by_work: dict[tuple[str, str], list[list[str]]] = {}
        for row in rows:
            if isinstance(row, kind):
                by_work.setdefault((row.work, row.peer if isinstance(row, Ratio) else ""), []).append(
                    row.cells()
                )
        if by_work:
            lines = [list(map(side_by_side, zip(*sizes, strict=True))) for sizes in by_work.values()]
            blocks.append(table(headings, lines))
    return "\n\n".join(blocks)
