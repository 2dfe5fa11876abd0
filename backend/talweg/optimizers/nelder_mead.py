"""Nelder and Mead's simplex, which uses no gradient."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax.flatten_util import ravel_pytree

from talweg.core.limits import MAX_ROWS
from talweg.core.options import Condition, toggle
from talweg.optimizers.base import Equation, Optimizer, Params, Projection, Values, equations, rate
from talweg.optimizers.parts import Part, StepRecord

Loss = Callable[[jax.Array], jax.Array]


class Simplex(NamedTuple):
    # [n + 1, n], in no order.
    vertices: jax.Array
    losses: jax.Array
    best: jax.Array
    # The losses that the last step took. Zero before the first, when none is known.
    trials: jax.Array


class Move(NamedTuple):
    """The trials of one step, on the line from the worst vertex through the middle of the others."""

    worst: jax.Array
    reflected: jax.Array
    # How far past the middle the second trial is, in reflections. It is 1 if there is none.
    reach: jax.Array
    second: jax.Array
    # What replaces the worst vertex, unless the simplex shrinks.
    point: jax.Array
    loss: jax.Array
    shrinks: jax.Array


def _row(array: jax.Array, index: jax.Array) -> jax.Array:
    return jax.lax.dynamic_index_in_dim(array, index, keepdims=False)


def _factors(values: Values, size: int) -> tuple[Any, Any, Any]:
    """Of an expansion, a contraction and a shrink. The adaptive ones are the usual ones in two dimensions."""
    n = jnp.where(values["adaptive"] != 0, max(size, 2), 2).astype(values["t"].dtype)
    return 1 + 2 / n, 0.75 - 0.5 / n, 1 - 1 / n


def _with_vertex(simplex: Simplex, index: jax.Array, point: jax.Array, loss: jax.Array) -> Simplex:
    vertices = jax.lax.dynamic_update_index_in_dim(simplex.vertices, point, index, 0)
    losses = jax.lax.dynamic_update_index_in_dim(simplex.losses, loss, index, 0)
    return simplex._replace(vertices=vertices, losses=losses)


def _ranked(simplex: Simplex) -> Simplex:
    """A tie leaves the best where it is, so that a run at rest stays still."""
    lowest = jnp.argmin(simplex.losses).astype(jnp.int32)
    is_better = _row(simplex.losses, lowest) < _row(simplex.losses, simplex.best)
    return simplex._replace(best=jnp.where(is_better, lowest, simplex.best))


def _drawn_in(simplex: Simplex, loss: Loss, factor: Any, does: jax.Array) -> Simplex:
    """If it `does`: with all the other vertices moved toward the best, and their losses taken."""
    best, size = _row(simplex.vertices, simplex.best), simplex.losses.size - 1

    def move(other: jax.Array, moved: Simplex) -> Simplex:
        index = other + (other >= simplex.best)
        point = best + factor * (_row(moved.vertices, index) - best)
        return _with_vertex(moved, index, point, loss(point))

    count = jnp.where(does, size, 0).astype(jnp.int32)
    moved = jax.lax.fori_loop(jnp.int32(0), count, move, simplex)
    return _ranked(moved._replace(trials=simplex.trials + count))


def _ready(simplex: Simplex, loss: Loss, value: jax.Array) -> Simplex:
    """With the loss of every vertex known. `value` is that of the start."""
    is_new = simplex.trials == 0
    losses = jnp.where(is_new, _defined(value), simplex.losses)
    return _drawn_in(simplex._replace(losses=losses, trials=is_new.astype(jnp.int32)), loss, 1, is_new)


def _defined(loss: jax.Array) -> jax.Array:
    return jnp.where(jnp.isnan(loss), jnp.inf, loss)


def _move(values: Values, simplex: Simplex, loss: Loss) -> Move:
    vertices, losses, index = simplex.vertices, simplex.losses, jnp.arange(simplex.losses.size)
    size = losses.size - 1
    expansion, contraction, _ = _factors(values, size)
    worst = jnp.argmax(jnp.where(index == simplex.best, -jnp.inf, losses)).astype(jnp.int32)
    lowest, highest = _row(losses, simplex.best), _row(losses, worst)
    next_highest = jnp.max(jnp.where(index == worst, -jnp.inf, losses))
    middle = jnp.sum(jnp.where((index == worst)[:, None], 0, vertices), axis=0) / size
    away = middle - _row(vertices, worst)
    first = loss(middle + away)
    expands, contracts, is_outside = first < lowest, first >= next_highest, first < highest
    reach = jnp.where(expands, expansion, jnp.where(contracts, jnp.where(is_outside, contraction, -contraction), 1))
    second = jax.lax.cond(expands | contracts, lambda: loss(middle + reach * away), lambda: first)
    takes_second = jnp.where(expands, second < first, jnp.where(is_outside, second <= first, second < highest))
    return Move(
        worst,
        reflected=middle + away,
        reach=reach,
        second=middle + reach * away,
        point=middle + jnp.where(takes_second, reach, 1) * away,
        loss=jnp.where(takes_second, second, first),
        shrinks=contracts & ~takes_second,
    )


def _nelder_mead(values: Values) -> optax.GradientTransformation:
    def init(params: Params) -> Simplex:
        start = ravel_pytree(params)[0]
        vertices = start + values["lr"] * jnp.eye(start.size + 1, start.size, -1, start.dtype)
        return Simplex(vertices, jnp.zeros(start.size + 1, start.dtype), jnp.int32(0), jnp.int32(0))

    def update(
        gradient: Params, simplex: Simplex, params: Params, *, value: Any, value_fn: Any, project: Projection, **_: Any
    ) -> tuple[Params, Simplex]:
        here, unflatten = ravel_pytree(params)

        def loss(point: jax.Array) -> jax.Array:
            return _defined(value_fn(project(unflatten(point))))

        simplex = _ready(simplex, loss, value)
        move = _move(values, simplex, loss)
        point = jnp.where(move.shrinks, _row(simplex.vertices, move.worst), move.point)
        simplex = _with_vertex(simplex, move.worst, point, move.loss)
        simplex = simplex._replace(trials=simplex.trials + 1 + (move.reach != 1))
        simplex = _drawn_in(simplex, loss, _factors(values, here.size)[2], move.shrinks)
        return unflatten(_row(simplex.vertices, simplex.best) - here), simplex

    return optax.GradientTransformationExtraArgs(init, update)


def _explained(at: StepRecord) -> tuple[Simplex, Move]:
    def loss(point: jax.Array) -> jax.Array:
        return _defined(at.loss(point))

    simplex = _ready(at.before, loss, loss(at.theta))
    return simplex, _move(at.values, simplex, loss)


def _point(name: str, tex: str, place: Callable[[Simplex, Move], jax.Array], holds: Callable[[Move], Any]) -> Part:
    """A point that only some steps have."""

    def value(at: StepRecord) -> jax.Array:
        simplex, move = _explained(at)
        return jnp.where(holds(move), place(simplex, move), jnp.nan)

    return Part(name, "point", value, tex, title=name, tone="other")


def _best(simplex: Simplex) -> jax.Array:
    return _row(simplex.vertices, simplex.best)


_USUAL, _ADAPTIVE = Condition("adaptive", (False,)), Condition("adaptive", (True,))

NELDER_MEAD = Optimizer(
    name="nelder_mead",
    title="Nelder–Mead",
    aliases=("nelder-mead", "simplex", "downhill simplex", "amoeba"),
    family="Without a gradient",
    help="Tumbles a simplex downhill, by flipping its worst corner over the others. The path is its best corner.",
    source="Nelder and Mead (1965), as SciPy's; adaptive from Gao and Han (2012)",
    rule=equations(
        r"\text{at first: } \theta, \text{ and } \theta + \eta \text{ along each axis}",
        r"w = \text{the worst}, \quad c = \text{the mean of the rest}",
        r"\text{reflect: } w \gets c + (c - w)",
        r"\text{if that is the best, try } c + \chi\, (c - w)",
        r"\text{if it is still the worst, try } c \pm \gamma\, (c - w)",
        r"\text{if that fails, shrink by } \sigma \text{ toward the best}",
        Equation(r"\chi = 2, \quad \gamma = \sigma = \tfrac12", _USUAL),
        Equation(r"\chi = 1 + \tfrac2n, \quad \gamma = \tfrac34 - \tfrac1{2n}, \quad \sigma = 1 - \tfrac1n", _ADAPTIVE),
    ),
    parts=(
        Part("simplex", "simplex", lambda at: at.before.vertices),
        Part("next", "simplex", lambda at: at.after.vertices, tone="model"),
        _point("worst", r"\text{worst } w", lambda simplex, move: _row(simplex.vertices, move.worst), lambda _: True),
        _point("reflected", r"\text{reflected}", lambda _, move: move.reflected, lambda _: True),
        _point("expanded", r"\text{expanded}", lambda _, move: move.second, lambda move: move.reach > 1),
        _point("contracted", r"\text{contracted}", lambda _, move: move.second, lambda move: move.reach < 1),
        _point("shrinks", r"\text{shrinks toward}", lambda simplex, _: _best(simplex), lambda move: move.shrinks),
        Part("best", "point", lambda at: _best(at.after), r"\text{best } b", title="best", tone="model"),
        Part("jump", "term", lambda at: _best(at.after) - at.theta, r"+b - \theta", tone="model"),
    ),
    options=(
        rate(0.1, "First size", "The length of the first simplex along each axis."),
        toggle("adaptive", "Adaptive", False, "Gentler moves, which keep a simplex of many dimensions in shape."),
    ),
    build=_nelder_mead,
    cost=lambda values, simplex, size: simplex.trials,
    vertices=lambda simplex: simplex.vertices,
    # A corner's loss on one small batch says little about the next.
    network_defaults={"adaptive": True, "batch_size": MAX_ROWS},
    rate_like="adagrad",
    dense=True,
    makes_trials=True,
)
