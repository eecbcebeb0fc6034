"""A simulator of sequence memories as hardware. The manual is docs/python.md."""

from typing import TYPE_CHECKING

from tapline import _core
from tapline._commands import analyze, check, rtl, run, search, sweep
from tapline._link import BoardError
from tapline._messages import InputError, TaplineWarning
from tapline._results import Result, SweepResult
from tapline.board import Board
from tapline.detection import Detection
from tapline.system import Answer, Associations, Origin, Prediction, Recall, System

__all__ = [
    "Answer",
    "Associations",
    "Board",
    "BoardError",
    "Detection",
    "InputError",
    "Origin",
    "Prediction",
    "Recall",
    "Result",
    "SweepResult",
    "System",
    "TaplineWarning",
    "analyze",
    "check",
    "rtl",
    "run",
    "search",
    "sweep",
]
__version__: str = _core.version

if TYPE_CHECKING:
    from tapline.classifier import Classifier as Classifier
else:

    def __getattr__(name: str) -> type:
        """`Classifier` is imported on first use, since it needs scikit-learn."""
        if name != "Classifier":
            raise AttributeError(f"module 'tapline' has no attribute {name!r}")
        from tapline.classifier import Classifier

        return Classifier
