"""Inside one step of a run: its parts, the model that it believed, and the surface cut along it."""

import re
from collections.abc import Callable
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.programs import compile_float64, program
from talweg.core.stream import SLOW, Work
from talweg.core.xla import as_one_kernel
from talweg.optimizers.newton import Symmetric, hessian_2x2, to_flat_point
from talweg.optimizers.parts import Part, StepRecord
from talweg.problems.runs import as_run
from talweg.problems.surface.curvature import Axes
from talweg.problems.surface.inputs import CHUNK, PathConfig, Setting, loss_of, scene_vector
from talweg.problems.surface.loss_function import Loss
from talweg.problems.surface.paths import chunk_program, device_draws
from talweg.problems.surface.probes import Named, as_arrays, flattened
from talweg.problems.surface.runner import Runner, carry_size, resume
from talweg.scene import Run, Scene

# Where the loss is sampled along the step, as fractions of the length shown. Zero is among them.
_ALONG = np.linspace(-0.5, 1, 121)
# In steps. Beside a trial further out, the step itself would be too small to see.
_FARTHEST_TRIAL = 4.5
_CONIC_ANGLES = np.linspace(0, np.pi, 241)


def _form(matrix: Symmetric, u: jax.Array, v: jax.Array) -> jax.Array:
    """The quadratic form: the curvature along the unit vector (u, v)."""
    return matrix[0] * u * u + 2 * matrix[1] * u * v + matrix[2] * v * v


def _conic(model: Symmetric, point: jax.Array, g: jax.Array) -> Named:
    """The model's flat point, and its contour through `point`: an ellipse, or both arms of a hyperbola."""
    u, v = Axes.of(model).ellipse(_CONIC_ANGLES)
    bend = _form(model, u, v)
    # Along each direction, the model is back at its level after this distance.
    distance = jnp.where(bend * jnp.roll(bend, 1) > 0, -2 * (g[0] * u + g[1] * v) / bend, jnp.nan)
    centre = point + to_flat_point(model, g)
    return {"conic_x": point[0] + distance * u, "conic_y": point[1] + distance * v, "centre": centre}


def _cut(
    loss: Loss, setting: Setting, point: jax.Array, step: jax.Array, believed: tuple[Any, Any] | None, parts: Named
) -> Named:
    """The loss along the step, far enough to show the bottom of its parabola and its trials, if those are near."""
    level, slope = jax.value_and_grad(loss)((point[0], point[1]))
    gradient, length = jnp.asarray(slope), jnp.hypot(*step)
    heading = jnp.where(length > 0, step, jnp.where(jnp.hypot(*slope) > 0, -gradient, np.array([1.0, 0.0])))
    u, v = heading / jnp.hypot(*heading)
    rise, bend = slope[0] * u + slope[1] * v, _form(hessian_2x2(loss, (point[0], point[1])), u, v)
    farthest = 0.25 / jnp.hypot(u / setting.extent[0], v / setting.extent[1])
    reach = jnp.maximum(1.4 * length, jnp.fmin(2 * jnp.abs(rise / bend), farthest))
    curves = {}
    if "trials" in parts:
        x, y = parts["trials"].T
        tried = (x - point[0]) * u + (y - point[1]) * v
        reach = jnp.maximum(reach, 1.1 * jnp.max(jnp.where(tried < _FARTHEST_TRIAL * length, tried, 0)))
        curves = {"trials_along": tried, "trials_cut": loss((x, y))}
    along = _ALONG * jnp.maximum(reach, 1e-6 * farthest)
    if "bound" in parts:
        curves["enough"] = level + parts["bound"] * rise * along
    curves |= {
        "along": along,
        "cut": loss((point[0] + along * u, point[1] + along * v)),
        "tangent": level + rise * along,
        "parabola": level + rise * along + bend * along**2 / 2,
        "length": length,
        "levels": jnp.stack([level, loss((point[0] + step[0], point[1] + step[1]))]),
    }
    if believed:
        g, model = believed
        curves["believed"] = level + (g[0] * u + g[1] * v) * along + _form(model, u, v) * along**2 / 2
    return curves


