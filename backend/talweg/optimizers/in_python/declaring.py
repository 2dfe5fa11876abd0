"""Makes an `Optimizer` of the user's PyTorch class or NumPy rule."""

import inspect
import re
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_ROWS
from talweg.core.options import Option
from talweg.optimizers.base import Optimizer, rate
from talweg.optimizers.in_python import numpy_rule
from talweg.optimizers.in_python.follower import FOLLOWER
from talweg.optimizers.in_python.rule import PythonRule
from talweg.optimizers.in_python.sliders import REQUIRED, Argument, Sliders, is_number, sliders_of
from talweg.optimizers.in_python.trial import LAYER, VECTOR, Trial, tried

RATE_NAMES = ("lr", numpy_rule.RATE)
_USUAL_RATE = 0.01
# What the first argument of a PyTorch optimizer, or of a function that makes one, is called.
_PARAMETERS, _MODULES, _WRAPPED = ("params", "parameters"), ("model", "module"), ("optimizer", "base_optimizer")


def _inner(code: Any) -> Any:
    return _inner(code.func) if isinstance(code, partial) else code


def _is_torch_class(code: Any) -> bool:
    torch = sys.modules.get("torch")
    return bool(torch) and isinstance(code, type) and issubclass(code, torch.optim.Optimizer)  # type: ignore[union-attr]


@dataclass(frozen=True)
class Code:
    """The user's callable, and what its signature says."""

    code: Callable[..., Any]

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.code).parameters.values())

    @property
    def title(self) -> str:
        inner = _inner(self.code)
        name = re.sub(r"\W", "", getattr(inner, "__name__", type(inner).__name__))[:40]
        is_pytorchs = str(getattr(inner, "__module__", "")).startswith("torch.optim")
        return f"{name} (PyTorch)" if is_pytorchs else "My rule" if name == "lambda" else name

    def runs_in_python(self, sliders: Collection[str] = ()) -> bool:
        """Otherwise it is `build(lr, **sliders)` for optax."""
        return self.is_torch or (self._is_rule and self._parameters[1].name not in sliders)

    @property
    def _is_rule(self) -> bool:
        first = [each for each in self._parameters[:3] if each.kind <= each.POSITIONAL_OR_KEYWORD]
        return len(first) == 3 and first[1].default is REQUIRED and not {*RATE_NAMES} & {each.name for each in first}

    @property
    def _first(self) -> str:
        return self._parameters[0].name if self._parameters else ""

    @property
    def is_torch(self) -> bool:
        takes_parameters = not self._is_rule and self._first in (*_PARAMETERS, *_MODULES, *_WRAPPED)
        return _is_torch_class(_inner(self.code)) or takes_parameters

    @cached_property
    def arguments(self) -> dict[str, Argument]:
        """All that it can be given by name, with the rate."""
        if not self.is_torch:
            return numpy_rule.settings_of(self.code) | numpy_rule.keywords_of(self.code)
        named = (each for each in self._parameters[1:] if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD))
        return self._inherited | {each.name: Argument(each.default, each.annotation) for each in named}

    @property
    def _inherited(self) -> dict[str, Argument]:
        """A subclass with `**kwargs` hands them on to the optimizer that it extends."""
        bases = getattr(_inner(self.code), "__mro__", ())[1:] if self.takes_any_name else ()
        base = next((each for each in bases if _is_torch_class(each) and "__init__" in vars(each)), None)
        if base is None:
            return {}
        from talweg.optimizers.in_python.torch_rule import handed_on

        inherited = {name: each for name, each in Code(base).arguments.items() if each.default is not REQUIRED}
        taken = handed_on(self.code, {name: each.default for name, each in inherited.items()})
        return {name: inherited[name]._replace(default=default) for name, default in taken.items()}

    @property
    def takes_any_name(self) -> bool:
        return not self.is_torch or any(each.kind is each.VAR_KEYWORD for each in self._parameters)

    def seems_to_ignore(self, key: str) -> bool:
        """Whether it is a NumPy rule that neither read this key in its trial nor has it written in it."""
        written = getattr(getattr(_inner(self.code), "__code__", None), "co_consts", (key,))
        return not self.is_torch and key not in self.arguments and key not in written

    def sliders(self, given: Mapping[str, Any], declared: Mapping[str, Option], reserved: Collection[str]) -> Sliders:
        arguments = {name: argument for name, argument in self.arguments.items() if name not in RATE_NAMES}
        return sliders_of(arguments, given, declared, reserved)

    def optimizer(self, name: str, sliders: Sliders, lr: float | None = None) -> Optimizer:
        """Raises `SceneError` if it cannot run. An error in the user's own lines is left for its runs to show."""
        defaults = [self.arguments[key].default for key in RATE_NAMES if key in self.arguments]
        own_rate = rate(float(lr or next(filter(is_number, defaults), 0) or _USUAL_RATE))
        rule: PythonRule = numpy_rule.NumpyRule(self.code, sliders)
        needs_matrices, notes = False, ""
        if self.is_torch:
            rule, trial, needs_matrices = self._torch_rule(name, sliders, float(own_rate.default))
            if not rule.takes_rate:
                own_rate = rate(float(lr or 1), "Step factor", "It has no rate, so this multiplies its steps.")
            notes = " Biases and other vectors follow Adam at the same rate." * (rule.form == "matrices")
        layout = LAYER if needs_matrices else VECTOR
        trial, reseeded = (tried(rule, float(own_rate.default), layout, seed) for seed in (0, 1))
        rule.evaluations = trial.evaluations
        summary = _inner(self.code).__doc__ or ""
        return replace(
            FOLLOWER,
            name=name,
            title=self.title,
            help=(" ".join(summary.strip().partition("\n\n")[0].split())[:200] + notes).strip(),
            source="Runs in Python",
            options=(own_rate, *sliders.options),
            python=rule,
            follows=False,
            random=not trial.is_like(reseeded),
            decoupled_decay=any(option.name == "weight_decay" for option in sliders.options),
            needs_matrices=needs_matrices,
            # A search along one small batch says little about the next.
            network_defaults={"batch_size": MAX_ROWS} if rule.evaluations > 2 else {},
        )

    def _torch_rule(self, name: str, sliders: Sliders, lr: float) -> tuple[Any, Trial, bool]:
        from talweg.optimizers.in_python.torch_rule import TorchRule, fitted

        if self._first in _WRAPPED:
            example = f"lambda params, lr: {self.title}(torch.optim.Adam(params, lr))"
            raise SceneError(name, f"it wraps another optimizer. Give a function that makes both, such as {example}.")
        known = {*RATE_NAMES, *sliders.sources, *sliders.fixed}
        if lacking := [key for key, each in self.arguments.items() if each.default is REQUIRED and key not in known]:
            example = f"functools.partial({self.title}, {', '.join(key + '=...' for key in lacking)})"
            raise SceneError(name, f"it has no default for {', '.join(lacking)}. Give it as {example}.")
        argument = next((key for key in RATE_NAMES if key in self.arguments), "lr" * self.takes_any_name)
        form: Any = "module" if self._first in _MODULES else "list"
        rule, trial, needs_matrices = fitted(TorchRule(self.code, sliders, rate_argument=argument, form=form), lr)
        if trial.fault and not trial.fault.is_users:
            raise SceneError(name, f"it failed a trial on dense gradients in double precision. {trial.fault.text}")
        # `**kwargs` may have swallowed the rate.
        if argument not in self.arguments and not trial.fault and trial.is_like(tried(rule, 2 * lr, LAYER)):
            rule.rate_argument = ""
        return rule, trial, needs_matrices
