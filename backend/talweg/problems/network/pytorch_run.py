"""One run as a PyTorch function: its model, its optimizer and its training loop."""

from collections.abc import Iterator
from typing import Any

from talweg.core.options import Option
from talweg.problems.network.model import Model

# Each optimizer's class and fixed arguments, and its own options as arguments.
_ADAM = {"betas": "({beta1}, {beta2})", "eps": "{eps}"}
_OPTIMIZERS: dict[str, tuple[str, dict[str, str]]] = {
    "sgd": ("SGD", {}),
    "momentum": ("SGD", {"momentum": "{momentum}"}),
    "nesterov": ("SGD", {"momentum": "{momentum}", "nesterov": "{is_moving}"}),
    "adagrad": ("Adagrad", {"eps": "{eps}"}),
    "rmsprop": ("RMSprop", {"alpha": "{decay}", "eps": "{eps}"}),
    "adadelta": ("Adadelta", {"rho": "{decay}", "eps": "{eps}"}),
    "adam": ("Adam", _ADAM | {"amsgrad": "{amsgrad}"}),
    "adamw": ("AdamW", _ADAM | {"amsgrad": "{amsgrad}"}),
    "nadam": ("NAdam", _ADAM),
    "radam": ("RAdam", _ADAM),
}
_ACTIVATIONS = {
    "tanh": "Tanh",
    "relu": "ReLU",
    "leaky_relu": "LeakyReLU",
    "elu": "ELU",
    "sigmoid": "Sigmoid",
    "gelu": "GELU",
    "linear": "Identity",
}
_SCHEDULES = {
    "step": "{factor} ** (t // {period})",
    "exponential": "{factor} ** (t / {period})",
    "inverse_time": "1 / (1 + t / {period})",
    "cosine": "(1 + np.cos(np.pi * t / {steps})) / 2",
    "warmup": "min(1, (t + 1) / {period})",
    "cyclic": "(1 + np.cos(np.pi * (t % {period}) / {period})) / 2",
}
_FOR_CLASSES = {
    "cross_entropy": "F.cross_entropy({scores}, y)",
    "hinge": "hinge({scores}, y, p=1)",
    "squared_hinge": "hinge({scores}, y, p=2)",
    "mse": "F.mse_loss({scores}.softmax(1), y)",
}
_FOR_NUMBERS = {
    "mse": "F.mse_loss(output, y)",
    "l1": "F.l1_loss(output, y)",
    "huber": "F.huber_loss(output, y)",
    "gaussian": "F.gaussian_nll_loss(output[:, :1], y, output[:, 1:].exp() + 1e-6)",
}
# What an option that is not zero adds to a step: before the loss, to the loss, to the gradient, and after the step.
_TO_BATCH = {
    "mixup": (
        "share, other = np.random.beta({mixup}, {mixup}), torch.randint({rows}, (len(x),))\n"
        "x, y = x.lerp(inputs[other], share), y.lerp(target[other], share)"
    ),
    "input_noise": "x = x + {input_noise} * torch.randn_like(x)",
    "label_smoothing": "y = y * (1 - {label_smoothing}) + {label_smoothing} / y.shape[1]",
}
_TO_LOSS = {
    "l1": "loss = loss + {l1} * sum(w.abs().sum() for w in matrices(model))",
    "l2": "loss = loss + {l2} / 2 * sum(w.square().sum() for w in matrices(model))",
}
_TO_GRADIENT = {
    "noise": "for p in model.parameters():\n    p.grad += {noise} * torch.randn_like(p)",
    "clip": "nn.utils.clip_grad_norm_(model.parameters(), {clip})",
}
_TO_WEIGHTS = {"max_norm": "for w in matrices(model):\n    w.data.renorm_(2, 0, {max_norm})"}
# What the model, the data and the first weights take care of, and what every optimizer takes.
_ELSEWHERE = (
    *("depth", "width", "activation", "batch_norm", "loss", "init", "seed", "batch_size", "data_size"),
    *("pretrain", "pretrain_steps"),
    *("pretrain", "pretrain_steps", "freeze", "freeze_rate"),
    *("dropout", "input_dropout", "lr", "weight_decay", "schedule", "period", "factor"),
)


def has_optimizer(name: str) -> bool:
    return name in _OPTIMIZERS


