"""A scene's networks as a PyTorch script that needs nothing else: it holds the data and the first weights."""

import base64
import io
import textwrap
from typing import Any

import numpy as np

from talweg.core.stream import Work
from talweg.problems.network.model import Model
from talweg.problems.network.plan import Plan, data_of
from talweg.problems.network.plane import started_plan
from talweg.problems.network.pytorch_run import has_optimizer, is_written, run_lines
from talweg.problems.network.seeding import BLOCK, PURPOSES
from talweg.problems.network.settings import run_options
from talweg.problems.runs import optimizer_of
from talweg.scene import Run, Scene

_HEAD = '''"""Networks from Talweg, with its data, first weights and batches. Dropout and noise draw other numbers."""

import base64
import io
from itertools import count, islice

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

# Inputs: {inputs}
# Target: {target}
# Inputs are standardised, classes are one-hot, and the test rows come last.
PACKED = "{packed}"
DATA = {{name: torch.tensor(array) for name, array in np.load(io.BytesIO(base64.b64decode(PACKED))).items()}}'''

# Each is written only if a run names it.
_HELPERS = {
    "Residual(": """class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)""",
    "matrices(": """def matrices(model):
    return [layer.weight for layer in model.modules() if isinstance(layer, nn.Linear)]""",
    "hinge(": '''def hinge(scores, y, p):
    """The multi-class margin loss, for targets that are shares of the classes."""
    each = [F.multi_margin_loss(scores, torch.full((len(y),), c), p, reduction="none") for c in range(y.shape[1])]
    return (torch.stack(each, 1) * y).sum(1).mean()''',
    "batches(": f'''def batches(seed, rows, size):
    """Each epoch is shuffled afresh, and drops the rows that do not fill a batch."""
    for part in count():
        random = np.random.RandomState([seed, {PURPOSES.index("batches")}, part])
        for order in random.random_sample((max(1, {BLOCK} // rows), rows)).argsort(axis=1):
            yield from order[: rows // size * size].reshape(-1, size)''',
    "report(": """@torch.no_grad()
def report(label, model, loss_of, inputs, target, train_end, test_begin):
    for name, rows in (("training", slice(train_end)), ("test", slice(test_begin, None))):
        if len(inputs[rows]):
            print(f"{label}: {name} loss {loss_of(model(inputs[rows]), target[rows]):.6g}")""",
}
_MOST_NAMES = 12


def _as_written(run: Run) -> tuple[Run, list[str]]:
    """The run without what the script cannot do, and a sentence on each such thing."""
    optimizer = optimizer_of(run)
    options = [option for option in run_options(optimizer).values() if run.options[option.name] != option.default]
    lost = [option for option in options if not is_written(optimizer.name, option)]
    plain = run.with_options(run.options | {option.name: option.default for option in lost})
    if not has_optimizer(optimizer.name):
        lost = [option for option in lost if option.name not in {own.name for own in optimizer.options}]
    lack = "The script does not hold the code of" if optimizer.runs_in_python else "torch.optim has no rule equal to"
    notes = [f"{lack} {optimizer.title}, so Adam stands in."] * (not has_optimizer(optimizer.name))
    return plain, notes + [f"Left out: {', '.join(option.label for option in lost)}."] * bool(lost)


def _in_torch_order(model: Model, weights: np.ndarray) -> np.ndarray:
    layers = model.split(weights)
    return np.concatenate([own[name].T.ravel() for own in layers for name in ("weight", "gain", "bias") if name in own])


def _values(scene: Scene, run: Run, plan: Plan, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    def kept(name: str, array: np.ndarray) -> str:
        """Its key in `arrays`. Runs share those that are equal."""
        for key, other in arrays.items():
            if key.startswith(name) and np.array_equal(array, other):
                return key
        earlier = sum(key.startswith(name) for key in arrays)
        arrays[key := f"{name}_{earlier + 1}" if earlier else name] = array
        return key

    data = plan.data
    return run.options | {
        "label": run.label,
        "steps": scene.steps,
        "noise": plan.values["gradient_noise"],
        "seed": int(plan.seed),
        "batch_size": int(plan.values["batch_size"]),
        "rows": int(plan.values["train_end"]),
        "test_begin": data.train,
        "data": (kept("inputs", data.inputs[: data.size]), kept("target", data.target[: data.size])),
        "start": kept("start", _in_torch_order(plan.config.model, plan.start)),
    }


def pytorch_script(scene: Scene) -> Work[tuple[str, list[str]]]:
    """The script, and sentences on where it differs from the scene. The user's text enters it only through `repr`."""
    arrays: dict[str, Any] = {}
    functions, differences = [], []
    for number, given in enumerate(scene.runs, 1):
        run, notes = _as_written(given)
        plan = yield from started_plan(scene, run)
        lines = run_lines(run.optimizer, plan.config.model, _values(scene, run, plan, arrays))
        body = "\n".join([*(f"# {' '.join(note.split())}" for note in notes), *lines])
        functions.append(f"def run_{number}():\n{textwrap.indent(body, '    ')}")
        differences += [f"{run.label}: {note}" for note in notes]
    np.savez_compressed(packed := io.BytesIO(), **arrays)
    rows = data_of(scene).rows
    head = _HEAD.format(
        inputs=_listed(rows.names),
        target=repr(rows.target_name) + (f", one of {_listed(rows.classes)}" if rows.classes else ", standardised"),
        packed=base64.b64encode(packed.getvalue()).decode(),
    )
    helpers = [text for call, text in _HELPERS.items() if any(call in function for function in functions)]
    calls = ", ".join(f"run_{number + 1}()" for number in range(len(functions)))
    return "\n\n\n".join([head, *helpers, *functions, f"models = [{calls}]\n"]), differences


def _listed(names: tuple[str, ...]) -> str:
    return ", ".join(map(repr, names[:_MOST_NAMES])) + ", ..." * (len(names) > _MOST_NAMES)
