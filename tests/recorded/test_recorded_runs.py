"""A run that was taken elsewhere: in a scene, and in a file."""

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

import talweg
from talweg.analysis.python_code import python_code
from talweg.api.scenes import problem_of
from talweg.core.limits import MAX_RECORDED_NUMBERS
from talweg.problems.network.reader import read_table
from talweg.problems.recorded.path_file import paths_in

PATH = np.column_stack([np.linspace(-1, 1, 301), np.linspace(2, 1, 301)])
OURS = {"path": PATH, "label": "Ours"}
RACE = {"surface": "rosenbrock", "runs": [OURS, "sgd"]}


def test_it_is_measured_on_the_surface_and_nothing_is_invented():
    result = talweg.run(RACE)
    ours, live = result.runs
    np.testing.assert_array_equal(ours.path, PATH)
    np.testing.assert_allclose(ours.loss, rosen(PATH.T), atol=1e-12)
    np.testing.assert_allclose(ours.gradient_norm, np.linalg.norm(rosen_der(PATH.T), axis=0), atol=1e-10)
    assert (ours.label, ours.status, ours.steps) == ("Ours", "recorded", 300)
    assert np.isnan([ours.lr, ours.evaluations]).all()
    assert result.scene.runs[0].options.keys() == {"path"}
    assert live.path[0].tolist() == [-1, 2]
    assert result.plot().get_legend().get_texts()[0].get_text() == "Ours"
    # A link, the page's Python and the table of runs all give it back.
    assert talweg.load(talweg.link(RACE)) == result.scene
    exec(python_code(problem_of(RACE)), names := {})
    assert names["result"].scene == result.scene
    read, doubt = paths_in(read_table(result.to_csv()), "xy")
    assert ([run["label"] for run in read], read[0]["path"], doubt) == (["Ours", live.label], PATH.tolist(), "")


def test_steps_may_be_sparse_or_too_many_or_blow_up():
    sparse = {"path": PATH[:4], "step": range(0, 8000, 2000)}
    blown = {"path": [[0, 0], [1, 3], [np.inf, 0], [np.nan, 0]]}
    whole = talweg.run({"surface": "rosenbrock", "runs": [sparse, blown]})
    assert whole.scene.steps == 6000
    assert [(run.label, run.status, run.steps) for run in whole.runs] == [
        ("Recorded", "recorded", 6000),
        ("Recorded (2)", "diverged", 1),
    ]
    assert talweg.run(whole.scene.changed(steps=4500)).runs[0].step.tolist() == [0, 2000, 4000]


def test_on_functions_of_one_number_and_of_many():
    curve = talweg.run({"surface": {"formula": "x^4"}, "runs": [{"path": [2, 1, 0.5]}]})
    assert (curve.scene.start, curve.runs[0].loss.tolist()) == ((2,), [16, 1, 0.0625])
    points = [[1, 2, 3], [1, 1, 0], [0, 0, 1]]
    many = talweg.run({"surface": {"formula": "f(x, y, z) = x^2 + y^2 + z^2"}, "runs": [{"path": points}]})
    assert many.runs[0].loss.tolist() == [14, 2, 1]
    np.testing.assert_allclose(many.figure("paths").data[1].customdata, [14, 2, 1])


def test_maps_and_the_race_leave_it_alone():
    scene = RACE | {"steps": 20}
    race = talweg.tune(scene)
    assert [bool(run["options"]) for run in race.runs] == [False, True]
    assert race.scene.runs[0] == talweg.load(scene).runs[0]
    assert [run.optimizer for run in talweg.cloud(scene | {"noise": 1}, copies=2).runs] == ["sgd"]
    with pytest.raises(ValueError, match="run 0 is recorded"):
        talweg.hypermap(scene)


def test_a_bad_one_is_refused():
    for run, remedy in [
        ({"path": [[0, 1], [1, 2, 3]]}, r"runs\[0\].path: each point here has 2 coordinates, and point 1 has 3"),
        ({"path": []}, r"runs\[0\].path"),
        ({"path": "run.csv"}, "use a list"),
        ({"path": [[np.nan, 1]]}, "finite"),
        ({"path": [[0, 1]], "lr": 0.1}, r"runs\[0\].lr: unknown key"),
        ({"path": [[0, 1], [1, 1]], "step": [0]}, "each of the 2 points"),
        ({"path": [[0, 1], [1, 1]], "step": [5, 5]}, "must rise"),
        ({"path": np.zeros((MAX_RECORDED_NUMBERS // 2 + 1, 2))}, "Keep every few points"),
    ]:
        with pytest.raises(ValueError, match=remedy):
            talweg.load({"surface": "rosenbrock", "runs": [run]})
    with pytest.raises(ValueError, match=r"use talweg\.landscape"):
        talweg.load({"network": "moons", "runs": [OURS]})


def test_the_largest_fits_a_link():
    path = np.random.default_rng(0).normal(size=(MAX_RECORDED_NUMBERS // 2, 2)) * 1e-5
    assert talweg.link({"surface": "rosenbrock", "runs": [{"path": path}]})


POINTS = [[0.5, 1.5], [0.25, 1.25], [0.125, 1.0]]
PLAIN = {"label": "ours", "path": POINTS}


def file_of(header, row):
    lines = (row.format(k=k, k10=10 * k, x=x, y=y) for k, (x, y) in enumerate(POINTS))
    return read_table("\n".join([header, *lines]), "ours.csv")


@pytest.mark.parametrize(
    ("header", "row", "runs", "doubt"),
    [
        ("step,x,y", "{k},{x},{y}", [PLAIN], ""),
        ("Y;Loss;Iteration;X", "{y};7;{k};{x}", [PLAIN], ""),
        ("epoch,w_0,w_1,train_loss,lr", "{k10},{x},{y},3,0.1", [PLAIN | {"step": [0, 10, 20]}], ""),
        ("step,optimizer,x,y", "{k},Mine,{x},{y}", [PLAIN | {"label": "Mine"}], ""),
        # These could as well be training data.
        ("x,y", "{x},{y}", [PLAIN], "could be a run’s points (x, y)"),
        ("", "{k},{x},{y}", [PLAIN], "could be"),
        ("t,heat,price", "{k},{x},{y}", [PLAIN], "could be a run’s points (heat, price)"),
        ("step,x,y,colour", "{k},{x},{y},red", [PLAIN], "could be"),
        # These are.
        ("x,y,label", "{x},{y},{k}", [], ""),
        ("height,kind", "{x},oak", [], ""),
        ("a,b,c", "{x},{y},{k10}", [], ""),
        # These were meant as paths.
        ("step,a,b,c", "{k},{x},{y},{y}", [], "2 coordinates"),
        ("step,x,y", "7,{x},{y}", [], "must rise"),
    ],
)
def test_a_file_is_a_path_or_training_data_or_the_user_is_asked(header, row, runs, doubt):
    found = paths_in(file_of(header, row), "xy")
    assert found.runs == runs
    assert doubt in found.doubt if doubt else not found.doubt


def test_a_files_gap_is_refused_and_its_blow_up_is_kept():
    assert "row 2" in paths_in(read_table("step,x,y\n0,1,2\n1,,2\n2,3,4\n3,4,5"), "xy").doubt
    assert paths_in(read_table("step,x,y\n-,(m),(m)\n0,1,2\n1,3,4\n2,5,6"), "xy").runs[0]["path"][0] == [1, 2]
    (run,), _ = paths_in(read_table("step,x,y\n0,1,2\n1,5,6\n2,1e30,4\n3,nan,inf"), "xy")
    assert (run["path"], run["diverged"]) == ([[1, 2], [5, 6]], True)
