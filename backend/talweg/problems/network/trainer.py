"""One network inside a program: its step, and what is measured of it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from talweg.core.xla import stackable_product
from talweg.optimizers.base import branch
from talweg.optimizers.stepping import State, Stepper
from talweg.problems.network import excerpt, noise, regularisers
from talweg.problems.network.data import padded
from talweg.problems.network.excerpt import LastStep
from talweg.problems.network.losses import class_scores, in_units, row_losses
from talweg.problems.network.model import NORM_MOMENTUM, mean_of
from talweg.problems.network.noise import CounterRng
from talweg.problems.network.perturbations import Batch, Context, WeightNoise
from talweg.problems.network.plan import Plan, TrainingConfig
from talweg.problems.network.prediction import predict, values_of

SERIES = ("loss", "test_loss", "validation_loss", "accuracy", "test_accuracy", "gradient_norm", "lr", "evaluations")

# Among a step's draws: the weights that an optimizer in Python has reached.
REACHED = "reached"

OfRows = Callable[[jax.Array], jax.Array]


class RunInputs(NamedTuple):
    """What stays the same over a run."""

    numbers: Any
    seed: Any
    start: Any
    inputs: Any
    target: Any
    # For an ensemble: the mean target at each row's inputs, or NaN if that is not known.
    truth: Any = None


def run_inputs(plan: Plan) -> RunInputs:
    config, data = plan.config, plan.data
    given = RunInputs(*plan.arguments(config), plan.start, data.inputs, data.target)
    if config.ensemble == 1:
        return given
    truth = np.full((config.rows, 1), np.nan, np.float32)
    if data.rows.truth:
        truth = padded(data.target_scaling(data.rows.truth(data.raw_inputs))[:, None].astype(np.float32), config.rows)
    return given._replace(start=plan.starts, truth=truth)


class Carry(NamedTuple):
    """What one step hands to the next."""

    state: State
    # Batch normalisation's running statistics.
    statistics: jax.Array
    # Of each regulariser that keeps some.
    copies: tuple[jax.Array, ...]
    # The gradient of the last step.
    gradient: jax.Array
    last: LastStep


class Trainer:
    """One network, inside a program. A member of an ensemble has its own `order` of rows, and perhaps `values`."""

    def __init__(
        self, config: TrainingConfig, given: RunInputs, order: OfRows = lambda rows: rows, **values: Any
    ) -> None:
        self.config, self.model, self.given, self.order = config, config.model, given, order
        self.values = {**values_of(config, given.numbers), **values}
        row = jnp.arange(config.rows)
        self.train = row < self.values["train_end"]
        self.validation = ~self.train & (row < self.values["validation_end"])
        self.test = (row >= self.values["test_begin"]) & (row < self.values["test_end"])
        self.stepper = Stepper(config.optimizer, self.values)
        # The batch is padded to a compiled size. These of its rows are real.
        self.counted = jnp.arange(config.batch) < self.values["batch_size"]

    def begin(self) -> Carry:
        start, statistics = self.given.start, jnp.asarray(self.model.first_statistics)
        network = jnp.append(start, statistics)
        copies = tuple(jnp.tile(network, (each.number, 1)) for each in self.config.copies.values())
        return Carry(self.stepper.init(start), statistics, copies, jnp.zeros_like(start), LastStep.none(self.model))

    def _rows(self, places: jax.Array) -> tuple[jax.Array, jax.Array]:
        rows = self.order(places)
        inputs, target = (
            each.at[rows].get(mode="promise_in_bounds") for each in (self.given.inputs, self.given.target)
        )
        return inputs, target

    def step(
        self, carry: Carry, done: jax.Array, rows: jax.Array, drawn: dict[str, jax.Array], base: OfRows | None = None
    ) -> Carry:
        """The network's output is added to the `base` at its inputs."""
        model, values, seed = self.model, self.values, self.given.seed

        def context(stream: int, seed: jax.Array = seed) -> Context:
            return Context(model, values, CounterRng(seed, done, stream), self._rows, self.config.pixels, drawn)

        inputs, target = regularisers.augmented(*self._rows(rows), context(noise.ROWS, ~seed))
        batch = regularisers.noisy_batch(inputs, target, context(noise.ROWS))
        added = regularisers.weight_noise(context(noise.WEIGHTS))
        state, report = self.stepper.step(
            carry.state,
            done.astype(jnp.float32),
            partial(self._objective, batch, added, base(batch.inputs) if base else None),
            drawn[REACHED] if REACHED in drawn else CounterRng(seed, done, noise.OPTIMIZER).normal(model.size),
            partial(self.constrained, self.stepper.position(carry.state)),
        )
        # The running variance is the unbiased one.
        unbiased = report.aux * (1 + model.first_statistics / jnp.maximum(1, values["batch_size"] - 1))
        statistics = optax.incremental_update(unbiased, carry.statistics, NORM_MOMENTUM)
        copies = tuple(
            each.kept(values, held, jnp.append(self.stepper.position(state), statistics), done + 1)
            for each, held in zip(self.config.copies.values(), carry.copies, strict=True)
        )
        update = self.stepper.position(state) - self.stepper.position(carry.state)
        inputs_kept = (batch.inputs[0] != 0) | (values["input_dropout"] == 0)
        last = LastStep(
            update, added.factor, jnp.concatenate([inputs_kept, *model.kept_units(batch.masks)], dtype=float)
        )
        return Carry(state, statistics, copies, report.gradient, last)

    @property
    def _is_held(self) -> jax.Array:
        """For each parameter, whether it is in one of the layers to freeze."""
        depth = len(self.model.hidden) - self.model.padding_layers()
        return jnp.minimum(self.values["freeze"], depth) > self.model.depths()

    def constrained(self, before: jax.Array, weights: jax.Array) -> jax.Array:
        weights = regularisers.constrained(self.model, self.values, weights)
        return jnp.where(self._is_held, before + self.values["freeze_rate"] * (weights - before), weights)

    def _objective(
        self, batch: Batch, added: WeightNoise, base: jax.Array | None, weights: jax.Array
    ) -> tuple[jax.Array, jax.Array]:
        model, values = self.model, self.values
        weights = jnp.where(self._is_held & (values["freeze_rate"] == 0), jax.lax.stop_gradient(weights), weights)
        used = weights * added.factor + added.offset
        product = stackable_product if self.config.ensemble > 1 else jnp.matmul
        output, statistics, _ = model.forward(
            used, batch.inputs, counted=self.counted, masks=batch.masks, product=product
        )
        output = output if base is None else base + output
        loss = mean_of(row_losses(model, output, regularisers.training_target(values, batch.target)), self.counted)
        return loss + regularisers.penalty(model, values, weights) + jnp.sum(added.gradient * weights), statistics

    def checkpoint(self, carry: Carry) -> jax.Array:
        model, values, state = self.model, self.values, carry.state
        weights = branch(values["average"], lambda: state.average, lambda: self.stepper.position(state))
        # No batch ever passed through averaged weights, so their statistics are taken afresh.
        statistics = branch(
            self.config.optimizer.answer is not None or values["average"],
            lambda: model.forward(weights, self.given.inputs, counted=self.train).statistics,
            lambda: carry.statistics,
        )
        return jnp.vstack([jnp.append(weights, statistics), *carry.copies])

    def scores(self, output: jax.Array) -> tuple[jax.Array, jax.Array]:
        """For each row of the data: the loss, and 1 if the class is right."""
        model, target = self.model, self.given.target
        losses = row_losses(model, *in_units(model, output, target, self.values["target_unit"]))
        if not model.classes:
            return losses, jnp.full_like(losses, jnp.nan)
        return losses, (class_scores(output).argmax(axis=1) == target.argmax(axis=1)) * 1.0

    def last_step(self, carry: Carry, done: jax.Array) -> tuple[jax.Array, jax.Array]:
        """The length of its gradient, and its rate."""
        values = self.stepper.values_at(jnp.maximum(done - 1, 0).astype(jnp.float32))
        return jnp.linalg.norm(carry.gradient), values["lr"]

    def row(self, output: jax.Array, carry: Carry, *of_step: jax.Array) -> jax.Array:
        """The `SERIES`, of which `of_step` are the last three, and then the excerpt."""
        losses, right = self.scores(output)
        series = (
            *(mean_of(losses, split) for split in (self.train, self.test, self.validation)),
            *(mean_of(right, split) for split in (self.train, self.test)),
            *of_step,
        )
        return jnp.append(
            jnp.stack(series), excerpt.of_step(self.model, self.config.images, carry.gradient, carry.last)
        )

    def measure(self, carry: Carry, done: jax.Array) -> tuple[jax.Array, jax.Array]:
        """The row of measurements, and the checkpoint."""
        checkpoint = self.checkpoint(carry)
        output = predict(self.config, self.values, self.given.seed, checkpoint, done, self.given.inputs)
        return self.row(output, carry, *self.last_step(carry, done), carry.state.evaluations), checkpoint
