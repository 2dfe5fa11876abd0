"""The regularisers, one record each. To add one, append its record to `REGULARISERS`.

A strength is an argument of the compiled program, so turning a regulariser on compiles nothing. Each effect
must therefore change nothing at a strength of zero.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from talweg.core.options import Option, choice, toggle
from talweg.core.tracing import xp
from talweg.optimizers.base import Values, branch
from talweg.problems.network import augmentations, early_stopping, perturbations, snapshots
from talweg.problems.network.model import Model
from talweg.problems.network.perturbations import Batch, Context, WeightNoise
from talweg.problems.network.seeding import mixup_shares

if TYPE_CHECKING:
    from talweg.problems.network.plan import Plan


class Requirement(NamedTuple):
    # Completes "this needs ...".
    what: str
    is_met: Callable[["Plan"], Any]


class Stopping(NamedTuple):
    """Ends a run by its loss on rows that it does not train on."""

    # How many of this many rows it holds out.
    held_out: Callable[[Values, Any], Any]
    # Given each checkpoint's step and that loss: whether to stop there, and the checkpoint to go back to.
    stops: Callable[[Values, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


class Copies(NamedTuple):
    """Earlier states of a run's one network, which answer in its place. They widen its checkpoints."""

    number: int
    # The copies after a step: (values, copies, network, step).
    kept: Callable[[Values, jax.Array, jax.Array, jax.Array], jax.Array]
    # Which of them answer at a step, and the further options that this reads. If none does, the network itself does.
    answering: Callable[[Values, jax.Array], jax.Array]
    reads: tuple[str, ...]


@dataclass(frozen=True)
class Regulariser:
    # Its strength or switch, which is zero when it is off, and any further options.
    option: Option
    settings: tuple[Option, ...] = ()
    needs: Requirement | None = None
    # The scene sets it for all runs, so a run's card does not offer it.
    scene_wide: bool = False

    # Its effects on a step. Each takes the strength first, then what it acts on.
    image: Callable[[Any, Batch, Context], Batch] | None = None
    batch: Callable[[Any, Batch, Context], Batch] | None = None
    weights: Callable[[Any, WeightNoise, Context], WeightNoise] | None = None
    target: Callable[[Any, jax.Array], jax.Array] | None = None
    # Each weight's term in the loss. Biases and gains are left out.
    penalty: Callable[[Any, jax.Array], jax.Array] | None = None
    # Applied to each weight matrix after the step.
    constraint: Callable[[Any, jax.Array], jax.Array] | None = None
    # A number for each step, drawn beforehand by NumPy: (seed, strength, steps).
    per_step: Callable[[int, float, int], np.ndarray] | None = None
    # Whether its `batch` or `weights` effect stays on in Monte Carlo prediction.
    monte_carlo: bool = False

    # Its effects in testing: on images, and the number of noisy passes that make one answer.
    tested_image: Callable[[jax.Array], jax.Array] | None = None
    passes: int = 0
    copies: Copies | None = None
    stopping: Stopping | None = None

    @property
    def name(self) -> str:
        return self.option.name

    @property
    def changes_the_step(self) -> bool:
        return any((self.image, self.batch, self.weights, self.target, self.penalty, self.constraint))

    @property
    def changes_the_answer(self) -> bool:
        return any((self.monte_carlo, self.tested_image, self.passes, self.copies))


def _strength(name: str, label: str, help: str, group: str, low: float, high: float) -> Option:
    return Option(name, label, 0.0, f"{help} 0 is off.", range=(low, high), scale="log", limits=(0, 1e6), group=group)


def _probability(name: str, label: str, help: str, group: str = "Dropout") -> Option:
    return Option(name, label, 0.0, help, range=(0, 0.9), limits=(0, 0.99), group=group)


IMAGES = "Images"
_PIXELS = Requirement("images, given as pixels", lambda plan: bool(plan.config.pixels))
MONTE_CARLO_PASSES = 16

