"""A scene's offline programs against `talweg.run`. Set TALWEG_EVERY_PAIR=1 for every optimizer on every surface."""

import json
import os
from dataclasses import replace
from itertools import cycle, product

import numpy as np
import pytest

import talweg
from javascript_engine import offline_programs
from talweg import load
from talweg.core.stream import finish
from talweg.export.package import translated
from talweg.optimizers import OPTIMIZERS
from talweg.problems.surface.catalogue import ADDED, named_surface, surface_files
from talweg.problems.surface.grid import loss_grid, lowest_loss
from talweg.problems.surface.inputs import CHUNK, draws, scene_numbers
from talweg.problems.surface.loss_function import LossFunction
from talweg.problems.surface.offline import live_floor, live_grid, live_paths

STEPS, TOLERANCE = 100, 1e-9
# A path counts as chaotic once a last-digit change of its start has grown to this. Each step rounds anew.
SENSITIVE = TOLERANCE / 100

NAMES = [name for name, optimizer in OPTIMIZERS.items() if not optimizer.needs_matrices]
EVERY_PAIR = os.environ.get("TALWEG_EVERY_PAIR")
if EVERY_PAIR:
    PAIRS = list(product(surface_files(), NAMES))
else:
    PAIRS = list(zip(cycle(surface_files()), NAMES * 2))[: max(len(surface_files()), len(NAMES))]


def gaps(first, second):
    """The largest difference at each early step that both reach: relative, or absolute below 1."""
    count = min(len(first), len(second), STEPS + 1)
    gap = np.abs(first[:count] - second[:count]) / np.maximum(1, np.abs(second[:count]))
    return gap.reshape(count, -1).max(axis=1)


def nudged(given):
    """JAX's own runs from the starts that are one floating-point number away."""
    start = np.array(load(given).start)
    ulp = np.spacing(np.maximum(np.abs(start), 1e-3))
    signs = [each for each in product((-1, 0, 1), repeat=2) if any(each)]
    return zip(*(talweg.run({**given, "start": (start + ulp * each).tolist()}).runs for each in signs), strict=True)


def check(engine, given):
    """Gives the fewest points compared in any run."""
    scene = load(given)
    offline = json.loads(json.dumps(offline_programs(scene), allow_nan=False))
    fewest = STEPS + 1
    for (status, series), run, others in zip(
        engine.run(offline, scene), talweg.run(scene).runs, nudged(given), strict=True
    ):
        columns, series = run.columns(), {name.replace(".", "_"): values for name, values in series.items()}
        assert series.keys() == columns.keys() - {"step"}
        calm = min(np.sum(np.maximum.accumulate(gaps(other.path, run.path)) < SENSITIVE) for other in others)
        fewest = min(fewest, calm)
        assert len(series["x"]) >= calm
        if calm > STEPS:
            assert len(series["x"]) == len(run.path) or run.status in ("diverged", "escaped"), run.label
        for name in series.keys() - {"evaluations", "gradient_norm"}:
            assert gaps(series[name][:calm], columns[name][:calm]).max() < TOLERANCE, (run.label, name)
        for name in ("evaluations", "gradient_norm"):
            assert gaps(series[name][:2], columns[name][:2]).max() < TOLERANCE, (run.label, name)
        assert status in {each.status for each in (run, *others)}, run.label
    return fewest


@pytest.mark.parametrize(("surface", "optimizer"), PAIRS)
def test_paths_and_statuses_match(engine, surface, optimizer):
    # At a kink, an estimate of the curvature soon magnifies the last digit.
    least = 10 if OPTIMIZERS[optimizer].second_order or OPTIMIZERS[optimizer].makes_trials else STEPS + 1
    compared = check(engine, {"surface": surface, "runs": [optimizer]})
    if EVERY_PAIR and compared < least:
        pytest.skip(f"The path is chaotic after {compared} points.")
    assert compared >= least


