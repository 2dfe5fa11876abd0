"""Small programs that the page asks about a surface, all of one shape.

A probe maps (scene numbers, the numbers asked about) to named arrays. It is pure JAX, so the server compiles
it and an exported page carries it translated.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_RUNS
from talweg.core.programs import compile_float64, program
from talweg.core.stream import Work
from talweg.core.xla import as_one_kernel
from talweg.problems.surface import differences
from talweg.problems.surface.catalogue import DataPlot, Surface
from talweg.problems.surface.critical import critical_points
from talweg.problems.surface.curvature import curvature, flow
from talweg.problems.surface.grid import mesh
from talweg.problems.surface.inputs import Setting, loss_of, scene_vector, surface_of
from talweg.problems.surface.loss_function import Loss, LossFunction
from talweg.scene import Scene

Named = dict[str, jax.Array]

_ARROWS_ACROSS, _ARROWS_UP = 23, 15
_MODEL_SIZE = 25
_DIFFERENCE_STEPS = np.logspace(-16, 0, 65)


class Subject(NamedTuple):
    loss: Loss
    setting: Setting
    loss_function: LossFunction
    plot: DataPlot | None


def _critical(subject: Subject, window: jax.Array) -> Named:
    return critical_points(subject.loss, (window[0], window[2]), (window[1], window[3]))


def _field(subject: Subject, window: jax.Array) -> Named:
    """The way downhill as unit vectors, and the slope as a height from 0 to 1 on a log scale."""
    across, up = np.meshgrid(*((np.arange(count) + 0.5) / count for count in (_ARROWS_ACROSS, _ARROWS_UP)))
    x, y = window[0] + (window[1] - window[0]) * across.ravel(), window[2] + (window[3] - window[2]) * up.ravel()
    dx, dy = jax.vmap(jax.grad(subject.loss))((x, y))
    slope = jnp.hypot(dx, dy)
    slope = jnp.where(jnp.isfinite(subject.loss((x, y)) + slope), slope, jnp.nan)
    strength = jnp.maximum(0, 1 + jnp.log10(slope / jnp.nanmax(slope)) / 3)
    return {"x": x, "y": y, "dx": -dx / slope, "dy": -dy / slope, "strength": strength}


def _differences(subject: Subject, asked: jax.Array) -> Named:
    """The gradient's error at a point: for each run's (method, h), and against h for both methods."""
    point = (asked[0], asked[1])
    exact = jax.grad(subject.loss)(point)
    h = jnp.asarray(_DIFFERENCE_STEPS)
    # All at once, since each use of the loss is compiled by itself.
    methods = [jnp.full_like(h, differences.METHOD.number(name)) for name in ("forward", "central")]
    cases = jnp.concatenate([*methods, asked[2::2]]), jnp.concatenate([h, h, asked[3::2]])
    dx, dy = differences.difference_gradient(subject.loss, point, *cases)
    forward, central, own = jnp.split(jnp.hypot(dx - exact[0], dy - exact[1]), [h.size, 2 * h.size])
    return {"error": own, "length": jnp.hypot(*exact), "h": h, "forward": forward, "central": central}


def _model(subject: Subject, points: jax.Array) -> Named:
    """The data, and for each run's point its predictions across the window, or its scores over it."""
    plot, table = subject.plot, {name: np.array(column) for name, column in subject.loss_function.table}
    if plot is None:
        raise SceneError("surface", "this surface has no data to plot.")
    data = np.array([table[plot.across], table[plot.up]])
    margin = 0.12 * np.where(np.ptp(data, axis=1) > 0, np.ptp(data, axis=1), 1)
    low, high = data.min(axis=1) - margin, data.max(axis=1) + margin
    across, up = mesh((low[0], low[1]), (high[0], high[1]), _MODEL_SIZE)
    inputs = {plot.across: across.ravel(), plot.up: up.ravel()} if plot.classes else {plot.across: across[0]}
    values = plot.model(points[0::2, None], points[1::2, None], {**subject.setting.params, **inputs})
    return {
        "window": jnp.array([low[0], high[0], low[1], high[1]]),
        "x": jnp.asarray(data[0]),
        "y": jnp.asarray(data[1]),
        "nodes_x": across[0],
        "nodes_y": up[:, 0],
        "values": jnp.broadcast_to(values, (MAX_RUNS, inputs[plot.across].size)),
        **({"classes": jnp.asarray(table[plot.classes])} if plot.classes else {}),
    }


class Probe(NamedTuple):
    answer: Callable[[Subject, jax.Array], Named]
    # How many numbers it is asked about.
    size: int
    # Whether it evaluates the data's model, with the sliders by name, and not the loss.
    reads_model: bool = False

    def needs(self, surface: Surface, loss_function: LossFunction) -> tuple[LossFunction, DataPlot | None]:
        return (surface.loss_function, surface.plot) if self.reads_model else (loss_function, None)


PROBES = {
    "critical": Probe(_critical, 4),
    "field": Probe(_field, 4),
    "flow": Probe(lambda subject, start: flow(subject.loss, (start[0], start[1]), subject.setting.extent), 2),
    "curvature": Probe(lambda subject, point: curvature(subject.loss, (point[0], point[1])), 2),
    "differences": Probe(_differences, 2 + 2 * MAX_RUNS),
    "model": Probe(_model, 2 * MAX_RUNS, reads_model=True),
}


def probe_function(
    name: str, loss_function: LossFunction, plot: DataPlot | None
) -> Callable[[jax.Array, jax.Array], Named]:
    def probe(numbers: jax.Array, asked: jax.Array) -> Named:
        setting = Setting.unpack(loss_function, numbers)
        return flattened(
            PROBES[name].answer(Subject(loss_function.bind(setting.params), setting, loss_function, plot), asked)
        )

    return probe


def flattened(named: dict[str, Any]) -> Named:
    return {name: jnp.asarray(value, float).ravel() for name, value in named.items()}


def as_arrays(named: Named) -> dict[str, np.ndarray]:
    return {name: np.asarray(array) for name, array in named.items()}


def _probe_program(name: str, loss_function: LossFunction, plot: DataPlot | None) -> Callable[..., Named]:
    function = as_one_kernel(probe_function(name, loss_function, plot))
    return compile_float64(function, np.zeros(Setting.size(loss_function)), np.zeros(PROBES[name].size))


def probe(name: str, scene: Scene, numbers: list[float]) -> Work[dict[str, np.ndarray]]:
    """Numbers that are left out are zero."""
    surface, asked = surface_of(scene), np.zeros(PROBES[name].size)
    if len(numbers) > asked.size:
        raise SceneError("numbers", f"give at most {asked.size}, not {len(numbers)}.")
    asked[: len(numbers)] = numbers
    loss_function, plot = PROBES[name].needs(surface, loss_of(scene))
    answer = yield from program(_probe_program, name, loss_function, plot)
    return as_arrays(answer(scene_vector(scene, loss_function), asked))
