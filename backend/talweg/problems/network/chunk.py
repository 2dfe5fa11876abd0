"""The program that trains a run for a chunk of steps. It pauses at given steps, its stops, to measure the run."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from talweg.core.seam import replaceable
from talweg.optimizers import OPTIMIZERS
from talweg.problems.network import excerpt
from talweg.problems.network.classics import CLASSICS
from talweg.problems.network.compiling import CALL_WORK, compile_float32, floats, integers
from talweg.problems.network.ensemble import member_series, trainer_of
from talweg.problems.network.model import Model
from talweg.problems.network.padding import Form, PaddedForm, form_of
from talweg.problems.network.plan import Plan, TrainingConfig
from talweg.problems.network.regularisers import REGULARISERS
from talweg.problems.network.trainer import REACHED, SERIES, Carry, RunInputs

# These leave alone a weight that is zero and has no gradient, and read neither the count nor the layout of the weights.
_ALLOW_PADDING = (
    CLASSICS,
    *(OPTIMIZERS[name] for name in ("nesterov", "adamw", "nadam", "radam", "lion", "schedule_free", "prodigy", "sam")),
)
# Padding may add this much to a run, which takes a fraction of the time of a compile.
_PADDING_WORK = 10 * CALL_WORK


@replaceable
def training_form(plan: Plan) -> Form:
    config, form = plan.config, form_of(plan.config.model)
    added = plan.values["steps"] * (config._replace(model=form.model).step_work - config.step_work)
    return form if config.optimizer in _ALLOW_PADDING and added <= _PADDING_WORK else Form(config.model)


def excerpt_columns(config: TrainingConfig) -> slice:
    return slice(len(SERIES), len(SERIES) + excerpt.step_size(config.model, config.images))


def row_size(config: TrainingConfig) -> int:
    """A checkpoint's row holds the `SERIES`, an excerpt of the step that led to it, and any `member_series`."""
    return excerpt_columns(config).stop + len(member_series(config))


def trimmed_rows(config: TrainingConfig, form: Form, rows: np.ndarray) -> np.ndarray:
    """Rows that were measured in that form, without the padding."""
    if not isinstance(form, PaddedForm):
        return rows
    # In the excerpt of ones, padding is zero, and a root mean square shows how far the padding has diluted it.
    model, ones = form.model, form.model.is_own().astype(np.float32)
    units = np.append(np.ones(model.inputs), np.arange(model.hidden[0]) < model.widths[:, None])
    marks = np.ones(rows.shape[1], np.float32)
    marks[excerpt_columns(config)] = excerpt.of_step(model, config.images, ones, excerpt.LastStep(ones, ones, units))
    return rows[:, marks > 0] / marks[marks > 0]


def capacity(config: TrainingConfig) -> tuple[int, int]:
    """The most steps and the most stops in a chunk."""
    measuring = config.passes * config.rows * config.model.size // 3
    stops = min(64, CALL_WORK // measuring, 2**21 // config.checkpoint_bytes)
    return int(np.clip(CALL_WORK // config.step_work, 1, 512)), max(2, stops)


def chunk_function(config: TrainingConfig, most_stops: int) -> Callable[..., Any]:
    """(model, given, carry, stops, each step's rows, each step's `per_step` draws) -> (carry, series, checkpoints).

    `stops` holds the number of stops, the steps already taken, and then the step of each stop.
    """

    def chunk(model: Model, given: RunInputs, carry: Carry, stops: jax.Array, rows: jax.Array, draws: Any) -> Any:
        trainer, first = trainer_of(config._replace(model=model), given), stops[1]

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

    return chunk


def chunk_examples(config: TrainingConfig, most_steps: int, stops_size: int) -> tuple[Any, ...]:
    model = config.model
    inputs, target = floats(config.rows, model.inputs), floats(config.rows, model.classes or 1)
    members, truth = config.for_each_member, floats(config.rows, 1) if config.ensemble > 1 else None
    given = RunInputs(floats(len(config.free)), np.uint32(0), floats(*members, model.size), inputs, target, truth)
    with jax.enable_x64(False):
        carry = jax.eval_shape(lambda given: trainer_of(config, given).begin(), given)
    draws = {each.name: floats(most_steps) for each in REGULARISERS if each.per_step}
    draws |= {REACHED: floats(most_steps, model.size)} if config.optimizer.follows else {}
    return model, given, carry, integers(stops_size), integers(most_steps, *members, config.batch), draws


def blank(carry: Carry) -> Carry:
    return jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), carry)


@replaceable
def chunk_program(config: TrainingConfig) -> tuple[Callable[..., Any], Carry]:
    """The compiled `chunk_function`, and the carry that begins a run."""
    most_steps, most_stops = capacity(config)
    examples = chunk_examples(config, most_steps, 2 + most_stops)
    return compile_float32(chunk_function(config, most_stops), *examples), blank(examples[2])
