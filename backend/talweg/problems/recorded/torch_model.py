"""A PyTorch module and its loss. This is imported only when the user brings one."""

import copy
import logging
import pickle
import warnings
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.modules.conv import _ConvTransposeNd

from talweg.core.errors import SceneError
from talweg.core.generators import Generator, global_generators, restored
from talweg.problems.lanczos import Product
from talweg.problems.recorded.model import Array, Losses, Model, Weights, one_number, read_safetensors


def unwrapped(model: nn.Module) -> nn.Module:
    """Without what runs it in parallel or compiled."""
    if isinstance(model, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return unwrapped(model.module)
    return unwrapped(inner) if (inner := dict(model.named_children()).get("_orig_mod")) is not None else model


def _copied(model: nn.Module) -> nn.Module:
    """A tensor that is part of a graph, as `weight_norm` or a kept activation leaves, cannot be copied with it."""
    held = (value for module in model.modules() for value in vars(module).values() if torch.is_tensor(value))
    try:
        return copy.deepcopy(model, {id(tensor): tensor.detach().clone() for tensor in held if not tensor.is_leaf})
    except (RuntimeError, TypeError, pickle.PicklingError) as error:
        raise SceneError("model", f"the landscape is measured on a copy, and copy.deepcopy fails: {error}") from error


def _filter_axis(owner: nn.Module, parameter: torch.Tensor) -> int | None:
    if parameter.ndim < 2 or isinstance(owner, nn.LayerNorm | nn.RMSNorm):
        return None
    return 1 if isinstance(owner, _ConvTransposeNd) else 0


class TorchModel(Model):
    def __init__(self, model: nn.Module, loss: Callable[[Any], Any]) -> None:
        self._given, self._loss = model, loss
        with torch.inference_mode(False):
            self._take(_copied(unwrapped(model)).eval())

    def _take(self, module: nn.Module) -> None:
        self._module = module
        self._tensors = list(module.parameters())
        if not self._tensors or not all(tensor.is_floating_point() for tensor in self._tensors):
            raise SceneError("model", "it needs parameters, and all of them real floating-point numbers.")
        self._state = module.state_dict(keep_vars=True)
        names = defaultdict(list)
        for name, tensor in self._state.items():
            names[id(tensor)].append(name)
        owners = {id(tensor): owner for owner in module.modules() for tensor in owner.parameters(recurse=False)}
        is_frozen = not any(tensor.requires_grad for tensor in self._tensors)
        self.parameters = [
            Array(tuple(names[id(one)]), one.shape, _filter_axis(owners[id(one)], one), one.requires_grad or is_frozen)
            for one in self._tensors
        ]
        self._buffers = {names[id(one)][0]: one for one in module.buffers() if id(one) in names}
        self.buffers = [
            Array(tuple(names[id(one)]), one.shape, is_trained=not name.endswith("num_batches_tracked"))
            for name, one in self._buffers.items()
        ]
        self.frozen = {
            array.names[0]: self._state[array.names[0]].detach().clone()
            for array in (*self.parameters, *self.buffers)
            if not array.is_trained
        }
        self._norms = [one for one in module.modules() if isinstance(one, _BatchNorm) and one.running_mean is not None]
        # TorchScript hides its layers' classes.
        self.has_batch_norm = any(name.endswith("running_mean") for name in self._buffers)
        self.can_remeasure, self.title = bool(self._norms), type(module).__name__
        self.dtype = np.float64 if any(tensor.dtype == torch.float64 for tensor in self._tensors) else np.float32
        self._device = self._tensors[0].device
        # The parameters are views of this where they can be, so that one operation moves them all.
        self._flat = self._on_device(np.zeros(self.size))
        self._apart = []
        for tensor, view in zip(self._tensors, self.split(self._flat), strict=True):
            if tensor.is_cpu and view.is_cpu and tensor.dtype == view.dtype and tensor.is_contiguous():
                tensor.data = view
            else:
                self._apart.append((tensor.data, view))
        # Found by `_try_out`.
        self._needs_gradients = False
        self._drawn: list[tuple[Callable[[Any], object], Any]] | None = None

    def is_checkpoint(self, given: Any) -> bool:
        def holds_tensors(value: Any) -> bool:
            return isinstance(value, Mapping) and any(isinstance(key, str) and _is_array(value[key]) for key in value)

        return isinstance(given, nn.Module) or holds_tensors(given) or _wraps(given, holds_tensors)

    def read(self, file: Path) -> Any:
        if file.suffix == ".safetensors":
            return read_safetensors(file, "pt")
        try:
            with warnings.catch_warnings(action="ignore"):
                return torch.load(file, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError as error:
            cause = "it is no PyTorch file of plain tensors, and loading more could run code."
            remedy = "Save model.state_dict(), or load the file yourself if you trust it."
            raise SceneError("checkpoints", f"{file} is refused: {cause} {remedy}") from error

    def is_foreign(self, name: str, value: Any) -> bool:
        return _is_array(value) and value.ndim > 0 and "_extra_state" not in name

    def as_numpy(self, array: Any) -> np.ndarray:
        if not torch.is_tensor(array):
            return np.asarray(array)
        return (array if array.dtype != torch.bfloat16 else array.float()).numpy(force=True)

    def _on_device(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(np.ascontiguousarray(array, self.dtype)).to(self._device)

    def _spread(self) -> None:
        for tensor, view in self._apart:
            tensor.copy_(view)

    def _load(self, weights: Weights) -> None:
        self._flat.copy_(torch.from_numpy(weights.flat))
        self._spread()
        for name, tensor in self._buffers.items():
            tensor.data.copy_(torch.from_numpy(weights.buffers[name]))
        if self._drawn is None:
            self._try_out()

    def _value(self) -> Any:
        # Every point meets the same random batch.
        for put, state in self._drawn or ():
            put(state)
        return one_number(self._loss(self._module))

    def _number(self) -> float:
        value = self._value()
        return value.item() if isinstance(value, torch.Tensor) else float(value)

    @contextmanager
    def _remeasuring(self, is_on: bool, note: Callable[[Any], object] = id) -> Iterator[None]:
        """Batch normalisation stays in eval mode, and is handed each batch's statistics. Its own way is slower."""

        def measure(norm: Any, inputs: tuple[torch.Tensor, ...]) -> None:
            batch = inputs[0].detach().to(norm.running_mean.dtype)
            others = [axis for axis in range(batch.ndim) if axis != 1]
            mean = batch.mean(others, keepdim=True)
            centred = batch - mean
            norm._buffers.update(running_mean=mean.flatten(), running_var=centred.mul_(centred).mean(others))
            note(norm)

        with ExitStack() as undo:
            for norm in self._norms if is_on else ():
                undo.callback(norm._buffers.update, dict(norm._buffers))
                undo.enter_context(norm.register_forward_pre_hook(measure))
            yield

    def _generators(self) -> list[Generator]:
        """All that a loss may draw from."""
        found = global_generators()
        for device in {tensor.device for tensor in self._tensors if tensor.device.type != "cpu"}:
            own = torch.get_device_module(device)
            get, put = (partial(access, device=device) for access in (own.get_rng_state, own.set_rng_state))
            found.append(Generator(get, put, own.manual_seed))
        return found

    def _try_out(self) -> None:
        """Calls the loss twice, to learn what it needs."""
        before = [(get, put, get()) for get, put, _ in self._generators()]
        addresses = [tensor.data_ptr() for tensor in self._module.parameters()]
        try:
            first = torch.no_grad()(self._number)()
        except RuntimeError as error:
            if "grad" not in str(error):
                raise
            # The loss takes derivatives itself, as a physics-informed one does.
            self._needs_gradients, first = True, torch.enable_grad()(self._number)()
        if addresses != [tensor.data_ptr() for tensor in self._module.parameters()]:
            raise SceneError("loss", "it moves or casts the model. Do that once, before talweg.landscape.")
        self._drawn = [(put, state) for get, put, state in before if not _is_same(get(), state)]
        with torch.set_grad_enabled(self._needs_gradients):
            second = self._number()
        if abs(second - first) > 1e-3 * max(abs(first), abs(second)):
            warning = "The loss was %.4g and then %.4g at the same weights, so it will look noisy. Use one fixed batch."
            logging.getLogger("talweg").warning(warning, first, second)

    def loss_at(self, weights: Weights) -> float:
        self._load(weights)
        with torch.set_grad_enabled(self._needs_gradients):
            return self._number()

    def losses(self, origin: Weights, axes: np.ndarray, remeasures: bool = False) -> Losses:
        centre, directions = self._on_device(origin.flat), self._on_device(axes).T

        def measure(points: np.ndarray, take: Callable[[float], object]) -> None:
            self._load(origin)
            with self._remeasuring(remeasures), torch.set_grad_enabled(self._needs_gradients):
                for place in self._on_device(points):
                    torch.addmv(centre, directions, place, out=self._flat)
                    self._spread()
                    take(self._number())

        return measure

    def hessian(self, weights: Weights) -> Product:
        self._load(weights)
        places = [place for place, array in enumerate(self.parameters) if array.is_trained]
        trained = [self._tensors[place].requires_grad_() for place in places]
        # The fused kernels have no second derivatives.
        with torch.enable_grad(), sdpa_kernel(SDPBackend.MATH), torch.backends.cudnn.flags(enabled=False):
            if not (torch.is_tensor(value := self._value()) and value.requires_grad):
                raise SceneError("loss", "it must return a tensor with its graph: no .item(), .detach() or no_grad.")
            slopes = torch.autograd.grad(value, trained, create_graph=True, materialize_grads=True)
        curved = [(place, slope) for place, slope in zip(places, slopes, strict=True) if slope.grad_fn]

        def times(direction: np.ndarray) -> np.ndarray:
            product, parts = np.zeros(self.size, self.dtype), self.split(self._on_device(direction))
            along = [parts[place].to(slope) for place, slope in curved]
            found = torch.autograd.grad([slope for _, slope in curved], trained, along, True, materialize_grads=True)
            views = self.split(product)
            for place, part in zip(places, found, strict=True):
                views[place][...] = self.as_numpy(part)
            return product

        return times if curved else np.zeros_like

    def _remeasure(self) -> None:
        """Sets the running statistics to the batch's own, or to their mean over several batches."""
        seen = defaultdict(list)
        with self._remeasuring(
            True, lambda norm: seen[norm].append(torch.stack([norm.running_var, norm.running_mean]))
        ):
            torch.set_grad_enabled(self._needs_gradients)(self._number)()
        for norm, batches in seen.items():
            for buffer, value in zip((norm.running_var, norm.running_mean), torch.stack(batches).mean(0), strict=True):
                buffer.data.copy_(value)

    def as_given(self, weights: Weights, remeasures: bool = False) -> Any:
        self._load(weights)
        if remeasures:
            self._remeasure()
        # Tied weights stay tied, and the names are those that the user's own model loads.
        copies = {id(one): one.detach().clone() for one in self._state.values() if torch.is_tensor(one)}
        pairs = zip(self._given.state_dict(), self._state.values(), strict=True)
        return OrderedDict((name, copies.get(id(value), value)) for name, value in pairs)

    @contextmanager
    def leaving_no_trace(self) -> Iterator[None]:
        """A loss that calls the user's own model by mistake may update its statistics."""
        buffers = [(buffer, buffer.detach().clone()) for buffer in self._given.buffers()]
        try:
            with restored(self._generators()), torch.inference_mode(False):
                yield
        finally:
            for buffer, before in buffers:
                if not torch.equal(buffer, before):
                    buffer.data.copy_(before)


def _is_array(value: Any) -> bool:
    return isinstance(value, torch.Tensor | np.ndarray)


def _wraps(given: Any, is_weights: Callable[[Any], bool]) -> bool:
    return isinstance(given, Mapping) and any(isinstance(key, str) and is_weights(given[key]) for key in given)


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, tuple) and len(one) == 5:
        return one[2:] == other[2:] and np.array_equal(one[1], other[1])
    return torch.equal(one, other) if torch.is_tensor(one) else one == other