SCHEDULES = ("step", "exponential", "inverse_time", "cosine", "warmup", "cyclic")
OPTIONS = {
    "schedules": {"runs": [{"optimizer": "sgd", "schedule": name, "period": 17} for name in SCHEDULES]},
    "memory": {"runs": [{"optimizer": "lbfgs", "memory": 2, "line_search": False, "lr": 0.1}]},
    "line search": {"runs": [{"optimizer": "newton", "line_search": True}]},
    "searches": {"runs": [{"optimizer": "sgd", "line_search": kind} for kind in ("armijo", "exact")], "steps": 8},
    "noise": {"noise": 0.5, "seed": 7, "runs": [{"optimizer": "sgd", "average": True, "average_from": 0.01}]},
    "differences": {"runs": [{"optimizer": "sgd", "gradient": kind, "h": 0.1} for kind in ("forward", "central")]},
    "clip and decay": {"runs": [{"optimizer": "sgd", "clip": 0.5, "weight_decay": 0.3}]},
}


@pytest.mark.parametrize("name", OPTIONS)
def test_options_stay_live(engine, name):
    assert check(engine, {"surface": "himmelblau", **OPTIONS[name]}) > OPTIONS[name].get("steps", STEPS)


def test_a_long_noisy_run_continues_across_chunks(engine):
    scene = load({"surface": "himmelblau", "steps": 11000, "noise": 0.5, "runs": ["sgd"]})
    [(_, series)] = engine.run(offline_programs(scene), scene)
    np.testing.assert_allclose(series["x"], talweg.run(scene).runs[0].path[:, 0], rtol=TOLERANCE)


@pytest.mark.parametrize(("seed", "chunk", "rows"), [(0, 0, 0), (7, 3, 30), (2**32 - 1, 97, 2)])
def test_the_page_draws_numpys_random_numbers(engine, seed, chunk, rows):
    np.testing.assert_allclose(engine.draws(seed, chunk, CHUNK, rows), draws(seed, chunk, rows).ravel(), rtol=1e-14)


def test_batches_of_a_table_match(engine, monkeypatch):
    inputs = np.linspace(-1, 1, 30)
    table = (("u", tuple(inputs)), ("v", tuple(np.sin(3 * inputs))))
    loss_function = LossFunction(lambda x, y, row: (x * row["u"] + y - row["v"]) ** 2, table=table)
    line_fit = replace(named_surface("himmelblau"), loss_function=loss_function, params=())
    monkeypatch.setitem(ADDED, "himmelblau", line_fit)
    assert check(engine, {"surface": "himmelblau", "batch_size": 4, "runs": ["sgd"]}) > STEPS


@pytest.mark.parametrize(
    ("formula", "lr", "status"),
    [("x^2 + y^2", 2, "diverged"), ("sqrt(x) + y^2", 0.1, "undefined"), ("-x^2 - y^2", 0.1, "escaped")],
)
def test_runs_that_are_cut_short(engine, formula, lr, status):
    scene = load({"surface": {"formula": formula}, "start": [1, 1], "runs": [{"optimizer": "sgd", "lr": lr}]})
    [(got, series)] = engine.run(offline_programs(scene), scene)
    assert (got, len(series["x"])) == (status, talweg.run(scene).runs[0].steps + 1)


@pytest.mark.parametrize("surface", ["rosenbrock", {"formula": "sqrt(x + 1.01) + a sin(3y)"}], ids=["named", "holed"])
def test_grids_and_floor_match(engine, surface):
    scene = load({"surface": surface, "runs": []})
    code, numbers = translated(live_grid(scene)) | translated(live_floor(scene)), list(scene_numbers(scene).values())
    window = ((-2.0, 1.5), (-1.0, 3.0))
    for name, size in live_paths(scene).layout["grid_sizes"].items():
        wanted = finish(loss_grid(scene, window, name == "fine"))
        [(loss, height)] = engine.call(code[f"grid.{name}"], [numbers, np.ravel(window)])
        np.testing.assert_allclose(loss.reshape(size, size), wanted["loss"], rtol=TOLERANCE, atol=1e-12)
        np.testing.assert_allclose(height.reshape(size, size), wanted["height"], atol=1e-6)
    wanted, [lowest] = finish(lowest_loss(scene)), engine.call(code["floor"], [numbers])
    np.testing.assert_allclose(np.ravel(lowest), wanted, atol=1e-6)


def test_a_run_keeps_its_own_start_noise_seed_and_batch_size(engine):
    own = {"start": [1, -1], "noise": 0.5, "seed": 7, "batch_size": 3}
    runs = ["sgd", *({"optimizer": "sgd", name: value} for name, value in own.items())]
    assert check(engine, {"surface": "line_fit", "noise": 0.1, "steps": 100, "runs": runs}) > STEPS
