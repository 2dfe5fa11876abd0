"""Networks train in float32, where a bias correction with β near 1 is easily lost to cancellation."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from talweg.optimizers import OPTIMIZERS, all_options
from talweg.optimizers.stepping import Stepper

CORRECTED = [name for name, rule in OPTIMIZERS.items() if any(option.name == "beta2" for option in rule.options)]


def path(name, dtype, steps=30, **options):
    """Down a bowl from the origin, with each option a traced number that float32 can hold."""
    rule = OPTIMIZERS[name]
    numbers = {option.name: option.number(option.default) for option in all_options(rule)} | {"steps": steps} | options
    fixed = {option.name: numbers.pop(option.name) for option in all_options(rule) if option.compiled_in}

    def walk(numbers):
        stepper, start = Stepper(rule, fixed | numbers), jnp.zeros(1, dtype)

        def step(state, done):
            state, _ = stepper.step(state, done, lambda w: (jnp.sum((w - 1) ** 2), None), start)
            return state, stepper.position(state)[0]

        return jax.lax.scan(step, stepper.init(start), jnp.arange(steps, dtype=dtype))[1]

    with jax.enable_x64(dtype is np.float64):
        return np.asarray(jax.jit(walk)({key: dtype(np.float32(value)) for key, value in numbers.items()}))


@pytest.mark.parametrize("name", CORRECTED)
def test_single_precision_follows_double(name):
    # With this much weight on the curvature, Sophia's steps are not clipped, so its correction shows.
    options = {"beta1": 0.9999, "beta2": 0.9999, "gamma": 1e4}
    single, double = (path(name, dtype, **options) for dtype in (np.float32, np.float64))
    np.testing.assert_allclose(single, double, rtol=3e-6)


@pytest.mark.parametrize("beta2", [0, 0.9, 0.99, 0.9999])
def test_radams_rectifier_is_the_papers(beta2):
    """Steps so short that the gradient is constant are as long as the rate times the rectifier."""
    moves = np.diff(path("radam", np.float32, 60, lr=1e-9, beta2=beta2), prepend=0) / 1e-9
    t, limit = np.arange(1, 61), 2 / (1 - beta2) - 1
    rho = limit - 2 * t * beta2**t / (1 - beta2**t)
    with np.errstate(invalid="ignore"):
        rectifier = np.sqrt((rho - 4) * (rho - 2) * limit / ((limit - 4) * (limit - 2) * rho))
    np.testing.assert_allclose(moves, np.where(rho > 5, rectifier, 2), rtol=1e-3)
