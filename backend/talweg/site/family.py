"""Surfaces that share their translated programs."""

from talweg.problems.surface.carried_loss import CarriedLoss
from talweg.problems.surface.inputs import spec_of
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
