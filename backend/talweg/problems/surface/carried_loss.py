"""The form in which a page with no server has a loss."""

from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.formula import Formula
from talweg.optimizers.newton import hessian_2x2
from talweg.problems.surface.bytecode import WIDTH
from talweg.problems.surface.interpreter import FORMULA, Interpreter, Loaded
from talweg.problems.surface.loss_function import SIZES, XY, InterpretedLoss, LossFunction

# A longer formula takes more time to translate than the interpreter does.
_MOST_TRANSLATED = 150


@dataclass(frozen=True, kw_only=True)
class CarriedLoss(InterpretedLoss):
    """Its table's cells are data too, so that all formulas whose tables have one shape share programs."""

    cells: np.ndarray = field(compare=False, repr=False)

    @property
    def data(self) -> np.ndarray:
        return np.concatenate([self.padded, self.cells.ravel()])

    def unpack(self, numbers: Any) -> dict[str, Any]:
        end = self.capacity * (1 + WIDTH)
        instructions = jnp.asarray(numbers[self.capacity : end], jnp.int32).reshape(-1, WIDTH)
        # Stored once here, or each evaluation would copy them.
        data, rows = jax.lax.optimization_barrier((numbers[: self.capacity], instructions))
        columns = numbers[end + 1 : self.size].reshape(self.cells.shape)
        formula = Loaded(data, rows, jnp.asarray(numbers[end], jnp.int32))
        return {FORMULA: formula} | {name: columns[place] for place, name in enumerate(dict(self.table))}


@lru_cache(maxsize=64)
def _as_data(own: LossFunction, sizes: tuple[tuple[int, int], ...]) -> CarriedLoss:
    loss, names = InterpretedLoss.of(own, sizes), tuple(map(str, range(len(own.table))))
    return CarriedLoss(
        Interpreter(names),
        table=tuple((name, (0.0,) * own.rows) for name in names),
        capacity=loss.capacity,
        parameters=own.parameters,
        padded=loss.padded,
        cells=np.reshape([column for _, column in own.table], (len(names), own.rows)),
    )


def own_jet(
    own: LossFunction, x: jax.Array, y: jax.Array, cells: jax.Array, sliders: jax.Array, order: int
) -> list[jax.Array]:
    """What the interpreter gives for this formula, from the same first operands, several times as fast."""
    values = own.unpack(sliders) | dict(zip(dict(own.table), cells, strict=True))

    def loss(point: XY) -> jax.Array:
        return own.function(*point, values)

    derivatives = (jax.grad(loss), partial(hessian_2x2, loss))[:order]
    return [loss((x, y)), *(entry for derivative in derivatives for entry in derivative((x, y)))]


def carried_loss(own: LossFunction, shares_programs: bool = False) -> LossFunction:
    """A short formula is translated itself, which is smaller and faster, unless its programs must serve others too."""
    if not isinstance(own.function, Formula):
        return own
    if shares_programs:
        return _as_data(own, SIZES[-1:])
    return _as_data(own, SIZES) if len(own.function.code) > _MOST_TRANSLATED else own
