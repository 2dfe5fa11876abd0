"""What docs/architecture.md promises, tried on a copy of the package with the page's own examples."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import talweg

ROOT = Path(__file__).parents[1]
USE = """
import json, talweg
from talweg.api.scenes import problem_of
from talweg.core.stream import items
from talweg.export.package import Package
from talweg.server.session import JOBS

scene = {"sphere": 50, "steps": 4, "runs": [{"optimizer": "sgd", "lr": 0.5}]}
rates = {"option": "lr", "range": [0.5, 1.5], "scale": "linear"}
print(json.dumps({
    "loss": talweg.run(scene).runs[0].loss.tolist(),
    "map": talweg.hypermap(scene, axes=rates, resolution=3).loss.tolist(),
    "tuned": talweg.tune(scene).runs[0]["options"]["lr"],
    "cloud": talweg.cloud({**scene, "noise": 1}, copies=2).runs[0].loss.tolist(),
    "job": [message["loss"] for message in items(JOBS["best"].perform(scene, {}))],
    "recorded": sorted(Package(problem_of(scene)).contents["recordings"]),
}))
"""


def python(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_reading_a_scene_or_a_formula_loads_no_jax():
    reading = "talweg.scene.Scene(network='moons'); talweg.formula.parse('x^2 + y^2')"
    assert not python(
        f"import json, sys, talweg.scene, talweg.formula; {reading}; print(json.dumps('jax' in sys.modules))"
    )


def test_a_kind_of_problem_is_a_folder_and_a_line_and_a_job_is_a_file(tmp_path):
    guide = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").partition("## Add a kind of problem")[2]
    problem, registration, job, *_ = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    package = shutil.copytree(
        Path(talweg.__file__).parent, tmp_path / "talweg", ignore=shutil.ignore_patterns("static")
    )
    (package / "problems/sphere").mkdir()
    (package / "problems/sphere/problem.py").write_text(problem, encoding="utf-8")
    (package / "jobs/best.py").write_text(job, encoding="utf-8")
    model = package / "scene/model.py"
    model.write_text(model.read_text(encoding="utf-8").replace("    start: ", registration + "    start: ", 1))

    found = python(USE, PYTHONPATH=str(tmp_path))
    # Each step multiplies the loss, which starts at 25, by (1 − lr)².
    last = 25 * 0.25**4
    assert found["loss"] == pytest.approx([25 * 0.25**step for step in range(5)])
    assert found["map"] == pytest.approx([last, 0, last])
    assert found["tuned"] == pytest.approx(1, abs=0.25)
    assert (len(found["cloud"]), found["job"], found["recorded"]) == (2, [last], ["best", "paths"])