# Effects are applied, and draw their random numbers, in this order. Changing it changes saved scenes' results.
REGULARISERS = (
    Regulariser(
        _strength("l1", "L1", "Adds λ Σ|w| to the loss, biases aside.", "Penalties", 1e-6, 0.1),
        # JAX gives |w| a slope of 1 at zero. Written as w sign(w), it has none.
        penalty=lambda strength, w: strength * jnp.sign(w) * w,
    ),
    Regulariser(
        _strength("l2", "L2", "Adds ½ λ Σw² to the loss, biases aside.", "Penalties", 1e-6, 1),
        penalty=lambda strength, w: strength / 2 * w * w,
    ),
    Regulariser(
        _strength("max_norm", "Max-norm", "The longest that a unit's incoming weights may be.", "Penalties", 0.1, 10),
        constraint=lambda longest, matrix: matrix * jnp.minimum(1, longest / jnp.linalg.norm(matrix, axis=0)),
    ),
    Regulariser(
        Option("flip", "Flip", 0.0, "The chance that an image is mirrored, left to right.", group=IMAGES),
        needs=_PIXELS,
        image=perturbations.on_images(lambda chance, images, at: augmentations.flipped(chance, images, at.rng)),
    ),
    Regulariser(
        Option("jitter", "Colour jitter", 0.0, "How far brightness, contrast and saturation vary.", group=IMAGES),
        needs=_PIXELS,
        image=perturbations.on_images(
            lambda most, images, at: augmentations.jittered(most, images, at.rng, at.values["blank"])
        ),
    ),
    Regulariser(
        Option(
            "cutmix",
            "CutMix",
            0.0,
            "The chance that a square of another image is pasted in. The labels mix by area.",
            group=IMAGES,
        ),
        needs=_PIXELS,
        image=perturbations.cutmix,
    ),
    Regulariser(
        Option("cutout", "Cutout", 0.0, "Greys out a square whose side is this share of the image's.", group=IMAGES),
        needs=_PIXELS,
        image=perturbations.on_images(
            lambda share, images, at: jnp.where(augmentations.boxes(share, images, at.rng), 0, images)
        ),
    ),
    Regulariser(
        toggle(
            "fractional_pooling",
            "Fractional max pooling",
            False,
            "Pools the pixels over windows that are placed at random, and in testing evenly.",
            IMAGES,
        ),
        needs=_PIXELS,
        image=perturbations.on_images(perturbations.pool),
        tested_image=perturbations.pooled_evenly,
    ),
    Regulariser(
        Option("shift", "Shift", 0.0, "The chance that an image moves by up to a pixel.", group=IMAGES),
        needs=_PIXELS,
        batch=perturbations.on_images(
            lambda chance, images, at: augmentations.shifted(chance, images, at.rng, at.values["blank"])
        ),
    ),
    Regulariser(
        _strength("mixup", "Mixup", "Blends pairs of rows, by a share from Beta(α, α).", "Noise", 0.05, 4),
        batch=perturbations.mixup,
        per_step=mixup_shares,
    ),
    Regulariser(
        _strength(
            "input_noise", "Input noise", "The spread of normal noise on the standardised inputs.", "Noise", 0.01, 2
        ),
        batch=perturbations.input_noise,
    ),
    Regulariser(
        _probability("dropout", "Hidden drop probability", "Drops hidden units, and scales up the rest."),
        batch=perturbations.drop_units,
        monte_carlo=True,
    ),
    Regulariser(
        _probability(
            "stochastic_depth", "Layer drop probability", "Stochastic depth: skips layers. Needs residual layers."
        ),
        needs=Requirement("residual connections", lambda plan: plan.config.model.residual),
        batch=perturbations.drop_layers,
        monte_carlo=True,
    ),
    Regulariser(
        _probability("input_dropout", "Input drop probability", "Drops inputs, and scales up the rest."),
        batch=perturbations.drop_inputs,
        monte_carlo=True,
    ),
    Regulariser(
        _probability(
            "drop_connect", "Weight drop probability", "DropConnect: drops weights, the same for a whole batch."
        ),
        weights=perturbations.drop_weights,
        monte_carlo=True,
    ),
    Regulariser(
        _strength("weight_noise", "Weight noise", "The spread of normal noise on the weights.", "Noise", 1e-3, 1),
        weights=perturbations.weight_noise,
    ),
    Regulariser(Option("gradient_noise", "Gradient noise", 0.0), scene_wide=True, weights=perturbations.gradient_noise),
    Regulariser(
        _probability(
            "label_smoothing", "Label smoothing", "The share of each label that is spread over all classes.", "Noise"
        ),
        needs=Requirement("classes", lambda plan: plan.config.model.classes),
        target=lambda share, target: optax.smooth_labels(target, share),
    ),
    Regulariser(
        choice(
            "dropout_test",
            "At test time",
            ("weight_scaling", "monte_carlo"),
            f"One pass with nothing dropped, or the mean of {MONTE_CARLO_PASSES} passes that drop as in training.",
            "Dropout",
        ),
        passes=MONTE_CARLO_PASSES,
    ),
    Regulariser(
        early_stopping.SWITCH,
        early_stopping.SETTINGS,
        needs=Requirement("at least 2 training rows", lambda plan: plan.values["validation_end"] >= 2),
        stopping=Stopping(early_stopping.held_out, early_stopping.stops),
    ),
    Regulariser(
        snapshots.SWITCH,
        needs=Requirement("a run with one member", lambda plan: plan.config.ensemble == 1),
        copies=Copies(snapshots.COUNT, snapshots.kept, snapshots.answering, reads=("period",)),
    ),
)
STOPPING = {each.name: each.stopping for each in REGULARISERS if each.stopping}
COPIES = {each.name: each.copies for each in REGULARISERS if each.copies}
# The options that a prediction reads.
OF_THE_ANSWER = {each.name for each in REGULARISERS if each.changes_the_answer}.union(
    *(copies.reads for copies in COPIES.values())
)

