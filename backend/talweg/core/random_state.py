"""NumPy's frozen `RandomState` stream in JAX, for a seed that is only known when a translated program runs.

It is Matsumoto and Nishimura's MT19937, with NumPy's legacy distributions. Trace it in double precision.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

_WORDS = 624


class _State(NamedTuple):
    words: jax.Array
    place: jax.Array
    # Normal numbers come in pairs. This is the second of a pair, or else NaN.
    spare: jax.Array


Draw = Callable[[_State], tuple[_State, Any]]


@jax.jit
def _seeded(key: jax.Array) -> _State:
    def mixed(word: jax.Array, factor: int) -> jax.Array:
        return (word ^ (word >> 30)) * np.uint32(factor)

    def fill(word: jax.Array, place: jax.Array) -> tuple[jax.Array, jax.Array]:
        return mixed(word, 1812433253) + place + 1, word

    def stir(turn: jax.Array, words: jax.Array) -> jax.Array:
        at, part = turn % (_WORDS - 1) + 1, turn % len(key)
        own, before = words[at], words[jnp.where((at == 1) & (turn > 0), _WORDS - 1, at - 1)]
        keyed = (own ^ mixed(before, 1664525)) + key[part] + part
        return words.at[at].set(jnp.where(turn < _WORDS, keyed, (own ^ mixed(before, 1566083941)) - at))

    _, words = jax.lax.scan(fill, jnp.uint32(19650218), jnp.arange(_WORDS, dtype=np.uint32))
    words = jax.lax.fori_loop(np.uint32(0), np.uint32(2 * _WORDS - 1), stir, words)
    return _State(words.at[0].set(np.uint32(2**31)), jnp.uint32(0), jnp.array(jnp.nan, float))


@jax.jit
def _word(state: _State) -> tuple[_State, jax.Array]:
    words, at, _ = state
    following = (at + 1) % _WORDS
    joined = (words[at] & np.uint32(2**31)) | (words[following] & (2**31 - 1))
    word = words[(at + 397) % _WORDS] ^ (joined >> 1) ^ (joined & 1) * np.uint32(0x9908B0DF)
    bits = word ^ (word >> 11)
    bits ^= (bits << 7) & np.uint32(0x9D2C5680)
    bits ^= (bits << 15) & np.uint32(0xEFC60000)
    return state._replace(words=words.at[at].set(word), place=following), bits ^ (bits >> 18)


def _several(draw: Draw, count: Any, state: _State) -> tuple[_State, jax.Array]:
    return jax.lax.scan(lambda state, _: draw(state), state, jnp.arange(count))


def _accepted(draw: Draw, accepts: Callable[[Any], jax.Array], state: _State) -> tuple[_State, Any]:
    """Rejection sampling."""

    def again(tried: Any) -> Any:
        state, drawn = draw(tried[0])
        return state, drawn, accepts(drawn)

    nothing = jax.tree.map(jnp.zeros_like, jax.eval_shape(draw, state)[1])
    return jax.lax.while_loop(lambda tried: ~tried[2], again, (state, nothing, False))[:2]


@jax.jit
def _uniform(state: _State) -> tuple[_State, jax.Array]:
    state, (high, low) = _several(_word, 2, state)
    return state, ((high >> 5).astype(float) * 2**26 + (low >> 6).astype(float)) / 2**53


@jax.jit
def _normal(state: _State) -> tuple[_State, jax.Array]:
    """Marsaglia's polar method."""

    def square(pair: jax.Array) -> jax.Array:
        return jnp.sum((2 * pair - 1) ** 2)

    def afresh(state: _State) -> tuple[_State, jax.Array]:
        state, pair = _accepted(partial(_several, _uniform, 2), lambda p: (square(p) < 1) & (square(p) > 0), state)
        second, first = jnp.sqrt(-2 * jnp.log(square(pair)) / square(pair)) * (2 * pair - 1)
        return state._replace(spare=second), first

    return jax.lax.cond(jnp.isnan(state.spare), afresh, lambda s: (s._replace(spare=s.spare * jnp.nan), s.spare), state)


def _gamma(shape: jax.Array, state: _State) -> tuple[_State, jax.Array]:
    """Marsaglia and Tsang's method, for a shape above 1."""
    d = shape - 1 / 3
    c = 1 / jnp.sqrt(9 * d)

    def propose(state: _State) -> tuple[_State, Any]:
        state, x = _accepted(_normal, lambda x: 1 + c * x > 0, state)
        state, u = _uniform(state)
        return state, (x, (1 + c * x) ** 3, u)

    def accepts(proposal: Any) -> jax.Array:
        x, v, u = proposal
        return jnp.log(u) < x * x / 2 + d * (1 - v + jnp.log(v))

    state, (_, v, _) = _accepted(propose, accepts, state)
    return state, d * v


def _beta(alpha: jax.Array, state: _State) -> tuple[_State, jax.Array]:
    def johnk(state: _State) -> tuple[_State, jax.Array]:
        state, pair = _accepted(partial(_several, _uniform, 2), lambda pair: jnp.sum(pair ** (1 / alpha)) <= 1, state)
        return state, jax.nn.softmax(jnp.log(pair) / alpha)[0]

    def from_gammas(state: _State) -> tuple[_State, jax.Array]:
        state, pair = _several(partial(_gamma, alpha), 2, state)
        return state, pair[0] / pair.sum()

    return jax.lax.cond(alpha > 1, from_gammas, johnk, state)


class TracedRandomState:
    """The methods of `numpy.random.RandomState(key)` that Talweg uses."""

    def __init__(self, key: Sequence[Any]) -> None:
        self._state = _seeded(jnp.stack([jnp.asarray(part).astype(np.uint32) for part in key]))

    def _drawn(self, draw: Draw, size: Any) -> jax.Array:
        shape = size if isinstance(size, tuple) else (size,)
        self._state, numbers = _several(draw, math.prod(shape), self._state)
        return numbers.reshape(shape)

    def random_sample(self, size: Any) -> jax.Array:
        return self._drawn(_uniform, size)

    def uniform(self, low: float, high: float, size: Any) -> jax.Array:
        return low + (high - low) * self.random_sample(size)

    def standard_normal(self, size: Any) -> jax.Array:
        return self._drawn(_normal, size)

    def beta(self, a: jax.Array, b: jax.Array, size: Any) -> jax.Array:
        assert a is b, "Only the symmetric distribution is written."
        return self._drawn(partial(_beta, a), size)

    def permutation(self, count: int) -> jax.Array:
        """Fisher and Yates's shuffle."""

        def swap(so_far: Any, last: jax.Array) -> Any:
            (state, order), mask = so_far, last
            for shift in (1, 2, 4, 8, 16):
                mask |= mask >> shift
            state, word = _accepted(_word, lambda word: (word & mask) <= last, state)
            other = word & mask
            return (state, order.at[last].set(order[other]).at[other].set(order[last])), None

        places = jnp.arange(count, dtype=np.uint32)
        (self._state, order), _ = jax.lax.scan(swap, (self._state, jnp.arange(count)), places[1:], reverse=True)
        return order
