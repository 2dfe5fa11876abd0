"""The part of a surface that is compiled into programs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.jax_settings import own_settings
from talweg.core.xla import HASTY, CompilerOptions
from talweg.formula import Formula
from talweg.problems.surface.evaluate import evaluate

# (x, y): two scalars, or two arrays of one shape. Separate arrays are the layout that vectorises best.
XY = tuple[Any, Any]
Loss = Callable[[XY], jax.Array]
# ((x0, x1), (y0, y1))
Domain = tuple[tuple[float, float], tuple[float, float]]
Table = tuple[tuple[str, tuple[float, ...]], ...]


@dataclass(frozen=True)
class LossFunction:
    # Elementwise in x and y. Its third argument holds the sliders' values and the table's columns.
    function: Callable[[Any, Any, Mapping[str, Any]], jax.Array]
    parameters: tuple[str, ...] = ()
    # Named columns. With a table, `function` is the loss of one row.
    table: Table = ()
    # Typed, and so likely to change again: a quick compile matters more than the last microseconds.
    short_lived: bool = False

    @property
    def rows(self) -> int:
        return len(self.table[0][1]) if self.table else 0

    @property
    def compiler_options(self) -> CompilerOptions:
        return HASTY if self.short_lived else {}

    @property
    def cost(self) -> int:
        """The work of one loss, where a formula of up to a hundred operations counts as 1."""
        operations = self.function.expanded.size if isinstance(self.function, Formula) else 0
        return max(1, self.rows) * (1 + operations // 100)

    def sample(self, params: Mapping[str, Any], x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The loss at each point, computed at once: a formula by NumPy, a Python function by JAX without `jit`."""
        if not isinstance(self.function, Formula):
            with own_settings(), jax.enable_x64(True):
                return np.asarray(self.bind(params)((x, y)), float)
        rows = [{name: column[row] for name, column in self.table} for row in range(self.rows or 1)]
        with np.errstate(all="ignore"):
            return np.asarray(sum(evaluate(self.function, x, y, {**params, **row}, np) / len(rows) for row in rows))

    def bind(self, params: Mapping[str, Any], weights: jax.Array | None = None) -> Loss:
        """The loss at these slider values: the mean over the table, or over a batch given as row weights."""
        if not self.table:
            return lambda point: self.function(point[0], point[1], params)
        columns = {name: jnp.asarray(column) for name, column in self.table}
        shares = jnp.full(self.rows, 1 / self.rows) if weights is None else weights

        # Row by row: a grid then needs no array for each row, and XLA cannot put a large sum in one kernel.
        def mean(point: XY) -> jax.Array:
            def add(total: jax.Array, row: tuple[jax.Array, dict[str, jax.Array]]) -> tuple[jax.Array, None]:
                share, cells = row
                return total + share * self.function(point[0], point[1], {**params, **cells}), None

            zero = jnp.zeros(jnp.broadcast_shapes(*map(jnp.shape, point)))
            return jax.lax.scan(add, zero, (shares, columns))[0]

        return mean
