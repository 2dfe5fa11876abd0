"""Gathers streamed paths into a result."""

import numpy as np

from talweg.result import Result, SurfaceRun
from talweg.scene import Run, Scene
from talweg.core.stream import SLOW, Message, Work
from talweg.problems.surface.paths import paths


def run_surface(scene: Scene) -> Work[Result[SurfaceRun]]:
    parts: list[list[Message]] = [[] for _ in scene.runs]
    for item in paths(scene):
        if item is SLOW:
            yield item
        else:
            parts[item["run"]].append(item)
    return Result(scene, [_gathered(run, own) for run, own in zip(scene.runs, parts, strict=True)])


def _gathered(run: Run, parts: list[Message]) -> SurfaceRun:
    series = {name: np.concatenate([part["series"][name] for part in parts]) for name in parts[0]["series"]}
    for prefix in ("", "average_"):
        if f"{prefix}x" in series:
            series[f"{prefix}path"] = np.column_stack([series.pop(f"{prefix}x"), series.pop(f"{prefix}y")])
    ending = parts[-1]["ending"]
    return SurfaceRun(
        optimizer=run.optimizer,
        label=run.label,
        status=ending["status"],
        steps=ending["steps"],
        settled=ending["settled"],
        **series,
    )
