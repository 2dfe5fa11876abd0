"""A measured landscape as a scene, which holds only what the figure draws."""

import math
from typing import Any

import numpy as np

from talweg.core.limits import MAX_COORDINATE, MAX_STEPS
from talweg.problems.recorded.measurement import LINE, Measurement
from talweg.scene.table import MAX_NUMBER


def _listed(values: np.ndarray) -> list[Any]:
    """With null for what is not finite."""
    with np.errstate(invalid="ignore"):
        return np.where(np.abs(values) <= MAX_NUMBER, values, None).tolist()  # type: ignore[call-overload]


def steps_of(found: Measurement) -> tuple[list[list[int]], str]:
    """Each run's, and what they count. Runs that count different things are lined up by checkpoint."""
    if len(units := {run.unit for run in found.runs}) == 1:
        return [run.steps for run in found.runs], units.pop()
    return [list(range(len(run.steps))) for run in found.runs], "checkpoint"


def note_on(found: Measurement) -> str:
    grid, owner = found.grid, f"of {found.centre_run.label}’s" if len(found.runs) > 1 else "of the"
    guessed = int((~grid.is_computed).sum())
    sentences = {
        f"Two random directions, normalised for each filter, from the end {owner} checkpoints.": not found.rank,
        "The checkpoints lie on a line, so the second direction is a random one.": found.rank == 1,
        "Batch norm uses the batch’s statistics in the plane, and saved ones for true losses.": found.remeasures,
        f"In the plane, batch norm uses the statistics {owner} last checkpoint.": (
            found.model.has_batch_norm and not found.remeasures
        ),
        f"{guessed:,} of the {grid.size**2:,} points are interpolated.": guessed and grid.stride == 1,
        f"Interrupted: only {grid.size**2 - guessed:,} of the {grid.size**2:,} points were computed.": grid.stride != 1,
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def scene_of(found: Measurement) -> dict[str, Any]:
    steps, unit = steps_of(found)
    # The timeline has a limit, which a long training passes.
    scale = 10 ** max(0, math.ceil(math.log10(max(1, *(own[-1] for own in steps)) / MAX_STEPS)))
    unit = unit if scale == 1 else f"{scale:,} {unit}s"
    runs = [
        {
            "label": run.label or "Training",
            "path": found.points[run.places].clip(-MAX_COORDINATE, MAX_COORDINATE).tolist(),
            "step": [step / scale for step in own],
            "diverged": run.has_diverged,
            **{name: _listed(getattr(found, name)[run.places]) for name in ("loss", "plane_loss", "sharpness")},
        }
        for run, own in zip(found.runs, steps, strict=True)
    ]
    lines = [{"slots": pair, "position": LINE.tolist(), "loss": _listed(loss)} for pair, loss in found.lines.items()]
    spec = {
        "title": found.settings.title or found.model.title[:200],
        "parameters": found.model.size,
        "unit": unit,
        "note": note_on(found),
        "plane": "pca" if found.rank else "random",
        "explained": found.explained.tolist(),
        "window": found.plane.window,
        "loss": _listed(found.grid.filled()),
        "lines": lines,
    }
    return {"recorded": spec, "runs": runs, "view": {"network": {"between": next(iter(found.lines), (0, 1))}}}
