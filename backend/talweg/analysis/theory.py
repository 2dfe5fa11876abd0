"""Detects a quadratic surface, and lays the closed forms for it over a hyperparameter map."""

from collections.abc import Callable, Generator
from typing import Any

import jax
import numpy as np

from talweg.analysis.axes import Side
from talweg.messages.maps import Optimum, Theory
from talweg.optimizers.closed_forms import LINEAR_RULES
from talweg.optimizers.newton import hessian_2x2
from talweg.core.programs import compile_float64, program
from talweg.scene import Run, Scene
from talweg.core.stream import Slow
from talweg.problems.surface.inputs import Setting, scene_vector, surface_of
from talweg.problems.surface.loss_function import LossFunction

# Half of the probes lie in the domain, and half far around it, where unstable runs go.
_PROBES = 0.5 + (np.random.RandomState(0).random_sample((2, 512)) - 0.5) * np.repeat([1, 30], 256)
_LINE_POINTS = 257


def curvatures(hessian: tuple[Any, Any, Any]) -> tuple[Any, Any]:
    """The eigenvalues of [[a, b], [b, c]], the lower first."""
    a, b, c = hessian
    radius = ((a - c) ** 2 / 4 + b * b) ** 0.5
    return (a + c) / 2 - radius, (a + c) / 2 + radius


def _probe_program(loss_function: LossFunction) -> Callable[..., Any]:
    def probe(numbers: jax.Array, x: jax.Array, y: jax.Array) -> Any:
        loss = loss_function.bind(Setting.unpack(loss_function, numbers).params)
        return jax.vmap(lambda *point: (*jax.value_and_grad(loss)(point), hessian_2x2(loss, point)))(x, y)

    return compile_float64(probe, np.zeros(Setting.size(loss_function)), *_PROBES)


def _quadratic_curvatures(scene: Scene) -> Work[tuple[float, float] | None]:
    """The Hessian's eigenvalues, if the surface is one quadratic everywhere."""
    surface = surface_of(scene)
    probe = yield from program(_probe_program, surface.definition.loss_function)
    x, y = (low + (high - low) * shares for (low, high), shares in zip(surface.domain, _PROBES, strict=True))
    numbers = scene_vector(scene)
    loss, (gx, gy), hessians = jax.tree.map(np.asarray, probe(numbers, x, y))
    hessians = np.array(hessians)
    if not np.isfinite([loss, gx, gy, *hessians]).all():
        return None
    (a, b, c), dx, dy = hessians[:, 0], x - x[0], y - y[0]
    # The values are compared too, since x² + |x| has one Hessian but is no quadratic.
    model = loss[0] + gx[0] * dx + gy[0] * dy + (a * dx * dx + 2 * b * dx * dy + c * dy * dy) / 2
    constant = np.ptp(hessians, axis=1).max() <= 1e-9 * np.abs(hessians).max()
    fits = np.abs(model - loss).max() <= 1e-11 * np.abs(loss).max()
    low, high = curvatures((float(a), float(b), float(c)))
    return (0 if abs(low) <= 1e-14 * high else low, high) if constant and fits else None


def _is_linear(scene: Scene, run: Run, names: list[str]) -> bool:
    """Whether every cell's run is a fixed linear recurrence on a quadratic."""
    options = run.options
    plain = options["schedule"] == "constant" and not options["clip"] and "clip" not in names
    whole_table = (scene.batch_size or 0) == surface_of(scene).loss_function.rows
    return optimizer_of(run) in LINEAR_RULES and plain and whole_table


def _boundary(run: Run, sides: list[Side], low: float, high: float) -> list[np.ndarray]:
    """Where the rate is on an axis, its limits for each value of the other. Else the momentum's, likewise."""
    names = [side.option.name for side in sides]
    solved = "lr" if "lr" in names else "momentum"
    values = {"momentum": 0.0, **run.options}
    values |= {side.option.name: side.spread(_LINE_POINTS) for side in sides if side.option.name != solved}
    rate, momentum, decay = (np.atleast_1d(values[name]).astype(float) for name in ("lr", "momentum", "weight_decay"))
    rule, stability = LINEAR_RULES[optimizer_of(run)], optimizer_of(run).stability
    assert stability is not None
    with np.errstate(divide="ignore", invalid="ignore"):
        if solved not in names:
            lines = [{names[0]: stability({"momentum": momentum}) / rate - high}] if names == ["weight_decay"] else []
        elif solved == "momentum":
            edge, top = rule.stable_momentum(rate * (low + decay), rate * (high + decay))
            lines = [{"momentum": np.where((edge >= 0) & (edge <= top), edge, np.nan)}, {"momentum": top}]
        else:
            most = stability({"momentum": momentum}) / (high + decay)
            least = np.where(momentum < 1, 0, rule.least_rate(momentum, low + decay))
            lines = [{"lr": np.where(least <= most, most, np.nan)}]
            if np.isfinite(rule.least_rate(1.0, 1.0)):
                lines.append({"lr": np.where((least > 0) & (least <= most), least, np.nan)})
            elif "momentum" in names and values["momentum"][-1] >= 1:
                lines.append({"lr": np.array([0, stability({"momentum": 1}) / (high + decay[0])]), "momentum": 1.0})
                lines[-1]["lr"][0] = sides[names.index("lr")].range[0]
    pieces = [np.array(np.broadcast_arrays(*(np.atleast_1d((values | line)[n]) for n in names))) for line in lines]
    gap = np.full((len(names), 1), np.nan)
    drawn = [part for piece in pieces if np.isfinite(piece).all(axis=0).any() for part in (gap, piece)]
    return [side.position(row) for side, row in zip(sides, np.hstack(drawn[1:] or [gap]), strict=True)]


def theory(scene: Scene, run: Run, sides: list[Side]) -> Work[Theory | None]:
    names = [side.option.name for side in sides]
    if not _is_linear(scene, run, names) or not (found := (yield from _quadratic_curvatures(scene))):
        return None
    low, high = found
    decay = 0 if "weight_decay" in names else run.options["weight_decay"]
    if low + decay < 0 or high + decay <= 0:
        return None
    optimum = None
    if low + decay > 0 and set(best := LINEAR_RULES[optimizer_of(run)].fastest(low + decay, high + decay)) == set(names):
        optimum = Optimum(options=best, position=[float(side.position(best[side.option.name])) for side in sides])
    return Theory(curvatures=found, boundary=_boundary(run, sides, low, high), optimum=optimum)
