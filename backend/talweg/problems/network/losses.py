"""The loss of each row. A class target is a distribution over the classes, so smoothing and mixup suit every loss."""

from collections.abc import Callable, Sized

import jax
import jax.numpy as jnp
import optax

from talweg.problems.network.model import Model, mean_of

RowLoss = Callable[[jax.Array, jax.Array], jax.Array]
# The least variance of a Gaussian, as in torch.nn.GaussianNLLLoss.
_MIN_VARIANCE = 1e-6


def _hinge(power: int) -> RowLoss:
    """As torch.nn.MultiMarginLoss: the mean over the classes of how far each is within 1 of the right one."""

    def hinge(scores: jax.Array, target: jax.Array) -> jax.Array:
        margins = jax.nn.relu(1 + scores[:, None, :] - scores[:, :, None]) ** power
        return (target * (margins * (1 - jnp.eye(scores.shape[1]))).mean(axis=2)).sum(axis=1)

    return hinge


def variance_of(output: jax.Array) -> jax.Array:
    return jnp.exp(output[:, 1]) + _MIN_VARIANCE


def _gaussian(output: jax.Array, target: jax.Array) -> jax.Array:
    variance = variance_of(output)
    return (jnp.log(variance) + (output[:, 0] - target[:, 0]) ** 2 / variance) / 2


_FOR_CLASSES: dict[str, RowLoss] = {
    "cross_entropy": optax.softmax_cross_entropy,
    "hinge": _hinge(1),
    "squared_hinge": _hinge(2),
    "mse": lambda scores, target: ((jax.nn.softmax(scores) - target) ** 2).mean(axis=1),
}
_FOR_NUMBERS: dict[str, RowLoss] = {
    "mse": lambda output, target: (output - target)[:, 0] ** 2,
    "l1": lambda output, target: jnp.abs(output - target)[:, 0],
    "huber": lambda output, target: optax.huber_loss(output, target)[:, 0],
    "gaussian": _gaussian,
}
LOSSES = tuple(_FOR_CLASSES | _FOR_NUMBERS)


def losses_for(classes: Sized) -> tuple[str, ...]:
    """The losses that suit the data, the usual one first."""
    return tuple(_FOR_CLASSES if len(classes) else _FOR_NUMBERS)


def class_scores(output: jax.Array) -> jax.Array:
    return output * jnp.array([-0.5, 0.5]) if output.shape[1] == 1 else output


def row_losses(model: Model, output: jax.Array, target: jax.Array) -> jax.Array:
    if model.classes == 2 and model.loss == "cross_entropy":
        return jax.nn.softplus(output[:, 0]) - target[:, 1] * output[:, 0]
    if model.classes:
        return _FOR_CLASSES[model.loss](class_scores(output), target)
    return _FOR_NUMBERS[model.loss](output, target)


def in_units(model: Model, output: jax.Array, target: jax.Array, unit: jax.Array) -> tuple[jax.Array, jax.Array]:
    """A regression's output and target, rescaled so that runs standardised on different rows can be compared."""
    if model.classes:
        return output, target
    return jnp.hstack([output[:, :1] * unit, output[:, 1:] + 2 * jnp.log(unit)]), target * unit


def data_loss(model: Model, weights: jax.Array, inputs: jax.Array, target: jax.Array, counted: jax.Array) -> jax.Array:
    """The loss as a function of the weights alone: no penalty, no noise, and these rows' own batch statistics."""
    return mean_of(row_losses(model, model.forward(weights, inputs, counted=counted).output, target), counted)


def pooled(model: Model, outputs: jax.Array, shares: jax.Array) -> jax.Array:
    """One output from several. Classes pool their probabilities; hinge scores and numbers are averaged."""
    if not model.classes or "hinge" in model.loss:
        return jnp.tensordot(shares, outputs, 1)
    logs = jax.nn.logsumexp(jax.nn.log_softmax(jax.vmap(class_scores)(outputs)), axis=0, b=shares[:, None, None])
    return logs[:, 1:] - logs[:, :1] if model.classes == 2 else logs
