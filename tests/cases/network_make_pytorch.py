"""Remakes network_pytorch.json: PyTorch's losses over 50 steps.

Only what is random comes from Talweg: the rows, the first weights, the batches and the uniform numbers.
"""

import json
from functools import partial
from pathlib import Path
from unittest import mock

import jax.numpy as jnp
import numpy as np
import torch
from torch.nn import functional as F

import talweg
from talweg.problems.network import noise
from talweg.problems.network.plan import plan_of
from talweg.problems.network.seeding import batches, mixup_shares

STEPS, EVERY = 50, 5
ACTIVATIONS = {"tanh": F.tanh, "relu": F.relu, "sigmoid": F.sigmoid, "gelu": F.gelu, "linear": lambda z: z}
# For classes: (scores, labels, smoothing). For numbers: (output, target).
CLASS_LOSSES = {
    "cross_entropy": lambda out, y, smoothing: F.cross_entropy(out, y, label_smoothing=smoothing),
    "hinge": lambda out, y, _: F.multi_margin_loss(out, y),
    "squared_hinge": lambda out, y, _: F.multi_margin_loss(out, y, p=2),
    "mse": lambda out, y, _: F.mse_loss(out.softmax(1), F.one_hot(y, out.shape[1]).double()),
}
NUMBER_LOSSES = {
    "mse": lambda out, y: F.mse_loss(out[:, 0], y),
    "l1": lambda out, y: F.l1_loss(out[:, 0], y),
    "huber": lambda out, y: F.huber_loss(out[:, 0], y),
    "gaussian": lambda out, y: F.gaussian_nll_loss(out[:, 0], y, out[:, 1].exp() + 1e-6),
}


class Muon(torch.optim.Muon):
    """PyTorch's, which takes matrices only, as [outputs, inputs]. The rest follow optax's NAdam, written out."""

    def __init__(self, parameters, lr, weight_decay):
        self.matrices = [(tensor, tensor.detach().T) for tensor in parameters if tensor.ndim == 2]
        self.vectors = [(tensor, 0 * tensor.detach(), 0 * tensor.detach()) for tensor in parameters if tensor.ndim == 1]
        self.t = 0
        super().__init__([view for _, view in self.matrices], lr, weight_decay)

    def step(self):
        for tensor, view in self.matrices:
            view.grad = tensor.grad.T
        # It would orthogonalise in bfloat16, which leaves two digits to compare.
        with mock.patch.object(torch.Tensor, "bfloat16", torch.Tensor.clone):
            super().step()
        t = self.t = self.t + 1
        for tensor, m, s in self.vectors:
            m.lerp_(tensor.grad, 0.1)
            s.lerp_(tensor.grad**2, 0.001)
            ahead = 0.9 * m / (1 - 0.9 ** (t + 1)) + 0.1 * tensor.grad / (1 - 0.9**t)
            tensor.data -= self.defaults["lr"] * ahead / ((s / (1 - 0.999**t)).sqrt() + 1e-8)


HEAVY_BALL = partial(torch.optim.SGD, momentum=0.9)
OPTIMIZERS = {
    "sgd": torch.optim.SGD,
    "momentum": HEAVY_BALL,
    "sam": HEAVY_BALL,
    "adagrad": torch.optim.Adagrad,
    "rmsprop": torch.optim.RMSprop,
    "adadelta": torch.optim.Adadelta,
    "adam": torch.optim.Adam,
}
MOONS = {"dataset": "moons", "batch_norm": True}
BLOBS = {"dataset": "blobs", "hidden": [6, 6, 6], "activation": "relu", "residual": True, "loss": "squared_hinge"}
BLOBS |= {"squares": True, "product": True, "polar": True}
DIGITS = {"dataset": "digits", "size": 200, "hidden": [8]}
WAVE = {"dataset": "regression", "hidden": [5]}
STRENGTHS = {"l1": 0.01, "l2": 0.1, "max_norm": 0.5, "dropout": 0.3, "input_dropout": 0.2, "drop_connect": 0.3}
STRENGTHS |= {"label_smoothing": 0.2, "mixup": 0.8, "input_noise": 0.5, "weight_noise": 0.2}
ENSEMBLE = {"schedule": "cyclic", "period": 7, "snapshots": True}
CASES = {
    **{name: (MOONS, {"optimizer": name}) for name in OPTIMIZERS},
    **{name: (MOONS, {name: strength}) for name, strength in STRENGTHS.items()},
    "muon": (
        {"dataset": "moons", "hidden": [6, 3]},
        {"optimizer": "muon", "bias_correction": False, "weight_decay": 0.5},
    ),
    "radam": ({"dataset": "moons", "hidden": [6]}, {"optimizer": "radam", "lr": 0.3, "beta2": 0.9999}),
    "data_size": (MOONS, {"data_size": 70}),
    "batch_size": (MOONS, {"batch_size": 27}),
    "another model": (MOONS, {"depth": 3, "activation": "linear", "batch_norm": False, "loss": "hinge"}),
    "residual layers and features": (BLOBS, {"lr": 0.01}),
    "stochastic_depth": (BLOBS, {"lr": 0.01, "stochastic_depth": 0.3, "dropout": 0.1}),
    "digits": (DIGITS, {"label_smoothing": 0.1}),
    "shift": (DIGITS, {"shift": 0.7}),
    "gaussian": ({**WAVE, "activation": "gelu", "loss": "gaussian"}, {"optimizer": "adam"}),
    "average": ({**WAVE, "activation": "sigmoid", "loss": "huber"}, {"average": True, "max_norm": 0.3}),
    "snapshots": ({"dataset": "moons", "hidden": [6]}, ENSEMBLE),
    "monte_carlo": ({"dataset": "blobs", "hidden": [6]}, {"dropout": 0.4, "dropout_test": "monte_carlo"}),
}


