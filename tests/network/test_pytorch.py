import jax.numpy as jnp
import numpy as np
import pytest

import talweg
from support import cases
from talweg.problems.network.losses import row_losses
from talweg.problems.network.model import Model

SAVED = cases("network_pytorch")


@pytest.mark.parametrize("name", SAVED["runs"])
def test_fifty_steps_match(name):
    case = SAVED["runs"][name]
    run = talweg.run(case["scene"]).runs[0]
    for series in ("loss", "test_loss"):
        np.testing.assert_allclose(getattr(run, series)[:: case["every"]], case[series], rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("case", SAVED["losses"], ids=lambda case: f"{case['name']}-{case['classes']}")
def test_each_loss_matches(case):
    classes, output, target = case["classes"], np.array(case["output"]), np.array(case["target"])
    output = np.diff(output) if classes == 2 else output
    target = np.eye(classes)[target] if classes else target[:, None]
    losses = row_losses(Model(1, (), classes, "tanh", case["name"]), jnp.array(output), jnp.array(target))
    assert np.mean(np.asarray(losses)) == pytest.approx(case["loss"], rel=1e-5)
