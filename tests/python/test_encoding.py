"""Python turns numbers into frames as the command does."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import tapline
from tapline import Classifier, InputError, System, TaplineWarning

MOVE, REST = np.sin(np.arange(20)), np.cos(np.arange(20) * 3) / 9
TAKES = [pd.DataFrame({"x": MOVE, "y é'\"": REST}), pd.DataFrame({"x": REST, "y é'\"": MOVE})]
SWAPPED = [take.iloc[:, ::-1] for take in TAKES]
LABELS = ["side", "up"]


def test_a_classifier_matches_columns_by_heading():
    model = pickle.loads(pickle.dumps(Classifier().fit([TAKES[0], SWAPPED[1]], LABELS)))
    assert model.predict(TAKES + SWAPPED).tolist() == LABELS * 2
    with pytest.raises(InputError, match=r"X\[0\]: no column is headed 'x'"):
        model.predict([TAKES[0].rename(columns={"x": "z"})])


def test_a_config_matches_them_too_and_follows_a_memory_from_a_system():
    test = {"test": {"file": SWAPPED, "labels": LABELS}}
    config = {
        "topology": "aligner",
        "data": {**test, "train": {"file": TAKES, "labels": LABELS}},
        "script": [{"learn": {"data": "train"}}, {"evaluate": {"data": "test"}}],
    }
    assert tapline.run(config)["evaluations"][0]["right"] == 2
    Classifier().fit(TAKES, LABELS).system_.save("m")
    later = tapline.run({**config, "data": test, "script": config["script"][1:]}, load="m")
    assert later["evaluations"][0]["right"] == 2
    assert later["data"]["test"]["channels"] == list(TAKES[0])


def test_a_system_leaves_out_times_and_steps_by_heading():
    table = TAKES[0].assign(time_ms=np.arange(20) * 17)
    with pytest.warns(TaplineWarning, match="left out of the frames: time_ms"):
        system = System("aligner").learn(table)
    assert system.channels == list(TAKES[0])
    answers = [system.step(row) for _, row in table.iloc[:8, ::-1].iterrows()]
    assert answers[-1].frame == pytest.approx(TAKES[0].iloc[7], abs=0.01)


def test_a_system_and_the_command_fit_the_same_scale():
    values = np.stack([20 + np.sin(np.arange(300) / 3), np.arange(300) % 7 * 1.5], axis=1)
    values[77, 0] = -9999
    System("aligner").learn(values).save("python.memory")
    config = {"topology": "aligner", "data": {"d": values}, "script": [{"learn": {"data": "d"}}]}
    own = tapline.run(config)["data"]["d"]["scales"]
    assert own[0]["least"] == -9999
    assert tapline.run(config, load=Path("python.memory"))["data"]["d"]["scales"] == own


@pytest.mark.filterwarnings("ignore:.*clipped")
def test_what_is_clipped_is_the_most_novel():
    sine = np.sin(np.arange(400) / 5)
    system = System("aligner").learn(sine)
    cue = sine[:100] + 1000 * (np.arange(100) == 60)
    ordinary = system.predict(np.random.default_rng(1).uniform(-0.9, 0.9, 100)).novelty.max()
    assert system.predict(cue).novelty[60] > 100 * ordinary
    assert [system.step(value).novelty for value in cue][61] > 100 * ordinary


@pytest.mark.parametrize("topology", ["tracker", "mann"])
def test_integers_come_back_exactly_or_are_refused(topology):
    random = np.random.default_rng(1)
    numbers = random.permutation(256) + 1000
    assert System(topology).learn(numbers).recall(numbers[:3]).frames.tolist() == numbers[3:].tolist()
    with pytest.raises(InputError, match="span more than the 256 levels"):
        System(topology).learn(random.permutation(300))
    with pytest.raises(InputError, match="span more than the 256 levels"):
        System(topology).learn(np.arange(200)).learn(np.arange(200, 300))


def test_near_values_are_not_given_as_integers():
    numbers = np.random.default_rng(1).permutation(300)
    assert System("aligner").learn(numbers).recall(numbers[:9]).frames.dtype == np.float64


def test_time_may_be_the_last_axis():
    time = np.linspace(0, 3, 30)
    X = np.array([[np.sin(time * pace + channel * 2) for channel in range(6)] for pace in (1, 2, 1.1, 2.1)])
    with pytest.warns(TaplineWarning, match="channels_first=True"):
        Classifier().fit(X, LABELS * 2)
    model = Classifier(channels_first=True).fit(X, LABELS * 2)
    assert len(model.system_.scale[0]) == 6
    assert model.predict([X[0][:, 2:], X[1]]).tolist() == LABELS
    with pytest.raises(InputError, match="channels_first=True"):
        Classifier().fit([X[0][:, 2:], X[1]], LABELS)


def test_labels_may_be_numpys_newest_type_of_text():
    labels = np.array(LABELS, "T" if np.lib.NumpyVersion(np.__version__) >= "2.0.0" else "U")
    assert Classifier().fit(TAKES, labels).score(TAKES, labels) == 1
    config = {
        "topology": "aligner",
        "data": {"d": {"file": TAKES, "labels": labels}},
        "script": [{"learn": {"data": "d"}}, {"evaluate": {"data": "d"}}],
    }
    assert tapline.run(config)["evaluations"][0]["output"] == LABELS


@parametrize_with_checks([Classifier()])
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass_but_for_those_of_equal_length(estimator, check):
    if check.func.__name__ in ("check_classifiers_train", "check_n_features_in_after_fitting"):
        with pytest.raises(AssertionError, match=r"number\sof features"):
            check(estimator)
    else:
        check(estimator)
