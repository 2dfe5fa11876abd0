"""How a network's run ends at every setting of one or two of its options. Each cell is a whole training."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_NETWORK_WORK
from talweg.analysis.axes import Side, choices, sides
from talweg.map_results import NetworkHypermap
from talweg.jobs.shades import Shades
from talweg.messages.maps import HyperAsk, HyperMap, HyperTile
from talweg.problems.network.plan import check_plans, data_of, model_of, plan_of
from talweg.problems.network.plane import plans
from talweg.problems.network.training import final_measures
from talweg.scene import Run, Scene
from talweg.scene.maps import Axis
from talweg.core.status import STATUSES
from talweg.core.stream import SLOW, Slow, Stream, finish

# Each pass halves the spacing, so it holds the cells of the one before. By the number of axes.
_SIZES = {1: (3, 5, 9, 17, 33, 65), 2: (3, 5, 9, 17)}
_LOSSES = Shades(1e-5, 10)
_COUNTS_ROWS = ("batch_size", "data_size")


def network_sides(scene: Scene, run: Run, axes: list[Axis]) -> list[Side]:
    """Rate × batch size by default. A count of rows runs from the fewest that can be trained on to all of them."""
    fewest = 2 if model_of(scene, run).batch_norm or run.options["early_stopping"] else 1
    rows = (fewest, max(fewest + 1, data_of(scene).train))
    wanted = axes or [Axis(option=name) for name in ("lr", "batch_size")]
    found = sides(scene, run, wanted)
    return [
        side._replace(range=rows) if axis.option in _COUNTS_ROWS and not axis.range else side
        for axis, side in zip(wanted, found, strict=True)
    ]


def training_work(scene: Scene, run: Run) -> int:
    """Of a training that is measured only at its end."""
    return replace(plan_of(scene, run), most_intervals=2).work


@dataclass(frozen=True)
class NetworkMapper:
    scene: Scene
    run: Run
    sides: list[Side]
    # By setting. Passes share cells, and so do neighbours that round to one whole number.
    known: dict[tuple[float, ...], dict[str, float]] = field(default_factory=dict)

    def settings(self, size: int) -> list[tuple[float, ...]]:
        """With the first option running fastest."""
        return [values[::-1] for values in product(*(side.cells(size).tolist() for side in self.sides[::-1]))]

    def alone(self, setting: tuple[float, ...]) -> Scene:
        """The scene with just this run, at this setting."""
        options = {
            side.option.name: int(value) if side.option.kind == "integer" else value
            for side, value in zip(self.sides, setting, strict=True)
        }
        return self.scene.model_copy(update={"runs": [self.run.model_copy(update=options)]})

    def largest_size(self) -> int:
        """Within the limit on work, going by the middle and the edges. Refuses a map that cannot be trained."""
        work = []
        for scene in map(self.alone, self.settings(3)):
            check_plans(scene)
            work.append(training_work(scene, scene.runs[0]))
        return int((MAX_NETWORK_WORK / np.mean(work)) ** (1 / len(self.sides)))

    def measures(self, setting: tuple[float, ...]) -> Work[dict[str, float]]:
        if setting not in self.known:
            (plan,) = yield from plans(self.alone(setting))
            self.known[setting] = yield from final_measures(plan)
        return self.known[setting]

    def table(self, settings: list[tuple[float, ...]]) -> Work[dict[str, np.ndarray]]:
        """The last value of each series, and the index of the status, for each setting."""
        cells = []
        for setting in settings:
            cells.append((yield from self.measures(setting)))
        table = {name: np.array([cell[name] for cell in cells]) for name in cells[0]}
        status = np.where(table["step"] < self.scene.steps, STATUSES.index("stopped"), STATUSES.index("max_steps"))
        return table | {
            "status": np.where(np.isnan(table["loss"]), STATUSES.index("diverged"), status).astype(np.uint8)
        }

    def whole(self, size: int) -> NetworkHypermap:
        if size > (largest := max(3, self.largest_size())):
            raise SceneError("resolution", f"{size} is too much training. Use at most {largest}, or fewer steps.")
        table, shape = finish(self.table(self.settings(size))), (size,) * len(self.sides)
        return NetworkHypermap(
            scene=self.scene,
            optimizer=self.run.optimizer,
            label=self.run.label,
            axes={side.option.name: side.cells(size) for side in self.sides},
            **{name: table[name].reshape(shape) for name in ("loss", "test_loss", "test_accuracy")},
        )


def network_stream(scene: Scene, ask: HyperAsk, run: Run, axes: list[Side]) -> Stream:
    yield SLOW
    mapper = NetworkMapper(scene, run, axes)
    largest = max(3, min(ask.resolution, mapper.largest_size()))
    first, *finer = sizes = [size for size in _SIZES[len(axes)] if size <= largest]
    trainings, steps = len(set(mapper.settings(sizes[-1]))), Shades.of_steps(scene.steps)

    def tile(size: int, offset: int, settings: list[tuple[float, ...]]) -> Work[HyperTile]:
        table = yield from mapper.table(settings)
        finished = size == sizes[-1] and offset + len(settings) == size ** len(axes)
        return HyperTile(
            type="hyper_tile",
            size=size,
            offset=offset,
            status=table["status"],
            loss=_LOSSES.of(table["loss"]),
            test_loss=_LOSSES.of(table["test_loss"]),
            steps=steps.of(table["step"]),
            progress=1 if finished else min(0.99, len(mapper.known) / trainings),
        )

    yield HyperMap(
        type="hyper_map",
        run=ask.run,
        axes=[side.info() for side in axes],
        choices=list(choices(scene, run)),
        sizes=sizes,
        statuses=STATUSES,
        floor=0,
        loss_at=_LOSSES.levels,
        steps_at=steps.levels,
        theory=None,
        coarse=(yield from tile(first, 0, mapper.settings(first))),
    )
    for size in finer:
        for offset, setting in enumerate(mapper.settings(size)):
            yield (yield from tile(size, offset, [setting]))
