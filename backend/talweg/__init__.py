"""Talweg: watch optimizers race across loss surfaces.

>>> import talweg
>>> talweg.run({"surface": "rosenbrock", "runs": [{"optimizer": "lbfgs"}]}).runs[0].status
'converged'
"""

import inspect as _inspect

import lazy_loader

from talweg.core.jax_settings import own_settings as _own_settings

# The names are listed in __init__.pyi. They load on first use, so the command starts without JAX.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    """Every public function runs under Talweg's own JAX settings."""
    if name not in __all__:
        return _load(name)
    with _own_settings():
        found = _load(name)
    if _inspect.isfunction(found):
        found = _own_settings()(found)
        # Where pickle will look for it.
        found.__module__ = __name__
    globals()[name] = found
    return found
