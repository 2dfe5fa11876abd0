"""What every plot is made of."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import FixedLocator, FuncFormatter

from talweg.api.colors import HIGH, INK, LOW, color_of
from talweg.core.stream import finish
from talweg.problems.plane import Plane
from talweg.scene import Run, Scene
from talweg.scene.base import Window

_MARKERS = "os^Dv*"
_LEVELS = 12
# As on the page, TeX has no space inside its dollar signs, and no digit after them.
_TEX_OR_DOLLAR = re.compile(r"\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)|\$")


def axes_for(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def words(text: str) -> str:
    """A user's text. TeX that matplotlib cannot read stays as it was typed."""

    def checked(found: re.Match[str]) -> str:
        try:
            if len(found[0]) > 1:
                MathTextParser("path").parse(found[0])
                return found[0]
        except (ValueError, RecursionError):
            pass
        return found[0].replace("$", r"\$")

    return _TEX_OR_DOLLAR.sub(checked, text)


def look(run: Run) -> dict[str, Any]:
    """A run's line, with its marker on the last point."""
    marker = {"marker": _MARKERS[run.slot % len(_MARKERS)], "markevery": [-1], "markersize": 5}
    return {"color": color_of(run), "linestyle": run.dash, "label": words(run.label), **marker}


def legend(ax: Axes, handles: Sequence[Artist]) -> None:
    """Beneath the axes, where it covers nothing."""
    if handles:
        place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4}
        longest = max(len(str(handle.get_label())) for handle in handles)
        ax.legend(handles=handles, ncols=max(1, min(4, 64 // (longest + 6))), frameon=False, fontsize="small", **place)


class _AsManyAsFit(FixedLocator):
    def __call__(self) -> Sequence[float]:
        assert isinstance(self.axis, Axis)
        ticks = super().__call__()
        return ticks[:: math.ceil(len(ticks) / max(1, self.axis.get_tick_space())) or 1]


def color_scale(ax: Axes, colors: ScalarMappable, name: str, levels: np.ndarray) -> None:
    beside, ticks = ax.inset_axes((1.03, 0, 0.035, 1)), _AsManyAsFit(levels[1:-1].tolist())
    ax.figure.colorbar(colors, cax=beside, label=name, ticks=ticks, format=FuncFormatter(number)).minorticks_off()


def levels_of(values: np.ndarray) -> np.ndarray:
    """Round values from the least to the greatest, closer together over the lowest ground."""
    finite = values[np.isfinite(values)]
    levels = np.unique(np.quantile(finite, np.linspace(0, 1, _LEVELS + 1) ** 1.7)) if finite.size else np.zeros(1)
    if len(levels) < 2:
        return levels + max(1, abs(levels[0])) * np.array([-1, 1])
    gaps = np.diff(levels)
    digits = -np.floor(np.log10(np.minimum(gaps[1:], gaps[:-1]) / 2) + 1e-9)
    inner = [round(level, int(places)) for level, places in zip(levels[1:-1].tolist(), digits, strict=True)]
    return np.unique([levels[0], *inner, levels[-1]])


def number(value: float, _: object = None) -> str:
    return f"{value + 0:.12g}".replace("-", "−")


def frame(ax: Axes, window: Window, names: tuple[str, str]) -> None:
    """With equal scales, so that right angles look right, unless the window is lopsided."""
    width, height = np.ptp(window, axis=1)
    aspect = "equal" if 1 / 4 <= width / height <= 4 else "auto"
    ax.set(xlim=window[0], ylim=window[1], xlabel=words(names[0]), ylabel=words(names[1]), aspect=aspect)


def _contours(ax: Axes, plane: Plane, window: Window) -> None:
    grid = finish(plane.grid(window, True))
    x, y = (np.linspace(low, high, grid["size"]) for low, high in window)
    loss, levels = np.ma.masked_invalid(grid["loss"]), levels_of(grid["loss"])
    shades = LinearSegmentedColormap.from_list("ground", [LOW, HIGH])(np.linspace(0, 1, len(levels) - 1))
    if loss.count():
        bands = ax.contourf(x, y, loss, levels, colors=shades)
        ax.contour(x, y, loss, levels[1:-1], colors="#344e6838", linewidths=0.5, linestyles="solid")
        color_scale(ax, bands, "loss", levels)


def ground(ax: Axes, scene: Scene, plane: Plane) -> None:
    """The loss as contours or as a curve, with the starts and the scene's notes."""
    window = scene.view.window or plane.window
    if plane.curve is None:
        _contours(ax, plane, window)
    else:
        ax.plot(*plane.curve.T, color=INK, linewidth=1.5, zorder=1)
    starts = np.unique([plane.start, *(path[0, :2] for path in plane.paths.values())], axis=0)
    ax.scatter(*starts.T, facecolor="white", edgecolor=INK, linewidth=1.5, zorder=3)
    for note in scene.view.notes:
        arrow = {"arrowstyle": "-|>", "color": INK, "shrinkB": 0} if note.to else None
        ax.annotate(words(note.text), note.to or note.at, note.at, arrowprops=arrow, ha="center", va="center")
    frame(ax, window, plane.axes)
    if plane.curve is not None:
        ax.set_aspect("auto")
