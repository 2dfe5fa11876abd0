"""Translated functions against JAX itself."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from jax import lax

from talweg.core.errors import SceneError
from talweg.core.random_state import TracedRandomState
from talweg.export.javascript import translate, translate_named

EDGES = np.array([np.nan, np.inf, -np.inf, 0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 0.3, -0.97, 2, -3, 7.1, 20, 3e10])
WHOLE = np.array([0, 1, -1, 2, -2, 7, -7, 31, 32, 46341, 2**31 - 1, -(2**31)], float)


def check(engine, function, *calls, rtol=1e-12, atol=0, jit=True):
    """The calls share one instance, so a buffer that keeps stale contents shows."""
    with jax.enable_x64(True):
        compiled = jax.jit(function) if jit else function
        expected = [jax.tree.leaves(compiled(*arrays)) for arrays in calls]
    for got, wanted in zip(engine.call(translate(function, *calls[0]), *calls), expected, strict=True):
        for place, (mine, theirs) in enumerate(zip(got, wanted, strict=True)):
            np.testing.assert_allclose(mine, np.ravel(theirs).astype(float), rtol, atol, err_msg=f"result {place}")


def pairs(values):
    return [axis.ravel() for axis in np.meshgrid(values, values)]


UNARY = [
    *(lax.sin, lax.cos, lax.tan, lax.sinh, lax.cosh, lax.tanh, lax.asin, lax.acos, lax.atan, lax.asinh, lax.acosh),
    *(lax.atanh, lax.exp, lax.exp2, lax.expm1, lax.log, lax.log1p, jnp.log2, jnp.log10, lax.sqrt, lax.rsqrt, lax.cbrt),
    *(lax.floor, lax.ceil, lax.round, jnp.round, lax.abs, lax.sign, lax.neg, lax.square, lax.is_finite, lax.logistic),
    *(lax.erf, lax.erfc, lax.erf_inv, jax.nn.relu, jax.nn.softplus, jnp.sinc, jnp.isnan, jnp.nan_to_num),
    lambda x: [x**0, x**3, x**-2, x**7, 1 / -x, 1 / jnp.sign(x), 1 / jnp.round(x), x - -x],
    lambda x: [x.astype(kind) for kind in (bool, "int32", "int64", "uint8", "uint32", "float32")],
    lambda x: [1 / x.astype("int64").astype(float), (x > 0).astype(float), x.astype("float32") * 1.1],
]
BINARY = [
    *(lax.add, lax.sub, lax.mul, lax.div, lax.rem, lax.min, lax.max, lax.eq, lax.ne, lax.lt, lax.le, lax.gt, lax.ge),
    lambda a, b: [a % b, a // b, lax.clamp(a, b, a + 1), lax.clamp(a * 0 - 1, a, b), jnp.where(a < b, a, b)],
    lambda a, b: [(a < 1) & (b < 1), (a < 1) | ~(b < 1), (a < 1) ^ (b < 1), (a < 1) == (b < 1), a - (b - a)],
]


def test_functions_of_one_number(engine):
    check(engine, lambda x: [function(x) for function in UNARY], [EDGES])


def test_functions_of_two_numbers(engine):
    functions = [*BINARY, lax.pow, lax.atan2, jnp.hypot, jnp.logaddexp, jnp.fmin]
    check(engine, lambda a, b: [function(a, b) for function in functions], pairs(EDGES[:-1]))


def test_constants_fold_to_the_same_values(engine):
    few = EDGES[:12]
    check(engine, lambda: [function(jnp.asarray(few)) for function in UNARY], [])
    check(engine, lambda: [function(jnp.asarray(few), jnp.asarray(few[::-1])) for function in [*BINARY, lax.pow]], [])


def test_special_functions(engine):
    x = np.linspace(-6, 26, 400)
    check(engine, lambda x: [lax.erf(x), lax.erfc(x), lax.erf_inv(jnp.tanh(x / 4))], [x], rtol=1e-10)
    # JAX's versions disagree about digamma at zero.
    check(engine, lambda x: [lax.lgamma(x), lax.digamma(x)], [np.append(x, EDGES[5:])], rtol=1e-11, atol=1e-13)


@pytest.mark.parametrize("kind", ["int32", "uint32", "int8"])
def test_integers_wrap_and_divide_as_in_xla(engine, kind):
    functions = [*BINARY[:13], lax.bitwise_and, lax.bitwise_or, lax.bitwise_xor, lax.shift_left, jnp.mod]
    functions += [lax.shift_right_logical, lambda a, b: [(a ^ b) >> 3 ^ a, (a | b) & b << 2, a & (b | 5) == 4]]
    functions += [jnp.floor_divide, lambda a, b: [~a, -a, a**3, lax.select_n((b % 3).astype("int32"), a, b, -a)]]

    def apply(*numbers):
        return [
            function(*(jnp.asarray(each).astype("int32").astype(kind) for each in numbers)) for function in functions
        ]

    # XLA crashes while compiling these as one program.
    check(engine, apply, pairs(WHOLE), rtol=0, jit=False)


def swapping_loop(a, i):
    def turn(carry):
        count, first, second = carry
        return count + 1, second.at[0, count].add(first[-1, -1]), first[::-1] * 0.5

    return lax.while_loop(lambda carry: carry[0] < i, turn, (0, a, a + 1))


def reread_after_update(a, i):
    old = jnp.sin(a)
    new = lax.fori_loop(0, i, lambda k, b: b.at[k % 2].set(b[1 - k % 2][::-1] + old[0]), old)
    return old, new, lax.cond(i > 1, lambda: new.at[0, 0].set(9.0), lambda: old), new.at[1].mul(2.0)


def lanes_that_stop_apart(a, i):
    return jax.vmap(lambda row: lax.while_loop(lambda r: jnp.sum(r * r) < 50, lambda r: r * 1.5, row))(a)


def scans(a, i):
    def turn(carry, row):
        return (carry[1], carry[0] * 0.5 + row * a[0, 0]), (carry[0], row.sum())

    forward, backward = (lax.scan(turn, (a[0], a[1]), a, reverse=reverse) for reverse in (False, True))
    return forward, backward, jax.grad(lambda b: lax.scan(turn, (b[0], b[1]), b)[0][1] @ b[0])(a)


@jax.custom_vjp
def doubled_slope(x):
    return jnp.sin(x)


doubled_slope.defvjp(lambda x: (jnp.sin(x), x), lambda x, g: (2 * g * jnp.cos(x),))

ARRAYS = {
    "layout": lambda a, i: [
        *(a.T, jnp.sin(a).T.reshape(a.shape), a[::-1, 1::2], jnp.tile(a, (2, 1)), jnp.concatenate([a, -a], 1)),
        *(jnp.stack([a, a * 2], 1), jnp.unstack(a), jnp.split(a, [1], 1), jnp.roll(a, i), jnp.tril(a), a[:0]),
        lax.pad(a, 7.0, [(1, -1, 1), (-1, 2, 0)]),
    ],
    "slices": lambda a, i: [
        *(lax.dynamic_slice(a, (i, -i), (2, 2)), lax.dynamic_update_slice(a, -a[:1, :2], (i, i)), a[i], a[:, i]),
    ],
    "gather": lambda a, i: [
        *(a[jnp.array([0, i, -1])], a[jnp.array([1, i]), jnp.array([i, 0])], jnp.take(a, jnp.array([i, 0]), axis=1)),
        jax.vmap(lambda row, k: row[k])(a, jnp.arange(len(a)) + i),
        jnp.take_along_axis(a, jnp.argsort(a, 1), 1),
    ],
    "scatter": lambda a, i: [
        *(getattr(a.at[jnp.array([0, i, 0])], how)(a[1]) for how in ("add", "subtract", "multiply", "min", "max")),
        *(a.at[i, 1].set(5.0), a.at[:, i].set(a[:, 0], mode="clip")),
        jax.vmap(lambda row, k: row.at[k].set(0.0))(a, jnp.arange(len(a)) + i),
    ],
    "reductions": lambda a, i: [
        [reduce(a, axis=axis) for reduce in (jnp.sum, jnp.prod, jnp.min, jnp.max, jnp.argmin, jnp.argmax)]
        + [jnp.any(a > 1, axis), jnp.all(a > -1, axis), jnp.sum(a > 0, axis), jnp.nanmean(a, axis)]
        for axis in (None, 0, 1)
    ],
    "running": lambda a, i: [jnp.cumsum(a, 1), jnp.cumprod(a, 0), lax.cummax(a, 1, reverse=True), lax.cummin(a)],
    "order": lambda a, i: [
        *(jnp.sort(a, 0), jnp.argsort(jnp.round(a), 1), jnp.median(a), lax.top_k(a, 2), jnp.lexsort(jnp.round(a))),
        jnp.interp(a, jnp.arange(5.0) - 2, jnp.arange(5.0) ** 2),
    ],
    "products": lambda a, i: [a @ a.T, a[:, 0] @ a, jnp.einsum("ij,ik->ikj", a, a), jnp.einsum("ij,ij->j", a, a)],
    "switch": lambda a, i: lax.switch(i, [lambda: (a, a[0]), lambda: (a * 2, a[0]), lambda: (a[::-1], a[0])]),
    "calls": lambda a, i: [
        jax.value_and_grad(lambda b: jnp.sum(jax.checkpoint(jnp.tanh)(doubled_slope(b))))(a),
        *(doubled_slope(a), jax.nn.logsumexp(a), jax.nn.softmax(a)),
    ],
    **{function.__name__: function for function in (swapping_loop, reread_after_update, scans)},
    "lanes": lanes_that_stop_apart,
}


@pytest.mark.parametrize("shape", [(2, 3), (14, 15)], ids=["unrolled", "looped"])
@pytest.mark.parametrize("name", ARRAYS)
def test_arrays(engine, name, shape):
    random = np.random.default_rng(0)
    calls = [[random.normal(size=shape), np.float64(index)] for index in (1, 0, 2, -1, 40, -40)]
    calls[2][0][1, 1:3] = np.nan
    calls[3][0][0, :2] = np.inf, -np.inf
    check(engine, lambda a, i: ARRAYS[name](a, i.astype(int)), *calls, atol=1e-13)


@pytest.mark.parametrize("name", ["adabelief", "adafactor", "amsgrad", "fromage", "lamb", "rprop", "sm3", "yogi"])
def test_optax_transformations(engine, name):
    def descend(start):
        optimizer = getattr(optax, name)(0.01)

        def step(carry, _):
            params, state = carry
            update, state = optimizer.update(jnp.sin(params) + params, state, params)
            return (optax.apply_updates(params, update), state), params

        return lax.scan(step, (start, optimizer.init(start)), length=20)[1]

    # Some of them keep a rate in float32.
    check(engine, descend, [np.array([1.0, -2.0])], rtol=1e-7)


def test_large_integers_shift_and_neighbours(engine):
    def apply(a, b):
        whole, count = a.astype("int32"), b.astype("int32")
        wide = whole.astype("int64")
        return whole >> count, wide // 7, wide % -7, lax.rem(wide, 5), wide * 3 - count, jnp.nextafter(a + 0.5, b)

    check(engine, apply, pairs(WHOLE), rtol=0)


def test_single_precision_functions(engine):
    def apply(wide):
        x = wide.astype("float32")
        return jnp.tanh(x), lax.erf_inv(x / 9), lax.erfc(x), jax.nn.gelu(x, approximate=False), x * x / 7 + 1

    check(
        engine, apply, [np.append(np.linspace(-8.99, 8.99, 999), [np.nan, 0, 1e-9, 9, -9, 40])], rtol=2e-5, atol=1e-37
    )


def test_single_precision_exponentials_and_logarithms(engine):
    def apply(wide):
        x = wide.astype("float32")
        return jnp.exp(x), jnp.log1p(x), jnp.log1p(x / 64)

    values = np.concatenate([np.linspace(-100, 100, 1601), EDGES, [1e-9, -1e-9]]).astype("float32")
    check(engine, apply, [values.astype(float)], rtol=1e-6, atol=1e-37)


def test_single_precision_decides_as_in_xla(engine):
    def apply(wide):
        tenths = wide.astype("float32") * 0.1
        return jnp.floor(tenths * 1), (wide.astype("float32") * 0.7).astype(int), tenths <= 1, tenths

    check(engine, apply, [np.arange(200.0)], rtol=0)


@pytest.mark.parametrize("shape", [(13, 14, 15), (16, 32, 8), (1, 20, 5), (6, 13, 1)])
def test_products_in_tiles(engine, shape):
    def apply(a, b):
        return (
            a @ b,
            b.T @ a.T,
            a @ b[:, 0],
            a[0] @ b,
            jnp.einsum("bij,bjk->bik", jnp.stack([a, -a]), jnp.stack([b, b])),
        )

    random = np.random.default_rng(0)
    check(engine, apply, [random.normal(size=shape[:2]), random.normal(size=shape[1:])], atol=1e-13)


@pytest.mark.parametrize("size", [2, 17])
def test_factorisations(engine, size):
    def apply(a):
        values, vectors = jnp.linalg.eigh(a)
        return (
            values,
            (vectors * jnp.exp(values / 9)) @ vectors.T,
            jnp.linalg.qr(a[:, :2]),
            jnp.linalg.qr(a + jnp.eye(size)),
        )

    a = np.random.default_rng(0).normal(size=(size, size))
    check(engine, apply, [a], [np.diag(a[0])], [np.zeros_like(a)], atol=1e-12)


def test_dimensions_are_given_with_each_call(engine):
    def apply(pair, rows, columns):
        a, scale = pair["a"], pair["scale"]
        spread = jnp.arange(rows // 2 * columns + rows % 3) * scale
        return {"sums": [(a.T @ a).sum(), a.mean(), a[-2:].sum(), spread.sum(), jnp.sort(a, 0)[0] @ jnp.cumsum(a[-1])]}

    rows, columns = jax.export.symbolic_shape("rows, columns")
    shapes = {"a": jax.ShapeDtypeStruct((rows, columns), float), "scale": np.float64(0)}
    code = translate_named(apply, {"pair": shapes, "rows": rows, "columns": columns})
    arrays = [np.random.default_rng(0).normal(size=shape) for shape in ((9, 6), (1, 1), (20, 3), (20, 3))]
    given = [{"pair": {"a": [*a.flat], "scale": 0.5}, "rows": len(a), "columns": len(a.T)} for a in arrays]
    for a, got in zip(arrays, engine.call_named(code, *given), strict=True):
        with jax.enable_x64(True):
            np.testing.assert_allclose(got["sums"], apply({"a": a, "scale": 0.5}, *a.shape)["sums"], rtol=1e-12)


def test_a_result_keeps_its_structure_and_types(engine):
    def apply(x):
        return {"text": '"</script>\u2028', "no": None, "pair": (x[0], x[1] > 0), "as": [x.astype("uint8"), x]}

    assert engine.call_named(translate_named(apply, {"x": np.zeros(2)}), {"x": [1.5, 2]}) == [
        {
            "text": '"</script>\u2028',
            "no": None,
            "pair": [1.5, True],
            "as": [["Uint8Array", 1, 2], ["Float64Array", 1.5, 2]],
        }
    ]


def test_numpys_random_stream(engine):
    def drawn(random, alpha):
        some = random.standard_normal(7), random.random_sample((2, 400)), random.permutation(70)
        return *some, random.beta(alpha, alpha, 300), random.uniform(-1, 3, 2), random.standard_normal((2, 3))

    calls = [(0, 1), (1, 0.05), (7, 1.01), (2**32 - 1, 4), (3, 1e-4)]
    code = translate(lambda seed, alpha: drawn(TracedRandomState([seed, 3, 1]), alpha), 0.0, 0.0)
    for (seed, alpha), got in zip(calls, engine.call(code, *calls), strict=True):
        for mine, numpys in zip(got, drawn(np.random.RandomState([seed, 3, 1]), alpha), strict=True):
            np.testing.assert_allclose(mine, numpys.ravel(), rtol=1e-9, atol=1e-200)
    # No draw copies the generator's state.
    assert code.count("new Float64Array(624)") <= 2


def test_a_long_chain_over_a_large_array(engine):
    def chain(x):
        for _ in range(600):
            x = jnp.sin(x) + x / 9
        return x

    check(engine, chain, [np.linspace(-1, 1, 30)])


def test_a_carried_buffer_is_updated_in_place():
    code = translate(lambda x: lax.fori_loop(0, 500, lambda k, b: b.at[k].set(b[k - 1] + x), jnp.zeros(500)), 1.0)
    assert code.count("new Float64Array(500)") == 1


def test_dead_and_repeated_work_is_left_out():
    code = translate(lambda x: (jnp.cos(x), jnp.sin(x) * jnp.sin(x) + jnp.exp(2.0))[1], 1.0)
    assert [code.count(name) for name in ("cos", "sin", "exp")] == [0, 1, 0]


@pytest.mark.parametrize(
    ("function", "name"),
    [(jnp.linalg.cholesky, "'cholesky'"), (lambda a: a + 1j, "on complex128")],
)
def test_what_cannot_be_translated_is_named(function, name):
    with pytest.raises(SceneError, match=name):
        translate(function, np.eye(2))
