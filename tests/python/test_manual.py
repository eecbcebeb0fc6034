"""Runs the manual's Python and the example notebook from the installed package, in an empty folder."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```python\n" in page.read_text()
]


def test_the_page_on_python_has_examples():
    assert ROOT / "docs/python.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_blocks_of_a_page_run_in_order(page):
    blocks = BLOCK.findall(page.read_text())
    last = max(number for number, (language, _) in enumerate(blocks) if language == "python")
    # The Python may read what the page's earlier configs and commands leave behind.
    for language, text in blocks[:last]:
        if language == "yaml" and (name := re.match(r"# (\S+\.yaml)\n", text)):
            Path(name[1]).write_text(text)
        elif language == "sh":
            path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
            subprocess.run(
                ["bash", "-eo", "pipefail", "-c", text], env=os.environ | {"PATH": path}, check=True
            )
    Path("page.py").write_text("\n".join(text for language, text in blocks if language == "python"))
    subprocess.run([sys.executable, "page.py"], check=True)


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Runs a notebook in a kernel of this interpreter, without the user's Jupyter settings."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    subprocess.run([sys.executable, "-m", "ipykernel", "install", "--user", "--name=tapline"], check=True)

    def run(notebook, client=nbclient.NotebookClient):
        client(
            notebook, kernel_name="tapline", timeout=300, resources={"metadata": {"path": os.getcwd()}}
        ).execute()
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    return run


def test_the_example_notebook_runs_and_shows_pictures(execute):
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    outputs = execute(notebook)
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    pages = [output.data["text/html"] for output in outputs if "text/html" in output.get("data", {})]
    assert sum("data:image/png" in page for page in pages) >= 2
    assert any('class="dataframe"' in page for page in pages)


def test_a_notebook_shows_progress_and_erases_it(execute):
    shown = []

    class Interrupter(nbclient.NotebookClient):
        """Presses Jupyter's stop button once the bar has been redrawn."""

        def process_message(self, message, cell, index):
            if message["msg_type"] == "update_display_data":
                shown.append(message["content"]["data"]["text/plain"])
                if len(shown) == 1:
                    os.kill(int(cell.outputs[0].text), signal.SIGINT)
            return super().process_message(message, cell, index)

    code = """
import os, tapline
print(os.getpid(), flush=True)
try:
    tapline.run({"topology": "mann", "script": [{"learn": "ABCDEFGHIJ" * 1000, "presentations": 500_000}]})
except KeyboardInterrupt:
    print("stopped")
"""
    outputs = execute(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), Interrupter)
    assert "steps" in shown[0]
    assert shown[-1] == ""
    assert outputs[-1].text == "stopped\n"