_GROUPS = ("Penalties", "Dropout", "Noise", IMAGES, "Stopping", "Averaging")
# What a run's card offers, in the order of its headings.
OPTIONS = tuple(
    sorted(
        (option for each in REGULARISERS if not each.scene_wide for option in (each.option, *each.settings)),
        key=lambda option: _GROUPS.index(option.group),
    )
)


def _if_any_on(effects: Mapping[str, Callable[..., Any]], plain: Any, at: Context) -> Any:
    """Apply the effects in turn. If all are off, no random numbers are computed."""

    def applied() -> Any:
        result = plain
        for name, effect in effects.items():
            result = effect(at.values[name], result, at)
        return result

    return branch(any_on(at.values, effects), applied, lambda: plain)


def augmented(inputs: jax.Array, target: jax.Array, at: Context) -> tuple[jax.Array, jax.Array]:
    """What is done to images before any other effect."""
    if not at.pixels:
        return inputs, target
    effects = {each.name: each.image for each in REGULARISERS if each.image}
    return _if_any_on(effects, Batch.plain(at.model, inputs, target), at)[:2]


def as_tested(values: Values, pixels: tuple[int, ...], inputs: jax.Array) -> jax.Array:
    def changed(change: Callable[[jax.Array], jax.Array], strength: Any, inputs: jax.Array) -> jax.Array:
        def applied() -> jax.Array:
            return perturbations.with_images(inputs, change(perturbations.images_in(inputs, pixels)))

        return branch(strength, applied, lambda: inputs)

    for each in REGULARISERS:
        inputs = changed(each.tested_image, values[each.name], inputs) if pixels and each.tested_image else inputs
    return inputs


def any_on(values: Mapping[str, Any], names: Iterable[str]) -> Any:
    """For `branch` and `is_off`: zero if all of them are off."""
    return sum(values[name] for name in names)


def noisy_batch(inputs: jax.Array, target: jax.Array, at: Context, testing: bool = False) -> Batch:
    effects = {each.name: each.batch for each in REGULARISERS if each.batch and (each.monte_carlo or not testing)}
    return _if_any_on(effects, Batch.plain(at.model, inputs, target), at)


def weight_noise(at: Context, testing: bool = False) -> WeightNoise:
    effects = {each.name: each.weights for each in REGULARISERS if each.weights and (each.monte_carlo or not testing)}
    return _if_any_on(effects, WeightNoise.none(at.model), at)


def training_target(values: Values, target: jax.Array) -> jax.Array:
    for each in REGULARISERS:
        target = each.target(values[each.name], target) if each.target else target
    return target


def penalty(model: Model, values: Values, weights: jax.Array) -> jax.Array:
    terms = sum(each.penalty(values[each.name], weights) for each in REGULARISERS if each.penalty)
    return jnp.sum(model.is_connection() * terms)


def constrained(model: Model, values: Values, weights: jax.Array) -> jax.Array:
    def within(constraint: Callable[..., jax.Array], strength: Any, weights: jax.Array) -> jax.Array:
        def projected() -> jax.Array:
            return model.join(
                [{**layer, "weight": constraint(strength, layer["weight"])} for layer in model.split(weights)]
            )

        return branch(strength, projected, lambda: weights)

    for each in REGULARISERS:
        weights = within(each.constraint, values[each.name], weights) if each.constraint else weights
    return weights


def per_step_draws(values: Mapping[str, float], seed: int, steps: int) -> dict[str, np.ndarray]:
    """For each regulariser with a `per_step`, its number at every step of the run."""
    return {
        each.name: branch(
            values[each.name], partial(each.per_step, seed, values[each.name], steps), lambda: xp.zeros(steps)
        )
        for each in REGULARISERS
        if each.per_step
    }