def is_written(optimizer: str, option: Option) -> bool:
    arguments = "".join(_OPTIMIZERS.get(optimizer, ("", {}))[1].values())
    return option.name in (*_ELSEWHERE, *_TO_BATCH, *_TO_LOSS, *_TO_GRADIENT, *_TO_WEIGHTS) or (
        f"{{{option.name}}}" in arguments
    )


def _layers(model: Model, values: dict[str, Any]) -> Iterator[str]:
    if values["input_dropout"]:
        yield f"nn.Dropout({values['input_dropout']})"
    *hidden, last = (layer["weight"] for layer in model.shapes)
    for depth, (before, after) in enumerate(hidden):
        linear = f"nn.Linear({before}, {after}" + (
            f", bias=False), nn.BatchNorm1d({after})" if model.batch_norm else ")"
        )
        block = f"{linear}, nn.{_ACTIVATIONS[model.activation]}()"
        block += f", nn.Dropout({values['dropout']})" if values["dropout"] else ""
        yield f"Residual({block})" if model.residual and depth and before == after else block
    yield f"nn.Linear({last[0]}, {last[1]})"


def _optimizer(name: str, groups: str, values: dict[str, Any]) -> str:
    if name not in _OPTIMIZERS:
        return "torch.optim.Adam(model.parameters(), lr=0.01)"
    kind, own = _OPTIMIZERS[name]
    # PyTorch refuses Nesterov's rule with no momentum.
    known = values | {"is_moving": bool(values.get("momentum"))}
    arguments = {key: text.format(**known) for key, text in ({"lr": "{lr}"} | own).items()}
    listed = "".join(f", {key}={text}" for key, text in arguments.items() if text != "False")
    return f"torch.optim.{kind}({groups}{listed}, weight_decay={values['weight_decay']})"


def run_lines(optimizer: str, model: Model, values: dict[str, Any]) -> Iterator[str]:
    """The function's body. `values` has the run's options, and `steps`, `noise`, `seed`, `rows`, `data` and `start`."""

    def in_loop(effects: dict[str, str]) -> list[str]:
        texts = [text.format(**values) for name, text in effects.items() if values[name]]
        return [f"    {line}" for text in texts for line in text.splitlines()]

    # Two classes have one output: the difference of their scores.
    scores = "(output * torch.tensor([-0.5, 0.5]))" if model.classes == 2 else "output"
    loss = (_FOR_CLASSES if model.classes else _FOR_NUMBERS)[model.loss].format(scores=scores)
    rate = _SCHEDULES.get(values["schedule"], "").format(**values)
    yield f"torch.manual_seed({values['seed']})"
    yield "inputs, target = DATA[{data[0]!r}], DATA[{data[1]!r}]".format(**values)
    yield from ("model = nn.Sequential(", *(f"    {layer}," for layer in _layers(model, values)), ")")
    yield f"nn.utils.vector_to_parameters(DATA[{values['start']!r}].clone(), model.parameters())"
    if held := sum(map(len, model.shapes[:-1][: int(values["freeze"])])):
        yield "params = list(model.parameters())"
        slower = f'"lr": {values["lr"]} * {values["freeze_rate"]}'
        yield f'groups = [{{"params": params[:{held}], {slower}}}, {{"params": params[{held}:]}}]'
    yield f"optimizer = {_optimizer(optimizer, 'groups' if held else 'model.parameters()', values)}"
    yield from [f"schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda t: {rate})"] * bool(rate)
    yield from ("", "def loss_of(output, y):", f"    return {loss}", "")
    yield "for rows in islice(batches(seed={seed}, rows={rows}, size={batch_size}), {steps}):".format(**values)
    yield "    x, y = inputs[rows], target[rows]"
    yield from (*in_loop(_TO_BATCH), "    loss = loss_of(model(x), y)", *in_loop(_TO_LOSS))
    yield from ("    optimizer.zero_grad()", "    loss.backward()", *in_loop(_TO_GRADIENT))
    yield from ("    optimizer.step()", *in_loop(_TO_WEIGHTS), *["    schedule.step()"] * bool(rate))
    yield "model.eval()"
    yield "report({label!r}, model, loss_of, inputs, target, {rows}, {test_begin})".format(**values)
    yield "return model"
