"""Measures a model's landscape: its plane, the loss there and along the runs, and the lines between their ends."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_CHECKPOINTS, MAX_LANDSCAPE_SIZE, MAX_SEED
from talweg.core.progress import progress_bar
from talweg.core.stream import finish
from talweg.problems.lanczos import STEPS, top_eigenvalue
from talweg.problems.plane import widened
from talweg.problems.recorded import directions
from talweg.problems.recorded.checkpoints import Store
from talweg.problems.recorded.model import Losses, Model, Weights
from talweg.problems.recorded.refinement import Refinement
from talweg.problems.subspace import UNIT_WINDOW, Subspace, mesh
from talweg.scene import Schema
from talweg.scene.network_view import PlaneKind
from talweg.scene.table import Text

LINE = np.linspace(-0.25, 1.25, 31)
# With more runs than this, only the first is joined to each other.
_ALL_PAIRS = 4
# A principal plane is at least this wide for its height, since screens are.
_SHAPE = 4 / 3
# What Lanczos's method may keep, and the fewest vectors that it has whatever their size.
_KRYLOV_BYTES, _FEWEST_STEPS = 768 * 2**20, 12


class Settings(Schema):
    resolution: Annotated[int, Field(ge=2, le=MAX_LANDSCAPE_SIZE)]
    plane: PlaneKind
    batch_norm: Literal["batch", "saved"] | None
    interpolate: bool
    sharpness: Annotated[int, Field(ge=0, le=MAX_CHECKPOINTS)]
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)]
    title: Text | None
    progress: bool


class Measurement:
    """What has not been measured is NaN, so that it can be shown after an interruption too."""

    def __init__(self, model: Model, checkpoints: Any, settings: Settings) -> None:
        self.model, self.settings, self._store = model, settings, Store(model, checkpoints)
        if sum(int(np.prod(array.shape)) for array in model.parameters if array.is_trained) < 2:
            raise SceneError("model", "a plane needs at least two parameters that are trained.")
        with self._bar("Finding the plane", None) as advance:
            self._find_plane(advance)
        self.loss, self.plane_loss, self.sharpness = np.full((3, len(self._store.sources)), np.nan)
        self.lines: dict[tuple[int, int], np.ndarray] = {}
        self.was_interrupted = False
        # Far from the checkpoint that they were saved with, its statistics no longer fit.
        statistics = settings.batch_norm or ("batch" if self.rank else "saved")
        self.remeasures = model.has_batch_norm and model.can_remeasure and statistics == "batch"
        with model.leaving_no_trace():
            self._measure()

    @contextmanager
    def _bar(self, title: str, total: int | None) -> Iterator[Callable[..., object]]:
        unit = " points" if total else " checkpoints read"
        with progress_bar(title, is_shown=self.settings.progress, total=total, unit=unit) as bar:
            yield bar.update

    def _find_plane(self, advance: Callable[[], object]) -> None:
        model, store, seed = self.model, self._store, self.settings.seed
        self.runs = list(store.runs(advance))
        # A run that blew up would squeeze the others into a dot.
        sound = [run for run in self.runs if not run.has_diverged] or self.runs
        makers, self.centre_run, centre = (
            [place for run in sound for place in run.places],
            sound[0],
            store[sound[0].places[-1]],
        )
        if self.settings.plane == "pca":
            plane, self.rank = directions.principal_plane(model, store, makers, centre.flat, seed, advance)
            if not self.rank and len(makers) > 1:
                logging.getLogger("talweg").warning(
                    "All checkpoints have the same weights, so the plane is a random one. "
                    "model.state_dict() does not copy them: use a talweg.Recorder, or copy.deepcopy."
                )
        else:
            plane, self.rank = directions.random_plane(model, centre.flat, seed)
        places = [place for run in self.runs for place in run.places]
        self.points = np.full((len(store.sources), 2), np.nan)
        self.points[places], self.explained = directions.shadows(plane, store, places, {*makers}, advance)
        flat = Subspace(np.zeros(2), np.eye(2), UNIT_WINDOW)
        window = finish(flat.around([self.points[makers]], holds_unit=not self.rank)).window
        width, height = np.ptp(window, axis=1)
        self.plane = replace(plane, window=widened(window, max(_SHAPE, width / height)) if self.rank else window)
        self._buffers = centre.buffers

    def _measure(self) -> None:
        model, size, places = self.model, self.settings.resolution, [place for run in self.runs for place in run.places]
        ends = [index for index, run in enumerate(self.runs) if not run.has_diverged]
        pairs = [pair for pair in combinations(ends, 2) if len(ends) <= _ALL_PAIRS or pair[0] == ends[0]]
        in_plane = model.losses(Weights(self.plane.origin, self._buffers), self.plane.axes, self.remeasures)
        with self._bar("Measuring the loss", size**2 + 2 * len(places) + len(pairs) * len(LINE)) as advance:
            self.grid = Refinement(mesh(self.plane.window, size).reshape(size, size, 2), in_plane, advance)
            self.grid.begin()
            try:
                for place in places:
                    self.loss[place] = model.loss_at(self._store[place])
                    advance(1)
                self._check_the_loss_varies(places)
                self.plane_loss[places] = _gathered(in_plane, self.points[places], advance)
                while self.grid.stride != 1:
                    self.grid.refine(self.settings.interpolate)
                for first, second in pairs:
                    begin, end = (self._store[self.runs[index].places[-1]] for index in (first, second))
                    # Neither end's statistics suit the weights between them.
                    along = model.losses(begin, (end.flat - begin.flat)[None], remeasures=True)
                    self.lines[first, second] = _gathered(along, LINE[:, None], advance)
            except KeyboardInterrupt:
                self.was_interrupted = True
                logging.getLogger("talweg").warning("Interrupted. The landscape holds what was measured so far.")

    def _check_the_loss_varies(self, places: list[int]) -> None:
        seen = np.append(self.grid.filled()[self.grid.is_computed], self.loss[places])
        if not np.isfinite(seen).any():
            raise SceneError("loss", "it is not finite at any checkpoint, nor anywhere in their plane.")
        if (seen == seen[0]).all():
            raise SceneError("loss", f"it is {seen[0]:.4g} at any weights. It must use the model that it is given.")

    def weights_at(self, x: float, y: float) -> Any:
        with self.model.leaving_no_trace():
            return self.model.as_given(Weights(self.plane.weights_at(np.array([x, y])), self._buffers), self.remeasures)

    def measure_sharpness(self) -> None:
        """At some of each run's checkpoints, the last first. The rest of the landscape stands if this fails."""
        model, count = self.model, self.settings.sharpness
        shares = np.linspace(1, 0, count)
        places = dict.fromkeys(
            run.places[round(share * (len(run.places) - 1))] for share in shares for run in self.runs
        )
        probe = np.random.default_rng(self.settings.seed).standard_normal(model.size if count else 0, model.dtype)
        steps = int(np.clip(_KRYLOV_BYTES // max(1, probe.nbytes), _FEWEST_STEPS, STEPS))
        try:
            with model.leaving_no_trace(), self._bar("Measuring sharpness", len(places)) as advance:
                for place in places:
                    self.sharpness[place] = finish(
                        top_eigenvalue(model.hessian(self._store[place]), probe, STEPS, steps)
                    )
                    advance(1)
        except KeyboardInterrupt:
            logging.getLogger("talweg").warning("Interrupted. The sharpness holds what was measured so far.")
        except Exception as error:
            logging.getLogger("talweg").warning("The sharpness is left out. %s", error)


def _gathered(losses: Losses, points: np.ndarray, advance: Callable[[int], object]) -> np.ndarray:
    found: list[float] = []

    def take(loss: float) -> None:
        found.append(loss)
        advance(1)

    losses(points, take)
    return np.array(found)
