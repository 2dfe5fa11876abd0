"""Runs as paths over their loss, or as curves."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from talweg.api.colors import INK
from talweg.api.plotting.parts import axes_for, ground, legend, look
from talweg.problems.plane import Plane
from talweg.problems.results import RunResult
from talweg.scene import Scene


def paths(ax: Axes | None, scene: Scene, plane: Plane) -> Axes:
    ax = axes_for(ax)
    shown = [(scene.runs[index], path) for index, path in plane.paths.items() if not scene.runs[index].hidden]
    lines = [ax.plot(path[:, 0], path[:, 1], **look(run))[0] for run, path in shown]
    ground(ax, scene, plane)
    legend(ax, lines)
    return ax


def losses(ax: Axes | None, scene: Scene, runs: Sequence[RunResult]) -> Axes:
    ax = axes_for(ax)
    shown = [(run, ran, ran.columns()) for run, ran in zip(scene.runs, runs, strict=True) if not run.hidden]
    lines = [ax.plot(table["step"], ran.loss, **look(run))[0] for run, ran, table in shown]
    tested = [(run, table) for run, _, table in shown if np.isfinite(table.get("test_loss", np.nan)).any()]
    for run, table in tested:
        ax.plot(table["step"], table["test_loss"], color=look(run)["color"], linestyle="dotted")
    if scene.view.chart.scale == "log" and not any((ran.loss < 0).any() for _, ran, _ in shown):
        ax.set_yscale("log")
    # One blow-up must not flatten the rest, nor rounding stretch the axis.
    kept = np.concatenate([[], *(ran.loss[:1] if ran.status == "diverged" else ran.loss for _, ran, _ in shown)])
    if any(ran.status == "diverged" for _, ran, _ in shown) and (top := np.nanmax(kept)) > 0:
        ax.set_ylim(top=3 * top)
    if ax.get_yscale() == "log" and ax.get_ylim()[0] < (least := 1e-16 * ax.get_ylim()[1]):
        ax.set_ylim(least, 3 * np.nanmax(kept))
    ax.set(xlabel="step", ylabel="training loss" if tested else "loss")
    legend(ax, lines + [Line2D([], [], color=INK, linestyle="dotted", label="test loss")] * bool(tested))
    return ax
