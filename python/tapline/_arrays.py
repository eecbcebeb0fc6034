"""Takes the arrays out of a config, so that they can be read as NPY files would be."""

import functools
import io
import json
import unicodedata
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tapline._messages import InputError

Array = NDArray[Any]


class NpyFiles(NamedTuple):
    """One array or a list of recordings. Each part is an NPY header and a view of the array's bytes."""

    parts: list[tuple[bytes, Array]]
    is_list: bool


class ArrayFinder:
    """Copies a config with a name in place of each array. It looks only where a data file can be named."""

    def __init__(self, name_for: Callable[[str], str] = str) -> None:
        """`name_for` turns an array's place, such as `config['patterns']`, into the name that replaces it."""
        self._name_for = name_for
        self.found: dict[str, NpyFiles] = {}

    def in_config(self, config: Any, place: str) -> Any:
        """Also for settings, whose keys are a config's with dots between the levels."""
        return _each_value(config, place, self._in_setting)

    def in_vary(self, vary: Any, place: str) -> Any:
        def in_axis(key: str, values: Any, place: str) -> Any:
            if not isinstance(values, list | tuple):
                return values
            items = [(value, f"{place}[{number}]") for number, value in enumerate(values)]
            return [
                self.in_vary(*item) if key == "one_of" else self._in_setting(key, *item) for item in items
            ]

        return _each_value(vary, place, in_axis)

    def _in_setting(self, key: str, value: Any, place: str) -> Any:
        match key.split("."):
            case ["patterns" | "us_patterns"]:
                return self._in_source(value, place, lists=False)
            case ["data"]:
                return _each_value(value, place, lambda _, *source: self._in_source(*source, lists=True))
            case ["data", _]:
                return self._in_source(value, place, lists=True)
            case ["data", *_, option]:
                return self._in_option(option, value, place, lists=True)
        return value

    def _in_source(self, source: Any, place: str, *, lists: bool) -> Any:
        options = source if isinstance(source, Mapping) else {"file": source}
        if options.get("labels") is None:  # Otherwise each row is a recording.
            refuse_newest_first(options.get("file"), place)
        if _holds_numbers(source):
            return {"file": self._in_option("file", source, place, lists=lists)}
        return _each_value(source, place, functools.partial(self._in_option, lists=lists))

    def _in_option(self, key: str, value: Any, place: str, *, lists: bool) -> Any:
        if key not in ("file", "labels") or not _holds_numbers(value):
            return value
        if key == "labels":
            self.found[place] = NpyFiles([_npy_parts(_labels(value, place))], False)
        elif lists and _is_list_of_recordings(value):
            for number, item in enumerate(value):
                refuse_newest_first(item, f"{place}[{number}]")
            parts = [_npy_of(item, f"{place}[{number}]") for number, item in enumerate(value)]
            self.found[place] = NpyFiles(parts, True)
        else:
            self.found[place] = NpyFiles([_npy_of(value, place)], False)
        return self._name_for(place)


def headings_of(table: Any, axis: str = "columns") -> list[str]:
    """The names of a data frame's columns. Empty if it is no data frame, or they are not texts or numbers."""
    names = getattr(table, axis, None)
    if not isinstance(names, Collection) or not all(isinstance(name, str | Real) for name in names):
        return []
    return [unicodedata.normalize("NFC", str(name).encode(errors="replace").decode()) for name in names]


def refuse_newest_first(table: Any, place: str) -> None:
    """pandas may keep the times in its index, which the array does not have."""
    index: Any = getattr(table, "index", None)
    holds_times = getattr(getattr(index, "dtype", None), "kind", "") in ("M", "m")
    if holds_times and len(index) > 2 and index.is_monotonic_decreasing and index[0] != index[-1]:
        raise InputError(
            f"{place}: the times in its index fall, so the newest row comes first; use `sort_index()`, or "
            "`reset_index(drop=True)` to keep the order"
        )


def _each_value(mapping: Any, place: str, change: Callable[[str, Any, str], Any]) -> Any:
    if not isinstance(mapping, Mapping):
        return mapping
    # A place is used as a path, in which a slash would start a folder.
    return {
        key: change(str(key), value, f"{place}['{str(key).replace('/', '|')}']")
        for key, value in mapping.items()
    }


def _holds_numbers(value: object) -> bool:
    return not isinstance(value, str) and (
        isinstance(value, list | tuple | range) or hasattr(value, "__array__")
    )


def _is_list_of_recordings(value: Any) -> bool:
    """Nested lists of numbers are one array, unless their lengths differ."""
    is_column_of_objects = getattr(value, "ndim", 0) == 1 and str(getattr(value, "dtype", "")) == "object"
    if not (isinstance(value, list | tuple) or is_column_of_objects):
        return False
    if any(getattr(item, "ndim", 0) > 0 for item in value):
        return True
    return len({len(item) for item in value if isinstance(item, list | tuple)}) > 1


def _is_masked(value: Any) -> bool:
    return isinstance(getattr(value, "mask", None), np.ndarray) and bool(value.mask.any())


def _numbers(value: Any, place: str) -> Array:
    try:
        array = np.asarray(np.where(value.mask, np.nan, value.data) if _is_masked(value) else value)
        return array.astype(float) if array.dtype == object else array
    except (TypeError, ValueError) as error:
        raise InputError(f"{place}: expected an array that holds only numbers: {error}") from None


def _labels(value: Any, place: str) -> Array:
    if _is_masked(value):
        value = value.tolist()
    if hasattr(value, "dtype") and np.asarray(value).dtype.kind not in "OT":  # T is NumPy 2's text.
        return np.asarray(value)
    items: Array = np.asarray(value, dtype="O")
    if any(isinstance(item, list | tuple | np.ndarray) for item in items.flat):
        raise InputError(f"{place}: expected one label for each recording")
    # An empty text stands for a missing label: None, or a value such as NaN that does not equal itself.
    texts = ["" if item is None or str(item == item) != "True" else _label_text(item) for item in items.flat]
    return np.array(texts, dtype=str).reshape(items.shape)


def _label_text(label: object) -> str:
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    return str(int(label) if isinstance(label, bool | np.bool_) else label)


def _npy_of(value: Any, place: str) -> tuple[bytes, Array]:
    """A data frame becomes an array of records, whose fields keep its headings."""
    array = _numbers(value, place)
    fields = [f"({json.dumps(name, ensure_ascii=False)}, '{array.dtype.str}')" for name in headings_of(value)]
    header = (
        f"{{'descr': [{', '.join(fields)}], 'fortran_order': False, 'shape': {array.shape[:1]}}}\n".encode()
    )
    if not fields or len(header) > 0xFFFF:
        return _npy_parts(array)
    return b"\x93NUMPY\x03\x00" + len(header).to_bytes(4, "little") + header, array.ravel().view(np.uint8)


def _npy_parts(array: Array) -> tuple[bytes, Array]:
    """Copies the numbers only if they are not contiguous in memory."""
    is_fortran = array.flags.f_contiguous and not array.flags.c_contiguous
    numbers = array.ravel("F" if is_fortran else "C").view(np.uint8)
    return _npy_header(array.dtype, array.shape, is_fortran), numbers


@functools.lru_cache(maxsize=1024)
def _npy_header(dtype: "np.dtype[Any]", shape: tuple[int, ...], is_fortran: bool) -> bytes:
    npy: Any = np.lib.format
    header = io.BytesIO()
    fields = {"descr": npy.dtype_to_descr(dtype), "fortran_order": is_fortran, "shape": shape}
    npy.write_array_header_1_0(header, fields)
    return header.getvalue()
