"""Runs' names, colours and dashes."""

import pytest

import talweg
from support import cases
from talweg.core.options import Condition, Option
from talweg.problems.labels import labelled
from talweg.scene import Run

SHARED = cases("labels")


def runs_of(*runs):
    return talweg.load({"surface": "bowl", "runs": runs}).runs


@pytest.mark.parametrize(("given", "names"), SHARED["cases"])
def test_runs_are_named_by_how_they_differ(given, names):
    options = {
        one["name"]: Option(label="", **one | {"when": one["when"] and Condition(**one["when"])})
        for one in SHARED["options"]
    }
    defaults = {"optimizer": "adam"} | {name: option.default for name, option in options.items()}
    about = ["Adam"] * len(given), [options] * len(given)
    named = labelled([Run(**defaults | run) for run in given], *about)
    assert [run.label for run in named] == names
    assert labelled(named, *about) == named


def test_a_name_follows_its_options_through_a_saved_scene_and_a_race():
    scene = talweg.load({"network": {"dataset": "moons"}, "runs": ["adam", {"optimizer": "adam", "dropout": 0.5}]})
    assert [run.label for run in scene.runs] == ["Adam", "Adam, dropout 0.5"]
    saved = scene.model_dump()
    saved["runs"][1]["dropout"], saved["runs"][0]["label"] = 0.2, "Baseline"
    assert [run.label for run in talweg.load(saved).runs] == ["Baseline", "Adam, dropout 0.2"]

    twins = {"surface": "bowl", "steps": 20, "runs": [{"optimizer": "sgd", "lr": lr} for lr in (1e-4, 1e-3)]}
    assert '"SGD, lr 0.0001"' in talweg.run(twins).to_csv()
    assert [run.label for run in talweg.tune(twins).scene.runs] == ["SGD", "SGD (2)"]


def test_a_run_takes_any_colour_and_a_dash_and_keeps_a_marker_of_its_own():
    looks = [{"color": "Crimson"}, {"color": 0}, {"color": 0, "dash": "dotted"}, {"color": "#A37"}, {}, {"color": 7}]
    runs = runs_of(*({"optimizer": "sgd", **look} for look in looks))
    assert [run.color for run in runs] == ["#dc143c", 0, 0, "#aa3377", 4, 7]
    assert [run.slot for run in runs] == [1, 0, 2, 3, 4, 7]
    assert [run.dash for run in runs] == ["solid", "solid", "dotted", "solid", "solid", "dashed"]
    assert runs_of(*runs) == runs
    assert len({run.slot for run in runs_of(*[runs[0]] * 12)}) == 12
    for bad in ("url(x)", 12, True, [1, 2]):
        with pytest.raises(ValueError, match=r'runs\[0\]\.color: use a colour such as "#aa3377"'):
            runs_of({"optimizer": "sgd", "color": bad})
