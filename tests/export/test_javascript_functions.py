"""An exported page's answers about a function of many numbers, against the server's."""

import os
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

import talweg
from talweg.api.scenes import problem_of
from talweg.core.stream import items
from talweg.export.package import Package
from talweg.jobs import perform
from talweg.optimizers import OPTIMIZERS
from talweg.site.contents import _function_contents
from talweg.site.functions import SharedFunction


def assert_same(theirs, ours, where):
    if isinstance(ours, dict):
        for key in ours:
            assert_same(theirs[key], ours[key], f"{where}.{key}")
    elif isinstance(ours, list) and ours and isinstance(ours[0], dict):
        for one, other in zip(theirs, ours, strict=True):
            assert_same(one, other, where)
    elif ours is None or isinstance(ours, str):
        assert theirs == ours, where
    else:
        np.testing.assert_allclose(np.ravel(theirs), np.ravel(ours), rtol=1e-5, atol=1e-6, err_msg=where)


def compare(engine, package, scene, *questions):
    scene = talweg.load(scene)
    found = engine.answers(package, [(job, scene, ask) for job, ask in questions])
    for (job, ask), theirs in zip(questions, found, strict=True):
        ours = list(items(perform(job, scene.model_dump(), ask)))[-1]
        assert_same(theirs[-1], {"arrays": ours["arrays"]} if job == "step" else ours, job)


def test_a_quadratics_planes_views_and_steps_follow_its_start_and_sliders(engine):
    runs = [{"optimizer": "sgd", "lr": 1}, {"optimizer": "momentum", "lr": 1, "momentum": 0.8}]
    scene = {"surface": {"name": "quadratic", "params": {"n": 20}}, "steps": 80, "runs": runs}
    package = Package(problem_of(scene | {"view": {"embed": {"parts": ["view", "step"]}}}))
    assert not package.contents["recordings"]
    moved = scene | {"surface": {"name": "quadratic", "params": {"n": 20, "kappa": 30, "rotation": 20}}}
    moved["start"] = np.linspace(-1, 2, 20).tolist()
    views = [("side", {"side": side}) for side in ("modes", "spectrum")]
    for plane in ("pca", "random", "coordinates"):
        view = {"function": {"plane": plane, "coordinates": [3, 17], "anchor": [1] * 20}}
        questions = ("slice", {"shape": 1.5, "fine": plane == "pca"}), ("shadows", {}), ("step", {"run": 1, "done": 7})
        compare(engine, package, moved | {"view": view}, *questions)
    compare(engine, package, moved, ("paths", {}), *views)
    # With noise theory knows no rate. A run that diverges is cut, and takes no part in the plane.
    wild = moved | {"noise": 0.01, "seed": 3, "runs": [runs[0] | {"lr": 5}, runs[1]]}
    compare(engine, package, wild, ("shadows", {}), views[0])


def test_a_picture_is_kept_across_short_chunks(engine):
    scene = {"surface": "smoothing", "steps": 400, "runs": [{"optimizer": "sgd", "lr": 0.2}]}
    compare(engine, Package(problem_of(scene)), scene, ("shadows", {}), ("side", {"side": "picture"}))


@pytest.mark.parametrize(
    ("scene", "reason"),
    [
        ({"surface": {"name": "quadratic", "params": {"n": 2501}}, "steps": 5}, "up to 2,500 numbers"),
        ({"surface": "smoothing", "steps": 50_000}, "times the most work"),
    ],
)
def test_past_the_limits_it_is_a_recording_that_says_why(scene, reason):
    assert reason in problem_of(scene).exported().why_recorded


FORMULAS = [
    {"surface": {"formula": "f(x, y, z) = (x - 1)^2 + a y^4 + cosh(z - x y) + max(x, z)^2 + 2^y"}},
    {
        "surface": {"name": "chained_rosenbrock", "params": {"n": 40, "b": 3}},
        "start": np.linspace(0.7, 1.2, 40).tolist(),
    },
    {
        "surface": {
            "formula": r"\sum_{i=1}^{n} \sum_{j=1}^{n} (i x_i - x_j)^2 + \prod_{i=1}^{n} cosh(x_i)",
            "params": {"n": 2},
        }
    },
]


def test_one_family_of_programs_serves_formulas_of_any_size(engine):
    """As a site has it. Set TALWEG_EVERY_PAIR=1 for every optimizer."""
    everyone = [name for name, rule in OPTIMIZERS.items() if not rule.needs_matrices]
    names = everyone if os.environ.get("TALWEG_EVERY_PAIR") else ["momentum", "newton"]
    programs, live = _function_contents(tuple(OPTIMIZERS[name] for name in names), "many_wells")
    for given, name in product(FORMULAS, names):
        scene = given | {"steps": 5, "runs": [name]}
        own = SharedFunction.of(problem_of(scene)).own_layout()
        package = SimpleNamespace(contents={"programs": programs, "live": live | {"paths": live["paths"] | own}})
        compare(engine, package, scene, ("paths", {}))
        if name == "momentum":
            questions = ("slice", {"fine": False}), ("side", {"side": "spectrum"}), ("step", {"run": 0, "done": 2})
            compare(engine, package, scene | {"noise": 0.01}, ("paths", {}), *questions)
