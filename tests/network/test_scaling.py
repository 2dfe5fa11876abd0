"""Nothing that is fitted to the data may see the validation or test rows."""

import numpy as np
import pytest

import talweg
from talweg.problems.network.plan import plan_of
from talweg.problems.network.seeding import stream

# Of 50 rows in the order of the split: 30 to train, 10 to validate and 10 to test.
ORDER = stream(0, "split").permutation(50)
CELLS = np.random.RandomState(1).normal(3, 2, (50, 3))
CELLS[::4, 0] = np.nan
STOPPING = {"optimizer": "sgd", "early_stopping": True, "validation_share": 0.25}


def scene_of(cells, *runs, **keys):
    columns = [
        {"name": name, "values": [None if np.isnan(value) else value for value in column.tolist()]}
        for name, column in zip("aby", cells.T, strict=True)
    ]
    network = {"table": {"columns": columns}, "hidden": [], **keys}
    return talweg.load({"network": network, "steps": 2, "runs": list(runs)})


@pytest.mark.parametrize(("run", "trained"), [("sgd", 40), (STOPPING, 30), ({**STOPPING, "data_size": 20}, 15)])
def test_gaps_and_scales_come_from_the_rows_that_are_trained_on(run, trained):
    changed = CELLS.copy()
    changed[ORDER[trained:]] *= 100
    scenes = [scene_of(cells, run, squares=True, polar=True) for cells in (CELLS, changed)]
    data, other = (plan_of(scene, scene.runs[0]).data for scene in scenes)
    np.testing.assert_array_equal(data.inputs[:trained], other.inputs[:trained])
    np.testing.assert_array_equal(data.target[:trained], other.target[:trained])

    cells = CELLS[ORDER]
    filled = np.where(np.isnan(cells), np.nanmean(cells[:trained], axis=0), cells)
    expected = (filled - filled[:trained].mean(axis=0)) / filled[:trained].std(axis=0)
    np.testing.assert_allclose(np.hstack([data.inputs[:50, :2], data.target[:50]]), expected, atol=1e-6)


@pytest.mark.parametrize("known", [0, 3])
def test_a_column_that_the_training_rows_say_nothing_about_is_zero(known):
    cells = CELLS.copy()
    cells[ORDER[:40], 0] = [0.1] * known + [np.nan] * (40 - known)
    scene = scene_of(cells, "sgd", ignored=[])
    assert not plan_of(scene, scene.runs[0]).data.inputs[:, 0].any()


@pytest.mark.parametrize("loss", ["mse", "gaussian"])
def test_a_regression_that_validates_reports_its_loss_in_the_scenes_units(loss):
    cells = CELLS.copy()
    cells[ORDER[30:40], 2] *= 3
    y = cells[ORDER, 2]
    # A network of zeros predicts the mean and the spread of the rows that it was standardised on.
    error, spread = (y[40:] - y[:30].mean()) / y[:40].std(), y[:30].std() / y[:40].std()
    expected = {"mse": error**2, "gaussian": np.log(spread) + (error / spread) ** 2 / 2}[loss]
    [run] = talweg.run(scene_of(cells, STOPPING, loss=loss, init="zeros")).runs
    assert run.test_loss[0] == pytest.approx(expected.mean(), rel=1e-4)
