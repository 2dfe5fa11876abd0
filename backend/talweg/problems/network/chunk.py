"""The program that trains a run for a chunk of steps. It pauses at given steps, its stops, to measure the run."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from talweg.optimizers.base import branch
from talweg.optimizers.stepping import State, Stepper
from talweg.problems.network import excerpt, noise, regularisers
from talweg.problems.network.compiling import CALL_WORK, compile_float32, floats, integers
from talweg.problems.network.datasets import IMAGE_SIDE
from talweg.problems.network.excerpt import LastStep
from talweg.problems.network.losses import class_scores, in_units, row_losses
from talweg.problems.network.model import NORM_MOMENTUM, mean_of
from talweg.problems.network.noise import CounterRng
from talweg.problems.network.plan import SNAPSHOTS, Plan, TrainingConfig
from talweg.problems.network.prediction import predict, values_of
from talweg.problems.network.regularisers import REGULARISERS, Batch, Context, WeightNoise

SERIES = ("loss", "test_loss", "validation_loss", "accuracy", "test_accuracy", "gradient_norm", "lr", "evaluations")


class RunInputs(NamedTuple):
    """What stays the same over a run."""

    numbers: Any
    seed: Any
    start: Any
    inputs: Any
    target: Any


def run_inputs(plan: Plan) -> RunInputs:
    return RunInputs(*plan.arguments(plan.config), plan.start, plan.data.inputs, plan.data.target)


class Carry(NamedTuple):
    """What one step hands to the next."""

    state: State
    # Batch normalisation's running statistics.
    statistics: jax.Array
    snapshots: jax.Array
    # The gradient of the last step.
    gradient: jax.Array
    last: LastStep


def row_size(config: TrainingConfig) -> int:
    """A checkpoint's row of measurements holds the `SERIES`, and then an excerpt of the step that led to it."""
    return len(SERIES) + excerpt.step_size(config.model, config.images)


