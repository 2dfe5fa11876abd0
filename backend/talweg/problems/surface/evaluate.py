"""Runs a formula's code on arrays."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import jax.numpy as jnp

from talweg.formula import Formula
from talweg.problems.surface.operations import Operation, operations


def run_code(formula: Formula, inputs: Mapping[str, Any], table: Mapping[str, Operation]) -> Any:
    results: list[Any] = []
    for (op, operands, literal), spent in zip(formula.code, formula.last_uses, strict=True):
        fixed = () if literal is None else (inputs[literal] if isinstance(literal, str) else literal,)
        results.append(table[op](*(results[operand] for operand in operands), *fixed))
        for operand in spent:
            results[operand] = None
    return results[-1]


def evaluate(formula: Formula, x: Any, y: Any, values: Mapping[str, Any], xp: ModuleType = jnp) -> Any:
    """The value, elementwise. With NumPy as `xp` it has no derivatives, but nothing is compiled."""
    value = run_code(formula, {**values, **dict(zip(formula.coordinates, (x, y), strict=True))}, operations(xp))
    # A formula that leaves out a coordinate still has a value at every point.
    shapes = {*map(xp.shape, (value, x, y))}
    return xp.broadcast_to(value, xp.broadcast_shapes(*shapes)) if len(shapes) > 1 else value
