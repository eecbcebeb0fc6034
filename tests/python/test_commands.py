"""run, analyze, check and rtl, against the command and against what the configs plainly mean."""

import fractions
import html
import os
import pickle
import re
import warnings
from pathlib import Path

import numpy as np
import pytest

import tapline

ALPHABET = {"topology": "mann", "script": [{"learn": "ABCDEF"}, {"recall": "ABC", "expect": "DEF"}]}
ALPHABET_YAML = "topology: mann\nscript:\n  - learn: ABCDEF\n  - {recall: ABC, expect: DEF}\n"


@pytest.fixture
def config():
    Path("a.yaml").write_text(ALPHABET_YAML)
    return "a.yaml"


@pytest.mark.parametrize("example", ["paper-1999", "paper-1995", "classify", "tracker", "associations"])
def test_run_returns_what_the_command_prints(command, example):
    command("examples", example)
    assert tapline.run(f"{example}.yaml") == command("run", f"{example}.yaml", "--json").json


def test_a_dict_is_read_as_the_same_yaml(config, capfd):
    result = tapline.run(ALPHABET)
    assert result["recalls"][0]["output"] == ["D", "E", "F"]
    assert result.ok
    assert result == tapline.run(Path(config)) | {"inputs": {}}
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("settings", "typed"),
    [
        ({"networks": np.int64(2), "seed": 2**63}, ["networks=2", f"seed={2**63}"]),
        ({"delays": [1, 3]}, ["delays=[1,3]"]),
        ({"delays": np.array([1, 3])}, ["delays=[1,3]"]),
        ({"delays": "[1, 3]"}, ["delays=[1,3]"]),
        ({"delays": range(1, 3)}, ["delays=1..2"]),
        ({"noise": np.float32(0.1)}, ["noise=0.1"]),
        ({"noise": fractions.Fraction(1, 20)}, ["noise=0.05"]),
        ({"net": {"lanes": 4}}, ["net.lanes=4"]),
        ({"script.1.cyclic": np.False_}, ["script.1.cyclic=false"]),
        (["networks=2", "net.lanes=4"], ["networks=2", "net.lanes=4"]),
    ],
)
def test_settings_mean_what_they_do_when_typed(command, config, settings, typed):
    words = [f"--set={setting}" for setting in typed]
    assert tapline.run(config, set=settings) == command("run", config, "--json", *words).json


def test_keywords_write_the_same_files_as_options(command, config):
    names = {"vcd": "w.vcd", "frames": "f.npy", "values": "v.csv", "save": "m", "report": "r.html"}
    for folder in ("python", "shell"):
        os.mkdir(folder)
    paths = {option: Path("python", name) for option, name in names.items()}
    result = tapline.run(config, explain=True, trace=["clk", "net_1"], window="5..", every_edge=True, **paths)
    words = [f"--{option}=shell/{name}" for option, name in names.items()]
    words += ["--explain", "--trace=clk", "--trace=net_1", "--window=5..", "--every-edge"]
    assert result == command("run", config, "--json", *words).json
    assert result["explanation"]
    for name in names.values():
        assert Path("python", name).read_bytes() == Path("shell", name).read_bytes()


def test_a_saved_memory_recalls_in_a_later_run():
    tapline.run({"topology": "mann", "script": [{"learn": "ABCDEF"}]}, save="memory")
    result = tapline.run({"topology": "mann", "script": [{"recall": "BCD"}]}, load="memory")
    assert result["recalls"][0]["output"] == ["E", "F"]


@pytest.mark.parametrize("function", [tapline.run, tapline.analyze, tapline.check, tapline.search])
def test_bad_input_raises_the_message_of_the_command(command, function):
    Path("bad.yaml").write_text(ALPHABET_YAML + "sede: 1\n")
    with pytest.raises(tapline.InputError) as caught:
        function("bad.yaml")
    assert isinstance(caught.value, ValueError)
    assert f"error: {caught.value}\n" == command(function.__name__, "bad.yaml").stderr
    assert str(pickle.loads(pickle.dumps(caught.value))).startswith("bad.yaml:5:1: ")


def export(config, **keywords):
    return tapline.rtl(config, **{"output": "verilog"} | keywords)


@pytest.mark.parametrize("function", [tapline.run, export])
def test_an_error_names_its_place_in_a_dict(function):
    with pytest.raises(
        tapline.InputError, match=r"^config\['script'\]\[1\]\['steps'\]: steps: expected a whole"
    ):
        function({"topology": "mann", "script": [{"learn": "ABC"}, {"recall": "A", "steps": -1}]})
    with pytest.raises(tapline.InputError, match=r"^config\['seed'\]: expected .* found a set"):
        function(ALPHABET | {"seed": {1}})


def test_a_value_that_holds_itself_or_multiplies_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(tapline.InputError, match="limit of 64 levels"):
        tapline.run(ALPHABET | {"script": loop})
    with pytest.raises(tapline.InputError, match="limit of 500000 values"):
        tapline.run(ALPHABET, set={"delays": range(10**12)})


