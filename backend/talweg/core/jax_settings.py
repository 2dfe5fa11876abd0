"""The JAX settings that Talweg computes under, whatever the user's own are.

They hold for one thread and for the length of a call, so a notebook's own GPU work and debugging are left as they were.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from talweg.core.seam import replaceable

_thread = threading.local()


@contextmanager
def own_settings() -> Iterator[None]:
    """On the CPU, with JAX's default rules. Also a decorator. Precision is chosen by each program."""
    if getattr(_thread, "is_inside", False):
        yield
        return
    with jax_defaults():
        _thread.is_inside = True
        try:
            yield
        finally:
            _thread.is_inside = False


@replaceable
@contextmanager
def jax_defaults() -> Iterator[None]:
    import jax

    # JAX reserves a GPU's memory at the first array put there. If the user has ruled out the CPU, there is no choice.
    has_cpu = "cpu" in (jax.config.jax_platforms or "cpu")  # type: ignore[attr-defined]
    with (
        jax.default_device("cpu" if has_cpu else None),
        jax.transfer_guard("allow"),
        jax.disable_jit(False),
        jax.no_tracing(False),
        jax.check_tracer_leaks(False),
        # A run that diverges is a result.
        jax.debug_nans(False),
        jax.debug_infs(False),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
        jax.default_matmul_precision(None),
        # A seed gives the same numbers everywhere.
        jax.default_prng_impl("threefry2x32"),
        jax.threefry_partitionable(True),
        jax.legacy_prng_key("allow"),
        jax.debug_key_reuse(False),
    ):
        yield


def thread_pool(size: int, name: str, prepare: Callable[[], object] = tuple) -> ThreadPoolExecutor:
    """Threads that call `prepare`, and then keep `own_settings` for life."""

    def begin() -> None:
        prepare()
        _thread.settings = ExitStack()
        _thread.settings.enter_context(own_settings())

    return ThreadPoolExecutor(size, name, begin)
