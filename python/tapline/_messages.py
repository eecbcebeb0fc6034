"""How errors, warnings, progress and pictures reach the user."""

import sys
import warnings
from types import FrameType
from typing import Any


class InputError(ValueError):
    """A config, setting, file or array that cannot be used. The message is the command's."""

    __module__ = "tapline"


class TaplineWarning(UserWarning):
    """A warning that the command would print, or an expectation that a run did not meet."""

    __module__ = "tapline"


def warn(message: str) -> None:
    """Warns at the first caller outside this package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, TaplineWarning, stacklevel=level)


def notebook() -> Any:
    """The module IPython, if this process is a notebook's kernel. Otherwise None."""
    ipython = sys.modules.get("IPython")
    return ipython if ipython and hasattr(ipython.get_ipython(), "kernel") else None


class ProgressLine:
    """One line that is redrawn in place, in a notebook or a terminal. Anywhere else it shows nothing."""

    def __init__(self) -> None:
        self._line = ""
        self._output: Any = None

    def show(self, line: str) -> None:
        """An empty line erases the last."""
        if line == self._line:
            return
        self._line = line
        if ipython := notebook():
            content = {"text/plain": line}
            if self._output is not None:
                self._output.update(content, raw=True)
            else:
                self._output = ipython.display.display(content, raw=True, display_id=True)
        elif sys.stderr is not None and sys.stderr.isatty():
            # Wrapping is turned off meanwhile, since a line that wrapped could not be erased.
            print(f"\r\x1b[?7l{line}\x1b[K\x1b[?7h", end="", file=sys.stderr, flush=True)
