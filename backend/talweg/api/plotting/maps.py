"""Basin maps, hyperparameter maps and clouds."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import BoundaryNorm, LinearSegmentedColormap, to_rgba_array
from matplotlib.patches import Patch

from talweg.api.colors import ENDINGS, INK, MERIT, MINIMA, color_of
from talweg.api.plotting.parts import axes_for, color_scale, frame, ground, legend, levels_of, look, number, words
from talweg.core.errors import SceneError
from talweg.problems.plane import Plane

if TYPE_CHECKING:
    from talweg.api.map_results import Basins, Clouds, Hypermap

_FAILED = ("diverged", "undefined")
# The minima with the largest basins are named in the legend.
_MOST_NAMED = 8


def _endings(colors: np.ndarray, status: np.ndarray, where: np.ndarray) -> list[Artist]:
    """Colours some cells by how they ended, and gives the key."""
    key: list[Artist] = []
    for name, color in dict.fromkeys(ENDINGS.values()):
        cells = where & np.isin(status, [one for one, ending in ENDINGS.items() if ending[0] == name])
        colors[cells] = to_rgba_array(color)
        key += [Patch(color=color, label=f"{name} {_percent(cells.mean())}")] * bool(cells.any())
    return key


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.005 else "<1%"


def basins(ax: Axes | None, result: "Basins", index: int, plane: Plane) -> Axes:
    if index not in range(len(result.runs)):
        raise SceneError("run", f"there is no run {index}: the scene has {len(result.runs)}, counted from 0.")
    ax, run = axes_for(ax), result.runs[index]
    colors = to_rgba_array(MINIMA)[run.minimum % len(MINIMA)]
    # Paler where the minimum is reached sooner.
    slowness = np.log1p(run.steps) / max(np.log1p(run.steps.max()), 1)
    colors[..., :3] = 1 - (1 - colors[..., :3]) * (0.3 + 0.7 * slowness[..., None] ** 2)
    key: list[Artist] = []
    reached = [(share["share"], at) for share in run.shares if (at := share["minimum"]) is not None]
    for share, at in sorted(reached, reverse=True)[:_MOST_NAMED]:
        x, y = result.minima[at]["x"], result.minima[at]["y"]
        ax.scatter(x, y, s=12, color=INK, zorder=3)
        place = ", ".join(number(float(f"{round(value, 6):.3g}")) for value in ((x,) if result.y is None else (x, y)))
        key.append(Patch(color=MINIMA[at % len(MINIMA)], label=f"({place}) {_percent(share)}"))
    key += _endings(colors, run.status, run.minimum < 0)
    if result.y is None:
        ground(ax, result.scene, plane)
        low, high = ax.get_ylim()
        strip, span = np.array([low - 0.06 * (high - low), low]), (result.x[0], result.x[-1])
        ax.imshow(colors[None], extent=(*span, *strip), aspect="auto", interpolation="nearest")
        ax.set(xlim=span, ylim=(strip[0], high))
    else:
        ax.pcolormesh(result.x, result.y, colors, shading="nearest", rasterized=True)
        frame(ax, ((result.x[0], result.x[-1]), (result.y[0], result.y[-1])), plane.axes)
    ax.set_title(words(run.label))
    legend(ax, key)
    return ax


def _complement(value: np.ndarray) -> np.ndarray:
    return -np.log10(np.maximum(1 - value, 1e-300))


def hypermap(ax: Axes | None, result: "Hypermap") -> Axes:
    ax, view = axes_for(ax), result.view.maps
    quantity = view.color if getattr(result, view.color) is not None else "loss"
    failed = np.isin(result.status, _FAILED)
    values, name = np.where(failed, np.nan, getattr(result, quantity)), quantity.replace("_", " ")
    name = name if quantity == "steps" else f"final {name}"
    key: list[Artist] = []
    if len(result.axes) == 1:
        ax.plot(*result.axes.values(), values, color=color_of(result.scene.runs[view.run]))
        ax.set(ylabel=name, yscale="log" if (values > 0).any() and not (values < 0).any() else "linear")
    else:
        levels, colors = levels_of(values), np.zeros((*values.shape, 4))
        merit = LinearSegmentedColormap.from_list("merit", MERIT)
        cells = ax.pcolormesh(
            *result.axes.values(), values, cmap=merit, norm=BoundaryNorm(levels, merit.N), rasterized=True
        )
        key = _endings(colors, result.status, failed)
        ax.pcolormesh(*result.axes.values(), colors, rasterized=True)
        color_scale(ax, cells, name, levels)
        if result.boundary:
            key += ax.plot(*result.boundary.values(), color="#b3261e", linestyle="dashed", label="edge of stability")
        if result.optimum:
            key += ax.plot(*[result.optimum[name] for name in result.axes], "*", color="#b3261e", label="optimum")
    for side, axis in zip("xy", view.axes, strict=False):
        if axis.scale == "complement":
            getattr(ax, f"set_{side}scale")("function", functions=(_complement, lambda place: 1 - 10.0**-place))
            ticks = [0, 0.5, *(1 - 10.0 ** -np.arange(1, 9))]
            getattr(ax, f"set_{side}ticks")(ticks, [number(tick) for tick in ticks])
        else:
            getattr(ax, f"set_{side}scale")(axis.scale)
        ax.set(**{f"{side}lim": axis.range, f"{side}label": axis.option.replace("_", " ")})
    ax.set_title(words(result.label))
    legend(ax, key)
    return ax


def clouds(ax: Axes | None, result: "Clouds", plane: Plane) -> Axes:
    ax, key = axes_for(ax), []
    for run, copies in zip(result.scene.runs, result.runs, strict=True):
        if not run.hidden:
            ax.add_collection(LineCollection(list(copies.path), color=color_of(run), linewidth=0.4, alpha=0.08))
            dots: dict[str, Any] = {
                "linestyle": "none",
                "markevery": 1,
                "markersize": 3,
                "markeredgewidth": 0,
                "alpha": 0.7,
            }
            key += ax.plot(*copies.path[:, -1].T, **look(run) | dots)
    ground(ax, result.scene, plane)
    legend(ax, key)
    return ax
