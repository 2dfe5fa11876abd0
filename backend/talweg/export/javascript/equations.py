"""A jaxpr as a flat list of the equations that matter, and the arrays in it that are worth storing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.core import min_dim
from jax.extend.core import Literal, jaxprs_in_params

from talweg.export.javascript.builder import Builder
from talweg.export.javascript.tensor import Element, Tensor

# Primitives that only call the jaxpr that they hold.
_CALLS = {"jit", "closed_call", "core_call", "call", "eval_jaxpr", "remat2", "checkpoint"}
_CALLS |= {"custom_jvp_call", "custom_vjp_call", "custom_vmap_call"}
# Primitives that are translated from their own implementation. See `routines`.
ROUTINES = ("jet", "tape")
# Primitives that read each element of an operand at most once, unless their result is larger.
_READ_ONCE = {"reshape", "squeeze", "transpose", "slice", "rev", "broadcast_in_dim", "concatenate", "argmin", "argmax"}
_READ_ONCE |= {f"reduce_{name}" for name in ("sum", "prod", "min", "max", "and", "or")}
# Fused operations are read by recursion, so a chain of them must end.
_LONGEST_CHAIN = 60


@dataclass(eq=False, slots=True)
class Name:
    """An array in the program."""

    # Anything with its shape, size and type.
    aval: Any
    constant: Any = None


class Equation(NamedTuple):
    primitive: str
    params: Mapping[str, Any]
    inputs: list[Name]
    outputs: list[Name]


class Site(NamedTuple):
    """What a rule is given besides its operands."""

    code: Builder
    primitive: str
    params: Mapping[str, Any]
    # The results' shapes and types.
    avals: list[Any]
    # Translates an inner jaxpr.
    call: Callable[[Any, Sequence[Tensor]], list[Tensor]]

    def result(self, element: Element) -> Tensor:
        return Tensor(self.code, self.avals[0].shape, self.avals[0].dtype, element)


Rule = Callable[..., Tensor | list[Tensor]]


def inlined(closed: Any, arguments: Sequence[Name], equations: list[Equation]) -> list[Name]:
    """Append a jaxpr's equations, with calls opened up. Gives its results."""
    jaxpr = getattr(closed, "jaxpr", closed)
    names = dict(zip(jaxpr.invars, arguments, strict=True))
    for var, value in zip(jaxpr.constvars, getattr(closed, "consts", ()), strict=True):
        names[var] = Name(var.aval, value)

    def named(atom: Any) -> Name:
        return Name(atom.aval, atom.val) if isinstance(atom, Literal) else names[atom]

    for eqn in jaxpr.eqns:
        primitive, inputs = eqn.primitive.name, [named(atom) for atom in eqn.invars]
        if primitive == "jit" and eqn.params["name"] == "apart":
            primitive = "apart"
        if primitive in _CALLS:
            held = (eqn.params[key] for key in ("jaxpr", "call_jaxpr", "call") if key in eqn.params)
            outputs = inlined(next(held, None) or next(jaxprs_in_params(eqn.params)), inputs, equations)
        elif primitive == "call_hi_primitive":
            # Newer JAX keeps some functions whole, with a rule that spells them out.
            expanded = jax.make_jaxpr(partial(eqn.primitive.to_lojax, **eqn.params))
            shapes = (jax.ShapeDtypeStruct(atom.aval.shape, atom.aval.dtype) for atom in eqn.invars)
            outputs = inlined(expanded(*shapes), inputs, equations)
        else:
            outputs = [Name(var.aval) for var in eqn.outvars]
            params = {**eqn.params, "impl": eqn.primitive.impl} if primitive in ROUTINES else eqn.params
            equations.append(Equation(primitive, params, inputs, outputs))
        names.update(zip(eqn.outvars, outputs, strict=True))
    return [named(atom) for atom in jaxpr.outvars]


def planned(
    equations: list[Equation], results: list[Name], elementwise: Collection[str]
) -> tuple[list[Equation], set[Name]]:
    """The equations that the results need, and the arrays that only one loop reads, once an element."""
    # The loop that reads each array, or None if it must be stored, and the length of the chain to it.
    readers: dict[Name, tuple[Name | None, int]] = dict.fromkeys(results, (None, 0))
    needed = []
    for equation in reversed(equations):
        if not any(name in readers for name in equation.outputs):
            continue
        needed.append(equation)
        output = equation.outputs[0]
        loop, chain = readers.get(output, (None, 0))
        reader: Name | None = None
        if equation.primitive in elementwise:
            reader = loop or output
        elif equation.primitive in _READ_ONCE:
            reader = output
        chain = chain + 1 if loop else 1
        for name in equation.inputs:
            other, longest = readers.get(name, (reader, 0))
            repeated = _is_smaller(name, output) and equation.primitive != "concatenate"
            fuses = other is reader and not repeated and chain < _LONGEST_CHAIN
            readers[name] = (reader if fuses else None, max(chain, longest))
    return needed[::-1], {name for name, (loop, _) in readers.items() if loop}


def _is_smaller(name: Name, other: Name) -> bool:
    size, other_size = (getattr(each.aval, "size", 0) for each in (name, other))
    return min_dim(size, other_size) != other_size


def as_array(name: Name) -> np.ndarray:
    return np.asarray(name.constant, name.aval.dtype)
