"""What a site's engine reads: a package for each problem, the programs that surfaces share, and recorded answers."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from typing import Any

import numpy as np
from typing_extensions import TypedDict

from talweg.core.compilers import Compilers, all_stored
from talweg.core.errors import SceneError
from talweg.core.program_files import stored
from talweg.core.stream import finish
from talweg.export.javascript import translate_jets
from talweg.export.package import Offer, Package, ScenePackage, translated
from talweg.jobs import job_table
from talweg.jobs.catalogue import surface_catalogue, surface_thumbnail, thumbnail
from talweg.jobs.declaration import Message, never
from talweg.jobs.describe import live_description, run_info
from talweg.jobs.lessons import Shelf, lesson_picture, lesson_text
from talweg.jobs.wire import encode
from talweg.lessons.lesson import Lesson
from talweg.lessons.shelf import shelf
from talweg.optimizers import OPTIMIZERS, Optimizer
from talweg.problems import Problem, resolve
from talweg.problems.function.catalogue import BUILT_IN, emblem, entries
from talweg.problems.function.problem import FunctionProblem
from talweg.problems.network.datasets import DATASETS
from talweg.problems.network.problem import NetworkProblem
from talweg.problems.problem import Live
from talweg.problems.replay import RECORDED, finite_part
from talweg.problems.runs import as_recordings, optimizer_of, resolved_runs
from talweg.problems.surface.carried_loss import carried_loss, own_jet
from talweg.problems.surface.catalogue import surfaces
from talweg.problems.surface.inputs import spec_of
from talweg.problems.surface.offline import live_maps
from talweg.problems.surface.problem import SurfaceProblem
from talweg.scene import Run, Scene, validated
from talweg.scene.embed import Embed
from talweg.scene.looks import default_dash
from talweg.scene.run import LOOK
from talweg.scene.view import View
from talweg.site import networks
from talweg.site.family import SharedSurface
from talweg.site.functions import SharedFunction

Shared = SharedSurface | SharedFunction

# The jobs whose programs a family holds, and the parts that call for all of them.
_SHARED_JOBS: tuple[str, ...] = (
    "paths",
    "grid",
    "floor",
    "step",
    "critical",
    "field",
    "flow",
    "curvature",
    "differences",
)
_SHARED_JOBS += ("curve", "slice", "shadows", "side")
_SHARED_PARTS = ["layers", "options", "step", "view"]


class Listed(TypedDict):
    """A package's file."""

    file: str
    scene: Scene
    # Whether it is a problem as the catalogue has it, and not a lesson's step.
    is_usual: bool
    # Empty if it holds all its programs.
    family: str


class Family(TypedDict):
    # Each program's file, by its name.
    programs: dict[str, str]
    live: dict[str, Any]


class SiteIndex(TypedDict):
    packages: list[Listed]
    # Files, by the family's name and by the job.
    families: dict[str, str]
    answers: dict[str, str]
    # Files, by the name of a padded network, and a sentence on what the site has none for.
    shapes: dict[str, str]
    network_limits: str
    # The jobs that a single file never has.
    lacking: list[str]


@dataclass(frozen=True)
class Selection:
    """By default all that is on offer."""

    surfaces: Sequence[str] = field(default_factory=lambda: list(surfaces()))
    optimizers: Sequence[str] = field(
        default_factory=lambda: [name for name, each in OPTIMIZERS.items() if not each.runs_in_python]
    )
    datasets: Sequence[str] = field(default_factory=lambda: list(DATASETS))
    lessons: Sequence[Lesson] = field(default_factory=lambda: shelf()[0])
    # The hidden layers that networks on those data sets are padded to.
    shapes: Sequence[tuple[int, ...]] = networks.SHAPES
    # Of one number or of many. A site can read typed ones if it has a curve, or a formula in many variables.
    functions: Sequence[str] = field(default_factory=lambda: list(entries()))


def _problem(draft: Any) -> Problem:
    problem = finish(resolve(validated(Scene, draft)))
    return SharedSurface(without_python(problem).scene) if isinstance(problem, SurfaceProblem) else problem


def without_python(problem: Problem) -> Problem:
    """A run in Python becomes its path, which the programs that surfaces share can replay."""

    def recorded(run: Run) -> Run:
        series = finish(problem.recording(run))["series"]
        keys = finite_part({"path": np.column_stack([series["x"], series["y"]])})
        return run.with_options(keys, optimizer=RECORDED.name)

    runs = [recorded(run) if optimizer_of(run).runs_in_python else run for run in as_recordings(problem.scene.runs)]
    return problem if runs == problem.scene.runs else problem.changed(runs=runs).with_runs(problem.scene.steps)


def _usual_function(name: str) -> SharedFunction:
    return SharedFunction.of(_problem({"surface": name}).as_a(FunctionProblem))


