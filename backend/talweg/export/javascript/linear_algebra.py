"""The factorisations that JAX leaves to LAPACK, spelt out in primitives that can be translated."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.core import min_dim

from talweg.export.javascript.equations import Rule, Site
from talweg.export.javascript.tensor import Tensor

_MOST_SWEEPS = 40


def _eigh(matrix: jax.Array, *, lower: bool, **unused: Any) -> tuple[jax.Array, jax.Array]:
    """Jacobi's method: each rotation zeroes one entry. Gives the vectors and their values, from the lowest."""
    half, size = jnp.tril(matrix if lower else matrix.T), matrix.shape[0]
    negligible = 1e-17 * jnp.abs(half).max()

    def rotate(p: jax.Array, q: jax.Array, a: jax.Array, rows: jax.Array) -> Any:
        angle = jnp.arctan(2 * a[p, q] / (a[q, q] - a[p, p])) / 2
        cos, sin = jnp.cos(angle), jnp.sin(angle)

        shift = sin / cos * a[p, q]
        first = (cos * a[p] - sin * a[q]).at[p].set(a[p, p] - shift).at[q].set(0)
        second = (sin * a[p] + cos * a[q]).at[q].set(a[q, q] + shift).at[p].set(0)
        upper, under = cos * rows[p] - sin * rows[q], sin * rows[p] + cos * rows[q]
        a = a.at[p].set(first).at[q].set(second).at[:, p].set(first).at[:, q].set(second)
        return a, rows.at[p].set(upper).at[q].set(under)

    def visit(p: jax.Array, q: jax.Array, state: Any) -> Any:
        return jax.lax.cond(jnp.abs(state[0][p, q]) > negligible, partial(rotate, p, q), lambda *same: same, *state)

    def sweep(turn: Any) -> Any:
        count, state = turn
        return count + 1, jax.lax.fori_loop(
            1, size, lambda q, at: jax.lax.fori_loop(0, q, partial(visit, q), at), state
        )

    def is_unfinished(turn: Any) -> jax.Array:
        return (turn[0] < _MOST_SWEEPS) & (jnp.abs(jnp.tril(turn[1][0], -1)).max() > negligible)

    _, (diagonal, rows) = jax.lax.while_loop(is_unfinished, sweep, (0, (half + jnp.tril(half, -1).T, jnp.eye(size))))
    values = jnp.where(jnp.isfinite(negligible), jnp.diagonal(diagonal), jnp.nan)
    order = jnp.argsort(values)
    return rows[order].T, values[order]


def _qr(matrix: jax.Array, *, full_matrices: bool, **unused: Any) -> tuple[jax.Array, jax.Array]:
    """Householder's method, with LAPACK's signs."""
    height, steps = matrix.shape[0], min_dim(*matrix.shape)
    row, width = jnp.arange(height), height if full_matrices else steps

    def reflected(normal: jax.Array, m: jax.Array) -> jax.Array:
        return m - 2 * jnp.outer(normal, normal @ m)

    def clear(r: jax.Array, column: jax.Array) -> tuple[jax.Array, jax.Array]:
        x = jnp.where(row >= column, r[:, column], 0)
        normal = x + (row == column) * jnp.where(x[column] < 0, -1, 1) * jnp.linalg.norm(x)
        normal = jnp.where(jnp.any((row > column) & (x != 0)), normal / jnp.linalg.norm(normal), 0)
        return reflected(normal, r), normal

    r, normals = jax.lax.scan(clear, matrix, jnp.arange(steps))
    q, _ = jax.lax.scan(lambda q, normal: (reflected(normal, q), None), jnp.eye(height, width), normals, reverse=True)
    return q, jnp.triu(r[:width])


def _spelt_out(factorise: Callable[..., Any], site: Site, matrices: Tensor) -> list[Tensor]:
    def each(given: jax.Array) -> Any:
        if given.ndim > 2:
            return jax.lax.map(each, given)
        return [part.astype(given.dtype) for part in factorise(given.astype(float), **site.params)]

    return site.call(jax.make_jaxpr(each)(jax.ShapeDtypeStruct(matrices.shape, matrices.dtype)), [matrices])


RULES: dict[str, Rule] = {"eigh": partial(_spelt_out, _eigh), "qr": partial(_spelt_out, _qr)}
