"""A formula as data: one compiled program then serves every formula up to a size.

The program walks the formula's bytecode. Each result is a jet: a value, then ∂x and ∂y, then ∂xx, ∂xy and ∂yy, as
far as is asked for. JAX gives each operation's own derivatives, and the chain rule joins them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial, reduce
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from talweg.problems.surface.bytecode import ALL_OPCODES, BINARY, instruction_set

# By the order of the highest derivative: which operands, or which coordinates, each entry of a jet is taken by.
_ENTRIES = ((), (0,), (1,), (0, 0), (0, 1), (1, 1))
_JET_SIZES = (1, 3, 6)
# Points that walk the bytecode together.
_LANES = 32

_at = partial(lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)


class Loaded(NamedTuple):
    """A formula's bytecode and sliders, inside a program."""

    data: jax.Array
    instructions: jax.Array
    length: jax.Array


@cache
def partials_of(name: str, order: int) -> Callable[..., list[jax.Array]]:
    """An operation's value, and its derivatives by its operands."""
    operation, arity = instruction_set(jnp)[name], 1 + (name in BINARY)

    def derivative(by: tuple[int, ...], *operands: jax.Array) -> jax.Array:
        if arity in by:
            return jnp.zeros_like(operands[0])
        return jnp.vectorize(reduce(jax.grad, by, operation))(*operands[:arity])

    return lambda *operands: [derivative(by, *operands) for by in _ENTRIES[: _JET_SIZES[order]]]


def _chain(partials: list[jax.Array], jets: list[jax.Array], varies: list[jax.Array]) -> jax.Array:
    """An operand that is constant, or that has no effect here, adds nothing, whatever the other factor is."""

    def term(by: tuple[int, ...], other: jax.Array) -> jax.Array:
        factor = partials[_ENTRIES.index(by)]
        return jnp.where(varies[by[0]] & varies[by[-1]] & (factor != 0), factor * other, 0)

    jet, (u, v) = [partials[0]], jets
    for entry, by in enumerate(_ENTRIES[1 : len(partials)], 1):
        total = term((0,), u[entry]) + term((1,), v[entry])
        if len(by) == 2:
            a, b = (1 + axis for axis in by)
            total += term((0, 0), u[a] * u[b]) + term((0, 1), u[a] * v[b] + v[a] * u[b]) + term((1, 1), v[a] * v[b])
        jet.append(total)
    return jnp.stack(jet)


@partial(jax.jit, static_argnums=(0, 1))
def _walk(order: int, opcodes: int, x: jax.Array, y: jax.Array, cells: jax.Array, formula: Loaded) -> jax.Array:
    """The jet at a point, or at a row of them."""
    size, branches = _JET_SIZES[order], [partials_of(name, order) for name in instruction_set(jnp)][:opcodes]
    inputs = [(x, 1, 0), (y, 0, 1), *((cell, 0, 0) for cell in cells)]
    seeds = jnp.array([[jnp.full_like(x, entry) for entry in (*jet, 0, 0, 0)[:size]] for jet in inputs])

    def execute(index: jax.Array, registers: jax.Array) -> jax.Array:
        opcode, *operands = _at(formula.instructions, index)
        jets = [_at(registers, place) for place in operands[:2]]
        values = [
            jnp.where(place < 0, _at(formula.data, -1 - place), jet[0])
            for place, jet in zip(operands, jets, strict=False)
        ]
        jet = _chain(lax.switch(opcode, branches, *values), jets, [flag != 0 for flag in operands[2:]])
        return lax.dynamic_update_index_in_dim(registers, jet, len(seeds) + index, 0, allow_negative_indices=False)

    blank = lax.empty((len(seeds) + len(formula.instructions), size, *x.shape), x.dtype)
    seeded = lax.dynamic_update_slice_in_dim(blank, seeds, 0, 0)
    registers = lax.fori_loop(jnp.int32(0), formula.length, execute, seeded)
    return _at(registers, len(seeds) + formula.length - 1)


def _jet(
    x: jax.Array, y: jax.Array, cells: jax.Array, *formula: jax.Array, order: int, opcodes: int
) -> list[jax.Array]:
    """The jet's entries, at points of any one shape."""
    if not x.ndim:
        return list(_walk(order, opcodes, x, y, cells, Loaded(*formula)))
    lanes = min(_LANES, x.size)
    rows = [jnp.pad(axis.ravel(), (0, -x.size % lanes)).reshape(-1, lanes) for axis in (x, y)]
    jets = lax.map(lambda row: _walk(order, opcodes, *row, cells, Loaded(*formula)), rows)
    return [jets[:, entry].ravel()[: x.size].reshape(x.shape) for entry in range(_JET_SIZES[order])]


def _differentiated(arguments: Any, tangents: Any, order: int, opcodes: int) -> tuple[list[jax.Array], list[jax.Array]]:
    """Each entry's derivatives are entries of the next order's jet."""
    jet = _JET.bind(*arguments, order=order + 1, opcodes=opcodes)
    entries, along = _ENTRIES[: _JET_SIZES[order]], [*map(ad.instantiate_zeros, tangents[:2])]
    slopes = [[jet[_ENTRIES.index(tuple(sorted((*by, axis))))] for axis in (0, 1)] for by in entries]
    return jet[: len(entries)], [dx * along[0] + dy * along[1] for dx, dy in slopes]


def _mapped(arguments: Any, axes: Any, order: int, opcodes: int) -> tuple[list[jax.Array], list[int]]:
    assert all(axis is None for axis in axes[2:]), "only the point may be mapped"
    point = (
        u[None] if axis is None else jnp.moveaxis(u, axis, 0) for u, axis in zip(arguments[:2], axes, strict=False)
    )
    jet = _JET.bind(*jnp.broadcast_arrays(*point), *arguments[2:], order=order, opcodes=opcodes)
    return jet, [0] * len(jet)


# A primitive, since JAX drops a custom derivative inside a loop after using it once.
_JET = Primitive("jet")
_JET.multiple_results = True
_JET.def_impl(_jet)
_JET.def_abstract_eval(lambda x, *_, order, **__: [x.update(weak_type=False)] * _JET_SIZES[order])
ad.primitive_jvps[_JET] = _differentiated
batching.primitive_batchers[_JET] = _mapped
mlir.register_lowering(_JET, mlir.lower_fun(_jet))


@dataclass(frozen=True)
class Interpreter:
    """Takes a formula's place in a `LossFunction`. It can be differentiated twice by x and y."""

    columns: tuple[str, ...]
    # How many of the instruction set's first operations it knows.
    opcodes: int = ALL_OPCODES

    def __call__(self, x: Any, y: Any, values: Mapping[str, Any]) -> jax.Array:
        point = jnp.broadcast_arrays(jnp.asarray(x, float), jnp.asarray(y, float))
        cells = jnp.array([values[name] for name in self.columns], float)
        return _JET.bind(*point, cells, *values[FORMULA], order=0, opcodes=self.opcodes)[0]


# Where the `Loaded` formula is among the values. No slider can have this name.
FORMULA = ""
