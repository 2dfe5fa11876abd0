"""Typed formulas in an offline page."""

import numpy as np

from javascript_engine import offline_programs
from talweg import load


def test_odd_roots_are_real_offline(engine):
    run = {"optimizer": "sgd", "lr": 0.6}
    scene = load({"surface": {"formula": "x^(1/3) + y^(2/3)"}, "start": [-8, -8], "steps": 1, "runs": [run]})
    [(_, series)] = engine.run(offline_programs(scene), scene)
    np.testing.assert_allclose([series["loss"][0], series["x"][1], series["y"][1]], [2, -8.05, -7.8], rtol=1e-13)


def test_a_long_formula_is_carried_as_data(engine):
    """Newton's step needs all three orders of the interpreter."""
    formula, start = r"x^2 + y^2 + \sum_{i=1}^{7} \sum_{j=1}^{7} \sin(i x + j y)/(i j)^3", np.array([0.3, -0.2])
    scene = load({"surface": {"formula": formula}, "start": start.tolist(), "steps": 1, "runs": ["newton"]})
    programs, layout = offline_programs(scene)
    assert layout["data_size"] > 0
    [(_, series)] = engine.run((programs, layout), scene)
    waves = np.mgrid[1:8, 1:8].reshape(2, -1)
    heights, phases = 1 / waves.prod(axis=0) ** 3, start @ waves
    gradient = 2 * start + waves @ (heights * np.cos(phases))
    hessian = 2 * np.eye(2) - (waves * heights * np.sin(phases)) @ waves.T
    np.testing.assert_allclose(series["loss"][0], start @ start + heights @ np.sin(phases), rtol=1e-13)
    np.testing.assert_allclose([series["x"][1], series["y"][1]], start - np.linalg.solve(hessian, gradient), rtol=1e-9)
