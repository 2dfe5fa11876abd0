"""What every kind of problem gives. Maps, races, clouds, exports and lessons are written against this alone."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
from typing_extensions import TypedDict

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_SEED, MAX_STEPS
from talweg.core.options import Option
from talweg.core.stream import SLOW, Slow, Stream, Work, collected, finish, ready
from talweg.optimizers import Optimizer, all_options, with_rate
from talweg.problems import replay
from talweg.problems.outcomes import Minima
from talweg.problems.plane import Plane, Sketch, plane_sketch
from talweg.problems.results import PathRows, PythonRecording, RunResult, joined_series
from talweg.problems.runs import Options, as_run, optimizer_of, refuse_recorded, resolved_runs
from talweg.problems.sweep import LossScale, Sweep
from talweg.scene import Run, Scene, validated
from talweg.scene.goal import Target
from talweg.scene.model import NOISE, SEED, STEPS
from talweg.scene.recorded_path import RecordedPath

Kind = TypeVar("Kind", bound="Problem")

_requests = count()


class Program(NamedTuple):
    """A JAX function of float64 arrays of these shapes, or of named arguments like these examples."""

    function: Callable[..., Any]
    shapes: tuple[tuple[int, ...], ...] | Mapping[str, Any]


class OptionInput(TypedDict):
    name: str
    # A choice is passed as its place in this list, and a toggle as 0 or 1.
    choices: list[str]


class Live(NamedTuple):
    """Programs that an exported page carries translated, and what the page needs to know to call them."""

    programs: Mapping[str, Program] = {}
    layout: Any = None


# By the key of a kind of run: its optimizer, and the probe that looks inside one of its steps.
StepPrograms = Mapping[str, tuple[Optimizer, Program]]
# A result's `step` and `loss`, with the `x` and `y` of each row in the problem's plane if it has one.
Tracker = Callable[[Any], Mapping[str, np.ndarray]]


@dataclass(frozen=True)
class Problem(ABC):
    """A new kind needs only `path`. Everything else has a default, which a kind overrides to do better."""

    # With every default filled in.
    scene: Scene

    run_result: ClassVar[type[RunResult]] = RunResult
    # What a recorded run holds, and what it gives.
    recorded_keys: ClassVar[type[RecordedPath]] = RecordedPath
    recorded_result: ClassVar[type[RunResult]] = replay.RecordedRun
    sweep_type: ClassVar[type[Sweep]] = Sweep
    # The view that a lesson shows besides the runs and the chart.
    main_part: ClassVar[str] = "formula"
    # What a scene needs to be of this kind, where its key does not say it all.
    needed: ClassVar[str] = ""

    # Resolving.

    @classmethod
    def likely_scenes(cls) -> list[dict[str, Any]]:
        """Scenes whose programs serve many others, the likeliest first, for a server to compile in idle time."""
        return []

    @classmethod
    def first_scenes(cls) -> list[dict[str, Any]]:
        """Those that a server loads as it starts. All but the first wait until their programs are on disk."""
        return []

    @classmethod
    def claims(cls, scene: Scene) -> bool:
        """For a kind that shares another's key: whether this scene is its own."""
        return False

    @classmethod
    def from_python(cls, scene: Mapping[str, Any]) -> Mapping[str, Any]:
        """The scene, with the local user's own objects that this kind takes, such as a function, made into JSON."""
        return scene

    @classmethod
    def resolve(cls, scene: Scene) -> Work[Self]:
        """Check the scene against the problem, and fill in what it leaves out."""
        return ready(cls(scene.changed(start=scene.start or (0.0, 0.0))).with_runs(int(STEPS.default)))

    @classmethod
    def is_shared(cls, scene: Scene) -> bool:
        """Whether many pages use the same few programs for it, so that its quick jobs never wait for long."""
        return False

    def with_runs(self, steps: int, options: Options | None = None) -> Self:
        """With its runs checked and filled in, and these `steps` unless the scene has its own."""
        runs = [Run(optimizer=name) for name in self.race] if self.scene.runs is None else self.scene.runs
        checked = resolved_runs(runs, options or self.options, self.refusal, recorded=self._checked_recording)
        replay.check_size(checked)
        steps = self.scene.steps or min(max(steps, replay.last_step(checked)), MAX_STEPS)
        return self.changed(steps=steps, runs=checked)

    def _checked_recording(self, run: Run) -> dict[str, Any]:
        size = len(self.coordinates) or refuse_recorded(run)
        keys = validated(self.recorded_keys, run.options)
        for place, point in enumerate(keys.path):
            if len(point) != size:
                raise SceneError("path", f"each point here has {size} coordinates, and point {place} has {len(point)}.")
        return keys.model_dump(exclude_defaults=True)

    def changed(self, **keys: Any) -> Self:
        """With other values for some of the scene's keys, which are not checked."""
        return replace(self, scene=self.scene.changed(**keys))

    def as_a(self, kind: type[Kind]) -> Kind:
        """For work that only one kind of problem has."""
        if not isinstance(self, kind):
            key = kind.__name__.removesuffix("Problem").lower()
            raise SceneError(key, f"this needs a scene with {kind.needed or f'a {key}'}.")
        return self

    # Describing.

    @property
    def title(self) -> str:
        return self.scene.kind

    @property
    def heading(self) -> str:
        """Of a page that shows it."""
        return f"Optimizers on {self.title}"

    @property
    def coordinates(self) -> tuple[str, ...]:
        """The names of a point's numbers, if it takes recorded runs."""
        return ()

    @property
    def race(self) -> tuple[str, ...]:
        """The optimizers that it opens with."""
        return "sgd", "momentum", "adam"

    @property
    def notices(self) -> list[str]:
        """Sentences on what was done to the user's data."""
        return []

    @property
    def targets(self) -> tuple[Target, ...]:
        """What a goal can ask of its runs."""
        has_path = hasattr(self.run_result, "path") or "path" in self.run_result.__dataclass_fields__
        return ("loss", "minimum") if has_path else ("loss",)

    def details(self) -> Any:
        """What the page needs to draw its own controls."""
        return None

    def scene_options(self) -> list[Option]:
        """What can be set at the scene's top level."""
        return [STEPS, NOISE, SEED]

    def refusal(self, optimizer: Optimizer) -> str | None:
        """Why the optimizer cannot run here, if it cannot."""
        return optimizer.refusal([()])

    def options(self, optimizer: Optimizer) -> dict[str, Option]:
        """All that a run of the optimizer can set, with defaults that suit the problem."""
        return with_rate(all_options(optimizer), None)

    def offered(self, run: Run) -> list[Option]:
        """The options that the run's card shows: none that cannot work here."""
        return [] if run.is_recorded else list(self.options(optimizer_of(run)).values())

    # Running.

    @abstractmethod
    def path(self, run: Run, wanted: Collection[str] | None = None) -> Stream[PathRows]:
        """The run's rows up to its ending, with at least those of the `wanted` series that it has, or else all."""

    def measures_along(self, run: Run, points: np.ndarray) -> Work[dict[str, np.ndarray]]:
        """The loss, and any other series, at the first points of a recorded run. It goes with `coordinates`."""
        refuse_recorded(run)

    def replayed(self, run: Run) -> Stream[PathRows]:
        """As `path`, for a recorded run."""
        points = replay.points_within(run, self.scene.steps)
        yield replay.rows_of(run, points, (yield from self.measures_along(run, points)))

    def trial_path(self, run: Run, intervals: int) -> Stream[PathRows]:
        """As `path`, for a run that is not shown. It may measure only this many times."""
        return self.path(run)

    def cost(self, run: Run) -> int:
        """The most work that the run takes, in plain steps: those of gradient descent on a short formula."""
        return self.scene.steps

    def is_random(self, run: Run) -> bool:
        """Whether the seed matters to the run."""
        return bool(as_run(self.scene, run).noise) or optimizer_of(run).random

    def paths(self, wanted: Collection[str] | None = None) -> Stream[tuple[int, PathRows]]:
        """Each run's index and rows. What is ready goes first, and then the runs take turns."""
        waiting: deque[tuple[int, Iterator[PathRows | Slow]]] = deque()
        for index, run in enumerate(self.scene.runs):
            first = next(path := self.replayed(run) if run.is_recorded else self.path(run, wanted))
            if isinstance(first, Slow):
                waiting.append((index, chain([SLOW], path)))
                continue
            yield index, first
            if first["ending"] is None:
                waiting.append((index, path))
        # In a steady drag only the first of them is answered, so runs in Python take turns at that too.
        if any(optimizer_of(run).runs_in_python for run in self.scene.runs):
            waiting.rotate(next(_requests))
        while waiting:
            index, rest = waiting.popleft()
            while isinstance(rows := next(rest), Slow):
                yield rows
            yield index, rows
            if rows["ending"] is None:
                waiting.append((index, rest))

    def results(self) -> Work[list[RunResult]]:
        parts = yield from collected(self.paths())
        return [
            (self.recorded_result if run.is_recorded else self.run_result).gathered(
                run, [rows for owner, rows in parts if owner == index]
            )
            for index, run in enumerate(self.scene.runs)
        ]

    def inside_step(self, run: Run, done: int) -> Work[dict[str, np.ndarray]]:
        """The step that follows so many: each of the optimizer's parts, and the loss along it."""
        raise SceneError("surface", "this needs a scene with a surface or a function.")

    def tracker(self) -> Work[Tracker]:
        """For the results of its runs at any seed."""
        return ready(lambda run: run.columns())

    def reseeded(self, seed: int) -> Self:
        """With another seed. Those that runs have of their own move as far."""

        def moved(run: Run) -> Run:
            own = as_run(self.scene.changed(seed=None), run).seed
            return run if own is None else run.changed(seed=(own + seed - self.scene.seed) % (MAX_SEED + 1))

        return self.changed(seed=seed, runs=list(map(moved, self.scene.runs)))

    def sweep_for(self, *runs: Run) -> type[Sweep]:
        """The kind that suits all of these runs."""
        return self.sweep_type

    def sweep(self, run: Run, names: tuple[str, ...]) -> Sweep:
        """Repeats the run at other values of the options with these names."""
        return self.sweep_for(run)(self, run, names)

    def axis_options(self, run: Run) -> dict[str, Option]:
        """The run's numeric options that can change its result, once their `when` holds."""
        return {
            option.name: option
            for option in self.offered(run)
            if option.kind in ("number", "integer") and option.group != "Averaging" and not option.inherits
        }

    def sweep_options(self, run: Run) -> dict[str, Option]:
        """Those of them that have an effect as it is set."""
        return {
            name: option
            for name, option in self.axis_options(run).items()
            if option.when is None or run.options[option.when.name] in option.when.values
        }

    def main_options(self, run: Run) -> list[str]:
        """The two that matter most, or just the rate."""
        options = self.sweep_options(run).values()
        return [option.name for option in options if option.group == "main" and not option.compiled_in][:2]

    # What is known of its loss.

    def plane(self) -> Work[Plane | None]:
        """Two dimensions in which to draw the loss and the runs."""
        return ready(None)

    def sketch(self) -> Work[Sketch]:
        """A small picture by which to know it."""
        return plane_sketch(self.scene, (yield from self.plane()))

    def floor(self) -> Work[tuple[float, bool]]:
        """The lowest loss, or NaN, and whether it is known to be a minimum."""
        return ready((np.nan, False))

    def loss_scale(self) -> Work[LossScale]:
        return ready(LossScale(floor=0, least=1e-5, most=10))

    def minima(self) -> Work[Minima]:
        return ready(Minima([]))

    def curvatures(self, run: Run) -> Work[tuple[float, float] | None]:
        """The Hessian's least and greatest eigenvalue, if every step sees one and the same quadratic."""
        return ready(None)

    # In an exported page.

    @property
    def runs_offline(self) -> bool:
        """Whether the page computes its paths, from `live_paths`. Otherwise they are recorded."""
        return False

    def exported(self, with_data: bool = False, untranslatable: str = "") -> "Problem":
        """As an exported page has it. `untranslatable` is why its programs have turned out not to translate."""
        return self

    @property
    def why_recorded(self) -> str:
        """A sentence for an exported page that could have been live, and is not."""
        return ""

    def is_live(self, run: Run, option: Option) -> bool:
        """Whether an exported page can change the option."""
        return option.traceable

    def recording(self, run: Run) -> Work[PythonRecording]:
        """Of a run in Python, for a page that computes the others."""
        parts = yield from collected(self.path(run))
        series, ending = {name: rows.astype(float) for name, rows in joined_series(parts).items()}, parts[-1]["ending"]
        assert ending is not None
        return PythonRecording(run={"optimizer": run.optimizer, **run.options}, ending=ending, series=series, arrays={})

    def recordings(self) -> list[PythonRecording]:
        return [finish(self.recording(run)) for run in self.scene.runs if optimizer_of(run).runs_in_python]

    def live_paths(self) -> Live:
        return Live()

    def live_floor(self) -> Live | None:
        return None

    def live_steps(self) -> StepPrograms:
        return {}


class LiveUnlessObstructed:
    """For an exported problem that is live, unless an `obstacle` makes it a recording."""

    obstacle: str

    @property
    def runs_offline(self) -> bool:
        return not self.obstacle

    @property
    def why_recorded(self) -> str:
        return self.obstacle and f"This is a recording: {self.obstacle}."
