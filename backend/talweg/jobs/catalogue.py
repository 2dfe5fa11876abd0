"""The surfaces on offer, and then a small picture of each."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.core.stream import SLOW, Stream, Work
from talweg.jobs.declaration import job
from talweg.problems import resolve
from talweg.problems.function.catalogue import BUILT_IN, emblem, entries
from talweg.problems.surface.catalogue import named_surface, surfaces
from talweg.problems.surface.grid import loss_grid
from talweg.problems.surface.inputs import spec_of
from talweg.scene import Scene, validated


class SurfaceEntry(TypedDict):
    name: str
    title: str
    group: str
    teaches: str


class Catalogue(TypedDict):
    type: Literal["catalogue"]
    surfaces: list[SurfaceEntry]


class Thumbnail(TypedDict):
    type: Literal["thumbnail"]
    name: str
    size: int
    height: Floats


def thumbnail(name: str, height: np.ndarray) -> Thumbnail:
    return Thumbnail(type="thumbnail", name=name, size=len(height), height=height.astype(np.float32))


def surface_catalogue(names: Iterable[str]) -> Catalogue:
    listed = [
        SurfaceEntry(name=name, title=surface.title, group=surface.group, teaches=surface.teaches)
        for name in names
        for surface in [entries().get(name) or named_surface(name)]
    ]
    return Catalogue(type="catalogue", surfaces=listed)


def surface_thumbnail(name: str) -> Work[Thumbnail]:
    scene = (yield from resolve(validated(Scene, {"surface": name, "runs": []}))).scene
    # A square tile gets a square window, so that a round bowl looks round.
    middle, reach = np.mean(spec_of(scene).domain, axis=1), np.ptp(spec_of(scene).domain, axis=1)
    reach = np.full(2, reach.max()) if reach.max() < 4 * reach.min() else reach
    window = np.column_stack([middle - reach / 2, middle + reach / 2]).tolist()
    return thumbnail(name, (yield from loss_grid(scene, window, fine=False))["height"])


@job("catalogue", "long")
def catalogue() -> Stream[Catalogue | Thumbnail]:
    yield surface_catalogue([*surfaces(), *entries()])
    for name in surfaces():
        yield (yield from surface_thumbnail(name))
    for name, entry in BUILT_IN.items():
        yield SLOW
        yield thumbnail(name, emblem(entry))
