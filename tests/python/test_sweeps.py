import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tapline
from tapline._program import PROGRAM

# The frame after A is B or C, by the frame two steps back, so recall needs two networks.
BASE = {"topology": "mann", "script": [{"learn": "XABYAC"}, {"recall": "XA", "expect": "BYAC"}]}
REPLAY = [{"learn": {"range": "0..7"}}, {"recall": {"range": "0..2"}, "expect": {"range": "3..7"}}]
PIXELS = np.random.default_rng(1).integers(0, 256, (8, 30), dtype=np.uint8)


def stored_points(folder):
    return sum(len(path.read_text().splitlines()) for path in Path(folder, "sweep-store").glob("*.journal"))


def test_a_sweep_returns_what_the_command_prints(command):
    os.mkdir("folder")
    Path("folder/base.yaml").write_text(json.dumps(BASE))
    Path("folder/sweep.yaml").write_text("base: base.yaml\nset: {net.bus: 8}\nvary: {networks: 1..3}\n")
    words = ["--accuracy=1", "--cost=cycles", "--require=has_verilog=true", "--set=net.lanes=4"]
    printed = command("sweep", "folder/sweep.yaml", "-o", "out", "--json", *words).json
    keywords = {"accuracy": 1, "cost": "cycles", "require": {"has_verilog": True}}
    assert tapline.sweep("folder/sweep.yaml", set={"net.lanes": 4}, **keywords) == printed
    assert tapline.sweep(None, output="out", collect=True) == printed
    alone = tapline.run(BASE, set={"networks": 3, "net.bus": 8, "net.lanes": 4})
    assert printed["points"][2]["cycles"] == alone["cycles"]


def test_rows_go_into_pandas_and_nothing_is_left_behind(capfd):
    result = tapline.sweep(
        {"base": BASE, "vary": {"networks": np.arange(1, 4), "seed": range(1, 3)}}, accuracy=1
    )
    table = pd.DataFrame(result.rows)
    assert list(table.columns[:3]) == ["networks", "seed", "status"]
    assert table.groupby("networks")["accuracy"].mean().to_dict() == {1: 0, 2: 1, 3: 1}
    assert list(pd.DataFrame(result.mean_rows)["seeds"]) == [2, 2, 2]
    assert result["cheapest"] == {"networks": 2}
    assert 'sandbox="allow-scripts"' in result._repr_html_()
    assert os.listdir() == []
    assert capfd.readouterr() == ("", "")


def test_a_row_can_be_run_again_by_its_settings_or_its_command():
    Path("words.txt").write_text("XABYAC")
    base = BASE | {"script": [{"learn": {"text_file": "words.txt"}}]}
    vary = {"delays": [[1, 3]], "patterns": [{"random": {"size": 64, "active": 8}}]}
    (point,) = tapline.sweep({"base": base, "vary": vary}, output="a b")["points"]
    assert tapline.run(base, set=point["set"])["cycles"] == point["cycles"]
    printed = subprocess.check_output(
        point["command"] + " --json", shell=True, env={"PATH": str(PROGRAM.parent)}
    )
    assert json.loads(printed)["cycles"] == point["cycles"]


def test_a_sweep_of_arrays_resumes_until_they_change():
    def sweep(pixels, networks, output):
        base = {"topology": "mann", "patterns": pixels, "script": REPLAY}
        assert tapline.sweep({"base": base, "vary": {"networks": networks}}, output=output).ok
        return stored_points("out")

    assert sweep(PIXELS, [1, 2], "out") == 2
    assert sweep(PIXELS.copy(), [1, 2, 3], Path("out").absolute()) == 3
    assert sweep(255 - PIXELS, [1, 2], "out") == 5


def test_a_second_call_does_not_disturb_the_sweep_that_runs_in_its_folder(monkeypatch):
    def sweep_of(pixels):
        base = {"topology": "mann", "patterns": pixels, "script": REPLAY}
        return tapline.sweep({"base": base, "vary": {"networks": [1, 2]}}, output="out")

    start = subprocess.Popen

    def intrude_and_start(*arguments, **options):
        monkeypatch.setattr(subprocess, "Popen", start)
        with pytest.raises(tapline.InputError, match="another sweep is running in out/"):
            sweep_of(PIXELS[:2])
        return start(*arguments, **options)

    monkeypatch.setattr(subprocess, "Popen", intrude_and_start)
    assert [point["status"] for point in sweep_of(PIXELS)["points"]] == ["ok", "ok"]
    assert subprocess.Popen is start


def test_arrays_can_be_varied_or_set():
    base = {"topology": "mann", "script": REPLAY}
    rows = tapline.sweep({"base": base, "vary": {"patterns": [PIXELS, PIXELS[:, :20]]}}).rows
    alone = [tapline.run(base, {"patterns": pixels}) for pixels in (PIXELS, PIXELS[:, :20])]
    assert [row["stored_bits"] for row in rows] == [result["total"]["stored_bits"] for result in alone]
    assert "sweep['vary']['patterns'][1]" in rows[1]["patterns"]

    os.mkdir("folder")
    Path("folder/base.yaml").write_text(json.dumps(base))
    Path("folder/sweep.yaml").write_text("base: base.yaml\nvary: {networks: [1]}\n")
    for output in (None, "out"):
        assert (
            tapline.sweep("folder/sweep.yaml", {"patterns": PIXELS}, output=output).rows[0]["accuracy"] == 1
        )


def test_a_shorter_list_of_recordings_replaces_the_longer_one():
    def trials(count):
        data = {"x": {"file": [np.arange(5.0 + at) for at in range(count)], "labels": range(count)}}
        script = [{"learn": {"data": "x"}}, {"evaluate": {"data": "x"}}]
        base = {"topology": "aligner", "data": data, "script": script}
        return tapline.sweep({"base": base, "vary": {"seed": [1]}}, output="out").rows[0]["trials"]

    assert (trials(12), trials(2)) == (12, 2)


def test_errors_name_their_place_in_the_dict():
    with pytest.raises(tapline.InputError, match=r"^sweep\['vary'\]\['networks'\]\[1\]: "):
        tapline.sweep({"base": BASE, "vary": {"networks": [1, "many"]}})
    with pytest.raises(tapline.InputError, match=r"^sweep\['base'\]\['clock'\]: "):
        tapline.sweep({"base": BASE | {"clock": "fast"}, "vary": {"networks": [1]}})


def test_failed_points_give_a_warning():
    slow = BASE | {
        "script": [{"learn": "AB", "cyclic": True}, {"recall": "AB", "steps": 5_000_000, "noise": 0.01}]
    }
    with pytest.warns(tapline.TaplineWarning, match="1 of 1 points have no result; the first is timeout"):
        result = tapline.sweep({"base": slow, "vary": {"networks": [2]}}, time_limit="1ms")
    assert not result.ok


def test_search_returns_what_the_command_prints(command):
    Path("base.yaml").write_text(json.dumps(BASE))
    printed = command("search", "base.yaml", "--target=ice40-hx8k", "--json").json
    assert tapline.search("base.yaml", target="ice40-hx8k") == printed
    assert printed["cheapest"]
    assert tapline.search(BASE, target="ice40-hx8k")["cheapest"] == printed["cheapest"]
