"""What a run answers at test time: one network, or the pool of its members, copies and dropout passes."""

from collections.abc import Callable
from functools import partial, reduce

import jax
import jax.numpy as jnp

from talweg.optimizers.base import Values, branch
from talweg.problems.network.losses import pooled
from talweg.problems.network.noise import TEST, CounterRng
from talweg.problems.network.perturbations import Context
from talweg.problems.network.plan import TrainingConfig
from talweg.problems.network.regularisers import REGULARISERS, any_on, as_tested, noisy_batch, weight_noise


def values_of(config: TrainingConfig, numbers: jax.Array) -> Values:
    free = {name: numbers[index] for index, name in enumerate(config.free)}
    return {**dict(config.fixed), **free, "layout": config.model}


def predict(
    config: TrainingConfig, values: Values, seed: jax.Array, checkpoint: jax.Array, step: jax.Array, inputs: jax.Array
) -> jax.Array:
    """`checkpoint` has a row for each member: its weights, then its batch statistics."""
    return combined(config, member_outputs(config, values, seed, checkpoint, step, inputs))


def _log_chance(odds: jax.Array) -> jax.Array:
    """log Σ sigmoid(odds), over the members. Written out term by term it is several times as fast as `pooled`."""
    top = jnp.minimum(0, reduce(jnp.maximum, odds))
    return top + jnp.log(sum(jnp.exp(jnp.minimum(0, odds) - top) / (1 + jnp.exp(-jnp.abs(odds)))))


def combined(config: TrainingConfig, outputs: jax.Array) -> jax.Array:
    """The run's answer, from its `member_outputs`."""
    if config.ensemble == 1 or config.resample == "boosting":
        return outputs[-1]
    if config.model.loss == "gaussian":
        # The variance of a mixture: the members' own, and their disagreement.
        variance = jnp.exp(outputs[..., 1]).mean(axis=0) + outputs[..., 0].var(axis=0)
        return jnp.stack([outputs[..., 0].mean(axis=0), jnp.log(variance)], axis=1)
    if config.model.classes == 2 and "hinge" not in config.model.loss:
        return _log_chance(outputs) - _log_chance(-outputs)
    return pooled(config.model, outputs, jnp.full(config.ensemble, 1 / config.ensemble))


def member_outputs(
    config: TrainingConfig, values: Values, seed: jax.Array, checkpoint: jax.Array, step: jax.Array, inputs: jax.Array
) -> jax.Array:
    """[member of the ensemble, row, output]. In boosting, each is the sum of the members up to it."""
    model, inputs = config.model, as_tested(values, config.pixels, inputs)

    def answer(member: jax.Array) -> jax.Array:
        weights, statistics = member[: model.size], member[model.size :]

        def noisy_pass(index: jax.Array) -> jax.Array:
            context = Context(model, values, CounterRng(seed, index, TEST))
            # The masks of a single row of ones serve all rows, so that each pass is one thinned network.
            input_mask, _, masks = noisy_batch(jnp.ones((1, model.inputs)), jnp.zeros(0), context, testing=True)
            noise = weight_noise(context, testing=True)
            thinned = weights * noise.factor + noise.offset
            return model.forward(thinned, inputs * input_mask, statistics=statistics, masks=masks).output

        def one_pass() -> jax.Array:
            return model.forward(weights, inputs, statistics=statistics).output

        def monte_carlo(passes: int) -> jax.Array:
            return pooled(model, jax.lax.map(noisy_pass, jnp.arange(passes)), jnp.full(passes, 1 / passes))

        chosen: Callable[[], jax.Array] = one_pass
        for each in REGULARISERS:
            if each.passes:
                chosen = partial(branch, values[each.name], partial(monte_carlo, each.passes), chosen)
        return chosen()

    def of_copies() -> jax.Array:
        taken = jnp.hstack([each.answering(values, step) & (values[name] != 0) for name, each in config.copies.items()])
        present = jnp.append(~taken.any(), taken)
        return pooled(model, jax.lax.map(answer, checkpoint), present / present.sum())

    if config.ensemble == 1:
        return branch(any_on(values, config.copies), of_copies, lambda: answer(checkpoint[0]))[None]
    outputs = jax.lax.map(answer, checkpoint)
    return outputs.cumsum(axis=0) if config.resample == "boosting" else outputs
