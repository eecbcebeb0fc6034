"""A scikit-learn classifier of recordings. Only this module needs scikit-learn."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from tapline import _core
from tapline._arrays import headings_of
from tapline._columns import find_clocks, named_columns
from tapline._messages import InputError, warn
from tapline.system import Settings, System, Topology, as_numbers

# New recordings nearly always have a few values beyond those learned.
_QUIET_SHARE_OF_CLIPPING = 0.1


def _recordings(X: Any, channels_first: bool | None) -> list[tuple[NDArray[Any], str]]:
    """Each recording with time as its first axis, and with its name for messages."""
    if hasattr(X, "toarray"):
        raise InputError("X: sparse matrices are not supported; use X.toarray()")
    if hasattr(X, "__array__"):  # A table would iterate over its headings.
        X = np.asanyarray(X)
        # scikit-learn's own checks look for some of these words.
        if X.dtype.kind == "c":
            raise InputError("X: Complex data not supported")
        if X.ndim == 1 and X.dtype != object:
            raise InputError("X: this is one recording. Reshape your data to (recordings, time)")
        if X.ndim == 2 and X.shape[1] == 0:
            raise InputError(f"X has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required.")
    if not isinstance(X, Iterable) or getattr(X, "ndim", 1) == 0:
        raise InputError("X: expected a list of recordings, or an array of (recordings, time, channels)")
    recordings = []
    for at, item in enumerate(X):
        name = f"X[{at}]"
        frames = as_numbers(item, name)
        if channels_first and frames.ndim == 2:
            frames = as_numbers(item.T if hasattr(item, "columns") else np.asarray(frames).T, name)
        if frames.ndim > 0 and frames.size > 0 and frames.dtype.kind == "f" and np.isnan(frames[0]).all():
            raise InputError(f"{name}: frame 0 is NaN; padding belongs at the end of a recording")
        recordings.append((frames, name))
    if not recordings:
        raise InputError("X: there are no recordings")
    return recordings


def _steps_of(X: Any, learned: list[str]) -> tuple[Any, list[str]]:
    """In one data frame, each row is a recording, and the headings name its steps."""
    given = headings_of(X)
    others = [given[at] for at in _core.beside_numbered_run(given) if given[at] not in learned]
    if others and not learned:
        warn(f"X: these columns are not numbered as the steps are, and are left out: {', '.join(others)}")
    kept = [at for at, heading in enumerate(given) if heading not in others]
    steps = [given[at] for at in kept]
    if steps != learned and sorted(steps) == sorted(set(learned)):
        kept, steps = [given.index(step) for step in learned], learned
    return (X if steps == given else np.asarray(X)[:, kept]), steps


def _without(frames: Any, headings: list[str]) -> Any:
    kept = [at for at, heading in enumerate(frames.headings) if heading not in headings]
    rest = np.ascontiguousarray(frames[:, kept]).view(type(frames))
    rest.headings = [frames.headings[at] for at in kept]
    return rest


def _plain_labels(y: Any) -> Any:
    """scikit-learn refuses NumPy 2's `StringDType`."""
    return y.astype(object) if isinstance(y, np.ndarray) and y.dtype.kind == "T" else y


