"""The optimizer catalogue. To add an optimizer, declare it in its family's file and list it here."""

import copyreg
import pickle
import pkgutil
import sys
from dataclasses import replace
from functools import cache
from typing import Any

from talweg.core.errors import SceneError, unknown
from talweg.core.names import find_name
from talweg.core.options import Condition, Option, toggle
from talweg.optimizers import schedules
from talweg.optimizers.adam import ADAM, ADAMW, NADAM, RADAM
from talweg.optimizers.adamp import ADAMP
from talweg.optimizers.adaptive import ADADELTA, ADAGRAD, RMSPROP
from talweg.optimizers.base import Optimizer, memory_decay, weight_decay
from talweg.optimizers.conjugate import CG
from talweg.optimizers.gradient import MOMENTUM, NESTEROV, SGD
from talweg.optimizers.matrices import MUON, SHAMPOO, SOAP
from talweg.optimizers.nelder_mead import NELDER_MEAD
from talweg.optimizers.newton import NEWTON
from talweg.optimizers.quasi_newton import BFGS, LBFGS
from talweg.optimizers.random_search import RANDOM_SEARCH
from talweg.optimizers.recent import LION, PRODIGY, SCHEDULE_FREE, SOPHIA
from talweg.optimizers.sam import SAM

__all__ = ["OPTIMIZERS", "RUN_OPTIONS", "UNLISTED", "Optimizer", "all_options", "named_optimizer", "with_rate"]

# The menu lists the families in the order of their first members.
OPTIMIZERS: dict[str, Optimizer] = {
    optimizer.name: optimizer
    for optimizer in (
        *(SGD, MOMENTUM, NESTEROV),
        *(ADAGRAD, RMSPROP, ADADELTA, ADAM, ADAMW),
        *(NEWTON, BFGS, LBFGS),
        *(RANDOM_SEARCH, NADAM, RADAM, ADAMP, LION, SCHEDULE_FREE, PRODIGY, SOPHIA),
        *(SAM, CG, NELDER_MEAD),
        *(MUON, SHAMPOO, SOAP),
    )
}

# Those that scenes in Python have held as objects, by the names that they were given. No menu shows them.
UNLISTED: dict[str, Optimizer] = {}

# What the stepping loop offers to every run.
RUN_OPTIONS = (
    *schedules.OPTIONS,
    Option(
        "clip",
        "Clip norm",
        0.0,
        "Shortens any gradient longer than this. 0 is off.",
        range=(1e-2, 1e3),
        scale="log",
        limits=(0, 1e12),
        group="Gradient",
    ),
    weight_decay(),
    toggle("average", "Polyak average", False, "Also follows the mean of the points so far.", "Averaging"),
    Option(
        "average_from",
        "From share",
        0.0,
        "The share of the run that passes before averaging begins.",
        group="Averaging",
        when=Condition("average", (True,)),
    ),
    replace(
        memory_decay(
            "average_decay",
            "Exponential decay",
            0.0,
            "",
            "Makes it an exponential average, of which each step keeps this share. 0 weighs all points alike.",
            "Averaging",
        ),
        when=Condition("average", (True,)),
    ),
)


def named_optimizer(given: str, field: str = "optimizer") -> Optimizer:
    if given in UNLISTED:
        return UNLISTED[given]
    name = find_name(given, OPTIMIZERS, lambda name: (OPTIMIZERS[name].title, *OPTIMIZERS[name].aliases))
    if name is None:
        raise SceneError(field, unknown("optimizer", given, OPTIMIZERS))
    return OPTIMIZERS[name]


def _by_its_constant(optimizer: Optimizer) -> tuple[Any, ...]:
    """It holds lambdas, so it reaches another process as the name of the constant that declares it."""
    for name, module in list(sys.modules.items()):
        for constant, value in vars(module).items() if name.startswith("talweg.") else ():
            if value is optimizer:
                return pkgutil.resolve_name, (f"{name}:{constant}",)
    raise pickle.PicklingError(optimizer.name)


copyreg.pickle(Optimizer, _by_its_constant)


@cache
def all_options(optimizer: Optimizer) -> tuple[Option, ...]:
    """The optimizer's own options, then those of every run."""
    own = {option.name for option in optimizer.options}
    return optimizer.options + tuple(option for option in RUN_OPTIONS if option.name not in own)


def with_rate(options: tuple[Option, ...], rate: float | None) -> dict[str, Option]:
    """The options by name, with the learning rate's default and slider moved to a rate that suits."""
    named = {option.name: option for option in options}
    if rate:
        named["lr"] = replace(named["lr"], default=float(rate), range=(rate / 1000, rate * 100))
    return named
