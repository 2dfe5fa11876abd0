import random
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import talweg
from support import run_one
from talweg.core import programs, xla
from talweg.core.stream import items
from talweg.jobs import perform
from talweg.optimizers import OPTIMIZERS
from talweg.problems.surface.catalogue import ADDED

MATRIX = np.array([[3.0, 1], [1, 2]])
AWKWARD = {
    "solve": lambda p: p @ jnp.linalg.solve(MATRIX + jnp.diag(p * p), p),
    "sort": lambda p: jnp.sort(jnp.concatenate([p * p, p + 3]))[1],
    "product": lambda p: jnp.sum(jnp.tanh(jnp.ones((40, 2)) @ p) @ jnp.ones((40, 40))),
    "long_sum": lambda p: jnp.mean((np.linspace(0, 1, 5000) * p[0] - p[1]) ** 2),
    "random": lambda p: jnp.sum((jax.random.normal(jax.random.key(0), (100,)) - p[0]) ** 2) + p[1] ** 2,
}


@pytest.mark.parametrize("name", AWKWARD)
def test_a_users_function_runs_whatever_it_is_made_of(name):
    talweg.add_surface(name, AWKWARD[name])
    try:
        path = run_one(name, "sgd", [1, 0.5], 1, lr=0.001).path
    finally:
        del ADDED[name]
    with jax.enable_x64(True):
        np.testing.assert_allclose(path[1], path[0] - 0.001 * jax.grad(AWKWARD[name])(path[0]), rtol=1e-12)


def test_the_built_in_programs_take_the_fast_road(monkeypatch):
    monkeypatch.setattr(programs, "stored", lambda build, *key: build(*key))
    found, look = [], xla.unsuited
    monkeypatch.setattr(xla, "unsuited", lambda jaxpr: found.append(look(jaxpr)) or found[-1])
    runs = [name for name in OPTIMIZERS if name in ("adam", "sophia", "newton", "bfgs", "lbfgs")]
    scene = {"surface": {"formula": "x^2 + 7.25y^2"}, "steps": 5, "runs": runs}
    talweg.run(scene)
    talweg.basins({**scene, "runs": ["momentum", "newton"]}, resolution=2)
    for job, ask in (("floor", {}), ("flow", {"numbers": [1, 1]}), ("critical", {"numbers": [-1, 1, -1, 1]})):
        list(items(perform(job, scene, ask)))
    assert found
    assert set().union(*found) == set()


# A new number each time, so that no cache answers in place of the compiler.
FRESH = random.SystemRandom().random()


def two_loops(x):
    def loop(start):
        return jax.lax.fori_loop(0, 50, lambda _, v: jnp.sin(v) * FRESH + v.sum() * v[::-1], start)

    return loop(jnp.cos(loop(x)))


@pytest.fixture
def machine_code(tmp_path_factory):
    def emitted(function, options):
        folder = tmp_path_factory.mktemp("xla")
        xla.compiled(function, np.ones(512, np.float32), options={"xla_dump_to": str(folder), **options})
        return [file.read_bytes() for file in sorted(folder.glob("*.o"))]

    return emitted


def test_xla_heeds_the_attribute_and_the_options(machine_code):
    assert len(machine_code(two_loops, {})) > 1
    (kernel,) = machine_code(xla.as_one_kernel(two_loops), {})
    (hasty,) = machine_code(xla.as_one_kernel(two_loops), xla.HASTY)
    assert len(hasty) != len(kernel)
    (wide,) = machine_code(xla.as_one_kernel(two_loops), xla.WIDE)
    if np._core._multiarray_umath.__cpu_features__.get("AVX512F"):
        assert len(wide) != len(kernel)


def test_wide_programs_copy_less_of_their_state():
    def step(_, state):
        velocity, x = state
        pushed = 0.9 * velocity + jnp.sin(x)
        return jnp.where(pushed > 0, pushed, velocity), x - pushed * velocity

    program = xla.compiled(lambda x: jax.lax.fori_loop(0, 50, step, (x, x + 1)), np.ones(512, "f"), options=xla.WIDE)
    # JAX 0.10 makes four without the option. JAX 0.12 makes three either way.
    assert program.as_text().count(" copy(") <= 3


def test_the_switch_turns_all_of_it_off_and_changes_no_number(monkeypatch):
    def function(x):
        return jnp.sin(x) + 1

    x = np.arange(3, dtype=np.float32)
    fast = xla.compiled(xla.as_one_kernel(function), x)(x)
    monkeypatch.setenv("TALWEG_PLAIN_XLA", "1")
    plain = xla.compiled(xla.as_one_kernel(function), x, options={"an_option_that_xla_has_dropped": 1})
    assert "xla_cpu_small_call" not in plain.as_text()
    np.testing.assert_allclose(plain(x), fast, rtol=1e-6)


def test_no_formula_ends_the_process():
    script = Path(__file__).with_name("degenerate_formulas.py")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-300:] + done.stderr[-3000:]
