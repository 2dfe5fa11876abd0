"""Inside one step of a run on a function. It is worked out as on a surface, and then laid in the plane on show."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.programs import compile_float64, program
from talweg.core.stream import SLOW, Work
from talweg.core.xla import as_one_kernel
from talweg.problems.function.inputs import Inputs, chunk_length
from talweg.problems.function.paths import chunk_program, python_programs, run_draws
from talweg.problems.function.runner import Runner, chunk_shapes, loss_in
from talweg.problems.function.sampling import flat_loss
from talweg.problems.problem import Program
from talweg.problems.subspace import Subspace
from talweg.problems.surface.following import draws_to_step
from talweg.problems.surface.inputs import PathConfig
from talweg.problems.surface.inside import WRITTEN, before_step, explained
from talweg.problems.surface.probes import Named, as_arrays, flattened
from talweg.scene import Run

_PLACES = ("point", "trials", "simplex")


def step_probe(config: PathConfig) -> Program:
    """(a run's numbers; its carry, the step's draws, and the plane's origin and axes) -> the step that comes next.

    A curve has no plane. Its step is laid out level, at the height of the ball.
    """
    loss, (numbers, (carry,), (_, draw)) = loss_in(config), chunk_shapes(config)
    kinds = {"from": "point", "step": "term", "g": "term"} | {part.name: part.kind for part in config.optimizer.parts}
    size = loss.dimension

    def inside(numbers: jax.Array, asked: jax.Array) -> Named:
        runner = Runner.unpack(config, numbers)
        arrays = explained(runner, asked[:carry], asked[carry : carry + draw], loss.split, flat_loss(loss, numbers))

        def in_plane(vectors: jax.Array, is_place: bool) -> jax.Array:
            if size == 1:
                return jnp.concatenate([vectors, jnp.full_like(vectors, is_place * arrays["levels"][0])], axis=-1)
            plane = asked[carry + draw :].reshape(3, size)
            return jnp.sum((vectors - is_place * plane[0])[..., None, :] * plane[1:], axis=-1)

        drawn = {name: kind in _PLACES for name, kind in kinds.items() if kind in ("term", *_PLACES)}
        written = {name: jnp.ravel(arrays[name])[:WRITTEN] for name in kinds}
        return flattened(arrays | written | {f"plane.{name}": in_plane(arrays[name], drawn[name]) for name in drawn})

    return Program(inside, (numbers, (carry + draw + 3 * size * (size != 1),)))


def _step_program(config: PathConfig) -> Callable[..., Named]:
    function, shapes = cast(Any, step_probe(config))
    return compile_float64(as_one_kernel(function), *map(np.zeros, shapes), options=loss_in(config).compiler_options)


def inside_step(inputs: Inputs, run: Run, done: int, plane: Subspace | None) -> Work[dict[str, np.ndarray]]:
    config = PathConfig.of(inputs.loss, run)
    numbers, place = inputs.numbers(*config.numbers(run)), divmod(done, chunk_length(inputs.loss))
    take_chunk, carry = yield from program(chunk_program, config)
    explain = yield from program(_step_program, config)
    if inputs.loss.cost > 1:
        yield SLOW
    in_python = yield from python_programs(inputs, run)
    draws = (yield from draws_to_step(in_python, done)) if in_python else run_draws(inputs, run)
    asked = yield from before_step(partial(take_chunk, numbers), carry, draws, *place)
    return as_arrays(explain(numbers, np.concatenate([asked, plane.origin, *plane.axes]) if plane else asked))
