"""How a scene names its surface."""

from dataclasses import replace
from typing import Any, Self

from pydantic import Field, model_validator

from talweg.core.errors import SceneError, unknown
from talweg.plugins import add_function
from talweg.scene.base import Schema, Point, Window, filled_in
from talweg.problems.surface.catalogue import Surface, named_surface, surface_files
from talweg.problems.surface.domain import good_domain, including
from talweg.problems.surface.survey import good_rates, good_start
from talweg.problems.surface.typed import typed_surface


class SurfaceSpec(Schema):
    """A name from the catalogue, or a formula. A bare string is a name."""

    name: str | None = None
    formula: str | None = None
    based_on: str | None = Field(None, description="The surface whose table, sliders and domain a formula keeps.")
    params: dict[str, Any] = Field(default_factory=dict, description="The value of each slider.")
    domain: Window = filled_in("[[x0, x1], [y0, y1]]")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        # JSON cannot hold a function, so only the local user's own Python gets here.
        if callable(given):
            return {"name": add_function(given)}
        return {"name": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        surface = self.definition
        declared = {option.name: option for option in surface.params}
        for name in self.params.keys() - declared.keys():
            raise SceneError(f"surface.params.{name[:50]}", unknown("parameter", name, declared))
        self.params = {
            name: option.checked(self.params.get(name, option.default), "surface.params")
            for name, option in declared.items()
        }
        if given := self.domain or surface.domain:
            self.domain = given
        else:
            self.domain = good_domain(surface.loss_function, tuple(self.params.items()))
            self.model_fields_set.discard("domain")
            if surface.start:
                self.bring_into_view(surface.start)
        return self

    def bring_into_view(self, start: Point) -> None:
        """Widen a domain that was chosen. One that was given stays."""
        if "domain" not in self.model_fields_set:
            self.domain = including(self.domain, start)
            self.model_fields_set.discard("domain")

    @property
    def definition(self) -> Surface:
        if self.based_on is not None and self.formula is None:
            raise SceneError("surface.based_on", 'this goes with a "formula". Add one, or use "name".')
        if self.name is not None and self.formula is None:
            return named_surface(self.name)
        if self.formula is not None and self.name is None:
            base = None if self.based_on is None else named_surface(self.based_on)
            return typed_surface(self.formula, base, tuple(self.params) if "params" in self.model_fields_set else None)
        raise SceneError("surface", 'give either a "name" or a "formula".')

    @property
    def default_start(self) -> Point:
        surface = self.definition
        return surface.start or good_start(surface.loss_function, tuple(self.params.items()), self.domain)

    def tuned(self, start: Point | None) -> Surface:
        """The definition, with any rates that it lacks chosen for this start, these sliders and this domain."""
        surface = self.definition
        if surface.is_tuned:
            return surface
        rates = good_rates(surface.loss_function, tuple(self.params.items()), self.domain, start or self.default_start)
        return replace(surface, rates={**rates, **surface.rates})


def may_need_survey(scene: Any) -> bool:
    """Whether checking this unchecked scene may have to choose a domain, a start or a rate, which is slow work."""
    if not isinstance(scene, dict) or not scene.get("surface"):
        return False
    runs = scene.get("runs")
    surface = scene["surface"] if isinstance(scene["surface"], dict) else {"name": scene["surface"]}
    has_rates = isinstance(runs, list) and all(isinstance(run, dict) and "lr" in run for run in runs)
    if surface.get("domain") and scene.get("start") and has_rates:
        return False
    name = surface.get("name")
    return not (isinstance(name, str) and name in surface_files())
