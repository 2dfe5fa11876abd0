"""Surfaces that share their translated programs."""

from typing import Literal

from typing_extensions import TypedDict

from talweg.core.stream import Stream
from talweg.jobs.declaration import job
from talweg.jobs.describe import Description, live_description
from talweg.problems.surface.carried_loss import CarriedLoss
from talweg.problems.surface.inputs import spec_of
from talweg.problems.surface.offline import LossLayout, loss_layout
from talweg.problems.surface.problem import SurfaceProblem


class SharedSurface(SurfaceProblem):
    shares_programs = True

    @property
    def family(self) -> str:
        """Formulas go by the shape of their tables. A Python function is alone."""
        loss = self.carried_loss
        if isinstance(loss, CarriedLoss):
            return f"{loss.capacity} instructions, {loss.rows} × {len(loss.table)} cells"
        return f"function {spec_of(self.scene).name}"

    def own_layout(self) -> LossLayout:
        """How the family's programs take this member."""
        return loss_layout(self.scene, self.carried_loss)


class Member(TypedDict):
    """A surface's scene, and how its family's programs take it."""

    type: Literal["member"]
    description: Description
    family: str
    layout: LossLayout


@job("member", "brief")
def member(problem: SurfaceProblem) -> Stream[Member]:
    shared = SharedSurface(problem.scene)
    yield Member(type="member", description=live_description(problem), family=shared.family, layout=shared.own_layout())
