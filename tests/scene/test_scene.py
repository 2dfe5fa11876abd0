import base64
import json
import pickle
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import talweg
from talweg.lessons.lesson import LessonError

ROSENBROCK = {"surface": "rosenbrock"}


def with_run(**run):
    return {**ROSENBROCK, "runs": [run]}


BAD = [
    ({}, "surface: name the problem"),
    ([], "scene: use an object"),
    ({"surfac": "rosenbrock"}, "surfac: unknown key 'surfac'. Did you mean 'surface'?"),
    ({"surface": "rosenbrok"}, "Did you mean 'rosenbrock'?"),
    ({"surface": "../pyproject"}, "unknown surface"),
    ({"surface": {"name": "rosenbrock", "params": {"bb": 1}}}, "surface.params.bb: unknown parameter"),
    ({"surface": {"name": "saddle", "formula": "x"}}, "either"),
    ({"surface": {"formula": "x^2 +"}}, "surface.formula: "),
    ({"surface": {"formula": "x", "domain": [[1, 1], [0, 1]]}}, "surface.domain[0]: give the lower end first"),
    ({**ROSENBROCK, "version": 2}, "version: this Talweg reads version 1"),
    ({**ROSENBROCK, "steps": 100_001}, "steps: use a whole number from 1 to 100000"),
    ({**ROSENBROCK, "steps": 2.5}, "steps: use a whole number"),
    ({**ROSENBROCK, "noise": None}, "noise: use a"),
    ({**ROSENBROCK, "start": [1]}, "start: this surface has two coordinates"),
    ({**ROSENBROCK, "start": [1, float("nan")]}, "start[1]: use a"),
    ({**ROSENBROCK, "batch_size": 3}, "batch_size: this surface has no data"),
    ({**ROSENBROCK, "view": {"chart": {"scal": "log"}}}, "view.chart.scal: unknown key 'scal'. Did you mean 'scale'?"),
    ({**ROSENBROCK, "runs": ["sgd"] * 13}, "runs: give at most 12"),
    (with_run(optimizer="adm"), "runs[0].optimizer: unknown optimizer 'adm'. Did you mean 'adam'?"),
    (with_run(optimiser="adam"), "runs[0].optimizer: this is missing"),
    (with_run(optimizer="adam", lr=-1), "runs[0].lr: use a number from 0"),
    (with_run(optimizer="adam", lr=float("nan")), "runs[0].lr: use a number"),
    (with_run(optimizer="adam", beta1=1), "runs[0].beta1: use a number from 0 to 0.999999"),
    (with_run(optimizer="adam", lr=1, learning_rate=1), "lr is set twice"),
    (with_run(optimizer="adam", betas=0.9), "runs[0].betas: give two numbers"),
    (with_run(optimizer="sgd", nesterov="yes"), "runs[0].nesterov: use true or false"),
    (with_run(optimizer="muon"), "weight matrices"),
    (with_run(optimizer="adagrad", momentum=0.9), "use one of: momentum, nesterov"),
    (with_run(optimizer="sgd", schedule="cosin"), "Did you mean 'cosine'?"),
    ("missing.json", "cannot read 'missing.json'"),
    ('{"surface": "saddle",}', "Fix line 1, column"),
    (talweg.link(ROSENBROCK)[:-9], "the link is cut short"),
]


@pytest.mark.parametrize(("scene", "message"), BAD, ids=[message for _, message in BAD])
def test_a_bad_scene_names_the_field_and_the_remedy(scene, message):
    with pytest.raises(ValueError, match=r"\S") as caught:
        talweg.run(scene)
    assert message in str(caught.value)


def test_a_resolved_scene_holds_every_default():
    scene = talweg.load({**ROSENBROCK, "runs": [{"optimizer": "adamw"}, {"optimizer": "adamw", "color": 0}]})
    saved = json.loads(scene.model_dump_json())
    assert saved["surface"]["params"] == {"a": 1, "b": 100}
    assert saved["start"] == [-1.2, 1]
    assert {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0.01}.items() <= saved["runs"][0].items()
    assert [(run["label"], run["color"]) for run in saved["runs"]] == [("AdamW", 1), ("AdamW (2)", 0)]
    assert talweg.load(saved) == scene


@given(st.text(max_size=60), st.floats(0, 1e9), st.floats(-1e12, 1e12))
def test_links_round_trip(label, lr, x):
    scene = talweg.load({**with_run(optimizer="adam", label=label, lr=lr), "start": [x, 0]})
    assert talweg.load(talweg.link(scene)) == scene


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_open_as_editors_save_them(tmp_path, encoding):
    text = json.dumps(with_run(optimizer="sgd", label="경사 α"), ensure_ascii=False, indent=1)
    (tmp_path / "scene.json").write_text(text, encoding=encoding, newline="\r\n")
    assert talweg.load(tmp_path / "scene.json").runs[0].label == "경사 α"


def test_a_link_that_unpacks_past_the_limit_is_refused():
    packed = base64.urlsafe_b64encode(zlib.compress(b" " * 10**8, 9, -15)).decode()
    with pytest.raises(ValueError, match="larger than 4 MB"):
        talweg.load("#scene=" + packed)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ({"optimizer": "Adam", "betas": (0.8, 0.9)}, {"optimizer": "adam", "beta1": 0.8, "beta2": 0.9}),
        ({"optimizer": "RMSprop", "alpha": 0.5}, {"optimizer": "rmsprop", "decay": 0.5}),
        ({"optimizer": "Adadelta", "rho": 0.5, "learning_rate": 2}, {"optimizer": "adadelta", "decay": 0.5, "lr": 2}),
        ({"optimizer": "L-BFGS", "history_size": 3}, {"optimizer": "lbfgs", "memory": 3}),
        ({"optimizer": "gd", "schedule": "Inverse time"}, {"optimizer": "sgd", "schedule": "inverse_time"}),
        ({"optimizer": "SGD", "momentum": 0, "nesterov": False}, {"optimizer": "sgd"}),
        ({"optimizer": "SGD", "momentum": 0.5}, {"optimizer": "momentum", "momentum": 0.5}),
        ({"optimizer": "sgd", "momentum": 0.5, "nesterov": True}, {"optimizer": "nesterov", "momentum": 0.5}),
    ],
)
def test_a_run_may_be_spelt_as_people_and_pytorch_do(typed, meant):
    assert talweg.load(with_run(**typed)) == talweg.load(with_run(**meant))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ({"surface": "Rosenbrock"}, ROSENBROCK),
        ({"surface": "Müller–Brown"}, {"surface": "muller_brown"}),
        ({"surface": "Narrow valley"}, {"surface": "valley"}),
        (
            {"network": {"dataset": "Moons", "activation": "ReLU"}},
            {"network": {"dataset": "moons", "activation": "relu"}},
        ),
    ],
)
def test_a_name_may_be_in_any_case_or_be_the_title(typed, meant):
    assert talweg.load(typed) == talweg.load(meant)


@pytest.mark.parametrize(
    "error", [talweg.SceneError("steps", "use fewer.", (1, 2)), LessonError(Path("a.md"), 3, "no.")]
)
def test_an_error_survives_the_way_back_from_another_process(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


def test_resolving_leaves_the_given_scene_as_it_was():
    given = talweg.Scene(surface="rosenbrock", runs=["adam"])
    assert talweg.load(given).start == (-1.2, 1)
    assert (given.start, given.runs[0].options) == (None, {})
