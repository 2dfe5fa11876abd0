"""Inside a step: the parts come from the optimizer's state, and add up to the step that the path takes."""

import numpy as np
import pytest
from scipy import optimize

import talweg
from support_probes import answer
from talweg.optimizers import OPTIMIZERS

ON_SURFACES = [name for name, rule in OPTIMIZERS.items() if not rule.needs_matrices and rule.parts]
HARD = {"weight_decay": 0.05, "clip": 30, "schedule": "cosine"}


def scene_of(optimizer, surface="rosenbrock", **options):
    return {"surface": surface, "steps": 40, "runs": [{"optimizer": optimizer, **options}]}


def step_of(scene, done):
    return answer("step", scene, run=0, done=done)


def check_terms(scene, steps):
    path, run = talweg.run(scene).runs[0].path, talweg.load(scene).runs[0]
    for done in steps:
        step = step_of(scene, done)
        applying = [
            part for part in step["parts"] if not (when := part["when"]) or run.options[when.name] in when.values
        ]
        total = sum(step["arrays"][part["name"]] for part in applying if part["kind"] == "term")
        np.testing.assert_array_almost_equal_nulp(step["arrays"]["from"], path[done], 4)
        assert total == pytest.approx(path[done + 1] - path[done], rel=1e-6, abs=1e-13), done


def test_every_built_in_optimizer_explains_itself():
    assert [name for name, rule in OPTIMIZERS.items() if not rule.needs_matrices and rule.source] == ON_SURFACES


@pytest.mark.parametrize("optimizer", ON_SURFACES)
def test_terms_add_up_to_the_step_taken(optimizer):
    check_terms({**scene_of(optimizer, **HARD), "noise": 0.3}, (0, 1, 2, 7, 13, 39))


@pytest.mark.parametrize(
    ("optimizer", "options"),
    [
        ("nesterov", {"form": "textbook"}),
        ("adam", {"bias_correction": False, "gradient": "forward"}),
        ("newton", {"saddle_free": True, "damping": 0.5, "line_search": True}),
    ],
)
def test_terms_add_up_under_other_options(optimizer, options):
    check_terms(scene_of(optimizer, **options), (0, 1, 9))


def test_a_step_is_met_past_the_first_chunk_and_with_minibatches():
    check_terms({**scene_of("momentum", "hinge"), "steps": 2100, "batch_size": 3}, (1023, 1024, 2099))


def test_newton_believes_in_the_true_hessian_and_lands_on_the_bottom_of_its_parabola():
    arrays = step_of(scene_of("newton"), 0)["arrays"]
    hessian = optimize.rosen_hess([-1.2, 1])
    assert arrays["model"] == pytest.approx(hessian[np.triu_indices(2)])
    assert arrays["centre"] == pytest.approx([-1.1752809, 1.38067416])
    offsets = np.column_stack([arrays["conic_x"], arrays["conic_y"]])[1:] - [-1.2, 1]
    rise = offsets @ optimize.rosen_der([-1.2, 1]) + np.einsum("ni,ij,nj->n", offsets, hessian, offsets) / 2
    assert np.abs(rise).max() < 1e-9 < np.abs(offsets).max()
    heading = arrays["step"] / arrays["length"]
    assert arrays["cut"] == pytest.approx([optimize.rosen(arrays["from"] + t * heading) for t in arrays["along"]])
    assert arrays["along"][np.argmin(arrays["parabola"])] == pytest.approx(arrays["length"][0], rel=0.02)


def test_the_look_ahead_point_is_where_the_gradient_was_taken():
    arrays = step_of(scene_of("nesterov", form="textbook"), 5)["arrays"]
    assert arrays["g"] == pytest.approx(optimize.rosen_der(arrays["ahead"]))
    assert arrays["ahead"] != pytest.approx(arrays["from"])


def test_a_step_that_the_scene_lacks_is_refused():
    with pytest.raises(ValueError, match="1 runs of 40 steps"):
        step_of(scene_of("sgd"), 40)


@pytest.mark.parametrize(
    ("saddle_free", "tex", "model"),
    [(False, r"M = H + \delta I", [3, 0, -1]), (True, r"M = |H| + \delta I", [3, 0, 3])],
)
def test_newtons_model_is_named_as_it_is_computed(saddle_free, tex, model):
    step = step_of(scene_of("newton", {"formula": "x^2 - y^2"}, saddle_free=saddle_free, damping=1), 0)
    assert [p["tex"] for p in step["parts"] if p["name"] == "model" and saddle_free in p["when"].values] == [tex]
    assert step["arrays"]["model"] == pytest.approx(model)


def test_a_singular_model_has_no_flat_point():
    arrays = step_of({**scene_of("newton", {"formula": "x^2 + y"}), "start": [1, 1]}, 0)["arrays"]
    assert np.isnan([*arrays["flat"], *arrays["centre"]]).all()
    assert [*arrays["d"], *arrays["step"]] == [0, 0, 0, 0]
