"""Typed formulas: their start and rates, edits of built-in surfaces, and the echo."""

import numpy as np
import pytest

import talweg
from support import run_one
from support_probes import answer
from talweg.core.stream import SLOW
from talweg.jobs import perform
from talweg.problems.surface.inputs import surface_of
from talweg.problems.surface.survey import survey


@pytest.mark.parametrize(
    "surface",
    [
        {"formula": "1e6 (x^2 + 10 y^2)"},
        {"formula": "1e-6 (x^2 + 10 y^2)"},
        {"formula": "(1-x)^2 + b(y-x^2)^2", "params": {"b": 100}},
        {"formula": "|x| + 2|y|"},
        {"formula": "(x - 500)^2 + (y - 300)^2", "domain": [[0, 1000], [0, 1000]]},
    ],
    ids=lambda surface: surface["formula"],
)
def test_the_first_race_is_a_good_one_at_any_scale(surface):
    result = talweg.run({"surface": surface})
    lowest = min(run.loss.min() for run in result.runs)
    for run in result.runs:
        assert run.status in ("converged", "hovering", "max_steps"), run.label
        gap = (run.loss - lowest) / (run.loss[0] - lowest)
        assert gap[-1] < 0.2 < gap[1], run.label


def test_the_start_is_where_the_formula_has_a_value():
    assert run_one("x log(x) + y log(y)", "sgd").path[-1] == pytest.approx([1 / np.e] * 2)


def test_rates_suit_the_start_that_is_given():
    gentle, steep = (run_one("x^6 + y^2", "sgd", start) for start in ([0.3, 1], [2.9, 1]))
    assert gentle.lr[0] > 100 * steep.lr[0]
    assert np.all(np.diff(steep.loss) < 0)


@pytest.mark.parametrize("formula", ["3", "sqrt(-1 - x^2)", "exp(exp(exp(x^2 + y^2)))", "1/(x y)"])
def test_a_hopeless_formula_still_gives_a_scene(formula):
    scene = talweg.load({"surface": {"formula": formula}})
    assert all(0 < run.lr < np.inf for run in scene.runs)
    assert talweg.load(scene.model_dump()) == scene


def test_a_path_that_walks_where_there_is_no_value_ends_as_undefined():
    assert run_one("log(x) + y^2", "sgd", [1, 1], lr=0.1).status == "undefined"
    grid = answer("grid", {"surface": {"formula": "log(x) + y^2"}}, window=[[-1, 1], [-1, 1]], fine=False)
    assert np.isnan(grid["height"][:, :41]).all()
    assert np.isfinite(grid["height"][:, 41:]).all()


def test_only_a_scene_that_lacks_its_rates_is_surveyed_and_never_on_the_quick_lane():
    draft = {"surface": {"formula": "x^2 + 7 y^2"}}
    survey.cache_clear()
    assert next(perform("paths", draft, {})) is SLOW
    assert survey.cache_info().misses == 0
    scene = talweg.load(draft).model_dump()
    survey.cache_clear()
    talweg.load({**scene, "start": [1, 1]})
    assert survey.cache_info().misses == 0


def test_an_edit_of_a_built_in_surface_keeps_its_sliders_domain_and_table():
    edit = talweg.load({"surface": {"formula": "(a - x)^2 + b(y - x^3)^2 + c", "based_on": "rosenbrock"}})
    assert (edit.surface.params, edit.surface.domain) == ({"a": 1, "b": 100, "c": 1}, ((-2, 2), (-1, 3)))
    absolute = {"formula": "L(w, b) = |w u + b - t|", "based_on": "outliers_mse"}
    assert run_one(absolute, "sgd", [1, 1], 1).loss[0] == run_one("outliers_l1", "sgd", [1, 1], 1).loss[0]
    assert talweg.load(talweg.link({"surface": absolute})).batch_size == 16


@pytest.mark.parametrize(
    ("formula", "params", "loss"),
    [
        ("f(x, y, z) = x^2 + y^2 + z^2", {"z": 3}, 14),
        ("lambda w: w[0]**2 + w[1]**2 + w[2]", {"w_2": 3}, 8),
        ("x^2 + sni y", {"sni": 3}, 7),
        ("x^T A x + y", {"T": 2, "A": 3}, 5),
        ("x^2+y^2 subject to x+y>=1", {"subject": 2, "to": 3}, 1),
    ],
)
def test_a_slip_is_refused_unless_the_scene_lists_it_as_a_slider(formula, params, loss):
    for surface in ({"formula": formula}, {"formula": formula, "params": {}}):
        with pytest.raises(talweg.SceneError, match=r"surface\.formula"):
            talweg.load({"surface": surface, "start": [1, 2]})
    scene = talweg.load({"surface": {"formula": formula, "params": params}})
    assert talweg.load(scene.model_dump()) == scene
    assert surface_of(scene).loss_function.sample(scene.surface.params, 1.0, 2.0) == loss


def test_a_listed_slider_is_not_read_as_a_goal():
    saved = {"formula": "minimize x^2 + y^2", "params": {"minimize": 4}}
    assert talweg.load({"surface": saved}).surface.params == {"minimize": 4}
    assert talweg.load({"surface": {"formula": saved["formula"]}}).surface.params == {}


def test_the_echo_gives_tex_and_sliders_or_the_place_of_the_fault():
    echo = answer("echo", None, formula="a x^2 + y")
    assert (echo["tex"], echo["sliders"]) == (["f(x, y) = a x^{2} + y"], ["a"])
    with pytest.raises(talweg.SceneError) as refusal:
        answer("echo", None, formula="x +* y")
    assert refusal.value.span == (3, 1)
