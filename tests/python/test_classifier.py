"""`tapline.Classifier` among scikit-learn's tools."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from tapline import Classifier, InputError, TaplineWarning
from tapline._program import PROGRAM

NAMES = np.array(["rise", "fall", "peak"])


def recordings(count=24, seed=1, length=None, noise=0.03):
    """Three plain shapes on two channels of very different size."""
    random = np.random.default_rng(seed)
    classes = np.arange(count) % 3
    X = []
    for kind in classes:
        time = np.linspace(0, 1, length or random.integers(15, 30))
        shape = [time, 1 - time, np.sin(np.pi * time)][kind]
        X.append((np.stack([shape, shape**2], axis=1) + random.normal(0, noise, (len(time), 2))) * [1, 900])
    return X, classes


def padded(X):
    longest = max(map(len, X))
    return np.stack([np.pad(x, [(0, longest - len(x)), (0, 0)], constant_values=np.nan) for x in X])


def test_answers_and_costs_equal_the_commands():
    (train, y), (test, _) = recordings(noise=0.8), recordings(seed=2, noise=0.7)
    for name, array in {"train": padded(train), "test": padded(test), "y": y}.items():
        np.save(name, array)
    config = {
        "topology": "aligner",
        "data": {name: {"file": f"{name}.npy", "labels": "y.npy"} for name in ("train", "test")},
        "script": [{"learn": {"data": "train"}}, {"evaluate": {"data": "test"}}],
    }
    Path("config.yaml").write_text(json.dumps(config))
    result = json.loads(subprocess.check_output([PROGRAM, "run", "config.yaml", "--json"]))
    for form in list, padded:
        model = Classifier().fit(form(train), y)
        assert model.predict(form(test)).astype(str).tolist() == result["evaluations"][0]["output"]
        costs = model.system_.costs()
        assert all(costs[key] == result[key] for key in ("cycles", "modules", "hardware"))


@pytest.mark.parametrize(
    "labels", [NAMES, NAMES.astype(object), np.array([5, -1, 70]), np.array([2.0, 0, 1])]
)
def test_labels_come_back_in_their_type_and_survive_pickling(labels):
    (train, y), (test, truth) = recordings(), recordings(seed=2)
    model = pickle.loads(pickle.dumps(Classifier().fit(train, labels[y])))
    assert model.classes_.tolist() == sorted(labels)
    assert model.predict(test).dtype == labels.dtype
    assert model.score(test, labels[truth]) == 1


@pytest.mark.filterwarnings("ignore:align. full")
def test_it_works_in_cross_validation_and_a_parallel_search():
    X, y = recordings()
    assert is_classifier(Classifier())
    assert cross_val_score(Classifier(), X, NAMES[y], cv=3).tolist() == [1, 1, 1]
    grid = {"set": [{"align.place_capacity": 5}, {"align.weight_bits": 4}]}
    search = GridSearchCV(Classifier(unknown_label="?"), grid, cv=2, n_jobs=2, error_score="raise")
    assert search.fit(X, NAMES[y]).best_params_ == {"set": {"align.weight_bits": 4}}


def test_it_ends_a_pipeline_and_takes_rows_as_series():
    X, y = recordings(length=20)
    pipeline = make_pipeline(FunctionTransformer(lambda x: x[:, :, 1]), StandardScaler(), Classifier())
    assert cross_val_score(pipeline, np.stack(X), y, cv=2).tolist() == [1, 1]


def test_a_clone_is_not_fitted_and_a_new_fit_forgets():
    X, y = recordings()
    model = Classifier(set={"seed": 2}).fit(X, y)
    with pytest.raises(NotFittedError):
        clone(model).predict(X)
    assert model.fit(X, NAMES[y]).predict(X[:3]).tolist() == NAMES.tolist()


def test_a_declined_recording_needs_an_unknown_label():
    X, y = recordings()
    model = Classifier(set={"align.limit": 0, "align.share": 0, "align.false_accepts": 0}).fit(X, y)
    cues = [X[1], np.tile([[0, 900], [1, 0]], (10, 1))]
    with pytest.raises(InputError, match=r"declined 1 of 2 recordings, the first being X\[1\]"):
        model.predict(cues)
    assert model.set_params(unknown_label=-1).predict(cues).tolist() == [1, -1]
    assert model.set_params(unknown_label="?").predict(cues).tolist() == [1, "?"]


def test_data_in_other_units_or_on_its_side_draws_a_warning():
    X, y = recordings(length=25)
    with pytest.warns(TaplineWarning, match="clipped"):
        Classifier().fit(X, y).predict([X[0] * 10])
    with pytest.warns(TaplineWarning, match="2 frames of 25 channels"):
        Classifier().fit(np.stack(X).swapaxes(1, 2), y)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([], [], "no recordings"),
        ([[1, 2], [3, 4]], [1], "1 labels, but there are 2 recordings"),
        ([[1, 2], [3, 4]], [0.5, 1.5], "Unknown label type"),
        ([1, 2], [1, 2], r"X\[0\]: expected an array whose first axis is time"),
        ([np.ones((3, 2)), np.ones((3, 4))], [1, 2], r"X\[1\]: its frames are 4x1"),
        ([[1, 2], [3, np.nan, 4]], [1, 2], r"X\[1\]: frame 1 is NaN"),
    ],
)
def test_bad_input_names_the_recording(X, y, message):
    with pytest.raises(ValueError, match=message):
        Classifier().fit(X, y)


def test_the_package_does_not_import_scikit_learn():
    program = "import sys; from tapline import *; System('mann'); assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_tally_classifies_scores_and_pickles():
    X, y = recordings()
    cues, classes = recordings(seed=2)
    model = Classifier("tally", set={"networks": 2}).fit(X, NAMES[y])
    assert model.predict(cues).tolist() == NAMES[classes].tolist()
    scores = model.decision_function(cues)
    assert model.classes_[scores.argmax(axis=1)].tolist() == NAMES[classes].tolist()
    # The regression's targets add up to 1 for each recording, and so do its predictions, but for rounding.
    assert scores.sum(axis=1) == pytest.approx(1, abs=0.1)
    assert (pickle.loads(pickle.dumps(model)).decision_function(cues) == scores).all()
