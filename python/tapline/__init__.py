"""A simulator of sequence memories as hardware. The manual is docs/python.md."""

from tapline import _core
from tapline._commands import analyze, check, rtl, run, search, sweep
from tapline._messages import InputError, TaplineWarning
from tapline._results import Result, SweepResult

__all__ = [
    "InputError",
    "Result",
    "SweepResult",
    "TaplineWarning",
    "analyze",
    "check",
    "rtl",
    "run",
    "search",
    "sweep",
]
__version__: str = _core.version
