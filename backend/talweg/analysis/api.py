"""Maps from Python. Each takes a scene as `talweg.run` does, and raises `ValueError` if anything is bad."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from talweg.analysis import basin_map, clouds, hyper_map
from talweg.analysis.budget import check_size
from talweg.problems.surface.minima import UNLISTED, shares
from talweg.analysis.network_map import NetworkMapper
from talweg.analysis.race import race
from talweg.map_results import BasinRun, Basins, CloudCopies, Clouds, Hypermap, NetworkHypermap, Race
from talweg.problems.surface.sweep import Ends, at_once, joined
from talweg.analysis.theory import theory
from talweg.messages.maps import BasinAsk, CloudAsk, HyperAsk
from talweg.scene import Run, Source, load, validated
from talweg.core.status import STATUSES
from talweg.core.stream import finish

# As objects, a name takes 8 bytes a cell.
_STATUS_NAMES = np.array(STATUSES, object)


def _endings(run: Run, ends: Ends, shape: tuple[int, ...]) -> dict[str, Any]:
    return {
        "optimizer": run.optimizer,
        "label": run.label,
        "end": np.stack([ends.x, ends.y], axis=-1).reshape(*shape, 2),
        "loss": ends.loss.reshape(shape),
        "status": _STATUS_NAMES.take(ends.status).reshape(shape),
    }


def _arrivals(run: Run, ends: Ends, outcomes: np.ndarray) -> dict[str, Any]:
    minimum = np.where(outcomes < UNLISTED, outcomes, np.int16(-1))
    return {**_endings(run, ends, outcomes.shape), "minimum": minimum, "shares": shares(outcomes)}


def basins(scene: Source, resolution: int = 256, window: Sequence[Sequence[float]] | None = None) -> Basins:
    """Run every optimizer from each point of a grid that spans `window`, [[x0, x1], [y0, y1]], or the domain."""
    checked, ask = load(scene), validated(BasinAsk, {"resolution": resolution, "window": window})
    size = ask.resolution
    check_size("resolution", size, sum(checked.cost(run) for run in checked.runs), 2)
    mapper = finish(basin_map.prepare(checked, ask, list(range(len(checked.runs)))))
    runs = []
    for index, run in enumerate(checked.runs):
        tiles, outcomes = zip(*at_once(mapper.compute, mapper.tiles(index, size)), strict=True)
        ends = joined(tiles)
        steps = ends.steps_taken(checked.steps).reshape(size, size)
        runs.append(BasinRun(steps=steps, **_arrivals(run, ends, np.concatenate(outcomes).reshape(size, size))))
    x, y = mapper.sides(size)
    return Basins(scene=checked, x=x, y=y, minima=mapper.minima.listed, runs=runs)


def hypermap(
    scene: Source, run: int = 0, axes: Sequence[str | Mapping[str, Any]] = (), resolution: int | None = None
) -> Hypermap | NetworkHypermap:
    """Repeat one run over a grid of one or two of its options, by default its main ones.

    An axis is an option's name, or such as `{"option": "lr", "range": [0.001, 1], "scale": "log"}`.
    """
    listed = [axes] if isinstance(axes, str | Mapping) else axes
    named = [{"option": axis} if isinstance(axis, str) else axis for axis in listed]
    checked = load(scene)
    usual = 9 if checked.network else 256
    ask = validated(HyperAsk, {"run": run, "axes": named, "resolution": usual if resolution is None else resolution})
    mapped, sides = hyper_map.mapped_run(checked, ask)
    if checked.network:
        return NetworkMapper(checked, mapped, sides).whole(ask.resolution)
    check_size("resolution", ask.resolution, checked.cost(mapped), len(sides))
    ends = finish(hyper_map.prepare(checked, mapped, sides)).whole(ask.resolution)
    known = finish(theory(checked, mapped, sides))
    shape = (ask.resolution,) * len(sides)
    return Hypermap(
        scene=checked,
        axes={side.option.name: side.cells(ask.resolution) for side in sides},
        steps=ends.steps_taken(checked.steps).reshape(shape),
        boundary={side.option.name: side.at(line) for side, line in zip(sides, known["boundary"], strict=True)}
        if known
        else None,
        optimum=known["optimum"]["options"] if known and known["optimum"] else None,
        **_endings(mapped, ends, shape),
    )


def tune(scene: Source) -> Race:
    """Tune every run on the same budget. The result holds the tuned `scene`, and can be given as one."""
    tuned = finish(race(load(scene)))
    return Race(
        scene=tuned["scene"],
        runs=tuned["runs"],
        trials=tuned["trials"],
        budget=tuned["budget"],
        objective=tuned["objective"],
    )


def cloud(scene: Source, copies: int = 300) -> Clouds:
    """Release seeded copies of every run. Copy i is the single run with the scene's seed plus i."""
    release = finish(clouds.prepare(load(scene), validated(CloudAsk, {"copies": copies})))
    gathered = clouds.by_run([copy for tile in at_once(release.compute, release.tiles) for copy in tile])
    runs = [
        CloudCopies(
            path=own.tracks[..., :2], bands=own.bands(), **_arrivals(run, own.ends, release.minima.outcomes(own.ends))
        )
        for run, own in zip(release.scene.runs, gathered, strict=True)
    ]
    return Clouds(
        scene=release.scene,
        seeds=release.seeds,
        frames=release.frames,
        quantiles=clouds.QUANTILES,
        minima=release.minima.listed,
        runs=runs,
    )
