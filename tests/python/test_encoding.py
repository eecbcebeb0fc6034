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


@pytest.mark.parametrize("headings", [[0, 1], [7, 3], ["v", "V"]])
def test_headings_may_be_numbers_or_differ_only_in_case(headings):
    takes = [take.set_axis(headings, axis=1) for take in TAKES]
    swapped = [take.iloc[:, ::-1] for take in takes]
    model = Classifier().fit(takes, LABELS)
    assert model.predict(swapped + [take.to_numpy() for take in takes]).tolist() == LABELS * 2
    model.system_.save("m")
    data = {"test": {"file": swapped, "labels": LABELS}}
    config = {"topology": "aligner", "data": data, "script": [{"evaluate": {"data": "test"}}]}
    assert tapline.run(config, load="m")["evaluations"][0]["right"] == 2


def test_other_numbers_or_names_are_matched_with_numbers_by_position():
    numbered = [take.set_axis([0, 1], axis=1) for take in TAKES]
    others = [take.set_axis([1, 2], axis=1) for take in TAKES]
    assert Classifier().fit(numbered, LABELS).predict(TAKES + others).tolist() == LABELS * 2
    assert Classifier().fit(TAKES, LABELS).predict(numbered).tolist() == LABELS


def test_a_column_with_the_same_steps_in_every_class_is_a_clock():
    takes = [take.assign(k=start + np.arange(20) * 17) for start, take in zip((0, 9000), TAKES, strict=True)]
    with pytest.warns(TaplineWarning, match="'k' rises in even steps in every class"):
        model = Classifier().fit(takes, LABELS)
    assert model.system_.channels == list(TAKES[0])
    assert model.predict([takes[0].assign(k=takes[1].k)]).tolist() == LABELS[:1]
    assert "k" in Classifier().fit([takes[0], takes[1].assign(k=MOVE)], LABELS).system_.channels
    with pytest.warns(TaplineWarning, match="learned as a channel"):
        assert "k" in System("aligner").learn(takes[0]).channels


def test_rows_with_the_newest_first_are_refused():
    dated = TAKES[0].set_axis(pd.date_range("2024-01-01", periods=20))
    for table in (TAKES[0].assign(time_ms=np.arange(20) * 17)[::-1], dated[::-1]):
        with pytest.raises(InputError, match="the newest row comes first"):
            System("aligner").learn(table)
        with pytest.raises(InputError, match="the newest row comes first"):
            tapline.run({"topology": "aligner", "data": {"d": table}, "script": [{"learn": {"data": "d"}}]})


def test_a_named_column_beside_numbered_steps_is_left_out():
    steps = pd.DataFrame([MOVE, REST]).add_prefix("v")
    train, test = steps.assign(subject=[0, 900]), steps.assign(subject=[900, 0])
    with pytest.warns(TaplineWarning, match="left out: subject"):
        model = Classifier().fit(train, LABELS)
    assert model.n_features_in_ == 20
    assert model.predict(test.iloc[:, ::-1]).tolist() == LABELS
    data = {"train": {"file": train, "labels": LABELS}, "test": {"file": test, "labels": LABELS}}
    script = [{"learn": {"data": "train"}}, {"evaluate": {"data": "test"}}]
    with pytest.warns(TaplineWarning, match="left out: subject"):
        result = tapline.run({"topology": "aligner", "data": data, "script": script})
    assert result["data"]["train"]["scales"][0]["high"] == pytest.approx(MOVE.max())
    assert result["evaluations"][0]["right"] == 2


@pytest.mark.parametrize("topology", ["aligner", "tally"])
@pytest.mark.parametrize("height", [50, 500])
def test_tall_spikes_that_carry_the_labels_are_told_apart(topology, height):
    random = np.random.default_rng(1)
    X, y = random.normal(0, 0.1, (40, 300)), np.arange(40) % 2
    X[np.arange(40), random.integers(20, 280, 40)] = height * (1 + y)
    assert Classifier(topology, unknown_label=-1).fit(X[:20], y[:20]).score(X[20:], y[20:]) == 1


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
