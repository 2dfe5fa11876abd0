"""A network's jobs in an exported page, against the server's. Set TALWEG_EVERY_PAIR=1 for every optimizer."""

import os

import numpy as np
import pytest

import talweg
from figures import embedded
from support import CASES
from talweg.core.errors import SceneError
from talweg.core.stream import finish, items
from talweg.export.package import Package
from talweg.jobs import perform
from talweg.optimizers import OPTIMIZERS
from talweg.problems import resolve
from talweg.problems.network.datasets import DATASETS
from talweg.problems.network.regularisers import IMAGES, REGULARISERS
from talweg.problems.results import joined_series

# Of the largest value in an array. Single precision rounds to 6e-8, and 100 steps add their errors up.
TRAINING, VIEWS = 2e-5, 2e-3
ASKS = {"landscape": {"fine": False}}
MOONS = {"network": {"dataset": "moons", "size": 120, "hidden": [6, 5]}, "steps": 100, "batch_size": 20}


def exported(scene, *parts, **options):
    return Package(finish(resolve(talweg.load(embedded(scene, parts=list(parts) or None)))), **options)


def assert_alike(mine, theirs, tolerance, path="message"):
    if hasattr(theirs, "model_dump"):
        theirs = theirs.model_dump(mode="json")
    if isinstance(theirs, dict):
        assert mine.keys() == theirs.keys(), path
        for key in theirs:
            assert_alike(mine[key], theirs[key], tolerance, f"{path}.{key}")
    elif isinstance(theirs, list | tuple):
        for place, pair in enumerate(zip(mine, theirs, strict=True)):
            assert_alike(*pair, tolerance, f"{path}[{place}]")
    elif isinstance(theirs, np.ndarray) and theirs.dtype.kind in "iu":
        # A value on the edge of a shade, a class or a bin may fall either way.
        assert len(mine) == theirs.size, path
        assert np.count_nonzero(mine != theirs.ravel()) <= 0.01 * len(mine), path
    elif isinstance(theirs, np.ndarray | float):
        scale = np.abs(theirs).max(initial=1e-3, where=np.isfinite(theirs))
        np.testing.assert_allclose(np.ravel(mine), np.ravel(theirs), rtol=0, atol=tolerance * scale, err_msg=path)
    else:
        assert mine == theirs, path


def by_run(parts):
    runs = [[part for part in parts if part["run"] == run] for run in sorted({part["run"] for part in parts})]
    return [{"series": joined_series(own), "ending": own[-1]["ending"]} for own in runs]


def check(engine, package, scenes, jobs=("paths",), tolerance=TRAINING, ask=None, views=VIEWS):
    """Gives the server's answers."""
    questions = [(job, talweg.load(scene), ask or ASKS.get(job, {})) for scene in scenes for job in jobs]
    answers = []
    for (job, scene, asked), mine in zip(questions, engine.answers(package, questions), strict=True):
        answers.append(theirs := list(items(perform(job, scene.model_dump(), asked))))
        if job == "paths":
            assert_alike(by_run(mine), by_run(theirs), tolerance, f"{[run.label for run in scene.runs]}")
        else:
            assert_alike(mine, theirs, views, job)
    return answers


@pytest.fixture(scope="module")
def moons():
    runs = ["sgd", "momentum", {"optimizer": "adam", "schedule": "cyclic"}]
    return exported({**MOONS, "runs": runs})


def with_runs(*runs, scene=MOONS, **keys):
    return {**scene, "runs": [{"optimizer": "adam", "lr": 0.02, **run} for run in runs], **keys}


def test_every_view_follows_the_seed_the_data_and_the_rates(engine, moons):
    network = {**MOONS["network"], "noise": 0.3, "init_scale": 2}
    scene = with_runs({}, {"optimizer": "sgd", "lr": 0.3, "batch_size": 500}, network=network, seed=2**32 - 1)
    answers = check(engine, moons, [scene], ("paths", "landscape", "predictions", "diagnostics", "line", "diagram"))
    assert np.isfinite(answers[3][1]["stability_limit"]).all()


def test_every_regulariser_moves(engine, moons):
    names = [
        each.name
        for each in REGULARISERS
        if each.changes_the_step and not each.scene_wide and each.option.group != IMAGES
    ]
    runs = [{name: 0.1, "label": name} for name in names if name != "stochastic_depth"]
    check(engine, moons, [with_runs(*runs), with_runs({"mixup": 3, "clip": 0.1, "weight_decay": 0.1}, noise=0.1)])


def test_batches_of_any_size_are_the_servers(engine, moons):
    runs = [{"batch_size": size, "dropout": 0.2, "data_size": rows} for size, rows in ((17, 0), (32, 32), (31, 70))]
    # The second goes through several blocks of batches.
    check(engine, moons, [with_runs(*runs, seed=3), with_runs({"data_size": 33, "lr": 0.001}, steps=1100)])


def test_what_answers_at_test_time_can_be_switched(engine, moons):
    runs = [
        {"average": True, "schedule": "cosine"},
        {"average": True, "average_decay": 0.9, "seed": 4, "noise": 0.05, "freeze": 1, "freeze_rate": 0.1},
        {"dropout": 0.3, "dropout_test": "monte_carlo"},
        {"schedule": "cyclic", "period": 15, "snapshots": True, "early_stopping": True, "patience": 5, "lr": 0.1},
    ]
    check(engine, moons, [with_runs(*runs)], ("paths", "predictions"), tolerance=2e-4)
    check(engine, moons, [with_runs({"snapshots": True})])


