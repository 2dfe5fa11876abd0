"""Hyperparameter maps and the fair race on networks, against single runs."""

import numpy as np
import pytest

import talweg
from talweg.core.stream import items
from talweg.jobs import perform

SCENE = {"network": {"dataset": "moons", "size": 40, "hidden": [4]}, "steps": 60, "batch_size": 32, "runs": ["sgd"]}


def single(**options):
    return talweg.run({**SCENE, "runs": [{"optimizer": "sgd", **options}]}).runs[0]


def test_a_cell_is_the_single_run_at_its_setting():
    axes = [{"option": "dropout", "range": [0, 0.5]}, {"option": "data_size", "range": [20, 32]}]
    result = talweg.hypermap(SCENE, axes=axes, resolution=3)
    for row, column in np.ndindex(3, 3):
        run = single(dropout=result.axes["dropout"][column], data_size=int(result.axes["data_size"][row]))
        assert result.loss[row, column] == pytest.approx(run.loss[-1], rel=1e-4)
        assert result.test_loss[row, column] == pytest.approx(run.test_loss[-1], rel=1e-4)


def test_the_page_gets_the_same_map_in_passes_with_divergence_marked():
    axes = [{"option": "l2", "range": [1e-3, 1e5]}]
    first, *tiles = items(perform("hypermap", SCENE, {"axes": axes, "resolution": 5}))
    loss, status = (np.concatenate([tile[name] for tile in tiles]) for name in ("loss", "status"))
    expected = talweg.hypermap(SCENE, axes=axes, resolution=5).loss
    diverged = np.array(first["statuses"])[status] == "diverged"
    assert diverged.tolist() == np.isnan(expected).tolist() == [False, False, False, True, True]
    np.testing.assert_allclose(first["loss_at"][loss][:2], expected[:2], rtol=0.03)
    assert tiles[-1]["progress"] == 1


def test_the_race_beats_a_poor_rate_and_repeats_its_best_trial():
    tuned = talweg.tune({**SCENE, "runs": [{"optimizer": "sgd", "lr": 1e-3}]})
    assert tuned.runs[0]["loss"] < single(lr=1e-3).loss[-1] / 2
    assert talweg.run(tuned).runs[0].loss[-1] == pytest.approx(tuned.runs[0]["loss"], rel=1e-4)


@pytest.mark.parametrize("work", [talweg.tune, lambda scene: talweg.hypermap(scene, resolution=500)])
def test_too_much_training_is_refused(work):
    with pytest.raises(ValueError, match="too much work"):
        work({"network": {"dataset": "moons", "hidden": [128, 128]}, "steps": 100_000, "runs": ["sgd"]})


@pytest.mark.parametrize(
    ("network", "offered", "left_out"),
    [
        ({"dataset": "moons"}, {"dropout", "label_smoothing"}, {"shift", "stochastic_depth"}),
        ({"dataset": "wave", "hidden": []}, {"l2"}, {"label_smoothing", "dropout", "width"}),
        ({"dataset": "digits", "hidden": [8, 8], "residual": True}, {"shift", "stochastic_depth"}, set()),
    ],
)
def test_only_axes_that_work_are_offered(network, offered, left_out):
    (described,) = items(perform("describe", {"network": network, "runs": ["sgd"]}, {}))
    (run,) = described["runs"]
    assert offered <= set(run["axes"])
    assert not left_out & set(run["axes"])
    for option in run["options"]:
        if option.name in run["axes"] and option.when is None:
            talweg.load({"network": network, "runs": [{"optimizer": "sgd", option.name: option.range[1]}]})