def _question_layout(recordings: list[NDArray[Any]]) -> None:
    """Says so if the recordings look like (channels, time)."""
    if any(item.ndim != 2 or len(item) != len(recordings[0]) for item in recordings):
        return
    frames, channels = recordings[0].shape
    advice = "if time is the last axis, as in aeon, set `channels_first=True`"
    for at, item in enumerate(recordings):
        if item.shape[1] != channels and not named_columns(item):
            raise InputError(
                f"X[{at}]: its frames are {item.shape[1]}x1, but those of X[0] are {channels}x1; {advice}"
            )
    sample = np.concatenate([item.ravel() for item in recordings[: 1 + 2**16 // max(frames * channels, 1)]])
    if not named_columns(recordings[0]) and _core.time_may_be_last(sample.tolist(), frames, channels):
        warn(f"X[0] is read as {frames} frames of {channels} channels; {advice}, and otherwise to False")


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies recordings with a simulated sequence memory.

    `X` is a list of arrays of shape (time, channels) or (time,), which may differ in length, or one array of
    (recordings, time, channels) or (recordings, time). Frames of NaN at the end of a recording are padding.
    The columns of data frames are matched by their headings.

    Args:
        topology: As for `System`. It must take labels.
        set: As for `System`, such as `{"align.weight_bits": 4}`.
        scale: As for `System`.
        unknown_label: The prediction where the system declines to answer. With None, that is an error. The
            aligner declines only if `align.false_accepts` is set.
        channels_first: Whether each recording is (channels, time), as in aeon and sktime. With None it is
            not, but `fit` warns if the data looks so.

    Attributes:
        classes_: The labels seen by `fit`, sorted.
        n_features_in_: The length of the first recording. Others may differ in length.
        system_: The fitted `System`, for its `costs` or to `save` it.
    """

    def __init__(
        self,
        topology: Topology = "aligner",
        set: Settings = None,
        scale: ArrayLike | None = None,
        unknown_label: Any = None,
        channels_first: bool | None = None,
    ) -> None:
        self.topology = topology
        self.set = set
        self.scale = scale
        self.unknown_label = unknown_label
        self.channels_first = channels_first

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learns each recording with its label, in a new system."""
        X, steps = _steps_of(X, [])
        recordings = _recordings(X, self.channels_first)
        labels = column_or_1d(_plain_labels(y), warn=True)
        check_classification_targets(labels)
        if len(labels) != len(recordings):
            raise InputError(f"y holds {len(labels)} labels, but there are {len(recordings)} recordings")
        if self.channels_first is None:
            _question_layout([frames for frames, _ in recordings])
        classes, indices = np.unique(labels, return_inverse=True)
        # As the command spells the labels of a file, so that a saved memory suits both.
        plain = [int(label) if isinstance(label, float) else label for label in classes.tolist()]
        system = System(self.topology, self.set, scale=self.scale)
        # The first recording decides the channels, unless a scale is stated for each.
        if np.asarray(self.scale).ndim < 2 and (
            clocks := find_clocks([item for item, _ in recordings], indices.tolist())
        ):
            recordings[0] = _without(recordings[0][0], clocks), recordings[0][1]
        class_of = {}
        for (frames, name), index in zip(recordings, indices, strict=True):
            class_of[system._learn_labelled(frames, plain[index], name)] = index
        self.system_ = system.settle()
        self.classes_ = classes
        self.n_features_in_ = len(recordings[0][0])
        self._class_of = class_of
        self._steps = steps
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each recording."""
        check_is_fitted(self)
        names = self.system_._session.classify(self._cues(X), _QUIET_SHARE_OF_CLIPPING, False).labels()
        indices = [self._class_of.get(name, -1) for name in names]
        if -1 not in indices:
            return np.asarray(self.classes_[indices])
        if self.unknown_label is None:
            raise InputError(
                f"the system declined {indices.count(-1)} of {len(indices)} recordings, the first being "
                f"X[{indices.index(-1)}]; set `unknown_label` to what it should predict for those"
            )
        same_kind = isinstance(self.unknown_label, str) == isinstance(self.classes_[0], str)
        return np.array([*self.classes_.tolist(), self.unknown_label], None if same_kind else object)[indices]

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The `System.scores` of each recording, with a column for each of `classes_`.

        With two classes, it is one number for each recording: the second's score minus the first's.
        """
        check_is_fitted(self)
        names = sorted(self._class_of, key=self._class_of.__getitem__)
        scores = self.system_._scores(self._cues(X), names, _QUIET_SHARE_OF_CLIPPING)
        return scores[:, 1] - scores[:, 0] if len(names) == 2 else scores

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the recordings that get their label."""
        return float(super().score(X, _plain_labels(y), sample_weight))

    def _cues(self, X: Any) -> list[tuple[NDArray[Any], str]]:
        return _recordings(_steps_of(X, getattr(self, "_steps", []))[0], self.channels_first)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"channels_first": None, **state})  # Older pickles have none.

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
