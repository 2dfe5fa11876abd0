"""Muon, Shampoo and SOAP on a matrix and a vector, against other packages and closed forms."""

from functools import cache

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from scipy.linalg import fractional_matrix_power as power

import talweg
from stepping import walker
from support import cases
from talweg.optimizers import OPTIMIZERS

CASES = cases("matrix_methods")
A, B, C = map(np.array, CASES["problem"].values())
START = {name: np.array(value) for name, value in CASES["start"].items()}


def loss(params):
    return jnp.sum((A @ params["W"] @ B - C) ** 2) / 2 + jnp.sum(params["b"] ** 4) / 4


def gradient(params):
    return {"W": A.T @ (A @ params["W"] @ B - C) @ B.T, "b": params["b"] ** 3}


@cache
def walk(name):
    return walker(name, loss, CASES["steps"])


@pytest.mark.parametrize("run", CASES["runs"], ids=lambda run: run["optimizer"])
def test_it_ends_where_the_reference_does(run):
    """Both references factorise in single precision."""
    path, _ = walk(run["optimizer"])(START, **run["options"])
    for name, end in run["end"].items():
        assert np.abs(end - START[name]).max() > 0.01
        np.testing.assert_allclose(path[name][-1], end, atol=2e-5)


def test_shampoo_without_a_graft_is_the_papers_and_leaves_a_resting_vector_alone():
    def root(gram):
        return power(gram + 1e-6 * np.linalg.norm(gram, 2) * np.eye(len(gram)), -0.25).real

    path, _ = walk("shampoo")(START | {"b": np.zeros(4)}, lr=0.05, graft="none", interval=1, eps=1e-6)
    weights, left, right, velocity = START["W"], 1e-6 * np.eye(3), 1e-6 * np.eye(4), 0
    for reached in path["W"][1:]:
        g = gradient(START | {"W": weights})["W"]
        left, right = left + g @ g.T, right + g.T @ g
        velocity = 0.9 * velocity + root(left) @ g @ root(right)
        weights = weights - 0.05 * velocity
        np.testing.assert_allclose(reached, weights, atol=1e-8)
    assert not path["b"].any()


def test_muon_on_a_pytree_is_optaxs():
    path, _ = walk("muon")(START, lr=0.02)
    with jax.enable_x64():
        rule, params = optax.contrib.muon(0.02), START
        state, update = rule.init(params), jax.jit(rule.update)
        for _ in range(CASES["steps"]):
            step, state = update(gradient(params), state, params)
            params = jax.tree.map(np.add, params, step)
    for name, end in params.items():
        np.testing.assert_allclose(path[name][-1], end, atol=1e-6)


@pytest.mark.parametrize("name", ["muon", "shampoo", "soap"])
def test_with_no_matrix_it_is_refused(name):
    with pytest.raises(ValueError, match=f"{name} works on weight matrices"):
        talweg.load({"surface": "bowl", "runs": [name]})
    assert OPTIMIZERS[name].refusal([(100,), ()])
    assert OPTIMIZERS[name].refusal([(100,), (3, 3, 4, 8)]) is None
    assert ("up to 1,000 long" in (OPTIMIZERS[name].refusal([(2, 1001)]) or "")) == (name != "muon")