def _cancellation(parts: tuple[Part, ...], values: Named, g: jax.Array, step: jax.Array) -> jax.Array:
    """The most by which the working magnifies a relative error in one of its numbers. It sets how many digits show."""

    def against(size: jax.Array, result: jax.Array) -> jax.Array:
        # Beside a move a thousand times as long, a coordinate's own digits no longer matter.
        return jnp.abs(size) / jnp.maximum(jnp.abs(result), 1e-3 * jnp.hypot(*result))

    ratios = [against(values[part.name], step) for part in parts if part.kind == "term"]
    for part in parts:
        ratios += [jnp.abs(values[last] / values[part.name]) for last in re.findall(r"<(last_\w+)>", part.working)]
    if "model" in values:
        (a, b, c), (u, v) = jnp.abs(values["model"]), jnp.abs(values["flat"])
        # Skeel's bound on the error of M⁻¹g: |M⁻¹| (|M| |M⁻¹g| + |g|).
        first, second = a * u + b * v + jnp.abs(g[0]), b * u + c * v + jnp.abs(g[1])
        determinant = values["model"][0] * values["model"][2] - b * b
        ratios.append(
            against(jnp.stack([c * first + b * second, b * first + a * second]) / determinant, values["flat"])
        )
    return reduce(jnp.maximum, [jnp.where(r < jnp.inf, r, 1) for ratio in ratios for r in ratio], jnp.ones(()))


def step_size(config: PathConfig) -> int:
    with jax.enable_x64(True):
        return carry_size(config) + 4 + config.loss_function.rows


def step_function(config: PathConfig) -> Callable[[jax.Array, jax.Array], Named]:
    """A probe: (a run's numbers, its carry and then the step's row of draws) -> the step that comes next."""

    def inside(numbers: jax.Array, asked: jax.Array) -> Named:
        runner, split = Runner.unpack(config, numbers), asked.size - 4 - config.loss_function.rows
        (state, stats), draw, stepper = resume(runner, asked[:split]), asked[split:], runner.stepper
        after, report = runner.step(state, stats.points, draw)
        point, g = jnp.asarray(stepper.position(state)), jnp.asarray(report.given)
        step = jnp.asarray(stepper.position(after)) - point
        values = stepper.values_at(stats.points)
        value_fn = stepper.penalised(runner.objective(state.params, draw))
        record = StepRecord(values, jnp.asarray(state.params), g, state.inner, after.inner, value_fn, draw[2:4], step)
        parts = {part.name: jnp.asarray(part.value(record)) for part in config.optimizer.parts}
        model = (parts["model"][0], parts["model"][1], parts["model"][2]) if "model" in parts else None
        loss = config.loss_function.bind(runner.setting.params)
        error = jnp.hypot(*(jnp.asarray(report.gradient) - jnp.asarray(jax.grad(loss)(report.probe))))
        return flattened(
            {
                **{"from": point, "step": step, "g": g, "lr": report.lr, "error": error},
                "t": values["t"],
                "cancellation": _cancellation(config.optimizer.parts, parts, g, step),
                **parts,
                **(_conic(model, point, g) if model else {}),
                **_cut(loss, runner.setting, point, step, (g, model) if model else None, parts),
            }
        )

    return inside


def _step_program(config: PathConfig) -> Callable[..., Named]:
    numbers = np.zeros(Setting.size(config.loss_function) + len(config.free))
    return compile_float64(
        as_one_kernel(step_function(config)),
        numbers,
        np.zeros(step_size(config)),
        options=config.loss_function.compiler_options,
    )


def inside_step(scene: Scene, run: Run, done: int) -> Work[dict[str, np.ndarray]]:
    """The path's own program is run up to the step, so that even a chaotic run is met where it is drawn."""
    scene, loss_function = as_run(scene, run), loss_of(scene)
    config = PathConfig.of(loss_function, run)
    numbers = scene_vector(scene, config.loss_function, *config.numbers(run))
    take_chunk, carry = yield from program(chunk_program, config)
    explain = yield from program(_step_program, config)
    chunks, row = divmod(done, CHUNK)
    if chunks > 1:
        yield SLOW
    for chunk in range(chunks):
        _, carry, _ = take_chunk(numbers, carry, device_draws(scene.seed, chunk, loss_function.rows))
    draws = np.array(device_draws(scene.seed, chunks, loss_function.rows))
    draw, draws[row] = draws[row].copy(), np.nan
    _, carry, _ = take_chunk(numbers, carry, draws)
    return as_arrays(explain(numbers, np.concatenate([np.asarray(carry), draw])))
