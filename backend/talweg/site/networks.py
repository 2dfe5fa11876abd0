"""Networks of any small shape. A site pads them as the server does, and has programs for each padded shape.

The server's own jobs then run in the browser's Python, and `in_browser/networks.py` hands their calls to these.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

import jax
from jax.export import is_symbolic_dim
from typing_extensions import TypedDict

from talweg.export.javascript import translate_named
from talweg.optimizers import Optimizer
from talweg.problems.heights import heights
from talweg.problems.network import chunk, diagnostics, diagram, landscape, pictures
from talweg.problems.network.classics import CLASSICS, as_compiled
from talweg.problems.network.compiling import floats, in_float32, integers
from talweg.problems.network.data import Sample
from talweg.problems.network.describe import NetworkInfo, describe_network
from talweg.problems.network.model import ACTIVATIONS, Model
from talweg.problems.network.offline import LIVE_SETTINGS
from talweg.problems.network.offline_plane import BATCH, LENGTH, ROWS, STEPS
from talweg.problems.network.padding import DEPTHS, Form, padded_form
from talweg.problems.network.plan import Plan, TrainingConfig, data_of, model_of, network_of, planned, starts_of
from talweg.problems.network.problem import ExportedNetwork
from talweg.scene import Run, Scene

WIDTHS = (16, 32)
SHAPES = ((), *((width,) * depth for depth, width in product(DEPTHS, WIDTHS)))
LIMITS = (
    f"This site trains up to {DEPTHS[-1]} layers of {WIDTHS[-1]} units, and on images only their own network. "
    "Anything more, and your own data, needs Talweg’s server."
)
# These change a network's arrays and not its programs, so Python can follow them.
_SETTINGS = ("size", "test_share", "activation", "init")


class Shapes(TypedDict):
    """The programs of one padded shape."""

    programs: dict[str, str]
    # By program and by symbolic size: the keys that lead to an argument, and its axis that has that size.
    live: dict[str, dict[str, tuple[list[str | int], int]]]


def is_shapeable(scene: Scene) -> bool:
    return not data_of(scene).rows.images


def is_classic(optimizer: Optimizer) -> bool:
    """Those rules share one program."""
    return as_compiled(optimizer, {})[0] is CLASSICS


class SiteNetwork(ExportedNetwork):
    """With the controls that work on a site. Those that are not `traceable` need its Python."""

    def refusal(self, optimizer: Optimizer) -> str | None:  # type: ignore[override]
        return None if is_classic(optimizer) else "on a network, this optimizer needs Talweg’s server."

    def details(self) -> NetworkInfo:
        info, shown = describe_network(self.scene), LIVE_SETTINGS + _SETTINGS * is_shapeable(self.scene)
        for options in (info["data_options"], info["model_options"]):
            options[:] = [replace(one, traceable=one.name in LIVE_SETTINGS) for one in options if one.name in shown]
        hidden = network_of(self.scene).hidden
        info["depth"] = replace(info["depth"], range=(0, max(DEPTHS[-1], len(hidden))))
        info["width"] = replace(info["width"], range=(1, max([WIDTHS[-1], *hidden])))
        return info


def site_form(model: Model) -> Form:
    return padded_form(model, WIDTHS) if model.hidden else Form(replace(model, activation=""))


def site_plan(scene: Scene, run: Run) -> Plan:
    """With the model that its programs take."""
    model = model_of(scene, run)
    plan = planned(scene, run, data_of(scene), model, starts_of(scene, run, model), translated=True)
    return replace(plan, config=plan.config._replace(model=site_form(model).model))


def _described(model: Model) -> str:
    return repr(
        (model.inputs, model.hidden, model.classes, model.activation, model.loss, model.batch_norm, model.residual)
    )


def shapes_name(config: TrainingConfig) -> str:
    """Runs with one name have the same programs."""
    fixed = (f"{name}={value:g}" for name, value in config.fixed if value)
    return " ".join([_described(config.model), config.optimizer.name, *fixed])


def program_name(function: str, *arguments: Any) -> str:
    """A program is for one model, or else for one size of grid."""
    model = next((each for each in arguments if isinstance(each, Model)), None)
    return f"{function} {_described(model) if model else arguments[-1].shape}"


def shape_configs(scenes: Iterable[Scene], shapes: Iterable[tuple[int, ...]]) -> dict[str, TrainingConfig]:
    """By name, what it takes to train each shape on the scenes' data, as their first runs are."""
    reshaped = (
        scene.changed(network=network_of(scene).changed(hidden=list(shape))) for scene, shape in product(scenes, shapes)
    )
    return {shapes_name(config := site_plan(scene, scene.runs[0]).config): config for scene in reshaped}


def _translated(function: Callable[..., Any], *examples: Any) -> tuple[str, Any]:
    """A function of `{given: [...arguments], ...sizes}`. Each array of its result says its own shape and type."""

    def labelled(given: Any, **_: Any) -> Any:
        results = in_float32(function, *given)
        return jax.tree.map(lambda array: {"values": array, "shape": array.shape, "dtype": array.dtype.name}, results)

    places = {
        size: ([getattr(key, "name", getattr(key, "key", getattr(key, "idx", None))) for key in path], axis)
        for path, leaf in jax.tree.leaves_with_path(examples)
        for axis, size in enumerate(leaf.shape)
        if is_symbolic_dim(size)
    }
    source = translate_named(labelled, {"given": examples} | {str(size): size for size in places})
    return source, {str(size): place for size, place in places.items()}


def _program(function: Callable[..., Any], fixed: tuple[Any, ...], *examples: Any) -> dict[str, tuple[str, Any]]:
    """For the calls of `compiled(function, fixed, *examples)`."""
    return {program_name(function.__name__, *fixed, *examples): _translated(partial(function, *fixed), *examples)}


@cache
def _of_any_shape(classes: int, loss: str) -> dict[str, tuple[str, Any]]:
    found: dict[str, tuple[str, Any]] = {}
    for size in (landscape.COARSE_SIZE, landscape.FINE_SIZE):
        found |= _program(heights, (), floats(size, size))
    for activation in ACTIVATIONS:
        found |= _program(diagram.activation_and_loss, (Model(1, (), classes, activation, loss),), diagram.ARGUMENTS)
    return found


def translated_shapes(config: TrainingConfig) -> Shapes:
    config, model = config._replace(rows=ROWS, batch=BATCH), config.model
    examples, tested = chunk.chunk_examples(config, STEPS, LENGTH), config.for_prediction()
    sample = Sample(floats(ROWS, model.inputs), floats(ROWS, model.classes or 1), jax.ShapeDtypeStruct((ROWS,), bool))
    weights, points = floats(model.size), floats(LENGTH, model.inputs)
    checkpoint = floats(len(tested.free)), examples[1].seed, floats(*config.checkpoint_shape), integers()
    found = {
        program_name("chunk", model): _translated(chunk.chunk_function(config, LENGTH), *examples),
        program_name("blank", model): _translated(lambda: jax.tree.map(jax.numpy.zeros_like, examples[2])),
        **_program(pictures.answer_at, (tested, False), model, *checkpoint, points),
        **_program(diagram.unit_pictures, (False,), model, weights, sample, points),
        **_program(landscape.losses_of_rows, (), model, integers(), floats(LENGTH, model.size), sample),
        **_program(diagnostics.derivatives_and_activations, (), model, weights, sample, weights),
        **_of_any_shape(model.classes, model.loss),
    }
    return Shapes(
        programs={name: source for name, (source, _) in found.items()},
        live={name: sizes for name, (_, sizes) in found.items()},
    )
