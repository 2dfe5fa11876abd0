"""Typed formulas in an offline page."""

import numpy as np

from javascript_engine import offline_programs
from talweg import load


def test_odd_roots_are_real_offline(engine):
    run = {"optimizer": "sgd", "lr": 0.6}
    scene = load({"surface": {"formula": "x^(1/3) + y^(2/3)"}, "start": [-8, -8], "steps": 1, "runs": [run]})
    [(_, series)] = engine.run(offline_programs(scene), scene)
    np.testing.assert_allclose([series["loss"][0], series["x"][1], series["y"][1]], [2, -8.05, -7.8], rtol=1e-13)
