"""Detects a surface that is one quadratic everywhere."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from talweg.core.programs import compile_float64, program
from talweg.core.seam import replaceable
from talweg.core.stream import Work
from talweg.optimizers.newton import taylor_2x2
from talweg.problems.surface.inputs import Setting, loss_of, scene_vector, spec_of
from talweg.problems.surface.loss_function import LossFunction
from talweg.scene import Scene

# Half of the probes lie in the domain, and half far around it, where unstable runs go.
_PROBES = 0.5 + (np.random.RandomState(0).random_sample((2, 512)) - 0.5) * np.repeat([1, 30], 256)
QUADRATIC_SHAPES = (_PROBES.shape[1:],) * 2


def curvatures(hessian: tuple[Any, Any, Any]) -> tuple[Any, Any]:
    """The eigenvalues of [[a, b], [b, c]], the lower first."""
    a, b, c = hessian
    radius = ((a - c) ** 2 / 4 + b * b) ** 0.5
    return (a + c) / 2 - radius, (a + c) / 2 + radius


def quadratic_function(loss_function: LossFunction) -> Callable[..., list[jax.Array]]:
    """(scene numbers, x, y) -> at each probe the loss, the gradient's two entries and the Hessian's three."""

    def probe(numbers: jax.Array, x: jax.Array, y: jax.Array) -> Any:
        loss = loss_function.bind(Setting.unpack(loss_function, numbers).params)
        return jax.tree.leaves(jax.vmap(lambda *point: taylor_2x2(loss, point))(x, y))

    return probe


@replaceable
def quadratic_program(loss_function: LossFunction) -> Callable[..., Any]:
    return compile_float64(quadratic_function(loss_function), np.zeros(Setting.size(loss_function)), *_PROBES)


def quadratic_curvatures(scene: Scene) -> Work[tuple[float, float] | None]:
    """The Hessian's eigenvalues, if the surface is one quadratic everywhere."""
    probe = yield from program(quadratic_program, loss_of(scene))
    x, y = (low + (high - low) * shares for (low, high), shares in zip(spec_of(scene).domain, _PROBES, strict=True))
    numbers = scene_vector(scene, loss_of(scene))
    jets = np.array(probe(numbers, x, y))
    (loss, gx, gy), hessians = jets[:3], jets[3:]
    if not np.isfinite(jets).all():
        return None
    (a, b, c), dx, dy = hessians[:, 0], x - x[0], y - y[0]
    # The values are compared too, since x² + |x| has one Hessian but is no quadratic.
    model = loss[0] + gx[0] * dx + gy[0] * dy + (a * dx * dx + 2 * b * dx * dy + c * dy * dy) / 2
    constant = np.ptp(hessians, axis=1).max() <= 1e-9 * np.abs(hessians).max()
    fits = np.abs(model - loss).max() <= 1e-11 * np.abs(loss).max()
    low, high = curvatures((float(a), float(b), float(c)))
    return (0 if abs(low) <= 1e-14 * high else low, high) if constant and fits else None
