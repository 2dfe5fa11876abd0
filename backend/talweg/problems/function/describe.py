"""What the page is told of a function, and what its runs can set."""

from functools import lru_cache

from talweg.core.options import Option
from talweg.optimizers import Optimizer, with_rate
from talweg.problems.function.catalogue import Entry
from talweg.problems.function.loss import FunctionLoss, Sliders, Typed
from talweg.problems.function.sides import Side
from talweg.problems.surface.catalogue import overrides, printed, surface_options
from talweg.problems.surface.problem import SurfaceInfo

# A start of up to this many numbers has a box for each on the page.
FEW = 4


class FunctionInfo(SurfaceInfo):
    # Of its variables, if they are few.
    names: list[str]
    # The views that can stand beside its plane.
    sides: list[Side]
    # What the errors of "modes" lie along, and the symbol of each one's strength.
    modes: tuple[str, str] | None


@lru_cache(maxsize=32)
def names_of(loss: FunctionLoss) -> tuple[str, ...]:
    if isinstance(loss.function, Typed):
        return tuple(map(printed, loss.function.formula.coordinates))
    return ("x",) if loss.dimension == 1 else tuple(printed(f"x_{place + 1}") for place in range(loss.dimension))


@lru_cache(maxsize=256)
def options_of(loss: FunctionLoss, optimizer: Optimizer, rate: float | None) -> dict[str, Option]:
    own = with_rate(surface_options(optimizer), rate)
    return own | {each.name: each for each in overrides(loss.rows, names_of(loss)) if each.name not in own}


def described(entry: Entry, loss: FunctionLoss, params: Sliders, sides: list[Side]) -> FunctionInfo:
    names = names_of(loss)
    formula = loss.function.formula if isinstance(loss.function, Typed) else None
    return FunctionInfo(
        title=entry.title,
        teaches=entry.teaches,
        formula=entry.text,
        tex=entry.equations(params),
        is_sized=bool(formula and formula.is_sized),
        coordinates=(names[0], "loss"),
        data_axes=None,
        params=entry.params,
        names=list(names) if len(names) <= FEW else [],
        sides=sides,
        modes=entry.modes,
    )
