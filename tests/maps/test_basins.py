import numpy as np
import pytest

import talweg
from support import ON_SURFACES, compiling_nothing

HIMMELBLAU = [(-3.779310, -3.283186), (-2.805118, 3.131313), (3, 2), (3.584428, -1.848127)]


def agreement(scene, size=6, window=None):
    """The share of cells that end as their single run does, and the map."""
    basins = talweg.basins(scene, size, window)
    cells, alike = basins.runs[0], []
    for row, column in np.ndindex(size, size):
        single = talweg.run({**scene, "start": [basins.x[column], basins.y[row]]}).runs[0]
        # Where a run keeps bouncing, rounding decides the phase of the bounce.
        bouncing = single.status in ("hovering", "max_steps")
        steps = single.steps if single.settled is None else single.settled
        alike.append(
            cells.status[row, column] == single.status
            and np.allclose(cells.end[row, column], single.path[-1], rtol=1e-6, atol=0.05 if bouncing else 1e-5)
            and (cells.steps[row, column] == steps or (single.settled is None and single.steps == scene["steps"]))
        )
    return np.mean(alike), cells


@pytest.mark.parametrize("optimizer", ON_SURFACES)
def test_cells_end_as_their_single_runs_do(optimizer):
    # These two later turn unstable at the minimum, where they blow rounding errors up.
    steps = 40 if optimizer in ("adadelta", "schedule_free") else 400
    assert agreement({"surface": "himmelblau", "steps": steps, "runs": [optimizer]})[0] >= 35 / 36


@pytest.mark.parametrize(
    ("formula", "run", "extra", "statuses"),
    [
        ("x^4 + y^4", {"optimizer": "sgd", "lr": 0.1}, {}, {"diverged", "max_steps"}),
        ("x^2 - y^2", {"optimizer": "sgd", "lr": 0.1}, {}, {"escaped", "saddle"}),
        ("log(x + 2) + y^2", {"optimizer": "momentum", "lr": 0.01}, {}, {"undefined"}),
        ("x^2 + y^2", {"optimizer": "sgd", "lr": 0.999}, {}, {"max_steps"}),
        ("x^3 + y^2", {"optimizer": "newton"}, {}, {"stalled"}),
        ("x^2 + y^2", {"optimizer": "sgd", "lr": 0.1, "clip": 1, "weight_decay": 0.5}, {"noise": 0.3}, {"hovering"}),
    ],
)
def test_every_kind_of_ending_agrees(formula, run, extra, statuses):
    share, cells = agreement({"surface": {"formula": formula}, "steps": 1100, "runs": [run], **extra}, size=5)
    assert share == 1
    assert statuses <= set(cells.status.ravel())


@pytest.mark.parametrize(
    ("formula", "lr", "status"),
    [("x^2 + (y^2 - 1)^2", 0.1, "converged"), ("x^2 + y^2", 1.05, "diverged")],
    ids=["at a saddle", "at an unstable minimum"],
)
def test_a_run_that_only_lingers_is_not_stopped(formula, lr, status):
    scene = {"surface": {"formula": formula}, "steps": 1000, "runs": [{"optimizer": "sgd", "lr": lr}]}
    cells = talweg.basins(scene, 2, [[1e-20, 2e-20], [1e-20, 2e-20]]).runs[0]
    assert set(cells.status.ravel()) == {status}
    assert np.abs(cells.end).max() > 0.99


def test_minima_keep_their_numbers_across_runs_and_windows():
    scene = {"surface": "himmelblau", "steps": 400, "runs": ["momentum", "rmsprop", "newton"]}
    whole, zoomed = talweg.basins(scene, 70), talweg.basins(scene, 8, [[2.9, 3.1], [1.9, 2.1]])
    assert whole.minima == zoomed.minima
    np.testing.assert_allclose([(minimum["x"], minimum["y"]) for minimum in whole.minima], HIMMELBLAU, atol=1e-6)
    for run in whole.runs:
        arrived = run.minimum >= 0
        assert arrived[np.isin(run.status, ["converged", "hovering"])].all()
        np.testing.assert_allclose(run.end[arrived], np.array(HIMMELBLAU)[run.minimum[arrived]], atol=0.2)
        assert [share["share"] for share in run.shares[:4]] == [np.mean(run.minimum == i) for i in range(4)]
    assert all((run.minimum == 2).all() for run in zoomed.runs)


@pytest.mark.parametrize(
    ("surface", "count", "valley"),
    [
        ("rastrigin", 121, False),
        ("saddle", 0, False),
        ({"formula": "log((x - 0.11)^2 + (y - 0.07)^2)"}, 0, False),
        ({"formula": "abs(x - 0.11) + abs(y - 0.07)"}, 1, False),
        ({"formula": "(x y - 1)^2"}, 2, True),
    ],
)
def test_minima_are_counted_once(surface, count, valley):
    basins = talweg.basins({"surface": surface, "runs": []})
    assert [minimum["valley"] for minimum in basins.minima] == [valley] * count


@pytest.mark.parametrize(
    ("run", "status", "minimum"),
    [
        ({"lr": 0.1, "weight_decay": 4}, "converged", -1),
        ({"lr": 0.1, "weight_decay": 0.1}, "converged", 0),
        ({"lr": 0.007}, "max_steps", 0),
        ({"lr": 0.001}, "max_steps", -1),
    ],
)
def test_a_run_belongs_to_a_minimum_only_near_it(run, status, minimum):
    # Decay λ holds the run at x = 4 / (2 + λ). With none, (1 - 2η)^400 of the way is left.
    surface = {"formula": "(x - 2)^2 + y^2", "domain": [[-3, 3], [-3, 3]]}
    scene = {"surface": surface, "steps": 400, "runs": [{"optimizer": "sgd", **run}]}
    cells = talweg.basins(scene, 2, [[-2, -1], [-1, 1]]).runs[0]
    assert (set(cells.status.ravel()), set(cells.minimum.ravel())) == ({status}, {minimum})


def test_a_ring_of_minima_is_one_basin():
    scene = {"surface": {"formula": "(x^2 + y^2 - 2)^2"}, "runs": [{"optimizer": "sgd", "lr": 0.005}]}
    assert (talweg.basins(scene, 20).runs[0].minimum == 0).all()


def test_sliders_compile_nothing():
    def scene(scale):
        run = {"optimizer": "momentum", "lr": 1e-4 * scale, "momentum": 0.3 * scale}
        return {"surface": {"name": "rosenbrock", "params": {"b": scale}}, "steps": 700 * scale, "runs": [run]}

    talweg.basins({**scene(1), "noise": 1}, 4)
    with compiling_nothing():
        talweg.basins({**scene(2), "noise": 2, "seed": 5}, 9, [[0, 1], [0, 1]])


@pytest.mark.parametrize(
    ("steps", "arguments", "message"),
    [
        (10, (1025,), "resolution: use less than or equal to 1024"),
        (10, (8, [[1, 0], [0, 1]]), "lower end first"),
        (100_000, (1024,), "resolution: 1024 is too much work for this scene. Use at most 828"),
    ],
)
def test_refusals(steps, arguments, message):
    with pytest.raises(ValueError, match=message):
        talweg.basins({"surface": "himmelblau", "steps": steps, "runs": ["sgd"]}, *arguments)
