"""What the commands return."""

import html
from collections.abc import Callable
from typing import Any


class Result(dict[str, Any]):
    """The dict that the command's `--json` prints. A notebook shows it as pictures or text.

    `ok` is false where the command's exit status would be 1: an expectation was not met, a point of a sweep
    failed, a search found no design, or a check of the Verilog did not pass.
    """

    ok: bool = True
    _make_html: Callable[[], str] | None = None

    def _repr_html_(self) -> str | None:
        return self._make_html() if self._make_html else None


class SweepResult(Result):
    """The results.json of a sweep or a search. A notebook shows its report."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A flat dict for each point, with the varied keys first, ready for `pandas.DataFrame`."""
        return _flat(self["points"])

    @property
    def mean_rows(self) -> list[dict[str, Any]]:
        """The same for the means over seeds."""
        return _flat(self["means"])


def _flat(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    # The order of keys follows the first operand, and the values follow the last.
    flat = [row["set"] | row | row["set"] for row in rows]
    for row, original in zip(flat, rows, strict=True):
        if "set" not in original["set"]:
            del row["set"]
    return flat


def text_html(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def page_html(page: str) -> str:
    """A whole page in a frame, so that neither its styles nor its scripts reach the notebook."""
    if "<script" in page:
        options = 'sandbox="allow-scripts"'
    else:
        fit = "this.style.height = this.contentDocument.documentElement.offsetHeight + 'px'"
        options = f'sandbox="allow-same-origin" onload="{fit}"'
    style = "width: 100%; height: 40em; border: 0"
    return f'<iframe {options} style="{style}" srcdoc="{html.escape(page)}"></iframe>'
