"""A `torch.optim.Optimizer`, of which only `step()` is left to PyTorch. Load this once the user has brought one."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import torch

from talweg.core.generators import Generators
from talweg.core.options import Value
from talweg.optimizers.in_python.faults import MisuseError
from talweg.optimizers.in_python.rule import Instance, Layout, Objective, PythonRule
from talweg.optimizers.in_python.trial import LAYER, VECTOR, Trial, tried

# How it takes its parameters: as a list, as a module, in groups marked `use_muon`, or only those that are matrices.
Form = Literal["list", "module", "groups", "matrices"]
_PRODUCTS = {"matmul", "__matmul__", "mm", "bmm", "addmm", "addmm_", "baddbmm", "einsum", "tensordot"}
_FACTORISATIONS = {"svd", "linalg_svd", "linalg_eigh", "linalg_qr"}
_BOTH = (False, True)


class _Gradient(torch.autograd.Function):
    """The gradient as a function of the parameters. Its own derivative is the problem's Hessian."""

    @staticmethod
    def forward(ctx: Any, gradients: Callable[[], Any], times_hessian: Callable[..., Any], *params: Any) -> Any:
        ctx.times_hessian = times_hessian
        return tuple(gradients())

    @staticmethod
    def backward(ctx: Any, *vectors: torch.Tensor) -> Any:
        return None, None, *ctx.times_hessian(vectors)


class _Loss(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, loss: torch.Tensor, gradients: Callable[[], Any], *params: Any) -> torch.Tensor:
        ctx.gradients = gradients
        return loss.clone()

    @staticmethod
    def backward(ctx: Any, *factors: torch.Tensor) -> Any:
        return None, None, *(factors[0] * gradient for gradient in ctx.gradients())


def _settle_kernels(optimizer: Any) -> None:
    """At every step PyTorch's own optimizers would look at the device, only to choose this."""
    for group in optimizer.param_groups if type(optimizer).__module__.startswith("torch.optim") else ():
        if group.get("foreach", True) is None and not group.get("fused"):
            group["foreach"] = False


def _bare_step(optimizer: Any) -> Callable[..., Any]:
    """Without PyTorch's wrapper for the profiler and for hooks, if it has no hooks. That is a quarter of a step."""
    step = type(optimizer).step
    has_hooks = any(getattr(optimizer, f"_optimizer_step_{when}_hooks", True) for when in ("pre", "post"))
    is_wrapped = step.__code__ is torch.optim.Optimizer.profile_hook_step(step).__code__
    is_plain = is_wrapped and not has_hooks and "step" not in vars(optimizer)
    return partial(step.__wrapped__, optimizer) if is_plain else optimizer.step


class _Instance(Instance):
    def __init__(self, rule: "TorchRule", start: np.ndarray, layout: Layout, values: Mapping[str, Value]) -> None:
        self._rule, self.point, self._factor = rule, start, 1.0
        # A layer's matrix is [outputs, inputs] in PyTorch.
        self._places = [np.ascontiguousarray(place.T) if layout.has_layers else place for place in layout.places]
        self._params = [torch.nn.Parameter(tensor) for tensor in self._split(start)]
        # Each parameter's memory, by its address. An optimizer may give it other memory.
        self._views: list[tuple[int, Any]] = [(0, None)] * len(self._params)
        self._optimizers = list(rule.made(self._params, values))
        self._steps = list(map(_bare_step, self._optimizers))
        own = self._optimizers[0]
        _settle_kernels(own)
        # A schedule-free optimizer holds one point for its gradients and another for its answer.
        self._modes = (own.eval, own.train) if hasattr(own, "train") and hasattr(own, "eval") else None
        if self._modes:
            own.train()
        if not rule.takes_rate:
            self._factor = float(values["lr"])

    def _split(self, flat: np.ndarray) -> list[torch.Tensor]:
        """Fresh tensors, since an optimizer may keep one or change it."""
        return [torch.from_numpy(flat[place]) for place in self._places]

    def _joined(self, tensors: Any) -> np.ndarray:
        flat = np.empty_like(self.point)
        for place, tensor in zip(self._places, tensors, strict=True):
            flat[place] = tensor.data.numpy()
        return flat

    def _present(self) -> np.ndarray:
        """As `_joined` of the parameters, and quicker."""
        flat = np.empty(self.point.size, self.point.dtype)
        for index, param in enumerate(self._params):
            if self._views[index][0] != (address := param.data_ptr()):
                self._views[index] = address, param.data.numpy()
            flat[self._places[index]] = self._views[index][1]
        return flat

    def set_rate(self, lr: float) -> None:
        if not self._rule.takes_rate:
            self._factor = lr
            return
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = lr

    def move_to(self, point: np.ndarray) -> None:
        self.point = point
        for param, tensor in zip(self._params, self._split(point), strict=True):
            param.data.copy_(tensor)

    def position(self) -> np.ndarray:
        if not self._modes:
            return self.point
        self._modes[0]()
        answer = self._present()
        self._modes[1]()
        # The way there and back has rounded it.
        self.move_to(self.point)
        return answer

    def _set_gradients(self, gradients: Any) -> None:
        for param, gradient in zip(self._params, gradients, strict=True):
            param.grad = gradient

    def _backward(self, point: np.ndarray, loss: float, gradient: np.ndarray, objective: Objective, sets: bool) -> Any:
        """As `loss.backward()`, with `create_graph` if the rule needs it. Gives the loss."""
        value = torch.tensor(loss, dtype=self._params[0].dtype, device="cpu")
        if not self._rule.needs_hessian:
            self._set_gradients(self._split(gradient))
            return value

        def times_hessian(vectors: Any) -> list[torch.Tensor]:
            return self._split(objective.times_hessian(point, self._joined(vectors)))

        gradients = partial(_Gradient.apply, partial(self._split, gradient), times_hessian, *self._params)
        with torch.enable_grad():
            if sets:
                self._set_gradients(gradients())
            return _Loss.apply(value, gradients, *self._params)

    def step(self, loss: float, gradient: np.ndarray, objective: Objective) -> None:
        origin = self.point

        def closure(backward: bool = True) -> torch.Tensor:
            point = self._present()
            found = (loss, gradient) if np.array_equal(point, origin) else objective.at(point)
            return self._backward(point, *found, objective, backward)

        if self._rule.needs_hessian:
            self._backward(origin, loss, gradient, objective, True)
        else:
            for index, param in enumerate(self._params):
                param.grad = torch.from_numpy(gradient[self._places[index]])
        self._steps[0](closure) if self._rule.needs_closure else self._steps[0]()
        for step in self._steps[1:]:
            step()
        self.point = self._present()
        if self._factor != 1:
            self.move_to(origin + self._factor * (self.point - origin))