class Draws:
    """Talweg's uniform numbers, which it draws for a padded batch."""

    def __init__(self, step, purpose):
        self.rng = noise.CounterRng(jnp.uint32(0), jnp.int32(step), purpose)

    def uniform(self, *shape):
        return torch.tensor(np.asarray(self.rng.uniform(*shape), float))

    def normal(self, *shape):
        return torch.special.ndtri(self.uniform(*shape))

    def kept(self, drop, *shape):
        return (self.uniform(*shape) >= drop).double() / (1 - drop)


def standardised(values, train, dim=0):
    return (values - values[:train].mean(dim)) / values[:train].std(dim, correction=0)


def inputs_of(network, data):
    x = standardised(torch.tensor(data.raw_inputs), data.train, None if data.rows.images else 0)
    if network.polar:
        (a, b), radius = x.T, x.norm(dim=1)
        x = torch.hstack(
            [x, standardised(torch.stack([a * a, b * b, a * b, radius, a / radius, b / radius], 1), data.train)]
        )
    return x


def shifted(images, moves, blank):
    framed = F.pad(images.view(-1, 8, 8), (1, 1, 1, 1), value=blank)
    return torch.stack(
        [
            image.roll((-down, -across), (0, 1))[1:9, 1:9].flatten()
            for image, (down, across) in zip(framed, moves.tolist(), strict=True)
        ]
    )


class Reference:
    def __init__(self, scene):
        network, run = scene.network, scene.runs[0]
        plan, self.options = plan_of(scene, run), run.options
        own = {**network.model_dump(), **{key: value for key, value in run.options.items() if value != "scene"}}
        self.activation, self.loss_name, self.residual = ACTIVATIONS[own["activation"]], own["loss"], own["residual"]
        self.data, self.model, self.classes = plan.data, plan.config.model, len(plan.data.rows.classes)
        self.layers = self.tensors(plan.start)
        assert len(self.layers) == int(own.get("depth", len(network.hidden))) + 1
        self.parameters = [tensor.requires_grad_() for layer in self.layers for tensor in layer.values()]
        self.running = [(0 * layer["bias"].detach(), 1 + 0 * layer["bias"].detach()) for layer in self.layers]
        self.normalises = own["batch_norm"] in (True, "on")
        self.x, self.y = inputs_of(network, plan.data), torch.tensor(plan.data.raw_target)
        self.y = self.y if self.classes else standardised(self.y, plan.data.train)
        self.train = run.options["data_size"] or plan.data.train

    def tensors(self, flat):
        layers = self.model.split(np.asarray(flat, float))
        return [{name: torch.tensor(part) for name, part in layer.items()} for layer in layers]

    def forward(self, layers, x, masks=None, training=False):
        for depth, layer in enumerate(layers[:-1]):
            z = x @ layer["weight"]
            if self.normalises:
                z = F.batch_norm(z, *self.running[depth], layer["gain"], layer["bias"], training)
            z = self.activation(z if self.normalises else z + layer["bias"])
            z = z * masks[0][depth][: len(z)] if masks else z
            x = x + z * (masks[1][depth] if masks else 1) if self.residual and depth else z
        out = x @ layers[-1]["weight"] + layers[-1]["bias"]
        return torch.hstack([0 * out, out]) if self.classes == 2 else out

    def loss(self, out, y, smoothing=0.0):
        return (
            CLASS_LOSSES[self.loss_name](out, y, smoothing) if self.classes else NUMBER_LOSSES[self.loss_name](out, y)
        )

    def masks(self, draws, rows):
        units = [draws.kept(self.options["dropout"], rows, width) for width in self.model.hidden]
        return units, draws.kept(self.options["stochastic_depth"], len(units))

    def objective(self, step, rows):
        options, draws, count, x = self.options, Draws(step, noise.ROWS), len(rows), self.x[rows]
        if self.data.rows.images:
            moves = ((3 * draws.uniform(32, 2)).floor() - 1) * (draws.uniform(32, 1) < options["shift"])
            x = shifted(x, moves[:count].long(), self.x.min().item())
        partners = (draws.uniform(32) * self.train).long()[:count]
        blend = mixup_shares(0, options["mixup"], STEPS)[step] if options["mixup"] else 0.0
        x = x.lerp(self.x[partners], blend) + options["input_noise"] * draws.normal(32, x.shape[1])[:count]
        masks = self.masks(draws, 32)
        x = x * draws.kept(options["input_dropout"], 32, x.shape[1])[:count]
        draws = Draws(step, noise.WEIGHTS)
        factors = self.tensors(draws.kept(options["drop_connect"], self.model.size).numpy())
        offsets = self.tensors(options["weight_noise"] * draws.normal(self.model.size).numpy())
        noisy = [
            {**layer, "weight": layer["weight"] * factor["weight"] + offset["weight"]}
            for layer, factor, offset in zip(self.layers, factors, offsets, strict=True)
        ]
        out = self.forward(noisy, x, masks, training=True)
        own, other = (self.loss(out, self.y[which], options["label_smoothing"]) for which in (rows, partners))
        weights = torch.cat([layer["weight"].flatten() for layer in self.layers])
        return (
            (1 - blend) * own
            + blend * other
            + options["l1"] * weights.abs().sum()
            + options["l2"] / 2 * weights @ weights
        )

    def gradient(self, step, rows):
        return torch.autograd.grad(self.objective(step, rows), self.parameters)

    def sharpness_aware(self, step, rows, gradient):
        """The second pass leaves the running statistics as they are."""
        moves = [self.options["radius"] * part / torch.nn.utils.get_total_norm(gradient) for part in gradient]
        running, self.running = self.running, [(mean.clone(), variance.clone()) for mean, variance in self.running]
        for tensor, move in zip(self.parameters, moves, strict=True):
            tensor.data += move
        gradient, self.running = self.gradient(step, rows), running
        for tensor, move in zip(self.parameters, moves, strict=True):
            tensor.data -= move
        return gradient

    def answer(self, history):
        layers, period = history[-1], self.options["period"]
        if self.options["average"]:
            layers = [
                {name: sum(old[depth][name] for old in history) / len(history) for name in layer}
                for depth, layer in enumerate(layers)
            ]
        if self.options["snapshots"] and len(history) > period:
            outs = [self.forward(old, self.x) for old in history[period::period][-5:]]
        elif self.options["dropout_test"] == "monte_carlo":
            outs = [self.forward(layers, self.x, self.masks(Draws(index, noise.TEST), 1)) for index in range(16)]
        else:
            return self.forward(layers, self.x)
        return torch.stack(outs).softmax(2).mean(0).log()


