import importlib.metadata
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tapline

ROOT = Path(__file__).resolve().parents[2]


def test_the_package_and_the_command_that_it_brings_have_one_version():
    printed = subprocess.check_output([Path(sys.executable).with_name("tapline"), "--version"], text=True)
    assert printed == f"tapline {tapline.__version__}\n"
    assert importlib.metadata.version("tapline") == tapline.__version__


def test_importing_prints_nothing():
    done = subprocess.run([sys.executable, "-c", "import tapline"], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""


def test_the_stubs_match_the_module():
    # pybind11 gives its classes a metaclass and members of its own.
    Path("allowed").write_text(
        r"tapline\._core\.(Codec|Reply|Session|SteadyColumn)(\.__(init|pybind11.*)__)?"
    )
    subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "tapline._core", "--allowlist=allowed"], check=True
    )


def test_a_type_checker_sees_the_installed_types():
    Path("use.py").write_text('import tapline\nrows: int = tapline.sweep("a.yaml").rows\n')
    done = subprocess.run([sys.executable, "-m", "mypy", "use.py"], capture_output=True, text=True)
    assert "use.py:2: error: Incompatible types in assignment" in done.stdout
    assert "Found 1 error" in done.stdout


def test_all_that_is_public_has_a_docstring():
    assert [name for name in tapline.__all__ if not getattr(tapline, name).__doc__] == []


def test_each_option_of_a_command_is_a_keyword(command):
    only_for_a_terminal = {"help", "json", "no_pictures", "dry_run", "grid"}
    for function in (tapline.run, tapline.analyze, tapline.check, tapline.sweep, tapline.search, tapline.rtl):
        listed = re.findall(
            r"^ +(?:-\w, ?)?--([\w-]+)", command(function.__name__, "--help").stdout, re.MULTILINE
        )
        options = {option.replace("-", "_") for option in listed} - only_for_a_terminal
        assert options == set(list(inspect.signature(function).parameters)[1:])


@pytest.fixture(scope="module")
def unpacked_sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    words = ["setup.py", "-q", "egg_info", f"--egg-base={folder}", "sdist", f"--dist-dir={folder}"]
    subprocess.run([sys.executable, *words], cwd=ROOT, check=True)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder)
    return folder / f"tapline-{tapline.__version__}"


def test_an_editable_install_imports_the_sources_and_runs(unpacked_sdist):
    source = shutil.copytree(unpacked_sdist, "source")
    subprocess.run(
        [sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env"], check=True
    )
    environment = {"TAPLINE_BUILD_DIR": str(ROOT / "build/release"), **os.environ, "PYTHONPATH": ""}
    offline = ["--no-deps", "--no-index", "--find-links=/usr/share/python-wheels"]
    pip = next(Path("/usr/share/python-wheels").glob("pip-*.whl")) / "pip"
    subprocess.run(["env/bin/python", pip, "install", *offline, "-e", source], env=environment, check=True)
    with Path(source, "python/tapline/__init__.py").open("a") as file:
        file.write("edited = True\n")
    code = "import tapline; assert tapline.edited and tapline._program.PROGRAM.is_file()"
    subprocess.run(["env/bin/python", "-c", code], env=environment, check=True)
    assert subprocess.check_output(["env/bin/tapline", "--version"], text=True).startswith("tapline ")


def test_the_sdist_holds_all_that_the_build_reads(unpacked_sdist):
    def compiled_files(source, folder):
        options = ["-DTAPLINE_TESTS=OFF", "-DTAPLINE_PYTHON=ON", f"-DPython_EXECUTABLE={sys.executable}"]
        subprocess.run(["cmake", "-GNinja", "-S", source, "-B", folder, *options], check=True)
        targets = subprocess.check_output(["ninja", "-C", folder, "-t", "targets", "all"], text=True)
        embedded = {
            path.name: sorted(path.read_text().splitlines()) for path in Path(folder).glob("generated/*")
        }
        return sorted(re.findall(r"^\S+\.o(?=:)", targets, re.MULTILINE)), embedded

    objects, embedded = compiled_files(ROOT, "whole")
    assert len(objects) > 100
    assert compiled_files(unpacked_sdist, "sdist") == (objects, embedded)
    for folder in ("modules", "topologies", "sim", "python"):
        for header in (ROOT / folder).rglob("*.hpp"):
            assert (unpacked_sdist / header.relative_to(ROOT)).exists()


def test_a_missing_library_is_named_with_the_packages_to_install(unpacked_sdist):
    words = ["-m", "pip", "wheel", "--no-deps", "--no-index", "--no-build-isolation", unpacked_sdist]
    no_libraries = os.environ | {"PKG_CONFIG_LIBDIR": os.getcwd()}
    done = subprocess.run([sys.executable, *words], env=no_libraries, capture_output=True, text=True)
    assert done.returncode != 0
    assert re.search(r"apt-get install .*libsystemc-dev.*pybind11-dev", done.stderr)