@dataclass(eq=False)
class TorchRule(PythonRule):
    # The argument that takes the rate. Without one, the rate multiplies its steps.
    rate_argument: str = "lr"
    form: Form = "list"
    needs_closure: bool = False

    @property
    def takes_rate(self) -> bool:
        return bool(self.rate_argument)

    def made(self, params: list[torch.nn.Parameter], values: Mapping[str, Value]) -> Iterator[Any]:
        """The user's optimizer, and one for the vectors if it takes only matrices."""
        matrices, vectors = ([param for param in params if (param.ndim > 1) == wanted] for wanted in (True, False))
        groups = [{"params": own, "use_muon": own is matrices} for own in (matrices, vectors) if own]
        taken = {"list": params, "groups": groups, "matrices": matrices}.get(self.form)
        arguments = self.sliders.arguments(values) | ({self.rate_argument: values["lr"]} if self.takes_rate else {})
        own = self.code(torch.nn.ParameterList(params) if taken is None else taken, **arguments)
        if not (hasattr(own, "step") and hasattr(own, "param_groups")):
            raise MisuseError(self.code, f"It must return a torch.optim.Optimizer, not {type(own).__name__}.")
        yield own
        if self.form == "matrices" and vectors:
            yield torch.optim.Adam(vectors, float(values["lr"]))

    def begin(self, start: np.ndarray, layout: Layout, values: Mapping[str, Value]) -> Instance:
        return _Instance(self, start, layout, values)


def _with_its_needs(rule: TorchRule, lr: float, layout: Layout) -> tuple[TorchRule, Trial]:
    """Given the least with which it steps as it does when it is given the most that it will take."""
    offers = [replace(rule, needs_hessian=graph, needs_closure=closure) for graph in _BOTH for closure in _BOTH]
    trials = [tried(offer, lr, layout) for offer in offers]
    best = max(reversed(trials), key=lambda trial: trial.progress)
    if best.progress < 1:
        # What is wrong shows best where it was given a closure only if it asked for one.
        asks = "closure" in str(trials[0].fault).lower()
        return offers[asks], trials[asks]
    return next((offer, trial) for offer, trial in zip(offers, trials, strict=True) if trial.is_like(best))


class _Algebra(torch.overrides.TorchFunctionMode):
    """Notes whether matrices are multiplied or factorised. An outer product does not count."""

    is_used = False

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, tensors = getattr(function, "__name__", ""), [each for each in args if torch.is_tensor(each)]
        if name in _PRODUCTS | _FACTORISATIONS:
            self.is_used |= any(each.ndim > 1 and min(each.shape[-2:]) > 1 for each in tensors[-2:])
        return function(*args, **kwargs or {})


def _uses_algebra(rule: TorchRule, lr: float, layout: Layout) -> bool:
    with _Algebra() as algebra:
        tried(rule, lr, layout)
    return algebra.is_used


def _needs_matrices(rule: TorchRule, lr: float) -> bool:
    """Whether on vectors it would fail, or silently be another rule."""
    if rule.form in ("groups", "matrices") or tried(rule, lr, VECTOR).fault:
        return True
    return _uses_algebra(rule, lr, LAYER) and not _uses_algebra(rule, lr, VECTOR)


def handed_on(code: Callable[..., Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Of its base class's arguments, those that a subclass takes through `**kwargs`, with its own defaults."""

    def made(**arguments: Any) -> Any:
        with Generators(0).lent(), suppress(Exception):
            return code([torch.nn.Parameter(torch.ones(2, 2, device="cpu"))], **arguments)

    own = getattr(made(), "defaults", None)
    wanted = {name: own.get(name, default) for name, default in defaults.items()} if own else {}
    return {name: default for name, default in wanted.items() if made(**{name: default})}


def fitted(rule: TorchRule, lr: float) -> tuple[TorchRule, Trial, bool]:
    """With all that it turns out to need. Also its trial, and whether it is a method for matrices alone."""
    forms: tuple[Form, ...] = ("list", "groups", "matrices") if rule.form == "list" else (rule.form,)
    failures = []
    for form in forms:
        found, trial = _with_its_needs(replace(rule, form=form), lr, LAYER)
        if not trial.fault:
            return found, trial, _needs_matrices(found, lr)
        failures.append((found, trial))
    found, trial = _with_its_needs(rule, lr, VECTOR)
    if not trial.fault:
        return found, trial, False
    # A library that refuses both a list and groups for different reasons wanted groups, and lacks something else.
    is_users = any(own.fault and own.fault.is_users for _, own in failures[:1])
    return *failures[0 if is_users or len(failures) == 1 else 1], False
