"""Functions of one number and of many that share their translated programs."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from talweg.core.errors import SceneError
from talweg.core.options import Option
from talweg.problems.function import curve, offline, tape
from talweg.problems.function.describe import FunctionInfo
from talweg.problems.function.inputs import Inputs
from talweg.problems.function.loss import FunctionLoss, InterpretedFunction, Typed
from talweg.problems.function.problem import ExportedFunction, FunctionProblem
from talweg.problems.problem import Live
from talweg.problems.surface.carried_loss import carried_loss
from talweg.problems.surface.inputs import spec_of

_shared_bytecode = partial(carried_loss, shares_programs=True)
_LIMITS = (
    f"This site takes formulas of up to {tape.MOST_VARIABLES} variables and {tape.CAPACITY:,} operations, "
    "and other functions at their usual size. Anything more needs Talweg’s server."
)


@dataclass(frozen=True)
class SharedFunction(ExportedFunction):
    # In place of its formula's own number of variables, while its family is translated.
    size: Any = None

    @classmethod
    def of(cls, problem: FunctionProblem) -> "SharedFunction":
        return cls(problem.scene, problem.entry, problem.loss)

    @property
    def _as_data(self) -> InterpretedFunction | None:
        function = self.loss.function
        if self.loss.dimension == 1 or not isinstance(function, Typed):
            return curve.as_data(self.loss, _shared_bytecode)
        loss = tape.taped(function.formula, self.loss.parameters)
        return loss if loss is None or self.size is None else replace(loss, function=tape.AnyFormula(self.size))

    @property
    def carried_loss(self) -> FunctionLoss:
        return self._as_data or self.loss

    @property
    def carried(self) -> Inputs:
        return Inputs(self.carried_loss, self.scene)

    @property
    def family(self) -> str:
        """All curves are one, and so are all formulas in many variables. Any other function is alone, at one size."""
        if loss := self._as_data:
            return f"{type(loss.function).__name__} of {loss.code.capacity} instructions"
        return f"function {spec_of(self.scene).name}"

    def translated_as(self) -> tuple["SharedFunction", "SharedFunction"]:
        """The members that give the family's programs and their layouts, in which every array has room for any size."""
        if self.loss.dimension == 1 or not self._as_data:
            return self, self
        return replace(self, size=offline.ANY_SIZE), replace(self, size=tape.MOST_VARIABLES)

    def own_layout(self) -> Any:
        """How the family's programs take this member."""
        return {**offline.loss_layout(self.carried), "normals": 2 * self.loss.dimension}

    def check(self) -> None:
        """Raises `SceneError` unless a site has programs for it, and a browser the time."""
        is_usual = self.loss == self.entry.loss({option.name: option.default for option in self.entry.params})
        if not (self._as_data or (is_usual and not self.entry.text)):
            raise SceneError("", _LIMITS)
        if obstacle := offline.obstacle(self.loss.dimension, self.browser_work):
            raise SceneError("", f"This needs Talweg’s server: {obstacle}.")

    def exported(self, with_data: bool = False, untranslatable: str = "") -> "SharedFunction":
        return self

    def live_paths(self) -> Live:
        return offline.live_paths(self.carried, any_runs=True)

    def scene_options(self) -> list[Option]:
        return FunctionProblem.scene_options(self)

    def details(self) -> FunctionInfo:
        """The site's Python reads a formula again at another size."""
        return FunctionProblem.details(self) if self._as_data else super().details()
