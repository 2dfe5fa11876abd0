"""An optimizer on any JAX function, with no problem around it."""

import jax
import jax.numpy as jnp
import numpy as np

from talweg.optimizers import OPTIMIZERS, all_options
from talweg.optimizers.stepping import Stepper


def walker(name, loss, steps, **fixed):
    """(start, its own options) -> each step's point and evaluations so far, from the start. It compiles once."""
    rule = OPTIMIZERS[name]
    declared = {option.name: option for option in all_options(rule)}

    def numbers(options):
        return {key: declared[key].number(value) for key, value in options.items()}

    @jax.jit
    def walk(start, free):
        defaults = numbers({key: option.default for key, option in declared.items()} | fixed)
        stepper = Stepper(rule, defaults | free | {"steps": steps})

        def step(state, done):
            after, _ = stepper.step(state, done, lambda point: (loss(point), None), None)
            return after, (state.params, state.evaluations)

        return jax.lax.scan(step, stepper.init(start), jnp.arange(steps + 1.0))[1]

    def run(start, **options):
        with jax.enable_x64():
            return jax.tree.map(np.asarray, walk(start, {key: float(value) for key, value in numbers(options).items()}))

    return run
