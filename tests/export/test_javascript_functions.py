"""An exported page's answers about a function of many numbers, against the server's."""

import numpy as np
import pytest

import talweg
from talweg.api.scenes import problem_of
from talweg.core.stream import items
from talweg.export.package import Package
from talweg.jobs import perform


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
