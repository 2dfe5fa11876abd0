"""A formula in many variables as data, for a page with no compiler: one program then serves all, in any dimension.

The formula's sums are written out as bytecode. The program walks that forward, and then back for the gradient.
A second set of registers carries one direction along, which gives the Hessian's product with it.
"""

from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend.core import Primitive
from jax.interpreters import ad, batching

from talweg.formula import Formula
from talweg.formula.series import Slice, work
from talweg.problems.function.loss import Function, InterpretedFunction, Sliders
from talweg.problems.surface.bytecode import Assembler, Bytecode, instruction_set
from talweg.problems.surface.carried_loss import CarriedLoss
from talweg.problems.surface.interpreter import FORMULA, Interpreter, partials_of

MOST_VARIABLES, CAPACITY = 128, 2048

_at = partial(lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)
_with = partial(lax.dynamic_update_index_in_dim, axis=0, allow_negative_indices=False)


def _assembled(formula: Formula) -> Bytecode:
    """The first places hold the point. Inside a series each result is an array of places, one for each term."""
    assembler, results = Assembler(formula, ()), list[Any]()
    assembler.varies = [True] * MOST_VARIABLES
    for instruction in formula.code:
        operands, (op, _, literal) = [results[operand] for operand in instruction.operands], instruction
        if isinstance(literal, str) and (part := Slice.named(literal)):
            places = range(part.first, part.first + part.terms)
            result: Any = np.array(places if part.of_point else list(map(assembler.constant, places)), object)
            result = result.reshape(-1, *[1] * part.depth)
        elif op in ("sum_over", "prod_over") and isinstance(literal, int):
            combine = np.frompyfunc(partial(assembler.emit, "add" if op == "sum_over" else "product"), 2, 1)
            result = combine.reduce(np.broadcast_arrays(*operands)[0], axis=-1 - literal, keepdims=True)
        else:
            write = np.vectorize(lambda *places, own=instruction: assembler.write(own, list(places)), [object])
            result = write(*operands) if operands else assembler.write(instruction, [])
        results.append(result)
    return assembler.finished(np.asarray(results[-1]).item())


def _times(first: Any, second: Any) -> jax.Array:
    """A factor of zero adds nothing, whatever the other is."""
    return jnp.where((first == 0) | (second == 0), 0, first * second)


def _walk(point: Any, direction: Any, data: Any, instructions: Any, length: Any, *, order: int) -> jax.Array:
    """The value, the gradient, or the Hessian times the direction."""
    branches, size = [partials_of(name, order) for name in instruction_set(jnp)], MOST_VARIABLES + CAPACITY

    def forward(index: jax.Array, tape: tuple[jax.Array, ...]) -> tuple[jax.Array, ...]:
        (values, tangents, kept), (opcode, *places, first, second) = tape, _at(instructions, index)
        operands = [jnp.where(at < 0, _at(data, -1 - at), _at(values, at)) for at in places]
        value, *partials = lax.switch(opcode, branches, *operands)
        values = _with(values, value, MOST_VARIABLES + index)
        if order:
            # By u and v, and then by uu, uv and vv. Those by a constant do not count.
            counts = first, second, first, first * second, second
            partials = [jnp.where(flag != 0, each, 0) for flag, each in zip(counts, partials, strict=False)]
            kept = _with(kept, jnp.stack(partials), index)
        if order == 2:
            tangent = sum(_times(each, _at(tangents, at)) for each, at in zip(partials, places, strict=False))
            tangents = _with(tangents, tangent, MOST_VARIABLES + index)
        return values, tangents, kept

    def backward(done: jax.Array, adjoints: jax.Array) -> jax.Array:
        """A row for each register: the value's derivative by it, and that derivative's change along the direction."""
        index = length - 1 - done
        places, partials, own = _at(instructions, index)[1:3], _at(kept, index), _at(adjoints, MOST_VARIABLES + index)
        for side, at in enumerate(places):
            added = _times(own, partials[side])
            if order == 2:
                bend = sum(_times(partials[2 + side + other], _at(tangents, places[other])) for other in (0, 1))
                added = jnp.stack([added[0], added[1] + _times(own[0], bend)])
            adjoints = _with(adjoints, _at(adjoints, at) + added, at)
        return adjoints

    def registers(first: jax.Array) -> jax.Array:
        return lax.dynamic_update_slice_in_dim(lax.empty((size,), first.dtype), first, 0, 0)

    blank = registers(point), registers(direction), lax.empty((CAPACITY, 5 if order == 2 else 2), point.dtype)
    values, tangents, kept = lax.fori_loop(jnp.int32(0), length, forward, blank)
    if not order:
        return _at(values, MOST_VARIABLES + length - 1)
    seeded = _with(jnp.zeros((size, order)), jnp.eye(order)[0], MOST_VARIABLES + length - 1)
    return lax.fori_loop(jnp.int32(0), length, backward, seeded)[:MOST_VARIABLES, -1]


def _differentiated(arguments: Any, tangents: Any, order: int) -> tuple[jax.Array, jax.Array]:
    (point, _, *formula), along = arguments, ad.instantiate_zeros(tangents[0])
    higher = _TAPE.bind(point, along if order else point, *formula, order=order + 1)
    return _TAPE.bind(*arguments, order=order), higher if order else jnp.sum(higher * along)


def _mapped(arguments: Any, axes: Any, order: int) -> tuple[jax.Array, int]:
    def one(mapped: dict[int, jax.Array]) -> jax.Array:
        return _TAPE.bind(*(mapped.get(place, each) for place, each in enumerate(arguments)), order=order)

    return lax.map(
        one, {at: jnp.moveaxis(arguments[at], axis, 0) for at, axis in enumerate(axes) if axis is not None}
    ), 0


# It is only ever translated, once for each order, to a routine.
_TAPE = Primitive("tape")
_TAPE.def_impl(_walk)
_TAPE.def_abstract_eval(lambda point, *_, order: point.update(shape=point.shape if order else (), weak_type=False))
ad.primitive_jvps[_TAPE] = _differentiated
batching.primitive_batchers[_TAPE] = _mapped


@dataclass(frozen=True)
class AnyFormula(Function):
    """Its bytecode comes with the sliders. Its size may be a symbolic dimension."""

    size: Any = field(compare=False)

    def start(self) -> Any:
        return jax.ShapeDtypeStruct((self.size,), float) if not isinstance(self.size, int) else np.zeros(self.size)

    def __call__(self, point: Any, sliders: Sliders) -> Any:
        whole = jnp.pad(point, (0, MOST_VARIABLES - point.size))
        return _TAPE.bind(whole, whole, *sliders[FORMULA], order=0)


@lru_cache(maxsize=16)
def taped(formula: Formula, sliders: tuple[str, ...]) -> InterpretedFunction | None:
    """None if it has too many variables, or is too long."""
    if len(formula.coordinates) > MOST_VARIABLES or work(formula.expanded) > 4 * CAPACITY:
        return None
    if (code := _assembled(formula)).room(len(sliders)) > CAPACITY:
        return None
    padded, cells = code.padded(len(sliders), CAPACITY), np.zeros((0, 0))
    data = CarriedLoss(Interpreter(()), capacity=CAPACITY, parameters=sliders, padded=padded, cells=cells)
    return InterpretedFunction(AnyFormula(len(formula.coordinates)), parameters=sliders, code=data)
