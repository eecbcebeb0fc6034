"""An array must give what the same numbers give from a file."""

import copy
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import tapline

REPLAY = [{"learn": {"range": "0..7"}}, {"recall": {"range": "0..2"}, "expect": {"range": "3..7"}}]
CLASSIFY = [{"learn": {"data": "train"}}, {"evaluate": {"data": "test"}}]
FORECAST = [{"learn": {"data": "x", "range": "0..59"}}, {"predict": {"data": "x", "range": "60.."}}]
PIXELS = np.random.default_rng(1).integers(0, 256, (8, 6, 5), dtype=np.uint8)


def without_inputs(result):
    return {key: value for key, value in result.items() if key != "inputs"}


def replay(patterns):
    return tapline.run({"topology": "mann", "patterns": patterns, "script": REPLAY}, frames="out.npy")


def classify(train, labels, test=None):
    data = {"train": {"file": train, "labels": labels}, "test": {"file": test or train, "labels": labels}}
    return tapline.run({"topology": "aligner", "data": data, "script": CLASSIFY})


def forecast(source):
    result = without_inputs(tapline.run({"topology": "aligner", "data": {"x": source}, "script": FORECAST}))
    del result["predictions"][0]["origin"]  # It names the file.
    return result


def ramps(lengths):
    """Rising and falling in turn."""
    return [np.linspace([0, 1], [9, 5], length)[:: (-1) ** number] for number, length in enumerate(lengths)]


@pytest.mark.parametrize(
    "array",
    [
        PIXELS,
        PIXELS > 127,
        PIXELS.astype(">i2") - 100,
        PIXELS.astype(np.float16),
        PIXELS / 255,
        np.asfortranarray(PIXELS),
        PIXELS[::-1, ::2],
        PIXELS.transpose(0, 2, 1),
    ],
    ids=["bytes", "bool", "big-endian", "half", "double", "fortran", "strided", "transposed"],
)
def test_an_array_gives_the_result_and_the_hash_of_its_npy_file(array):
    np.save("frames.npy", array)
    from_file, from_array = replay({"file": "frames.npy"}), replay({"file": array})
    assert without_inputs(from_array) == without_inputs(from_file)
    assert from_array["inputs"] == {"config['patterns']['file']": from_file["inputs"]["frames.npy"]}


@pytest.mark.parametrize("form", [np.array, np.asfortranarray, list, np.ndarray.tolist])
def test_the_frames_that_are_recalled_are_those_of_the_array(form):
    replay(form(PIXELS))
    assert np.array_equal(np.load("out.npy").reshape(5, 6, 5), PIXELS[3:])


def test_arrays_can_be_settings_of_a_config_in_another_folder():
    os.mkdir("folder")
    with open("folder/a.yaml", "w") as file:
        file.write("topology: aligner\ndata: {x: {file: missing.csv}}\nscript: [learn: {data: x}]\n")
    series = np.arange(50.0)
    for settings in ({"data.x.file": series}, {"data.x": series}, {"data": {"x": {"file": series}}}):
        assert tapline.run("folder/a.yaml", set=settings)["data"]["x"]["frames"] == 50


def test_a_list_of_recordings_is_read_as_a_folder_of_them():
    recordings, labels = ramps([12, 20, 15, 9]), ["up", "down", "up", "down"]
    os.mkdir("folder")
    for number, recording in enumerate(recordings):
        np.save(f"folder/{number}.npy", recording)
    np.save("labels.npy", labels)
    expected = without_inputs(classify("folder", "labels.npy"))
    assert expected["evaluations"][0]["output"] == labels
    for train in (
        recordings,
        [recording.tolist() for recording in recordings],
        np.array(recordings, dtype=object),
    ):
        assert without_inputs(classify(train, labels)) == expected
    for data in expected["data"].values():
        data["channels"] = ["0", "1"]
    assert without_inputs(classify(tuple(map(pd.DataFrame, recordings)), labels)) == expected
    assert classify(recordings, labels, ramps([30, 7, 11, 25]))["evaluations"][0]["right"] == 4


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (np.array([3, 7]), ["3", "7"]),
        ([3.0, 7.5], ["3", "7.5"]),
        ([True, False], ["1", "0"]),
        (pd.Series(["上", "down"], index=[5, 4]), ["上", "down"]),
        (pd.Categorical(["up", "down"]), ["up", "down"]),
    ],
)
def test_labels_may_be_numbers_or_text(labels, names):
    assert classify(np.stack(ramps([10, 10])), labels)["evaluations"][0]["output"] == names


def test_a_data_frame_is_a_table_with_a_frame_in_each_row():
    steps = np.arange(80)
    table = pd.DataFrame(
        {"a": np.sin(steps % 19 / 3), "b": pd.array(steps % 7, dtype="Int64"), "c": steps % 2 == 0}
    )
    table.astype(float).to_csv("table.csv", index=False)
    assert forecast(table) == forecast({"file": "table.csv"})
    assert forecast(table["a"])["predictions"] == forecast({"file": "table.csv", "columns": 1})["predictions"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.array([[1, 2], [3, np.nan]]), r"the value at \[1, 1\] is nan"),
        (np.ma.masked_equal([1, -99, 3], -99), r"the value at \[1\] is nan"),
        (np.zeros((0, 3)), "no frames"),
        ([], "no frames"),
        (np.ones(4, dtype=complex), "type is 'c16'"),
        (np.array(["a", "b"]), "type is 'U1'"),
        (pd.DataFrame({"day": ["Mon", "Tue"], "load": [1, 2]}), "only numbers.*Mon"),
        ([np.ones((3, 2)), np.ones((3, 4))], r"\[1\]: its frames are 4x1"),
        ({"file": ramps([5, 6]), "labels": ["a"]}, "holds 1 labels, but there are 2"),
        ({"file": ramps([5, 6]), "labels": ["a", None]}, "label of recording 1 is missing"),
        ({"file": ramps([5, 6]), "labels": ["a", np.nan]}, "label of recording 1 is missing"),
        ({"file": ramps([5, 6]), "labels": np.eye(2)}, "one label for each recording"),
    ],
)
@pytest.mark.parametrize("function", [tapline.run, lambda config: tapline.rtl(config, output="verilog")])
def test_a_bad_array_is_refused_by_its_place(function, source, message):
    with pytest.raises(tapline.InputError, match=r"^config\['data'\]\['x'\].*" + message):
        function({"topology": "aligner", "data": {"x": source}, "script": [{"learn": {"data": "x"}}]})


def test_the_callers_config_is_left_as_it_was():
    config = {"topology": "mann", "patterns": {"file": PIXELS.tolist()}, "script": REPLAY}
    before = copy.deepcopy(config)
    tapline.run(config)
    assert config == before


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_large_array_is_not_copied(order):
    code = f"""
import resource, numpy, tapline
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
array = numpy.ones((10_000, 1000), order="{order}")
before = peak()
tapline.run({{"topology": "mann", "patterns": array, "script": [{{"learn": {{"range": "0..3"}}}}]}})
assert peak() - before < array.nbytes / 2, peak() - before
"""
    subprocess.run([sys.executable, "-c", code], check=True)
