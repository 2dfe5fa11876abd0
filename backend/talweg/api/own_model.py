"""The loss landscape of the user's own model."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from talweg.api.files import save
from talweg.api.scenes import Kind, Result
from talweg.core.jax_settings import own_settings
from talweg.core.stream import finish
from talweg.problems import Problem, resolve
from talweg.problems.recorded.measurement import LINE, Measurement, Settings
from talweg.problems.recorded.model import model_of
from talweg.problems.recorded.presenting import note_on, scene_of, steps_of
from talweg.problems.recorded.problem import CheckpointRun
from talweg.scene import Scene, validated

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from plotly.graph_objects import Figure


class Landscape:
    """What `talweg.landscape` gives. It shows itself in a notebook."""

    def __init__(self, found: Measurement) -> None:
        self._found, size = found, found.settings.resolution
        # As `contour(x, y, loss)` takes them: the loss is [row (y), column (x)].
        self.x, self.y = (np.linspace(low, high, size) for low, high in found.plane.window)
        self.loss = found.grid.filled()
        # Which of those losses were not computed.
        self.interpolated = ~found.grid.is_computed
        # The share of the checkpoints' variance along x and along y.
        self.explained = found.explained
        # By two runs' indices: the loss at each `line_position` between their last weights, which lie at 0 and 1.
        self.lines, self.line_position = found.lines, LINE.copy()
        # Sentences on the plane, the statistics of batch normalisation, and interpolation.
        self.note = note_on(found)
        self.interrupted = found.was_interrupted

    def _problem(self) -> Problem:
        return finish(resolve(validated(Scene, scene_of(self._found))))

    @cached_property
    def _result(self) -> Result[CheckpointRun]:
        problem = self._problem()
        pairs: Any = zip(finish(problem.results()), steps_of(self._found)[0], strict=True)
        return Result(problem.scene, [replace(run, step=np.array(step), steps=step[-1]) for run, step in pairs])

    @property
    def runs(self) -> list[CheckpointRun]:
        """Each has a row for each checkpoint: `step`, `path` in the plane, true `loss`, and `plane_loss`."""
        return self._result.runs

    @cached_property
    def sharpness(self) -> list[np.ndarray]:
        """For each run, the Hessian's top eigenvalue at some checkpoints, and NaN at the rest. Found on first use."""
        if not self.interrupted:
            with own_settings():
                self._found.measure_sharpness()
        return [self._found.sharpness[run.places] for run in self._found.runs]

    @cached_property
    def scene(self) -> Scene:
        """The figure, for `talweg.link`, `talweg.save` or a file of JSON. It holds neither weights nor data."""
        _ = self.sharpness
        return self._problem().scene

    def weights_at(self, x: float, y: float) -> Any:
        """A state_dict, or a pytree, that has the plane's loss at that point."""
        with own_settings():
            return self._found.weights_at(x, y)

    def plot(self, ax: "Axes | None" = None, kind: Kind | None = None) -> "Axes":
        """Draw the plane, or with `kind="loss"` the true losses, on matplotlib axes, and give them."""
        return self._result.plot(ax, kind)

    def figure(self, kind: Kind | None = None) -> "Figure":
        """The same as a Plotly figure."""
        return self._result.figure(kind)

    def view(self, mode: Literal["2d", "3d"] = "2d", diagnostics: bool = False) -> Scene:
        """The figure, to show in a notebook or to save. `diagnostics` unfolds the sharpness and the line."""
        view = self.scene.view
        return self.scene.changed(view=view.changed(mode=mode, network=view.network.changed(diagnostics=diagnostics)))

    def save(self, path: str | os.PathLike[str], *, with_3d: bool = True, **picture: Any) -> Path:
        """One HTML file, or a picture or a video, as for `talweg.save`."""
        with own_settings():
            return save(self.scene, path, with_3d=with_3d, **picture)

    def _repr_html_(self) -> str:
        return self.scene._repr_html_()

    def __repr__(self) -> str:
        return f"Landscape({len(self.x)} × {len(self.y)}, runs={[run.label for run in self.runs]})"


def landscape(
    model: Any,
    loss: Callable[[Any], Any],
    checkpoints: Any,
    resolution: int = 51,
    *,
    plane: Literal["pca", "random"] = "pca",
    batch_norm: Literal["batch", "saved"] | None = None,
    interpolate: bool = True,
    sharpness: int = 8,
    seed: int = 0,
    title: str | None = None,
    progress: bool = True,
) -> Landscape:
    """The loss over a plane through a model's weights, with its training runs on it.

    It is measured on a copy of the model, in eval mode and on the model's own device. Ctrl+C gives what is done.

    Args:
        model: A `torch.nn.Module`, or a JAX pytree of parameters.
        loss: Takes the model and gives one number, on the same data each time.
        checkpoints: A run, or `{label: run}`. A run is a list of state_dicts, pytrees or files, a folder of such
            files, `{step: checkpoint}`, or a `talweg.Recorder`.
        resolution: The points along each side.
        plane: `pca` goes through the runs. `random` is normalised for each filter, around the first run's end.
        batch_norm: The statistics in the plane: the `batch`'s own, as by default on a PCA plane, or those `saved`
            with the first run's last checkpoint, as by default on a random one.
        interpolate: Whether to skip points whose colour is known to 1% from their neighbours.
        sharpness: At how many of each run's checkpoints to measure it, once the figure is shown or saved.
        seed: Decides the random directions.
        title: The figure's. By default the model's class.
        progress: Whether work that takes over a second shows a bar.

    Raises `ValueError`, naming the argument and the remedy, for one that does not fit.
    """
    given = {name: value for name, value in locals().items() if name in Settings.model_fields}
    settings = validated(Settings, given)
    return Landscape(Measurement(model_of(model, loss), checkpoints, settings))
