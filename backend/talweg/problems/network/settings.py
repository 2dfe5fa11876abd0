"""Declarations of a network's data and model settings, and of what each of its runs can add."""

from dataclasses import dataclass, replace
from functools import cache

from talweg.core.limits import MAX_DEPTH, MAX_ROWS, MAX_WIDTH
from talweg.problems.network import regularisers
from talweg.problems.network.losses import LOSSES
from talweg.problems.network.model import ACTIVATIONS, INITS
from talweg.optimizers import Optimizer, all_options
from talweg.core.options import Option, Value, choice, toggle

AS_SCENE = "scene"


def _count(name: str, label: str, default: int, help: str, low: int, high: int, group: str = "") -> Option:
    return Option(
        name, label, default, help, "integer", range=(max(low, 1), high), scale="log", limits=(low, high), group=group
    )


SIZE = _count("size", "Rows", 500, "Rows in all, before the test share is set aside.", 2, MAX_ROWS)
NOISE = Option("noise", "Noise", 0.0, "The spread of the noise in generated data.", range=(0, 0.5), limits=(0, 10))
TEST_SHARE = Option("test_share", "Test share", 0.2, "The share of the rows that is kept for testing.", range=(0, 0.9))
TASK = choice("task", "Task", ("auto", "classification", "regression"), "Whether the target is a class or a number.")

DEPTH = Option("depth", "Hidden layers", 2, "The length of `hidden`.", "integer", range=(0, MAX_DEPTH))
WIDTH = _count("hidden", "Units", 8, "The width of a hidden layer.", 1, MAX_WIDTH)
ACTIVATION = choice("activation", "Activation", tuple(ACTIVATIONS), "What each hidden unit applies.")
LOSS = choice("loss", "Loss", LOSSES, "What training minimises.")
INIT = choice("init", "Initialisation", tuple(INITS), "The variance of the first weights.", "Weights")
INIT_SCALE = Option(
    "init_scale",
    "Scale",
    1.0,
    "Multiplies the first weights.",
    range=(0.01, 10),
    scale="log",
    limits=(0, 1e3),
    group="Weights",
)
BATCH_NORM = toggle(
    "batch_norm", "Batch normalisation", False, "Standardises each hidden unit over the batch.", "Layers"
)
RESIDUAL = toggle(
    "residual", "Residual", False, "Adds a hidden layer's output to that of the next, if as wide.", "Layers"
)
SQUARES = toggle("squares", "Squares", False, "Adds the square of each input.", "Input features")
PRODUCT = toggle("product", "Product", False, "Adds the product of the two inputs.", "Input features")
POLAR = toggle("polar", "Polar", False, "Adds the radius, and the cosine and sine of the angle.", "Input features")


@dataclass(frozen=True)
class _Override(Option):
    """A choice that also takes the scene's own way to write the value, such as 3 or true."""

    def checked(self, value: object, owner: str = "") -> Value:
        if isinstance(value, int):
            value = ("off", "on")[value] if isinstance(value, bool) else str(value)
        return super().checked(value, owner)


_OWN = "Unlike the scene"


def _override(option: Option, choices: tuple[str, ...]) -> Option:
    help = "A run with another model has a landscape of its own."
    return _Override(option.name, option.label, AS_SCENE, help, "choice", choices=(AS_SCENE, *choices), group=_OWN)


OVERRIDES = (
    replace(
        _count("batch_size", "Batch size", 0, "0 is as the scene. More than there are rows is all.", 0, MAX_ROWS, _OWN),
        limits=(0, 10**6),
    ),
    _count("data_size", "Training rows", 0, "Trains on only this many rows. 0 is as the scene.", 0, MAX_ROWS, _OWN),
    _override(DEPTH, tuple(map(str, range(MAX_DEPTH + 1)))),
    _override(ACTIVATION, ACTIVATION.choices),
    _override(BATCH_NORM, ("off", "on")),
    _override(LOSS, LOSS.choices),
)


@cache
def network_options(optimizer: Optimizer) -> tuple[Option, ...]:
    options = {option.name: option for option in (*all_options(optimizer), *regularisers.OPTIONS, *OVERRIDES)}
    options["average"] = replace(options["average"], help="Predicts with the mean of the weights so far.")
    for name, default in optimizer.network_defaults.items():
        options[name] = replace(options[name], default=default)
    if optimizer.second_order:
        # Curvature from one small batch says little about the next.
        options["batch_size"] = replace(options["batch_size"], default=MAX_ROWS)
    return tuple(options.values())
