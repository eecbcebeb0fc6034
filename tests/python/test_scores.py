"""Scores for each class, and where an answer came from."""

import numpy as np

from tapline import Classifier, Origin, System


def test_a_system_names_the_nearest_lesson():
    system = System("aligner", scale=(0, 255)).learn([30, 20, 10], 7).learn([10, 20, 30], 5)
    assert system.origin(system.classify([11, 22, 33]).place) == Origin(None, 1, 2)


def test_a_design_without_scores_scores_its_answer():
    frames = np.random.default_rng(1).random((3, 20, 32)) < 0.5
    model = Classifier("classifier").fit(frames, [0, 1, 2])
    assert model.decision_function(frames).tolist() == np.eye(3).tolist()
