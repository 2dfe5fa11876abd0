"""A run that overrides its scene is the run of the scene that says so."""

import numpy as np
import pytest

import talweg
from support_probes import answer
from talweg.core.stream import finish
from talweg.problems import resolve
from torch_networks import trainings

SCENE = {"surface": "line_fit", "steps": 60, "noise": 0.2, "batch_size": 5}
OWN = {"start": [1.0, -1.0], "noise": 0.0, "seed": 7, "batch_size": 10**6}


@pytest.mark.parametrize(("name", "value"), OWN.items())
def test_on_a_surface(name, value):
    both, alone = {**SCENE, "runs": ["sgd", {"optimizer": "sgd", name: value}]}, {**SCENE, name: value, "runs": ["sgd"]}
    (plain, own), [wanted] = talweg.run(both).runs, talweg.run(alone).runs
    np.testing.assert_array_equal(own.path, wanted.path)
    assert np.abs(own.path - plain.path).max() > 1e-3
    assert answer("step", both, run=1, done=9)["arrays"]["step"] == pytest.approx(own.path[10] - own.path[9])
    assert talweg.load(talweg.link(both)) == talweg.load(both)


def test_a_map_of_a_run_follows_its_overrides_and_a_cloud_moves_its_seed():
    problem = finish(resolve(talweg.load({**SCENE, "runs": [{"optimizer": "sgd", "lr": 0.02, **OWN, "noise": 1}]})))
    [run], [result] = problem.scene.runs, finish(problem.results())
    ends = finish(problem.sweep(run, ("lr",)).first_ends(np.array([[0.02]])))
    assert ends.measures["loss"][0] == pytest.approx(result.loss[-1], rel=1e-9)
    assert problem.reseeded(3).scene.runs[0].options["seed"] == 10


@pytest.mark.parametrize(
    ("own", "words"),
    [
        ({"start": [1]}, "two numbers"),
        ({"start": "12"}, "two numbers"),
        ({"start": [1, "scene"]}, "a number"),
        ({"seed": 0.5}, "whole number"),
        ({"batch_size": 4}, "no data"),
    ],
)
def test_what_is_refused(own, words):
    with pytest.raises(ValueError, match=rf"runs\[0\].*{words}"):
        talweg.load({"surface": "bowl", "runs": [{"optimizer": "sgd", **own}]})


def test_on_a_network():
    moons = {"dataset": "moons", "hidden": [6, 5]}
    [own] = trainings(moons, {"width": 8, "init": "he", "noise": 0.1}, steps=30)
    [wanted] = trainings({**moons, "hidden": [8, 8], "init": "he"}, {}, steps=30, noise=0.1)
    np.testing.assert_array_equal(own.weights, wanted.weights)


def test_a_seed_of_its_own_keeps_the_data_and_stays_when_the_start_is_dragged():
    plain, own = trainings("moons", {}, {"seed": 5}, steps=30)
    [other] = trainings("moons", {}, steps=30, seed=5)
    assert own.plan.data is plain.plan.data
    np.testing.assert_array_equal(own.weights[0], other.weights[0])
    plane = {"kind": "pca", "runs": ["adam"], "steps": 30, "batch_size": 32, "start": [1, 1]}
    moved, stayed = trainings({"dataset": "moons", "plane": plane}, {}, {"seed": 5}, steps=30)
    assert np.abs(moved.weights[0] - plain.weights[0]).max() > 0.01
    np.testing.assert_array_equal(stayed.weights, own.weights)
