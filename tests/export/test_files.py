"""Exporting from the command and from Python."""

import json
import re
import sys
from html import unescape
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import talweg
from figures import SMALL, SOLID, embedded, exported
from support import command
from talweg.analysis.python_code import python_code
from talweg.api.colors import COLORS
from talweg.api.scenes import problem_of

ROOT = Path(__file__).parents[2]
SIX = {"surface": "rosenbrock", "runs": ["sgd", "momentum", "nesterov", "rmsprop", "adam", "lbfgs"]}


def test_the_command_writes_six_runs_in_under_a_megabyte(tmp_path):
    done = command("export", json.dumps({**SIX, "steps": 100_000}), "-o", tmp_path / "six.html")
    assert done.returncode == 0, done.stderr
    assert 300_000 < (tmp_path / "six.html").stat().st_size < 1_000_000


def test_the_command_takes_a_networks_data(tmp_path):
    (tmp_path / "data.csv").write_text("a,b,kind\n" + "".join(f"{n},{n % 7},{n % 2}\n" for n in range(40)))
    scene = json.dumps({"network": {"dataset": "table"}, "steps": 10, "runs": ["sgd"]})
    done = command("export", scene, "--data", tmp_path / "data.csv", "-o", tmp_path / "own.html")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "own.html").exists()


def test_a_failed_export_leaves_the_old_file(tmp_path):
    file = talweg.save(SMALL, tmp_path / "figure.html")
    with pytest.raises(ValueError, match="Did you mean 'booth'"):
        talweg.save({"surface": "boot"}, file)
    with pytest.raises(ValueError, match=r"end the name in \.html"):
        talweg.save(SMALL, tmp_path / "figure.pptx")
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text(encoding="utf-8") == exported(SMALL)


def test_3d_is_carried_only_when_needed():
    flat = len(exported(SMALL))
    assert len(talweg.to_html(SMALL, with_3d=True)) > flat + 100_000
    assert len(exported(embedded(SOLID))) > flat + 100_000


@pytest.mark.parametrize(
    "scene",
    [
        SIX,
        {"surface": {"formula": "a x^2 + y^2", "params": {"a": 3}}, "noise": 0.1, "seed": 4, "runs": ["sgd", "sgd"]},
        {**SMALL, "runs": [{"optimizer": "adam", "label": 'it\'s "x"\n\\', "color": 3, "eps": 0.1, "hidden": True}]},
        embedded(SOLID, caption="'''", parts=[]),
    ],
)
def test_python_code_reproduces_the_scene(scene):
    loaded, names = talweg.load(scene), {}
    exec(python_code(problem_of(loaded)).replace("talweg.run", "talweg.load"), names)
    assert names["result"] == loaded


def test_a_result_gives_a_plotly_figure():
    result = talweg.run({**SMALL, "runs": [{"optimizer": "sgd", "label": "<b>$x$</b>", "color": 2}]})
    ground, line, start = result.figure().data
    x, y = np.meshgrid(ground.x, ground.y)
    np.testing.assert_allclose(ground.customdata, (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2, atol=1e-9)
    for height, text in zip(ground.colorbar.tickvals, ground.colorbar.ticktext, strict=True):
        assert ground.customdata.flat[np.abs(ground.z - height).argmin()] == pytest.approx(float(text), rel=0.02)
    np.testing.assert_array_equal(np.column_stack([line.x, line.y]), result.runs[0].path)
    assert [*start.x, *start.y] == SMALL["start"]
    assert (unescape(line.name), set(line.name) & set("<$"), line.line.color) == ("<b>$x$</b>", set(), COLORS[2])
    np.testing.assert_array_equal(result.figure("loss").data[0].y, result.runs[0].loss)
    with pytest.raises(ValueError, match="Did you mean 'paths'"):
        result.figure("path")


def test_figures_have_the_pages_colours():
    theme = (ROOT / "frontend/src/state/theme.ts").read_text(encoding="utf-8")
    assert tuple(re.findall("#[0-9a-f]{6}", re.search(r"runs: \[(.*?)\]", theme, re.S)[1])) == COLORS


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.ipynb")), ids=lambda path: path.stem)
def test_an_example_notebook_runs(path, tmp_path, monkeypatch):
    if "import torch" in path.read_text(encoding="utf-8"):
        pytest.importorskip("torch")
    # The kernel named python3 starts whichever python comes first.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output["data"] for cell in notebook.cells for output in cell.get("outputs", []) if "data" in output]
    frames = [data["text/html"] for data in shown if data.get("text/html", "").startswith("<iframe")]
    assert any("text/html" in data for data in shown)
    for frame in frames:
        assert unescape(re.search('srcdoc="([^"]*)"', frame)[1]).startswith("<!DOCTYPE html>")
        assert 10 * len(json.dumps(frame)) < 10_000_000
    if path.stem == "notebook":
        assert len(frames) == 2
        assert any("application/vnd.plotly.v1+json" in data for data in shown)
        assert (tmp_path / "valley.html").exists()
