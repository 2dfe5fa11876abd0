"""One optimizer's entry in a scene."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, model_validator

from talweg.core.errors import SceneError, unknown
from talweg.core.limits import MAX_LABEL_LENGTH, MAX_RUNS
from talweg.optimizers import OPTIMIZERS, Optimizer
from talweg.scene.base import Schema, Problem, filled_in


class Run(Schema):
    """Every further key is one of the optimizer's options, such as `lr` or `momentum`."""

    model_config = ConfigDict(extra="allow")

    optimizer: str
    label: Annotated[str, Field(max_length=MAX_LABEL_LENGTH)] = filled_in("By default the optimizer's title.")
    color: Annotated[int, Field(ge=0, lt=MAX_RUNS)] = filled_in("Its place in the palette.")
    hidden: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"optimizer": given} if isinstance(given, str) else given

    @property
    def rule(self) -> Optimizer:
        return OPTIMIZERS[self.optimizer]

    @property
    def options(self) -> dict[str, Any]:
        assert self.__pydantic_extra__ is not None
        return self.__pydantic_extra__


def resolve_runs(runs: list[Run], problem: Problem, path: str = "runs") -> None:
    """Check each run against the problem, and fill in what it leaves out."""
    for index, run in enumerate(runs):
        _resolve_options(run, problem, f"{path}[{index}]")
        if not run.label:
            title, taken = optimizer_of(run).title, {other.label for other in runs}
            numbered = (f"{title} {number}" for number in range(2, MAX_RUNS + 1))
            run.label = next(label for label in (title, *numbered) if label not in taken)
        if run.color is None:
            run.color = min(set(range(MAX_RUNS)) - {other.color for other in runs})


def _resolve_options(run: Run, problem: Problem, path: str) -> None:
    if run.optimizer not in OPTIMIZERS:
        raise SceneError(f"{path}.optimizer", unknown("optimizer", run.optimizer, OPTIMIZERS))
    if refusal := problem.refusal(optimizer_of(run)):
        raise SceneError(f"{path}.optimizer", refusal)
    declared, given = problem.options(optimizer_of(run)), run.options
    for name in given.keys() - declared.keys():
        raise SceneError(f"{path}.{name[:50]}", _not_an_option(name, run, [*declared, *Run.model_fields]))
    run.__pydantic_extra__ = {
        name: option.checked(given[name], path) if name in given else option.default
        for name, option in declared.items()
    }


# What PyTorch and optax call the same things.
_OTHER_NAMES = {
    "learning_rate": "lr",
    "alpha": "decay",
    "rho": "decay",
    "betas": "beta1",
    "b1": "beta1",
    "b2": "beta2",
    "history_size": "memory",
    "name": "label",
}


def _not_an_option(name: str, run: Run, known: list[str]) -> str:
    if _OTHER_NAMES.get(name) in known:
        return f"unknown option {name!r}. Did you mean {_OTHER_NAMES[name]!r}?"
    owners = [rule.name for rule in OPTIMIZERS.values() if any(option.name == name for option in rule.options)]
    if owners:
        return f"{run.optimizer} has no option {name!r}. Remove it, or use one of: {', '.join(owners)}."
    return unknown("option", name, known)
