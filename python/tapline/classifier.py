"""A scikit-learn classifier of recordings. Only this module needs scikit-learn."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from tapline._messages import InputError, warn
from tapline.system import Settings, System, Topology, as_numbers

# New recordings nearly always have a few values beyond those learned.
_QUIET_SHARE_OF_CLIPPING = 0.1


def _recordings(X: Any) -> list[tuple[NDArray[Any], str]]:
    """Each recording, with its name for messages."""
    if hasattr(X, "toarray"):
        raise InputError("X: sparse matrices are not supported; use X.toarray()")
    if hasattr(X, "__array__"):  # A table would iterate over its headings.
        X = np.asanyarray(X)
    if not isinstance(X, Iterable) or getattr(X, "ndim", 1) == 0:
        raise InputError("X: expected a list of recordings, or an array of (recordings, time, channels)")
    recordings = [(as_numbers(item, f"X[{at}]"), f"X[{at}]") for at, item in enumerate(X)]
    if not recordings:
        raise InputError("X: there are no recordings")
    return recordings


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies recordings with a simulated sequence memory.

    `X` is a list of arrays of shape (time, channels) or (time,), which may differ in length, or one array of
    (recordings, time, channels) or (recordings, time). Frames of NaN at the end of a recording are padding.

    Args:
        topology: As for `System`. It must take labels.
        set: As for `System`, such as `{"align.weight_bits": 4}`.
        scale: As for `System`.
        unknown_label: The prediction where the system declines to answer. With None, that is an error. The
            aligner declines only if `align.false_accepts` is set.

    Attributes:
        classes_: The labels seen by `fit`, sorted.
        system_: The fitted `System`, for its `costs` or to `save` it.
    """

    def __init__(
        self,
        topology: Topology = "aligner",
        set: Settings = None,
        scale: ArrayLike | None = None,
        unknown_label: Any = None,
    ) -> None:
        self.topology = topology
        self.set = set
        self.scale = scale
        self.unknown_label = unknown_label

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learns each recording with its label, in a new system."""
        recordings = _recordings(X)
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        if len(labels) != len(recordings):
            raise InputError(f"y holds {len(labels)} labels, but there are {len(recordings)} recordings")
        first = recordings[0][0]
        if first.ndim == 2 and all(item.size > 10 * len(item) ** 2 for item, _ in recordings if item.ndim):
            warn(
                f"X[0] is read as {len(first)} frames of {first.shape[1]} channels; if time is the last "
                "axis, swap the two"
            )
        classes, indices = np.unique(labels, return_inverse=True)
        # As the command spells the labels of a file, so that a saved memory suits both.
        plain = [int(label) if isinstance(label, float) else label for label in classes.tolist()]
        system = System(self.topology, self.set, scale=self.scale)
        class_of = {}
        for (frames, name), index in zip(recordings, indices, strict=True):
            class_of[system._learn_labelled(frames, plain[index], name)] = index
        self.system_ = system.settle()
        self.classes_ = classes
        self._class_of = class_of
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each recording."""
        check_is_fitted(self)
        names = self.system_._session.classify(_recordings(X), _QUIET_SHARE_OF_CLIPPING, False).labels()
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
        scores = self.system_._scores(_recordings(X), names, _QUIET_SHARE_OF_CLIPPING)
        return scores[:, 1] - scores[:, 0] if len(names) == 2 else scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
