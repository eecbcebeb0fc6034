"""A simulator of sequence memories as hardware. The manual is docs/python.md."""

from tapline import _core
from tapline._messages import InputError, TaplineWarning

__all__ = ["InputError", "TaplineWarning"]
__version__: str = _core.version
