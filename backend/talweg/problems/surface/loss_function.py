"""The part of a surface that is compiled into programs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.jax_settings import own_settings
from talweg.core.xla import HASTY, CompilerOptions
from talweg.formula import Formula
from talweg.problems.surface.bytecode import ALL_OPCODES, USUAL_OPCODES, WIDTH, assemble
from talweg.problems.surface.evaluate import evaluate
from talweg.problems.surface.interpreter import FORMULA, Interpreter, Loaded

# (x, y): two scalars, or two arrays of one shape. Separate arrays are the layout that vectorises best.
XY = tuple[Any, Any]
Loss = Callable[[XY], jax.Array]
# ((x0, x1), (y0, y1))
Domain = tuple[tuple[float, float], tuple[float, float]]
Table = tuple[tuple[str, tuple[float, ...]], ...]

# An interpreter's capacity and opcodes. Few, since each has its own programs. A larger one is slower to pass in.
SIZES = ((256, USUAL_OPCODES), (256, ALL_OPCODES), (6144, ALL_OPCODES))
# JAX prepares a Python function's operations anew for each shape, so it is always sampled at this many points.
_BATCH = 1024


@dataclass(frozen=True)
class LossFunction:
    # Elementwise in x and y. Its third argument holds the sliders' values and the table's columns.
    function: Callable[[Any, Any, Mapping[str, Any]], jax.Array]
    parameters: tuple[str, ...] = ()
    # Named columns. With a table, `function` is the loss of one row.
    table: Table = ()

    @property
    def rows(self) -> int:
        return len(self.table[0][1]) if self.table else 0

    @property
    def compiler_options(self) -> CompilerOptions:
        """For the programs that evaluate it in many places, and run once for a whole path or plot."""
        return {}

    @property
    def size(self) -> int:
        """How many numbers a program is given for it: the sliders' values, and then `data`."""
        return len(self.parameters) + len(self.data)

    @property
    def data(self) -> np.ndarray:
        return np.zeros(0)

    def unpack(self, numbers: Any) -> dict[str, Any]:
        """Those numbers, as `bind` takes them."""
        return {name: numbers[place] for place, name in enumerate(self.parameters)}

    @property
    def cost(self) -> int:
        """The work of one loss, where a formula of up to a hundred operations counts as 1."""
        operations = self.function.expanded.size if isinstance(self.function, Formula) else 0
        return max(1, self.rows) * (1 + operations // 100)

    def sample(self, params: Mapping[str, Any], x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The loss at each point, computed at once: a formula by NumPy, a Python function by JAX without `jit`."""
        if not isinstance(self.function, Formula):
            batches = zip(*(np.resize(axis, (-(-x.size // _BATCH), _BATCH)) for axis in (x, y)), strict=True)
            with own_settings(), jax.enable_x64(True):
                return np.array([*map(self.bind(params), batches)], float).ravel()[: x.size].reshape(x.shape)
        rows = [{name: column[row] for name, column in self.table} for row in range(self.rows or 1)]
        with np.errstate(all="ignore"):
            return np.asarray(sum(evaluate(self.function, x, y, {**params, **row}, np) / len(rows) for row in rows))

    def bind(self, params: Mapping[str, Any], weights: jax.Array | None = None) -> Loss:
        """The loss at these slider values: the mean over the table, or over a batch given as row weights."""
        if not self.table:
            return lambda point: self.function(point[0], point[1], params)
        columns = {name: jnp.asarray(params.get(name, column)) for name, column in self.table}
        shares = jnp.full(self.rows, 1 / self.rows) if weights is None else weights

        # Row by row: a grid then needs no array for each row, and XLA cannot put a large sum in one kernel.
        def mean(point: XY) -> jax.Array:
            def add(total: jax.Array, row: tuple[jax.Array, dict[str, jax.Array]]) -> tuple[jax.Array, None]:
                share, cells = row
                return total + share * self.function(point[0], point[1], {**params, **cells}), None

            zero = jnp.zeros(jnp.broadcast_shapes(*map(jnp.shape, point)))
            return jax.lax.scan(add, zero, (shares, columns))[0]

        return mean


@dataclass(frozen=True, kw_only=True)
class InterpretedLoss(LossFunction):
    """A formula that programs are given as data. Those of one size and table are equal, and share programs."""

    # The most instructions, and the most sliders and constants.
    capacity: int
    parameters: tuple[str, ...] = field(compare=False)
    padded: np.ndarray = field(compare=False, repr=False)

    @classmethod
    def of(cls, loss_function: LossFunction, sizes: tuple[tuple[int, int], ...] = SIZES) -> "InterpretedLoss":
        assert isinstance(loss_function.function, Formula)
        table, sliders = loss_function.table, loss_function.parameters
        columns = tuple(dict(table))
        code = assemble(loss_function.function, columns)
        needed = code.room(len(sliders))
        fitting = (size for size in sizes if size[0] >= needed and size[1] >= code.opcodes)
        capacity, opcodes = next(fitting, (needed, ALL_OPCODES))
        padded = code.padded(len(sliders), capacity)
        return cls(Interpreter(columns, opcodes), table=table, capacity=capacity, parameters=sliders, padded=padded)

    @property
    def compiler_options(self) -> CompilerOptions:
        # Each place holds a copy of the interpreter, and LLVM is slow on so large a routine.
        return HASTY

    @property
    def data(self) -> np.ndarray:
        return self.padded

    def unpack(self, numbers: Any) -> dict[str, Any]:
        whole = jnp.asarray(numbers[self.capacity : self.size], jnp.int32)
        return {FORMULA: Loaded(numbers[: self.capacity], whole[:-1].reshape(-1, WIDTH), whole[-1])}
