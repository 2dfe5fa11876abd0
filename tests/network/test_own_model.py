"""A table's view, the rows that a run gets wrong, and the trained model in Python."""

import json
import pickle

import numpy as np
import pytest
from scipy.special import softmax

import talweg
from support import CASES
from talweg.core.stream import items
from talweg.jobs import perform
from talweg.problems.network.plan import data_of

PENGUINS = {"table": CASES / "tables/penguins.csv", "target": "species", "hidden": [8]}
IRIS = {"table": CASES / "tables/iris.csv", "hidden": [8]}


def scene_of(network, **view):
    return talweg.load({"network": network, "steps": 150, "runs": ["adam"], "view": {"network": view}})


def sent(job, scene):
    return list(items(perform(job, scene.model_dump(), {})))


def table_of(inputs, target):
    columns = [{"name": f"c{index}", "values": column.tolist()} for index, column in enumerate(inputs.T)]
    return {"table": {"columns": [*columns, {"name": "kind", "values": target.tolist()}]}, "hidden": [8]}


def first_message(network, **view):
    return next(iter(items(perform("predictions", scene_of(network, **view).model_dump(), {}))))


def regions(points, picture):
    """The class that the last picture shows under each row."""
    spans = zip("xy", points["window"], strict=True)
    x, y = (np.rint(np.interp(points[axis], span, (0, picture["size"] - 1))).astype(int) for axis, span in spans)
    return picture["label"][-1].reshape(picture["size"], -1)[y, x]


@pytest.mark.parametrize("network", [PENGUINS, IRIS])
@pytest.mark.parametrize("axes", [None, "projection"])
def test_rows_are_spread_out_and_lie_in_their_regions(network, axes):
    points, picture = sent("predictions", scene_of(network, axes=axes))
    assert points["is_projection"] == bool(axes)
    assert len(set(zip(points["x"], points["y"], strict=True))) > 0.6 * len(points["x"])
    under = regions(points, picture)
    # On any two columns the penguins overlap a little.
    for kind in range(3):
        assert np.mean(under[points["target"] == kind] == kind) > 0.8


def test_the_default_view_is_the_one_that_tells_the_classes_apart():
    inputs = np.random.default_rng(0).normal(size=(400, 8)).round(4)
    # Neither column says anything by itself.
    assert first_message(table_of(inputs, (inputs[:, 3] * inputs[:, 6] > 0) * 1))["axes"] == ("c3", "c6")
    points = first_message(table_of(inputs, (inputs.sum(axis=1) > 0) * 1))
    assert points["is_projection"]
    assert np.mean((points["x"] > 0) == points["target"]) > 0.9


def test_axes_are_chosen_by_name_in_their_own_units():
    chosen = ("body_mass_g", "bill_depth_mm")
    points, data = first_message(PENGUINS, axes=chosen), data_of(scene_of(PENGUINS))
    assert points["axes"] == chosen
    np.testing.assert_allclose(points["x"], data.raw_inputs[:, data.rows.names.index(chosen[0])])
    assert first_message({**PENGUINS, "ignored": [chosen[0]]}, axes=chosen)["axes"][0] == "bill_length_mm"
    with pytest.raises(ValueError, match=r"view\.network\.axes.*body_mass_g"):
        scene_of(PENGUINS, axes=("body_mass", "year"))


@pytest.mark.parametrize("inputs", [np.ones((9, 3)), np.eye(2, 5), np.eye(30)[:, :4], np.arange(60.0).reshape(20, 3)])
def test_a_degenerate_table_still_has_a_view(inputs):
    network = table_of(inputs, np.arange(len(inputs)) % 2) | {"ignored": []}
    for axes in (None, "projection"):
        points = first_message(network, axes=axes)
        assert np.isfinite([points["x"], points["y"]]).all()
        assert (np.diff(points["window"]) > 0).all()


def test_crosses_and_the_confusion_matrix_agree_with_the_accuracies():
    scene = scene_of(PENGUINS)
    (points, picture), [confusion] = sent("predictions", scene), sent("confusion", scene)
    [run], is_test = talweg.run(scene).runs, points["is_test"] == 1
    np.testing.assert_allclose(1 - picture["wrong"][:, is_test].mean(axis=1), run.test_accuracy, atol=1e-6)
    np.testing.assert_allclose(1 - picture["wrong"][:, ~is_test].mean(axis=1), run.accuracy, atol=1e-6)
    counts = confusion["counts"]
    np.testing.assert_allclose(np.trace(counts, axis1=1, axis2=2) / is_test.sum(), run.test_accuracy, atol=1e-6)
    assert (counts.sum(axis=2) == np.bincount(points["target"][is_test].astype(int))).all()


def test_predict_takes_rows_as_the_file_has_them():
    result = talweg.run(scene_of(PENGUINS))
    run = pickle.loads(pickle.dumps(result.runs[0]))
    header, *lines = (line.split(",") for line in PENGUINS["table"].read_text().replace("NA", "").splitlines())
    records = [dict(zip(header, line, strict=True)) for line in lines]
    shares = run.predict(records)
    right = np.array(run.classes)[shares.argmax(axis=1)] == [line[0] for line in lines]
    assert right.sum() == pytest.approx(275 * run.accuracy[-1] + 69 * run.test_accuracy[-1])
    assert run.inputs == header[1:]
    for same in ([line[1:] for line in lines], {name: [each[name] for each in records] for name in header}):
        np.testing.assert_array_equal(run.predict(same), shares)
    np.testing.assert_allclose(run.predict(["Torgersen", 39.1, 18.7, 181, 3750, "male", 2007]), shares[:1], atol=1e-6)
    assert run.predict([]).shape == (0, 3)
    assert "_fitted" not in json.loads(result.to_json())["runs"][0]
    bad = {"Torgersen": {"island": "Torgerson"}, "takes numbers": {"year": "late"}}
    for words, rows in [
        *((key, [records[0] | cell]) for key, cell in bad.items()),
        ("7 values", [[1]]),
        ("missing", {}),
    ]:
        with pytest.raises(ValueError, match=words):
            run.predict(rows)


def test_the_weights_are_a_plain_network_that_gives_the_predictions():
    [run] = talweg.run(scene_of({**IRIS, "hidden": [6, 4], "batch_norm": True, "squares": True})).runs
    rows = np.random.default_rng(0).uniform(0, 7, (5000, 4))
    assert [(w.shape, b.shape) for w, b in run.weights] == [((8, 6), (6,)), ((6, 4), (4,)), ((4, 3), (3,))]
    *hidden, (weight, bias) = run.weights
    signal = run.encode(rows)
    for w, b in hidden:
        signal = np.tanh(signal @ w + b)
    np.testing.assert_allclose(run.predict(rows), softmax(signal @ weight + bias, axis=1), atol=1e-4)


def test_a_regression_predicts_in_the_targets_units():
    x = np.linspace(100, 200, 50)
    network = table_of(x[:, None], 3000.5 - 7 * x) | {"hidden": []}
    [run] = talweg.run({"network": network, "steps": 200, "runs": ["sgd"]}).runs
    np.testing.assert_allclose(run.predict([0, 150]), [3000.5, 1950.5], rtol=1e-4)
