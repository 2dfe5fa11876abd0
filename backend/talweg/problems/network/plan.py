"""Everything that decides how a run trains, and the limits on what a scene's runs may ask for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from jax.core import max_dim, min_dim
from jax.tree_util import register_dataclass

from talweg.core.errors import SceneError, keys
from talweg.core.limits import MAX_NETWORK_BYTES, MAX_NETWORK_WORK, MAX_WORK
from talweg.core.options import AS_SCENE
from talweg.core.seam import replaceable
from talweg.core.tracing import is_traced, plain, xp
from talweg.optimizers import Optimizer
from talweg.optimizers.gradient import SGD
from talweg.optimizers.in_python.rule import BoundRule
from talweg.problems.network.classics import as_compiled
from talweg.problems.network.data import STATIC, Data, bucket, prepared
from talweg.problems.network.losses import losses_for
from talweg.problems.network.members import RESAMPLE, member_starts, own_rows
from talweg.problems.network.model import Model, first_weights
from talweg.problems.network.regularisers import COPIES, OF_THE_ANSWER, REGULARISERS, STOPPING, Copies
from talweg.problems.network.resolving import rows_of
from talweg.problems.network.settings import MODEL_OVERRIDES, NETWORK_OPTIONS, network_options
from talweg.problems.runs import optimizer_of, python_rule
from talweg.scene import Run, Scene
from talweg.scene.network import WIDTH, NetworkSpec

MAX_INTERVALS = 100
PRETRAINING_BATCH = 32
# A large network keeps fewer checkpoints, so that a run's fit in about this many bytes.
_CHECKPOINT_BYTES = 12 * 2**20
# The numbers in one layer-by-layer pass of Newton's Hessian.
_MAX_HESSIAN_PASS = 2**25
_OF_THE_MODEL = {option.name for option in MODEL_OVERRIDES}
_OWN_OPTIONS = {option.name for option in NETWORK_OPTIONS}


class TrainingConfig(NamedTuple):
    """All that is compiled into a run's program."""

    model: Model
    optimizer: Optimizer
    # The options that are compiled in, with their values.
    fixed: tuple[tuple[str, float], ...]
    # The names of the numbers that stay arguments.
    free: tuple[str, ...]
    # The number of rows in the data and in a batch, each padded to a compiled size.
    rows: int
    batch: int
    images: bool
    # Of the image that the first inputs make up, if they are its pixels.
    pixels: tuple[int, ...]

    def has(self, name: str) -> bool:
        return bool(dict(self.fixed).get(name))

    @property
    def ensemble(self) -> int:
        return int(dict(self.fixed)["ensemble"])

    @property
    def resample(self) -> str:
        return RESAMPLE.choices[int(dict(self.fixed)["resample"])]

    @property
    def for_each_member(self) -> tuple[int, ...]:
        """The first axes of what each member of an ensemble has for itself."""
        return (self.ensemble,) * (self.ensemble > 1)

    @property
    def copies(self) -> dict[str, Copies]:
        """Those that may be on."""
        return {name: copies for name, copies in COPIES.items() if self.has(name) or name in self.free}

    @property
    def members(self) -> int:
        """Networks in a checkpoint: those of an ensemble, or the run's own and then its copies."""
        return self.ensemble + sum(copies.number for copies in self.copies.values())

    @property
    def checkpoint_shape(self) -> tuple[int, int]:
        return self.members, self.model.size + len(self.model.first_statistics)

    @property
    def checkpoint_bytes(self) -> int:
        return 4 * math.prod(self.checkpoint_shape)

    def for_prediction(self) -> "TrainingConfig":
        """Without what only training needs, so that the runs of one model share a program."""
        read = {*OF_THE_ANSWER, "ensemble", "resample"}
        fixed, free = tuple(pair for pair in self.fixed if pair[0] in read), tuple(sorted(read.intersection(self.free)))
        return TrainingConfig(self.model, SGD, fixed, free, 0, 0, False, self.pixels)

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        return [shape for layer in self.model.shapes for shape in layer.values()]

    @property
    def step_work(self) -> int:
        """Roughly, in parameters times rows. The optimizer's own arithmetic counts as further rows."""
        size, rule = self.model.size, self.optimizer
        gradients = size if rule.exact_hessian else 3 if rule.is_costly(dict(self.fixed)) else 1
        # An eigendecomposition, an update of a dense matrix, or products of weight matrices.
        own = size**2 // 2 if rule.exact_hessian else 4 * size * rule.dense
        own += 8 * max(self.model.hidden, default=1) * rule.needs_matrices
        own += rule.factorises * sum(4 * side**3 for shape in self.shapes for side in shape) // size
        one = (size + 200) * (gradients * self.batch + 32 + 4 * int(dict(self.fixed).get("memory", 0))) + own * size
        # In boosting one member steps, and the others only answer.
        return one * (1 + self.ensemble // 4 if self.resample == "boosting" else self.ensemble)

    @property
    def passes(self) -> int:
        """Forward passes in one prediction."""
        return self.members * max(1, *(each.passes * self.has(each.name) for each in REGULARISERS))


def checkpoint_steps(steps: int, most_intervals: int) -> np.ndarray:
    """The steps that are kept: 0, 1, and on to the last, closer together early on, where a run moves most."""
    intervals = min_dim(most_intervals, steps)
    later = xp.arange(intervals)
    return xp.append(0, 1 + later + xp.round((later / max_dim(1, intervals - 1)) ** 1.5 * (steps - intervals))).astype(
        int
    )


@register_dataclass
@dataclass(frozen=True)
class Plan:
    """Equal plans train alike, so a plan is the key to its checkpoints."""

    config: TrainingConfig = field(metadata=STATIC)
    # The values of `config.free`.
    numbers: dict[str, float]
    data: Data
    seed: int
    # Each member's first weights, as float32.
    starts: np.ndarray
    most_intervals: int = field(default=MAX_INTERVALS, metadata=STATIC)
    # The optimizer, if it runs in Python. The `config` then holds the one that follows it.
    rule: BoundRule | None = field(default=None, metadata=STATIC)

    @cached_property
    def _key(self) -> tuple[Any, ...]:
        given = *self.numbers.values(), self.data, self.seed, self.starts.tobytes()
        return self.config, *given, self.most_intervals, self.rule

    @property
    def start(self) -> np.ndarray:
        return self.starts[0]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plan) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @cached_property
    def values(self) -> dict[str, float]:
        return dict(self.config.fixed) | self.numbers

    def arguments(self, config: TrainingConfig) -> tuple[np.ndarray, np.ndarray]:
        """Its numbers and its seed, as a program for that configuration takes them."""
        return xp.array([self.numbers[name] for name in config.free], np.float32), xp.asarray(self.seed).astype(
            np.uint32
        )

    @property
    def intervals(self) -> int:
        return min(self.most_intervals, max(8, _CHECKPOINT_BYTES // self.config.checkpoint_bytes))

    @cached_property
    def checkpoints(self) -> np.ndarray:
        return checkpoint_steps(int(self.values["steps"]), self.intervals)

    @property
    def work(self) -> int:
        measuring = len(self.checkpoints) * self.config.passes * self.config.rows * self.config.model.size // 3
        pretraining = self.config.has("pretrain") * int(self.values["pretrain_steps"]) * PRETRAINING_BATCH
        in_python = (
            self.rule.rule.step_cost * len(self.config.shapes) * MAX_NETWORK_WORK // MAX_WORK if self.rule else 0
        )
        stepping = int(self.values["steps"]) * (self.config.step_work + in_python // 2)
        return stepping + measuring + pretraining * self.config.model.size

    @property
    def bytes(self) -> int:
        size = self.config.model.size
        vectors = 8 + 2 * dict(self.config.fixed).get("memory", 0) + size * self.config.optimizer.dense
        vectors += (
            self.config.optimizer.factorises * sum(2 * n**2 for shape in self.config.shapes for n in shape) / size
        )
        return len(self.checkpoints) * self.config.checkpoint_bytes + int(4 * size * vectors * self.config.ensemble)


def network_of(scene: Scene) -> NetworkSpec:
    assert scene.network is not None
    return scene.network


def data_of(scene: Scene) -> Data:
    network = network_of(scene)
    features = tuple(name for name in ("squares", "product", "polar") if getattr(network, name))
    features += (network.features,) * (network.features != "pixels")
    return prepared(rows_of(network, scene.seed), network.size, network.test_share, features, scene.seed)


def model_of(scene: Scene, run: Run | None = None) -> Model:
    """The scene's own model, or the run's."""
    network, data = network_of(scene), data_of(scene)
    own = {name: value for name, value in run.options.items() if value != AS_SCENE} if run else {}
    hidden = network.hidden
    depth = int(own.get("depth", len(hidden)))
    return Model(
        inputs=data.inputs.shape[1],
        hidden=tuple(
            ([own["width"]] * depth if own.get("width") else hidden) + (hidden[-1:] or [int(WIDTH.default)]) * depth
        )[:depth],
        classes=len(data.rows.classes),
        activation=own.get("activation", network.activation),
        loss=own.get("loss", network.loss),
        batch_norm=depth > 0 and (own["batch_norm"] == "on" if "batch_norm" in own else network.batch_norm),
        residual=network.residual,
    )


def seeded_weights(scene: Scene, model: Model) -> np.ndarray:
    network = network_of(scene)
    return first_weights(model, network.init, network.init_scale, scene.seed)


def _own(run: Run, name: str, of_scene: Any) -> Any:
    """A number that the run may leave to the scene. A traced one is then NaN."""
    own = run.options[name]
    return of_scene if isinstance(own, str) else xp.where(xp.isnan(own), of_scene, own) if is_traced(own) else own


def _seed(scene: Scene, run: Run) -> int:
    return plain(xp.asarray(_own(run, "seed", scene.seed)).astype(np.int64))


def _resample(run: Run) -> str:
    return run.options["resample"] if run.options["ensemble"] > 1 else "none"


def origin_of(scene: Scene, run: Run) -> tuple[str, float, int]:
    """The initialisation, scale and seed of a run's first weights."""
    network, init = network_of(scene), run.options["init"]
    return network.init if init == AS_SCENE else init, network.init_scale, _seed(scene, run)


def has_own_start(run: Run) -> Any:
    """Whether it begins elsewhere than the scene's start, and so stays when that is dragged."""
    return (_own(run, "seed", -1) >= 0) | (run.options["init"] != AS_SCENE) | (run.options["pretrain"] != "none")


def starts_of(scene: Scene, run: Run, model: Model) -> np.ndarray:
    return member_starts(model, *origin_of(scene, run), run.options["ensemble"], _resample(run))


def plan_of(scene: Scene, run: Run) -> Plan:
    """The run, from its seed's weights. `plane.seeded_plan` adds any pretraining."""
    model = model_of(scene, run)
    return planned(scene, run, data_of(scene), model, starts_of(scene, run, model))


def _unless_zero(count: Any, otherwise: Any) -> Any:
    return count + (count == 0) * otherwise


@replaceable
def is_translated() -> bool:
    """Whether training takes translated programs in place of compiled ones."""
    return False


def planned(scene: Scene, run: Run, data: Data, model: Model, starts: np.ndarray, translated: bool = False) -> Plan:
    """In a `translated` program every option stays an argument that can, even those that are usually compiled in."""
    optimizer = optimizer_of(run)
    rule, chosen = as_compiled(optimizer, run.options)
    options = {option.name: option for option in network_options(rule)}
    given = {name: option.number(chosen[name]) for name, option in options.items() if name not in _OF_THE_MODEL}
    for name in COPIES:
        if given[name] and (when := options[name].when):
            given[name] = sum(given[when.name] == options[when.name].number(value) for value in when.values)
    given["resample"] = RESAMPLE.number(_resample(run))
    del given["seed"], given["noise"]
    used = xp.minimum(_unless_zero(given.pop("data_size"), data.train), data.train)
    held_out = sum(given[name] * stopping.held_out(given, used) for name, stopping in STOPPING.items())
    rows = xp.maximum(1, own_rows(_resample(run), run.options["ensemble"], used - held_out))
    batch_size = xp.minimum(_unless_zero(given.pop("batch_size"), scene.batch_size), rows)
    data = data.fitted_on(plain(xp.where(held_out, used - held_out, data.train).astype(int)))
    of_the_scene = {
        "steps": scene.steps,
        "gradient_noise": _own(run, "noise", scene.noise),
        "batch_size": batch_size,
        "blank": data.blank,
        "target_unit": data.unit,
        # The largest stable rate × curvature, where that is known.
        "stability": optimizer.stability(given) if optimizer.stability else 0,
        # The rows that batches are drawn from: a member may have only some of the run's.
        "own_rows": rows,
        # Where each split ends, and where the test rows begin.
        "train_end": used - held_out,
        "validation_end": used,
        "test_begin": data.train,
        "test_end": data.size,
    }
    for name in sorted({option.name for option in rule.options} & {*of_the_scene, *_OWN_OPTIONS, "layout"}):
        raise SceneError("runs", f"a network's run already has {name!r}. Give that slider of {rule.name} another name.")
    live = {name for name in given if options[name].traceable} - {*COPIES} if translated or is_translated() else ()
    free = {
        name: value
        for name, value in given.items()
        if not options[name].compiled_in or name in live or is_traced(value)
    }
    fixed = tuple((name, value) for name, value in given.items() if name not in free)
    free |= of_the_scene
    batch = 0 if is_traced(batch_size) else bucket(int(batch_size))
    config = TrainingConfig(model, rule, fixed, tuple(free), len(data.inputs), batch, data.rows.images, data.pixels)
    return Plan(config, free, data, _seed(scene, run), starts, rule=None if is_traced(given) else python_rule(run))


def before_dragging(scene: Scene) -> Scene:
    """The scene whose runs gave the held plane."""
    network = network_of(scene)
    assert network.plane is not None
    recorded = {name: getattr(network.plane, name) for name in ("runs", "steps", "batch_size", "noise")}
    return scene.changed(**recorded, network=network.changed(plane=None))


def starting_from(starts: np.ndarray, weights: np.ndarray, run: Run) -> np.ndarray:
    """With the first member moved to a dragged start, unless the run has its own."""
    is_moved = (np.arange(len(starts)) == 0)[:, None] & xp.logical_not(has_own_start(run))
    return xp.where(is_moved, weights.astype(np.float32), starts)


def check_plans(scene: Scene, path: str = "runs") -> None:
    """Refuse what cannot be trained, or not within the limits."""
    _check_loss(model_of(scene), data_of(scene), "network")
    plans = [plan_of(scene, run) for run in scene.runs]
    for index, plan in enumerate(plans):
        _check_run(plan, f"{path}[{index}]")
    if (excess := sum(plan.work for plan in plans) / MAX_NETWORK_WORK) > 1:
        remedy = "Use fewer steps or runs, a smaller batch or a smaller network."
        raise SceneError("steps", f"this is {excess:.3g} times the most training that a scene may ask for. {remedy}")
    if sum(plan.bytes for plan in plans) > MAX_NETWORK_BYTES:
        remedy = "Use fewer runs, a smaller network or a shorter L-BFGS memory."
        raise SceneError(path, f"these runs need more than {MAX_NETWORK_BYTES // 2**20} MB. {remedy}")
    if network_of(scene).plane:
        check_plans(before_dragging(scene), "network.plane.runs")


def _check_loss(model: Model, data: Data, path: str) -> None:
    if model.loss not in (suited := losses_for(data.rows.classes)):
        task = "classes" if model.classes else "a regression"
        raise SceneError(f"{path}.loss", f'"{model.loss}" does not suit {task}. Choose from: {keys(suited)}.')


def _check_run(plan: Plan, path: str) -> None:
    config, model = plan.config, plan.config.model
    _check_loss(model, plan.data, path)
    if reason := config.optimizer.refusal(config.shapes):
        raise SceneError(f"{path}.optimizer", reason)
    if plan.rule and config.ensemble > 1:
        raise SceneError(f"{path}.ensemble", "an optimizer that runs in Python trains one network. Set it to 1.")
    units = sum(model.hidden) + (model.classes**2 if "hinge" in model.loss else model.classes) + 1
    if config.optimizer.exact_hessian and config.ensemble * model.size * config.batch * units > _MAX_HESSIAN_PASS:
        remedy = 'Newton\'s Hessian over this many rows needs too much memory. Use a smaller batch, or "lbfgs".'
        raise SceneError(f"{path}.batch_size", remedy)
    for holds, name, remedy in refusals(plan):
        if holds:
            raise SceneError(f"{path}.{name}", remedy)


def refusals(plan: Plan) -> Iterator[tuple[Any, str, str]]:
    """What a run's numbers can get wrong: whether they do, the option, and the remedy."""
    if plan.config.model.batch_norm:
        yield plan.values["batch_size"] < 2, "batch_size", "batch normalisation needs at least 2 rows in a batch."
    count, resample = plan.config.ensemble, plan.config.resample
    if resample in ("folds", "disjoint"):
        yield plan.values["train_end"] < count, "ensemble", f"{count} members need at least {count} training rows."
    if resample == "boosting":
        yield plan.values["steps"] < count, "ensemble", f"{count} members need at least {count} steps to take turns."
    for each in REGULARISERS:
        if each.needs:
            holds = (plan.values[each.name] != 0) & xp.logical_not(each.needs.is_met(plan))
            remedy = "Turn it off." if each.option.kind == "toggle" else "Set it to 0."
            yield holds, each.name, f"this needs {each.needs.what}. {remedy}"
