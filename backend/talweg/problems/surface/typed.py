"""Surfaces that a user types."""

from dataclasses import replace
from functools import lru_cache

from talweg.core.errors import SceneError
from talweg.formula import FormulaError
from talweg.problems.surface.catalogue import Surface, from_formula
from talweg.problems.surface.files import SurfaceFile
from talweg.problems.surface.loss_function import InterpretedLoss


@lru_cache(maxsize=64)
def typed_surface(text: str, base: Surface | None = None, listed: tuple[str, ...] | None = None) -> Surface:
    """With a `base`, the formula is an edit of that surface's, and keeps its table, sliders and domain.

    `listed` are the sliders that the scene names, if it has such a list.
    """
    if base and base.params:
        listed = (*(listed or ()), *base.loss_function.parameters)
    table = dict(base.loss_function.table) if base else {}
    try:
        surface = from_formula(SurfaceFile(formula=text, title="Your formula", steps=500, table=table), listed)
    except FormulaError as error:
        raise SceneError("surface.formula", str(error), (error.position, error.length)) from None
    surface = replace(surface, interpreted=InterpretedLoss.of(surface.loss_function))
    if base is None:
        return surface
    # A label describes the slider's part in the formula as it was.
    sliders = {option.name: replace(option, label="") for option in base.params}
    plot = base.plot if surface.loss_function.table and surface.coordinates == base.coordinates else None
    return replace(
        surface,
        domain=base.domain,
        steps=base.steps,
        params=tuple(sliders.get(option.name, option) for option in surface.params),
        plot=plot if plot and {*plot.model.parameters} <= {*surface.loss_function.parameters} else None,
    )
