"""Scores for each class, and where an answer came from."""

import pickle

import numpy as np
import pytest

from tapline import Classifier, Origin, System

# A cost is the plain sum of squared differences, since any other path through the places is far dearer.
PLAIN = {
    "power": 2,
    "level": 1,
    "slope": 0,
    "centre": 0,
    "warp": 10**6,
    "edge": 10**6,
    "forget": 0,
    "slack": 0,
}
SETTINGS = {f"align.{name}": value for name, value in PLAIN.items()}


def least_costs(train, y, test):
    squares = np.square(test[:, None] - train).sum(axis=2)
    return np.stack([squares[:, y == label].min(axis=1) for label in np.unique(y)], axis=1)


@pytest.mark.parametrize("classes", [2, 4])
def test_decision_function_is_in_proportion_to_the_least_cost_of_each_class(classes):
    train, test = np.random.default_rng(classes).integers(0, 256, (2, 12, 6))
    y = np.array(list("dbca"))[np.arange(12) % classes]
    model = Classifier(set=SETTINGS, scale=(0, 255)).fit(train, y)
    costs = least_costs(train, y, test)
    expected = costs[:, 0] - costs[:, 1] if classes == 2 else -costs
    scores = model.decision_function(test)
    assert np.allclose(scores / np.abs(scores).max(), expected / np.abs(expected).max())
    assert model.predict(test).tolist() == model.classes_[costs.argmin(axis=1)].tolist()


@pytest.mark.parametrize("y", [["a", "b"], ["b", "a"]])
def test_a_tie_is_decided_as_predict_decides_it(y):
    model = Classifier(set=SETTINGS, scale=(0, 255)).fit([[10, 10], [30, 30]], y)
    score = model.decision_function([[20, 20]])[0]
    assert 0 < abs(score) < 1e-9
    assert model.predict([[20, 20]])[0] == model.classes_[int(score > 0)]


def test_a_system_ranks_its_labels_and_names_the_nearest_lesson():
    system = System("aligner", SETTINGS, scale=(0, 255)).learn([30, 20, 10], 7).learn([10, 20, 30], 5)
    for each in system, pickle.loads(pickle.dumps(system)):
        # The cue has 3 frames, and successive learned frames are 100 apart.
        assert list(each.scores([11, 22, 33]).items()) == [(5, -14 / 300), (7, -894 / 300)]
        assert each.origin(each.classify([11, 22, 33]).place) == Origin(None, 1, 2)
        assert each.origin(-1) is None
        assert each.origin(8) is None


def test_a_design_without_scores_scores_its_answer():
    frames = np.random.default_rng(1).random((3, 20, 32)) < 0.5
    model = Classifier("classifier").fit(frames, [0, 1, 2])
    assert model.decision_function(frames).tolist() == np.eye(3).tolist()
