"""A network's choices of activation, loss and first weights, and all that each of its runs can set."""

from dataclasses import dataclass, replace
from functools import cache

from talweg.core.limits import MAX_DEPTH, MAX_PRETRAINING_STEPS, MAX_ROWS, MAX_WIDTH
from talweg.core.options import AS_SCENE, Condition, Option, Value, choice, count
from talweg.optimizers import Optimizer, all_options, with_rate
from talweg.problems.network import members, regularisers
from talweg.problems.network.datasets import DATASETS
from talweg.problems.network.losses import LOSSES
from talweg.problems.network.model import ACTIVATIONS, INITS
from talweg.problems.runs import TRANSFER as _TRANSFER
from talweg.problems.runs import UNLIKE_THE_SCENE as _OWN
from talweg.problems.runs import override
from talweg.scene.model import NOISE, SEED
from talweg.scene.network import BATCH_NORM, DEPTH

# Where an optimizer's own default does not suit a small network.
_RATES = {
    "sgd": 0.2,
    "momentum": 0.05,
    "nesterov": 0.05,
    "rmsprop": 0.005,
    "random_search": 0.02,
    "sophia": 0.003,
}


ACTIVATION = choice("activation", "Activation", tuple(ACTIVATIONS), "What each hidden unit applies.")
LOSS = choice("loss", "Loss", LOSSES, "What training minimises.")
INIT = choice("init", "Initialisation", tuple(INITS), "The variance of the first weights.", "Weights")


@dataclass(frozen=True)
class _Override(Option):
    """A choice that also takes the scene's own way to write the value, such as 3 or true."""

    def checked(self, value: object, owner: str = "") -> Value:
        if isinstance(value, int):
            value = ("off", "on")[value] if isinstance(value, bool) else str(value)
        return super().checked(value, owner)


_OWN_LANDSCAPE = "A run with another model has a landscape of its own."


def _override(option: Option, choices: tuple[str, ...], help: str = _OWN_LANDSCAPE) -> Option:
    return _Override(option.name, option.label, AS_SCENE, help, "choice", choices=(AS_SCENE, *choices), group=_OWN)


MODEL_OVERRIDES = (
    _override(DEPTH, tuple(map(str, range(MAX_DEPTH + 1)))),
    count("width", "Units", 0, "The width of every hidden layer. 0 is as the scene.", 0, MAX_WIDTH, _OWN),
    _override(ACTIVATION, ACTIVATION.choices),
    _override(BATCH_NORM, ("off", "on")),
    _override(LOSS, LOSS.choices),
    _override(INIT, INIT.choices, INIT.help),
)
OVERRIDES = (
    replace(
        count("batch_size", "Batch size", 0, "0 is as the scene. More than there are rows is all.", 0, MAX_ROWS, _OWN),
        limits=(0, 10**6),
    ),
    count("data_size", "Training rows", 0, "Trains on only this many rows. 0 is as the scene.", 0, MAX_ROWS, _OWN),
    override(NOISE, "The spread of the normal noise added to this run's gradients."),
    override(SEED, "Decides this run's first weights, batches and noise. The data stays the scene's."),
    *MODEL_OVERRIDES,
)
PRETRAIN = replace(
    choice(
        "pretrain",
        "Pretrain on",
        ("none", *DATASETS),
        "The hidden layers first learn this data set, with Adam. The output layer is new.",
        _TRANSFER,
    ),
    traceable=False,
)
TRANSFER = (
    PRETRAIN,
    replace(
        count("pretrain_steps", "Pretraining steps", 1500, "", 1, MAX_PRETRAINING_STEPS, _TRANSFER),
        when=Condition("pretrain", tuple(DATASETS)),
    ),
    Option(
        "freeze",
        "Frozen layers",
        0,
        "How many hidden layers, from the first, are held back.",
        "integer",
        range=(0, MAX_DEPTH),
        group=_TRANSFER,
    ),
    Option(
        "freeze_rate",
        "Their share of the rate",
        0.0,
        "Scales the steps of those layers. At 0 they do not move.",
        range=(1e-3, 1),
        scale="log",
        limits=(0, 1),
        group=_TRANSFER,
        when=Condition("freeze", tuple(range(1, MAX_DEPTH + 1))),
    ),
)
# What a network adds to an optimizer's options.
NETWORK_OPTIONS = (*regularisers.OPTIONS, *members.OPTIONS, *TRANSFER, *OVERRIDES)


@cache
def network_options(optimizer: Optimizer) -> tuple[Option, ...]:
    options = {option.name: option for option in (*all_options(optimizer), *NETWORK_OPTIONS)}
    options["average"] = replace(options["average"], help="Predicts with the mean of the weights so far.")
    for name, default in optimizer.network_defaults.items():
        options[name] = replace(options[name], default=default)
    if optimizer.stability and optimizer.has_line_search:
        # Without a search it shares the program of the classic rules.
        options["line_search"] = replace(options["line_search"], traceable=False)
    if optimizer.second_order:
        # Curvature from one small batch says little about the next.
        options["batch_size"] = replace(options["batch_size"], default=MAX_ROWS)
    return tuple(options.values())


@cache
def run_options(optimizer: Optimizer) -> dict[str, Option]:
    return with_rate(network_options(optimizer), optimizer.rate_in(_RATES))
