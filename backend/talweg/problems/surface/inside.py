"""Inside one step of a run: its parts, the model that it believed, and the loss cut along it."""

import re
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, cast

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.programs import compile_float64, program
from talweg.core.stream import SLOW, Work
from talweg.core.xla import as_one_kernel
from talweg.optimizers.newton import Symmetric, to_flat_point
from talweg.optimizers.parts import Part, StepRecord, as_vector, length_of
from talweg.optimizers.searches import dot
from talweg.problems.problem import Program
from talweg.problems.runs import as_run
from talweg.problems.surface.curvature import Axes
from talweg.problems.surface.following import draws_to_step
from talweg.problems.surface.inputs import CHUNK, PathConfig, Setting, loss_of, scene_vector
from talweg.problems.surface.paths import chunk_program, device_draws, python_programs
from talweg.problems.surface.probes import Named, as_arrays, flattened
from talweg.problems.surface.runner import Runner, carry_size, resume
from talweg.scene import Run, Scene

# Where the loss is sampled along the step, as fractions of the length shown. Zero is among them.
_ALONG = np.linspace(-0.5, 1, 121)
# In steps. Beside a trial further out, the step itself would be too small to see.
_FARTHEST_TRIAL = 4.5
_CONIC_ANGLES = np.linspace(0, np.pi, 241)
# Of a longer vector, only the first numbers are written out.
WRITTEN = 3

FlatLoss = Callable[[jax.Array], jax.Array]


def _conic(model: Symmetric, point: jax.Array, g: jax.Array) -> Named:
    """The model's flat point, and its contour through `point`: an ellipse, or both arms of a hyperbola."""
    u, v = Axes.of(model).ellipse(_CONIC_ANGLES)
    bend = model[0] * u * u + 2 * model[1] * u * v + model[2] * v * v
    # Along each direction, the model is back at its level after this distance.
    distance = jnp.where(bend * jnp.roll(bend, 1) > 0, -2 * (g[0] * u + g[1] * v) / bend, jnp.nan)
    centre = point + to_flat_point(model, g)
    return {"conic_x": point[0] + distance * u, "conic_y": point[1] + distance * v, "centre": centre}


def _cut(loss: FlatLoss, extent: jax.Array, point: jax.Array, step: jax.Array, g: jax.Array, parts: Named) -> Named:
    """The loss along the step, far enough to show the bottom of its parabola and its trials, if those are near."""
    (level, gradient), length = jax.value_and_grad(loss)(point), length_of(step)
    heading = jnp.where(length > 0, step, jnp.where(length_of(gradient) > 0, -gradient, jnp.arange(step.size) == 0))
    heading /= length_of(heading)
    rise, bend = dot(gradient, heading), dot(jax.jvp(jax.grad(loss), [point], [heading])[1], heading)
    farthest = 0.25 / length_of(heading / extent)
    reach = jnp.maximum(1.4 * length, jnp.fmin(2 * jnp.abs(rise / bend), farthest))
    curves = {}
    if "trials" in parts:
        tried = jnp.sum((parts["trials"] - point) * heading, axis=1)
        reach = jnp.maximum(reach, 1.1 * jnp.max(jnp.where(tried < _FARTHEST_TRIAL * length, tried, 0)))
        curves = {"trials_along": tried, "trials_cut": jax.vmap(loss)(parts["trials"])}
    along = _ALONG * jnp.maximum(reach, 1e-6 * farthest)
    if "bound" in parts:
        curves["enough"] = level + parts["bound"] * rise * along
    if "model" in parts:
        curves["believed"] = level + dot(g, heading) * along + _believed_bend(parts, g, heading) * along**2 / 2
    return curves | {
        "along": along,
        "cut": jax.vmap(loss)(point + along[:, None] * heading),
        "tangent": level + rise * along,
        "parabola": level + rise * along + bend * along**2 / 2,
        "length": length,
        "levels": jnp.stack([level, loss(point + step)]),
    }


def _is_2x2(parts: Named) -> bool:
    return "model" in parts and parts["model"].size == 3


def _believed_bend(parts: Named, g: jax.Array, heading: jax.Array) -> jax.Array:
    """The model's curvature along the heading. Without its matrix, that is known only toward its flat point."""
    if _is_2x2(parts):
        (a, b, c), (u, v) = parts["model"], heading
        return a * u * u + 2 * b * u * v + c * v * v
    distance = dot(parts["flat"], heading)
    return jnp.where(jnp.abs(distance) > 0.999 * length_of(parts["flat"]), -dot(g, heading) / distance, jnp.nan)