def capacity(config: TrainingConfig) -> tuple[int, int]:
    """The most steps and the most stops in a chunk."""
    measuring = config.passes * config.rows * config.model.size // 3
    stops = min(64, CALL_WORK // measuring, 2**21 // config.checkpoint_bytes)
    return int(np.clip(CALL_WORK // config.step_work, 1, 512)), max(2, stops)


class Trainer:
    """One run, inside a program."""

    def __init__(self, config: TrainingConfig, given: RunInputs) -> None:
        self.config, self.model, self.given = config, config.model, given
        self.values = values_of(config, given.numbers)
        self.stepper = Stepper(config.optimizer, self.values)
        # The batch is padded to a compiled size. These of its rows are real.
        self.counted = jnp.arange(config.batch) < self.values["batch_size"]

    def begin(self) -> Carry:
        start, statistics = self.given.start, jnp.asarray(self.model.first_statistics)
        snapshots = jnp.tile(jnp.append(start, statistics), (self.config.members - 1, 1))
        return Carry(self.stepper.init(start), statistics, snapshots, jnp.zeros_like(start), LastStep.none(self.model))

    def step(self, carry: Carry, done: jax.Array, rows: jax.Array, drawn: dict[str, jax.Array]) -> Carry:
        model, values, seed = self.model, self.values, self.given.seed
        inputs, target = (
            array.at[rows].get(mode="promise_in_bounds") for array in (self.given.inputs, self.given.target)
        )
        all_rows, image_side = (self.given.inputs, self.given.target), IMAGE_SIDE * self.config.images

        def context(stream: int) -> Context:
            return Context(model, values, CounterRng(seed, done, stream), all_rows, image_side, drawn)

        batch = regularisers.noisy_batch(inputs, target, context(noise.ROWS))
        added = regularisers.weight_noise(context(noise.WEIGHTS))
        state, report = self.stepper.step(
            carry.state,
            done.astype(jnp.float32),
            partial(self._objective, batch, added),
            CounterRng(seed, done, noise.OPTIMIZER).normal(model.size),
            partial(regularisers.constrained, model, values),
        )
        # The running variance is the unbiased one.
        unbiased = report.aux * (1 + model.first_statistics / jnp.maximum(1, values["batch_size"] - 1))
        statistics = optax.incremental_update(unbiased, carry.statistics, NORM_MOMENTUM)
        snapshots = carry.snapshots
        if len(snapshots):
            cycle, place = jnp.divmod(done + 1, values["period"].astype(int))
            slot = (cycle - 1) % SNAPSHOTS
            member = jnp.append(self.stepper.position(state), statistics)
            snapshots = snapshots.at[slot].set(jnp.where(place == 0, member, snapshots[slot]))
        update = self.stepper.position(state) - self.stepper.position(carry.state)
        inputs_kept = (batch.inputs[0] != 0) | (values["input_dropout"] == 0)
        last = LastStep(update, added.factor, jnp.concatenate([inputs_kept, *model.kept_units(batch.masks)]))
        return Carry(state, statistics, snapshots, report.gradient, last)

    def _objective(self, batch: Batch, added: WeightNoise, weights: jax.Array) -> tuple[jax.Array, jax.Array]:
        model, values = self.model, self.values
        used = weights * added.factor + added.offset
        output, statistics, _ = model.forward(used, batch.inputs, counted=self.counted, masks=batch.masks)
        loss = mean_of(row_losses(model, output, regularisers.training_target(values, batch.target)), self.counted)
        return loss + regularisers.penalty(model, values, weights) + jnp.sum(added.gradient * weights), statistics

    def measure(self, carry: Carry, done: jax.Array) -> tuple[jax.Array, jax.Array]:
        """The row of measurements, and the checkpoint."""
        model, values, given, state = self.model, self.values, self.given, carry.state
        row = jnp.arange(self.config.rows)
        train = row < values["train_end"]
        validation = ~train & (row < values["validation_end"])
        test = (row >= values["test_begin"]) & (row < values["test_end"])
        weights = branch(values["average"], lambda: state.average, lambda: self.stepper.position(state))
        # No batch ever passed through averaged weights, so their statistics are taken afresh.
        statistics = branch(
            self.config.optimizer.answer is not None or values["average"],
            lambda: model.forward(weights, given.inputs, counted=train).statistics,
            lambda: carry.statistics,
        )
        checkpoint = jnp.vstack([jnp.append(weights, statistics), carry.snapshots])
        output = predict(self.config, values, given.seed, checkpoint, done, given.inputs)
        losses = row_losses(model, *in_units(model, output, given.target, values["target_unit"]))
        right = jnp.full(len(row), jnp.nan)
        if model.classes:
            right = (class_scores(output).argmax(axis=1) == given.target.argmax(axis=1)) * 1.0
        series = (
            *(mean_of(losses, split) for split in (train, test, validation)),
            *(mean_of(right, split) for split in (train, test)),
            jnp.linalg.norm(carry.gradient),
            self.stepper.values_at(jnp.maximum(done - 1, 0).astype(jnp.float32))["lr"],
            state.evaluations,
        )
        of_step = excerpt.of_step(model, self.config.images, carry.gradient, carry.last)
        return jnp.append(jnp.stack(series), of_step), checkpoint


def chunk_program(config: TrainingConfig) -> tuple[Callable[..., Any], Any]:
    """The program, and the shapes of its carry.

    It takes (given, carry, stops, each step's rows, each step's `per_step` draws), where `stops` holds the number
    of stops, the steps already taken, and then the step of each stop. It gives (carry, series, checkpoints).
    """
    most_steps, most_stops = capacity(config)
    model = config.model

    def chunk(given: RunInputs, carry: Carry, stops: jax.Array, rows: jax.Array, draws: Any) -> Any:
        trainer, first = Trainer(config, given), stops[1]

        def step(done: jax.Array, carry: Carry) -> Carry:
            return trainer.step(
                carry, done, rows[done - first], {name: each[done - first] for name, each in draws.items()}
            )

        def to_stop(index: jax.Array, so_far: Any) -> Any:
            carry, series, checkpoints = so_far
            carry = jax.lax.fori_loop(stops[index + 1], stops[index + 2], step, carry)
            measured, checkpoint = trainer.measure(carry, stops[index + 2])
            return carry, series.at[index].set(measured), checkpoints.at[index].set(checkpoint)

        carry = optax.tree.where(first == 0, trainer.begin(), carry)
        checkpoints = jnp.zeros((most_stops, *config.checkpoint_shape))
        return jax.lax.fori_loop(0, stops[0], to_stop, (carry, jnp.zeros((most_stops, row_size(config))), checkpoints))

    inputs, target = floats(config.rows, model.inputs), floats(config.rows, model.classes or 1)
    given = RunInputs(floats(len(config.free)), np.uint32(0), floats(model.size), inputs, target)
    with jax.enable_x64(False):
        carry = jax.eval_shape(lambda given: Trainer(config, given).begin(), given)
    draws = {each.name: floats(most_steps) for each in REGULARISERS if each.per_step}
    examples = (given, carry, integers(2 + most_stops), integers(most_steps, config.batch), draws)
    return compile_float32(chunk, *examples), carry