def _usual(problem: Problem) -> Problem:
    """The same surface or data set, with every default."""
    spec = problem.scene.surface
    if spec:
        return problem if spec.formula or isinstance(problem, SharedFunction) else _problem({"surface": spec.name})
    assert problem.scene.network
    return _problem({"network": problem.scene.network.model_dump(include={"dataset", "table"})})


def _with_each(problem: Problem, optimizers: Iterable[Optimizer]) -> Problem:
    """With a run of each optimizer that suits it, at its defaults."""
    names = [optimizer.name for optimizer in optimizers if not problem.refusal(optimizer)]
    return problem.changed(runs=[resolved_runs([Run(optimizer=name)], problem.options)[0] for name in names])


def _showing(problem: Problem, parts: list[str] | None) -> Problem:
    """A package carries the jobs of the parts on show."""
    view = problem.scene.view
    return problem.changed(
        view=View(
            embed=Embed(parts=parts), maps=view.maps, window=view.window, network=view.network, function=view.function
        )
    )


def _offering(contents: ScenePackage, problem: Problem, carried: Problem) -> ScenePackage:
    """`carried` has a run of each kind that the programs can compute."""
    defaults = _with_each(carried, map(optimizer_of, carried.scene.live_runs)).scene.runs
    is_network = isinstance(carried, NetworkProblem)
    described = live_description(networks.SiteNetwork(carried.scene) if is_network else carried.exported())
    names = {run.optimizer for run in defaults}
    described["optimizers"] = [entry for entry in described["optimizers"] if entry["name"] in names]
    contents["description"] = described
    contents["offer"] = Offer(
        usual=_usual(problem).scene.changed(goal=None),
        defaults={run.optimizer: run.model_dump(exclude=set(LOOK)) for run in defaults},
        dashes=[default_dash(slot) for slot in range(described["max_runs"])],
        recorded=run_info(problem, Run(optimizer=RECORDED.name, path=[])) if isinstance(problem, Shared) else None,
    )
    return contents


def _family_contents(optimizers: tuple[Optimizer, ...], draft: str, with_maps: bool, *_: Any) -> tuple[Any, Any]:
    problem = _with_each(_problem(Scene.model_validate_json(draft)), optimizers)
    contents = Package(problem.changed(view=View(embed=Embed(parts=_SHARED_PARTS)))).contents
    maps = live_maps(problem.scene, problem.as_a(SharedSurface).carried_loss) if with_maps else Live()
    return contents["programs"] | translated(maps), contents["live"]


def _jets(problem: SharedSurface) -> dict[str, str]:
    """A short formula is translated too, so that its family's programs need not interpret it."""
    own = problem.surface.loss_function
    if problem.carried_loss is own or carried_loss(own) is not own:
        return {}
    return {"jets": stored(translate_jets, partial(own_jet, own), (), (), (len(own.table),), (len(own.parameters),))}


def _for_a_browser(problem: SharedFunction, optimizers: Iterable[Optimizer]) -> Problem:
    """With a run of each optimizer for which a browser has the time."""
    runs = _with_each(problem, optimizers).scene.runs
    return problem.changed(
        runs=[run for run in runs if FunctionProblem.exported(problem.changed(runs=[run])).runs_offline]
    )


def _function_contents(optimizers: tuple[Optimizer, ...], name: str, *_: Any) -> tuple[Any, Any]:
    problem = _for_a_browser(_usual_function(name), optimizers).changed(view=View(embed=Embed(parts=_SHARED_PARTS)))
    general, largest = problem.as_a(SharedFunction).translated_as()
    contents = Package(general).contents
    for job in ("paths", "step") if largest is not general else ():
        (live,) = job_table()[job].offline(largest)
        assert isinstance(live, Live)
        contents["live"][job] = live.layout
    return contents["programs"], contents["live"]


def _own_contents(draft: str, more: tuple[Optimizer, ...], *_: Any) -> bytes:
    """Of a problem that shares no programs, such as a network."""
    problem = _problem(Scene.model_validate_json(draft))
    wider = _with_each(problem, dict.fromkeys([*map(optimizer_of, problem.scene.live_runs), *more]))
    carried = wider if more and wider.exported().runs_offline else problem
    package = Package(_showing(carried, None))
    # A lesson's function may have another size than the usual one, whose defaults would not fit it.
    offers = package.problem.runs_offline and not isinstance(problem, FunctionProblem)
    return encode(_offering(package.contents, problem, carried) if offers else package.contents)