def _cancellation(parts: tuple[Part, ...], values: Named, g: jax.Array, step: jax.Array) -> jax.Array:
    """The most by which the working magnifies a relative error in one of its numbers. It sets how many digits show."""

    def against(size: jax.Array, result: jax.Array) -> jax.Array:
        # Beside a move a thousand times as long, a coordinate's own digits no longer matter.
        return jnp.abs(size) / jnp.maximum(jnp.abs(result), 1e-3 * length_of(result))

    ratios = [against(values[part.name], step) for part in parts if part.kind == "term"]
    for part in parts:
        ratios += [jnp.abs(values[last] / values[part.name]) for last in re.findall(r"<(last_\w+)>", part.working)]
    if _is_2x2(values):
        (a, b, c), (u, v) = jnp.abs(values["model"]), jnp.abs(values["flat"])
        # Skeel's bound on the error of M⁻¹g: |M⁻¹| (|M| |M⁻¹g| + |g|).
        first, second = a * u + b * v + jnp.abs(g[0]), b * u + c * v + jnp.abs(g[1])
        determinant = values["model"][0] * values["model"][2] - b * b
        ratios.append(
            against(jnp.stack([c * first + b * second, b * first + a * second]) / determinant, values["flat"])
        )
    return reduce(jnp.maximum, [jnp.where(ratio < jnp.inf, ratio, 1).max() for ratio in ratios], jnp.ones(()))


def step_size(config: PathConfig) -> int:
    with jax.enable_x64(True):
        return carry_size(config) + 4 + config.loss_function.rows


def explained(runner: Runner, carry: jax.Array, draw: jax.Array, shaped: Callable[..., Any], loss: FlatLoss) -> Named:
    """The step that follows a carry, in any dimension. `shaped` gives a flat vector the parameters' form."""
    (state, stats), stepper = resume(runner, carry), runner.stepper
    after, report = runner.step(state, stats.points, draw)
    point, g, theta = map(as_vector, (stepper.position(state), report.given, state.params))
    step, values = as_vector(stepper.position(after)) - point, stepper.values_at(stats.points)
    value_fn, own_draw = stepper.penalised(runner.objective(state.params, draw)), draw[g.size : 2 * g.size]
    record = StepRecord(values, theta, g, state.inner, after.inner, value_fn, own_draw, step, shaped)
    parts = {part.name: jnp.asarray(part.value(record)) for part in stepper.optimizer.parts}
    written = {name: jnp.ravel(value)[:WRITTEN] for name, value in parts.items()}
    return {
        **{"from": point, "step": step, "g": g, "lr": report.lr, "t": values["t"]},
        "error": length_of(as_vector(report.gradient) - jax.grad(loss)(as_vector(report.probe))),
        "cancellation": _cancellation(stepper.optimizer.parts, written, g, step[:WRITTEN]),
        **parts,
        **(_conic(tuple(parts["model"]), point, g) if _is_2x2(parts) else {}),
        **_cut(loss, as_vector(runner.setting.extent), point, step, g, parts),
    }


def step_function(config: PathConfig) -> Callable[[jax.Array, jax.Array], Named]:
    """A probe: (a run's numbers, its carry and then the step's row of draws) -> the step that comes next."""

    def inside(numbers: jax.Array, asked: jax.Array) -> Named:
        runner, split = Runner.unpack(config, numbers), asked.size - 4 - config.loss_function.rows
        loss = config.loss_function.bind(runner.setting.params)
        return flattened(explained(runner, asked[:split], asked[split:], tuple, lambda at: loss((at[0], at[1]))))

    return inside


def step_probe(config: PathConfig) -> Program:
    return Program(
        step_function(config), ((Setting.size(config.loss_function) + len(config.free),), (step_size(config),))
    )


def _step_program(config: PathConfig) -> Callable[..., Named]:
    function, shapes = cast(Any, step_probe(config))
    return compile_float64(
        as_one_kernel(function), *map(np.zeros, shapes), options=config.loss_function.compiler_options
    )


def before_step(
    take_chunk: Callable[[Any, Any], Any], carry: Any, draws: Callable[[int], Any], chunks: int, row: int
) -> Work[np.ndarray]:
    """The carry at that row of the chunk after so many, and then its draws.

    The path's own program is run up to the step, so that even a chaotic run is met where it is drawn.
    """
    for chunk in range(chunks):
        if chunk:
            yield SLOW
        carry = take_chunk(carry, draws(chunk))[1]
    last = np.array(draws(chunks))
    draw, last[row] = last[row].copy(), np.nan
    return np.concatenate([np.asarray(take_chunk(carry, last)[1]), draw])


def inside_step(scene: Scene, run: Run, done: int) -> Work[dict[str, np.ndarray]]:
    scene, loss_function = as_run(scene, run), loss_of(scene)
    config = PathConfig.of(loss_function, run)
    numbers = scene_vector(scene, config.loss_function, *config.numbers(run))
    take_chunk, carry = yield from program(chunk_program, config)
    explain = yield from program(_step_program, config)
    draws: Callable[[int], Any] = partial(device_draws, scene.seed, rows=loss_function.rows)
    if in_python := (yield from python_programs(scene, run)):
        draws = yield from draws_to_step(in_python, done)
    asked = yield from before_step(partial(take_chunk, numbers), carry, draws, *divmod(done, CHUNK))
    return as_arrays(explain(numbers, asked))