def trained(network, options):
    given = {"network": network, "steps": STEPS, "batch_size": 20, "runs": [{"optimizer": "momentum", **options}]}
    scene = talweg.load(given)
    net, name, options = Reference(scene), scene.runs[0].optimizer, scene.runs[0].options
    makers = {
        **OPTIMIZERS,
        "muon": partial(Muon, weight_decay=options["weight_decay"]),
        "radam": partial(torch.optim.RAdam, betas=(0.9, options.get("beta2"))),
    }
    optimizer, history = makers[name](net.parameters, options["lr"]), []
    cycles = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, options["period"])
    case = {"scene": given, "every": EVERY, "loss": [], "test_loss": []}
    for step, rows in enumerate(batches(0, net.train, options["batch_size"] or 20, 0, STEPS + 1).tolist()):
        history.append([{key: tensor.detach().clone() for key, tensor in layer.items()} for layer in net.layers])
        if step % EVERY == 0:
            out = net.answer(history)
            for series, split in (("loss", slice(net.train)), ("test_loss", slice(net.data.train, None))):
                case[series].append(round(net.loss(out[split], net.y[split]).item(), 8))
        if step == STEPS:
            return case
        gradient = net.gradient(step, rows)
        for tensor, part in zip(
            net.parameters, net.sharpness_aware(step, rows, gradient) if name == "sam" else gradient, strict=True
        ):
            tensor.grad = part
        optimizer.step()
        if options["schedule"] == "cyclic":
            cycles.step()
        for layer in net.layers if options["max_norm"] else ():
            layer["weight"].data.renorm_(2, 1, options["max_norm"])


def loss_case(name, classes):
    out = torch.randn(6, classes or 1 + (name == "gaussian")).double().mul(2).round(decimals=2)
    y = torch.randint(classes, (6,)) if classes else torch.randn(6).double().round(decimals=2)
    loss = CLASS_LOSSES[name](out, y, 0.0) if classes else NUMBER_LOSSES[name](out, y)
    return {"name": name, "classes": classes, "output": out.tolist(), "target": y.tolist(), "loss": loss.item()}


torch.manual_seed(0)
losses = [loss_case(name, classes) for classes in (0, 2, 4) for name in (CLASS_LOSSES if classes else NUMBER_LOSSES)]
saved = {"losses": losses, "runs": {name: trained(*case) for name, case in CASES.items()}}
Path(__file__).with_name("network_pytorch.json").write_text(json.dumps(saved) + "\n")
