"""`rule(w, dw, config) -> (next_w, config)`, as courses set it for homework."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from talweg.core.errors import quoted
from talweg.core.generators import Generators
from talweg.core.options import Value
from talweg.optimizers.in_python.faults import MisuseError
from talweg.optimizers.in_python.rule import Instance, Layout, Objective, PythonRule
from talweg.optimizers.in_python.sliders import REQUIRED, Argument, is_number

RATE = "learning_rate"
_MOST_REQUIRED = 20


def keywords_of(code: Callable[..., Any]) -> dict[str, Argument]:
    """Its arguments after `config`."""
    later = list(inspect.signature(code).parameters.values())[3:]
    named = (each for each in later if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD))
    return {each.name: Argument(each.default, each.annotation) for each in named}


class _Watched(dict[str, Any]):
    """A config that notes the default with which each key is first read."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__(given)
        self.read: dict[str, Any] = {}

    def get(self, key: str, default: Any = None) -> Any:
        self.read.setdefault(key, default)
        return super().get(key, default)

    def setdefault(self, key: str, default: Any = None) -> Any:
        self.read.setdefault(key, default)
        return super().setdefault(key, default)


def settings_of(code: Callable[..., Any], required: tuple[str, ...] = ()) -> dict[str, Argument]:
    """The keys of `config` that it reads and leaves as they are. The others are its state."""
    first = _Watched({RATE: 0.01} | dict.fromkeys(required, 0.5))
    keywords = {name: 0.5 for name, argument in keywords_of(code).items() if argument.default is REQUIRED}
    point, config, seen = np.array([0.5, -0.3]), first, list[dict[str, Any]]()
    try:
        with Generators(0).lent(), np.errstate(all="ignore"):
            for _ in range(3):
                point, config = code(point, point**3 + point, config, **keywords)
                seen.append(dict(config))
    except (Exception, SystemExit) as error:
        # Any other error is for its runs to show.
        key = error.args[0] if isinstance(error, KeyError) and error.args else RATE
        if key not in (RATE, *required) and len(required) < _MOST_REQUIRED:
            return settings_of(code, (*required, key))
    defaults = {key: value for key, value in (seen[0] if seen else {}).items() if key != RATE} | first.read
    defaults |= dict.fromkeys(required, REQUIRED)

    def is_kept(key: str, default: Any) -> bool:
        later = [config[key] for config in (*seen, first) if key in config]
        is_plain = is_number(default) or isinstance(default, bool | tuple)
        return is_plain and all(type(value) is type(default) and repr(value) == repr(default) for value in later)

    return {
        key: Argument(default)
        for key, default in defaults.items()
        if isinstance(key, str) and (key == RATE or default is REQUIRED or is_kept(key, default))
    }


class _Instance(Instance):
    """The rule is called for each array, with a config of that array's own. It may change what it is given."""

    def __init__(self, rule: "NumpyRule", start: np.ndarray, layout: Layout, values: Mapping[str, Value]) -> None:
        self._code, self._places, self.point = rule.code, layout.places, start
        keywords, arguments = keywords_of(rule.code), rule.sliders.arguments(values)
        self._keywords = {name: value for name, value in arguments.items() if name in keywords}
        self._settings = {RATE: values["lr"]} | {name: arguments[name] for name in arguments if name not in keywords}
        self._configs = [
            self._settings | {name: own for name, own in rule.sliders.arguments(values).items() if name not in keywords}
            for _ in layout.places
        ]
        self._rate_keywords = keywords.keys() & {"lr", RATE}
        self._keywords |= dict.fromkeys(self._rate_keywords, values["lr"])

    def set_rate(self, lr: float) -> None:
        self._keywords |= dict.fromkeys(self._rate_keywords, lr)
        for config in (self._settings, *self._configs):
            config[RATE] = lr

    def step(self, loss: float, gradient: np.ndarray, objective: Objective) -> None:
        reached = np.empty_like(self.point)
        for index, place in enumerate(self._places):
            result = self._code(self.point[place], gradient[place], self._configs[index], **self._keywords)
            if not (isinstance(result, tuple | list) and len(result) == 2 and isinstance(result[1], dict)):
                raise MisuseError(self._code, f"It must return (next_w, config), not {quoted(result)}.")
            after, config = result
            if after is None or np.shape(after) != place.shape:
                found = "is None" if after is None else f"has the shape {np.shape(after)}"
                raise MisuseError(self._code, f"w has the shape {place.shape}, and the next_w that it returns {found}.")
            reached[place] = after
            self._configs[index] = config if RATE in config else self._settings | config
        self.point = reached


class NumpyRule(PythonRule):
    def begin(self, start: np.ndarray, layout: Layout, values: Mapping[str, Value]) -> Instance:
        return _Instance(self, start, layout, values)

    @property
    def step_cost(self) -> int:
        return 128