def test_runs_end_as_on_the_server(engine, moons):
    blows_up = {"optimizer": "sgd", "lr": 10, "weight_decay": 1}
    runs = [
        blows_up,
        {**blows_up, "early_stopping": True},
        {"lr": 0},
        {"early_stopping": True, "patience": 1, "lr": 0.3},
    ]
    [parts] = check(engine, moons, [with_runs(*runs)], tolerance=1e-3)
    assert [run["ending"]["status"] for run in by_run(parts)] == ["diverged", "diverged", "stalled", "stopped"]
    zeros = {**MOONS["network"], "init_scale": 0}
    # On ground this flat, heights magnify the rounding of the losses.
    flat = [with_runs(blows_up), with_runs({}, steps=1), with_runs({}, network=zeros)]
    check(engine, moons, flat, ["landscape"], views=0.03)


@pytest.mark.parametrize("plane", ["pca", "random"])
def test_the_start_drags(engine, moons, plane):
    scene = with_runs({}, {"optimizer": "momentum"}, view={"network": {"plane": plane, "selected": 1}})
    [(first, *_)] = check(engine, moons, [scene], ["landscape"])
    hold = {**first["hold"].model_dump(), "start": (0.5, -1)}
    dragged = with_runs({"lr": 0.01}, {"optimizer": "momentum"}, network={**MOONS["network"], "plane": hold}, steps=50)
    check(engine, moons, [dragged], ("paths", "landscape"), tolerance=2e-4)
    check(engine, exported(dragged, "chart"), [dragged], tolerance=2e-4)


def test_what_the_server_refuses_is_refused(engine, moons):
    scene = talweg.load(with_runs({}, {}))
    scene.runs[1].options["stochastic_depth"] = 0.5
    with pytest.raises(SceneError) as refusal:
        talweg.load(scene.model_dump())
    [[failure]] = engine.answers(moons, [("paths", scene, {})])
    assert (failure["field"], failure["remedy"]) == (refusal.value.field, refusal.value.remedy)


MODELS = {
    "spirals": ({"hidden": [5, 5], "activation": "gelu", "residual": True, "polar": True}, {"stochastic_depth": 0.3}),
    "circles": ({"hidden": [], "squares": True, "loss": "squared_hinge"}, {}),
    "xor": ({"hidden": [4], "activation": "sigmoid", "batch_norm": True, "product": True}, {"optimizer": "sgd"}),
    "blobs": ({"hidden": [4]}, {"depth": 2}),
    "regression": ({"hidden": [4], "loss": "gaussian"}, {"early_stopping": True}),
    "wave": ({"hidden": [4], "activation": "elu"}, {"ensemble": 3, "resample": "boosting", "schedule": "cosine"}),
    "arms": ({"hidden": [4], "activation": "leaky_relu"}, {"ensemble": 3, "resample": "folds", "mixup": 1, "seed": 9}),
    "paired_arms": (
        {"hidden": [4, 4]},
        {"pretrain": "arms", "pretrain_steps": 30, "freeze": 1, "ensemble": 2, "resample": "bootstrap", "init": "he"},
    ),
    "shapes": ({"hidden": []}, {"flip": 0.5, "jitter": 0.3, "cutmix": 0.5, "cutout": 0.3, "fractional_pooling": True}),
    "colours": ({"hidden": [], "features": "words"}, {}),
    "digits": ({"hidden": [5]}, {"shift": 0.5, "dropout": 0.2}),
}


@pytest.mark.parametrize("name", sorted(DATASETS.keys() - {"moons"}))
def test_each_data_set_and_kind_of_model(engine, name):
    network, run = MODELS[name]
    scene = with_runs(run, network={"dataset": name, "size": 100, **network})
    package = exported(scene, "predictions", "diagram")
    check(engine, package, [scene | {"seed": 5}], ("paths", "predictions", "diagram"), tolerance=1e-4)


@pytest.mark.parametrize("features", ["histogram", "hog"])
def test_images_given_as_features(engine, features):
    scene = with_runs({}, network={"dataset": "shapes", "size": 100, "hidden": [], "features": features})
    check(engine, exported(scene, "chart"), [scene | {"seed": 5}], tolerance=1e-4)


OTHERS = list(OPTIMIZERS) if os.environ.get("TALWEG_EVERY_PAIR") else ["lbfgs", "muon", "newton", "adamp"]


@pytest.mark.parametrize("name", OTHERS)
def test_other_optimizers(engine, name):
    # Second-order steps magnify rounding, so only the first few can agree.
    scene = {**MOONS, "runs": [name], "steps": 4 if OPTIMIZERS[name].second_order else 100}
    scene["network"] = {**MOONS["network"], "hidden": [] if name == "newton" else [6, 5]}
    check(engine, exported(scene, "chart"), [scene], tolerance=1e-3)


def test_a_table_is_live_only_when_it_is_put_in_the_file(engine):
    cells = np.random.default_rng(0).normal(size=(3, 40)).round(3).tolist()
    cells[0][::7] = [None] * 6
    columns = [{"name": name, "values": values} for name, values in zip("abc", cells, strict=True)]
    scene = with_runs({"early_stopping": True}, network={"table": {"columns": columns}, "hidden": [4]})
    kept_out = exported(scene, "chart").contents
    assert not kept_out["programs"]
    assert "table" in kept_out["why_recorded"]
    check(engine, exported(scene, "predictions", with_data=True), [scene], ("paths", "predictions"), tolerance=1e-4)


def test_a_wide_table_keeps_its_view_its_crosses_and_its_confusion_matrix(engine):
    scene = with_runs({}, network={"table": CASES / "tables/penguins.csv", "target": "species", "hidden": [4]})
    package = exported(scene, "predictions", "model", with_data=True)
    check(engine, package, [scene | {"seed": 2}], ("predictions", "confusion"))