class Contents:
    """Its `files` are named by their hashes, so a host may cache them for ever."""

    def __init__(
        self,
        selection: Selection,
        progress: Callable[[float], object] = float,
        more: Sequence[Scene] = (),
        helpers: Compilers | None = None,
        with_maps: bool = False,
    ) -> None:
        """With `helpers`, programs are translated on all cores."""
        self.files: dict[str, bytes] = {}
        self._with_maps = with_maps
        # By family, the member that it is translated from.
        self._first: dict[str, Shared] = {}
        self._optimizers = tuple(OPTIMIZERS[name] for name in selection.optimizers)
        lacking = [name for name, job in job_table().items() if job.offline is never]
        self.index = SiteIndex(
            packages=[], families={}, answers={}, shapes={}, network_limits=networks.LIMITS, lacking=lacking
        )
        usual = [_problem({"surface": name}) for name in selection.surfaces]
        usual += map(_usual_function, selection.functions)
        usual += [_problem({"network": name}) for name in selection.datasets]
        steps = [*self._record_lessons(selection.lessons), *map(_problem, more)]
        listed = [(problem, place < len(usual)) for place, problem in enumerate([*usual, *steps])]
        shapeable = (each.scene for each in usual if each.scene.network and networks.is_shapeable(each.scene))
        configs = networks.shape_configs(shapeable, selection.shapes)
        parts = [self._translation(*each) for each in listed]
        parts += [(networks.translated_shapes, config) for config in configs.values()]
        built = all_stored(parts, helpers, progress)
        for each in listed:
            self._list(*each, next(built))
        self.index["shapes"] = {name: self.add(encode(next(built))) for name in configs}
        thumbnails = [finish(surface_thumbnail(name)) for name in selection.surfaces]
        thumbnails += [thumbnail(name, emblem(BUILT_IN[name])) for name in selection.functions if name in BUILT_IN]
        self._record("catalogue", [surface_catalogue([*selection.surfaces, *selection.functions]), *thumbnails])

    def add(self, packed: bytes) -> str:
        name = f"data/{sha256(packed).hexdigest()[:16]}.bin"
        self.files[name] = zlib.compress(packed, 9)
        return name

    def _record(self, job: str, messages: Iterable[Message]) -> None:
        packed = np.frombuffer(b"".join(map(encode, messages)), np.uint8)
        self.index["answers"][job] = self.add(encode({"messages": packed}))

    def _record_lessons(self, lessons: Sequence[Lesson]) -> list[Problem]:
        """Gives the steps that need packages of their own."""
        texts, own = list(map(lesson_text, lessons)), {}
        for lesson, text in zip(lessons, texts, strict=True):
            for number, step in enumerate(text["steps"], 1):
                try:
                    problem = _problem(step["scene"])
                except SceneError as error:
                    raise SceneError(f"{lesson.file.name}, step {number}", str(error)) from None
                step["scene"] = (scene := problem.scene).shared()
                if not (isinstance(problem, SharedSurface) and spec_of(scene).name and scene.view.maps.show == "none"):
                    own[_showing(problem, None).scene.model_dump_json()] = problem
        self._record("lessons", [Shelf(type="shelf", lessons=texts, problems=[])])
        self._record("lesson_pictures", (finish(lesson_picture(lesson)) for lesson in lessons))
        return list(own.values())

    def _translation(self, problem: Problem, is_usual: bool) -> tuple[Any, ...]:
        """The slow part of its package, as a function and its arguments. Nothing is kept on disk of a plugin's."""
        if isinstance(problem, Shared):
            first = self._first.setdefault(problem.family, problem)
            if isinstance(first, SharedFunction):
                return _function_contents, self._optimizers, spec_of(first.scene).name, first.carried_loss
            return (
                _family_contents,
                self._optimizers,
                first.scene.model_dump_json(),
                self._with_maps,
                first.carried_loss,
            )
        more = tuple(one for one in self._optimizers if is_usual and networks.is_classic(one))
        code = tuple(map(optimizer_of, problem.scene.runs)), isinstance(problem, FunctionProblem) and problem.loss
        return _own_contents, problem.scene.model_dump_json(), more, code

    def _list(self, problem: Problem, is_usual: bool, built: Any) -> None:
        family = problem.family if isinstance(problem, Shared) else ""
        packed = self._member_contents(problem, *built) if isinstance(problem, Shared) else built
        listed = Listed(file=self.add(packed), scene=problem.scene.shared(), is_usual=is_usual, family=family)
        self.index["packages"].append(listed)

    def carried(self, source: str) -> str:
        """What a surface's files hold of a program."""
        return source

    def _member_contents(self, problem: Shared, programs: dict[str, str], live: dict[str, Any]) -> bytes:
        if problem.family not in self.index["families"]:
            files = {name: self.add(encode({"source": self.carried(source)})) for name, source in programs.items()}
            self.index["families"][problem.family] = self.add(encode(Family(programs=files, live=live)))
        contents = Package(_showing(problem, ["data"]), without=_SHARED_JOBS).contents
        contents["programs"] = {name: self.carried(source) for name, source in contents["programs"].items()}
        if self._with_maps and isinstance(problem, SharedSurface):
            contents["programs"] |= _jets(problem)
        contents["live"]["paths"] = problem.own_layout()
        widen: Any = _for_a_browser if isinstance(problem, SharedFunction) else _with_each
        return encode(_offering(contents, problem, widen(problem, self._optimizers)))
