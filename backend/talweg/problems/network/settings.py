"""A network's choices of activation, loss and first weights, and all that each of its runs can set."""

from dataclasses import dataclass, replace
from functools import cache

from talweg.core.limits import MAX_DEPTH, MAX_ROWS
from talweg.core.options import Option, Value, choice, count
from talweg.optimizers import Optimizer, all_options
from talweg.problems.network import regularisers
from talweg.problems.network.losses import LOSSES
from talweg.problems.network.model import ACTIVATIONS, INITS
from talweg.scene.network import BATCH_NORM, DEPTH

AS_SCENE = "scene"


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


_OWN = "Unlike the scene"


def _override(option: Option, choices: tuple[str, ...]) -> Option:
    help = "A run with another model has a landscape of its own."
    return _Override(option.name, option.label, AS_SCENE, help, "choice", choices=(AS_SCENE, *choices), group=_OWN)


MODEL_OVERRIDES = (
    _override(DEPTH, tuple(map(str, range(MAX_DEPTH + 1)))),
    _override(ACTIVATION, ACTIVATION.choices),
    _override(BATCH_NORM, ("off", "on")),
    _override(LOSS, LOSS.choices),
)
OVERRIDES = (
    replace(
        count("batch_size", "Batch size", 0, "0 is as the scene. More than there are rows is all.", 0, MAX_ROWS, _OWN),
        limits=(0, 10**6),
    ),
    count("data_size", "Training rows", 0, "Trains on only this many rows. 0 is as the scene.", 0, MAX_ROWS, _OWN),
    *MODEL_OVERRIDES,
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
