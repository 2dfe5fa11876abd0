"""Results on matplotlib axes. Type, sizes and fonts are left to the user's own style."""

from importlib.util import find_spec

if find_spec("matplotlib") is None:
    raise ModuleNotFoundError('plot() needs the "plot" extra. Run: pip install matplotlib', name="matplotlib")
