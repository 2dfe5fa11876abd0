"""Formulas that a user types, in one variable or in many."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache

from talweg.core.errors import SceneError
from talweg.formula import Formula, FormulaError, parse
from talweg.problems.function.catalogue import Entry, dimensions, named_entry
from talweg.problems.function.loss import Typed
from talweg.problems.surface.catalogue import named_surface
from talweg.problems.surface.files import Slider
from talweg.scene.surface import SurfaceSpec


@contextmanager
def _in_the_formula() -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        raise SceneError("surface.formula", str(error), (error.position, error.length)) from None


def _listed(spec: SurfaceSpec) -> tuple[str, ...] | None:
    """The sliders that the scene names, and those of the entry that its formula is an edit of."""
    base = named_entry(spec.based_on) or (None if spec.based_on is None else named_surface(spec.based_on))
    own = tuple(spec.params) if "params" in spec.model_fields_set else None
    return (*(own or ()), *(option.name for option in base.params)) if base and base.params else own


def own_reading(spec: SurfaceSpec) -> Formula:
    """The formula in as many variables as it has by itself. Raises `SceneError`."""
    assert spec.formula is not None
    with _in_the_formula():
        try:
            return parse(spec.formula, (), _listed(spec), None)
        except FormulaError:
            with suppress(FormulaError):
                return parse(spec.formula, (), _listed(spec))
            raise


def stated_size(spec: SurfaceSpec) -> int | None:
    """The n of the formula's sums, if the scene sets it."""
    if "n" not in spec.params or not own_reading(spec).is_sized:
        return None
    return dimensions(2).checked(spec.params["n"], "surface.params")


def typed_entry(spec: SurfaceSpec, size: int) -> Entry:
    assert spec.formula is not None
    with _in_the_formula():
        return _entry(spec.formula, named_entry(spec.based_on), _listed(spec), size)


@lru_cache(maxsize=64)
def _entry(text: str, base: Entry | None, listed: tuple[str, ...] | None, size: int) -> Entry:
    formula = parse(text, (), listed, size)
    # A label describes the slider's part in the formula as it was.
    kept = {option.name: replace(option, label="") for option in (base.params if base else ())}
    sliders = (kept[name] if name in kept else Slider().option(name) for name in formula.parameters)
    return Entry(
        "Your formula",
        lambda **_: Typed(formula),
        (*[dimensions(size)] * (formula.is_sized and size > 1), *sliders),
        text=text,
        steps=base.steps if base else 100 if size == 1 else 500,
        span=base.span if base else None,
    )