@pytest.mark.parametrize("function", [tapline.run, export])
def test_relative_paths_in_a_dict_start_from_the_working_folder(function):
    Path("words.txt").write_text("ABC")
    config = {"topology": "mann", "sequences": {"a/b": {"text_file": "words.txt"}}}
    assert function(config | {"script": [{"learn": {"slice": "a/b"}}]})["cycles"] > 0


@pytest.mark.parametrize("name", ["-a b'\"$(x).yaml", "é\n.yaml", os.fsdecode(b"\xff.yaml")])
def test_any_file_name_works(name):
    Path(name).write_text(ALPHABET_YAML)
    assert tapline.run(name, save=name + ".memory").ok
    assert export(name, output=name + ".verilog")["modules"] > 0
    assert sorted(os.listdir()) == [name, name + ".memory", name + ".verilog"]
    with pytest.raises(tapline.InputError, match="cannot read"):
        tapline.run(name + "x")


def test_a_path_is_not_cut_at_a_nul(config):
    with pytest.raises(tapline.InputError, match="NUL"):
        tapline.run(config, save="memory\0.bin")


def test_a_file_that_cannot_be_written_is_an_os_error(config):
    with pytest.raises(FileNotFoundError, match="missing/memory"):
        tapline.run(config, save="missing/memory")
    with pytest.raises(NotADirectoryError, match="a.yaml/verilog"):
        export(config, output="a.yaml/verilog")


def test_an_unmet_expectation_warns_at_the_callers_line_and_still_gives_the_result():
    with pytest.warns(tapline.TaplineWarning, match="expect") as caught:
        result = tapline.run(ALPHABET, set={"script.2.expect": "DEX"}, save="memory")
    assert [warning.filename for warning in caught] == [__file__]
    assert not result.ok
    assert result["expectations"] == {"met": 0, "unmet": 1}
    assert Path("memory").exists()


@pytest.mark.parametrize("function", [tapline.run, export])
def test_warnings_are_python_warnings(function):
    config = {
        "topology": "mann",
        "patterns": {"file": [[0, 9], [1, 0]], "scale": [0, 1]},
        "script": [{"learn": {"range": "0..1"}}],
    }
    with pytest.warns(
        tapline.TaplineWarning, match=r"^config\['patterns'\]\['file'\]: value 1 of frame 0 is 9"
    ):
        function(config)
    with warnings.catch_warnings(), pytest.raises(tapline.TaplineWarning):
        warnings.simplefilter("error")
        function(config)


def test_analyze_and_check_return_what_the_commands_print(command, config):
    assert tapline.analyze(config, examples=1) == command("analyze", config, "--json", "--examples=1").json
    assert tapline.check(config) == command("check", config).stdout
    assert tapline.check(config, resolved=True) == command("check", config, "--resolved").stdout


def test_rtl_writes_the_same_verilog_as_the_command(command, config):
    printed = command("rtl", config, "-o", "shell", "--set=networks=2", "--json").json
    result = tapline.rtl(ALPHABET, set={"networks": 2}, output="python")
    assert result == printed | {"folder": "python"}
    assert result["trained"]
    empty = tapline.rtl(ALPHABET, output="empty", untrained=True, target="xc7a35t")
    assert (empty["trained"], empty["target"]) == (False, "xc7a35t")
    assert empty["cycles"] == tapline.run(ALPHABET)["cycles"]
    assert "design.f" in result["files"]
    for name in result["files"]:
        assert Path("python", name).read_bytes() == Path("shell", name).read_bytes()


def test_rtl_returns_the_figures_of_the_tools():
    tiny = {"topology": "mann", "patterns": np.eye(4), "script": [{"learn": {"range": "0..1"}}]}
    result = tapline.rtl(
        tiny, set={"networks": 1, "net.similarity": "manhattan", "target": "xc7a35t"}, synth=True
    )
    assert result.ok
    assert result["synthesis"]["passed"]
    assert result["verification"] is None
    cells = result["figures"][0]
    assert cells["name"] == "logic cells"
    assert 0 < cells["measured"] < cells["available"]
    assert os.listdir() == []


def test_a_result_shows_pictures_and_keeps_the_users_text_as_text():
    label = '<img src=x onerror="alert(1)">'
    script = [{"learn": "ABC", "label": label}, {"classify": "ABC", "expect": label}]
    result = pickle.loads(pickle.dumps(tapline.run({"topology": "classifier", "script": script})))
    page = html.unescape(re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"></iframe>', result._repr_html_())[1])
    assert page.count("data:image/png") >= 6
    assert "&lt;img src=x" in page
    assert "<img src=x" not in page
    names = {
        "topology": "mann",
        "patterns": {"random": {"size": 32, "active": 4}},
        "script": [{"learn": ["<b>", "x", "<b>", "y"]}],
    }
    analysis = tapline.analyze(names, set={"networks": 1})._repr_html_()
    assert "&lt;b&gt;" in analysis
    assert "<b>" not in analysis
