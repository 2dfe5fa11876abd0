"""All of torch.optim and of the pytorch-optimizer package: each equals a hand-written loop, or is refused."""

import re
from collections import Counter
from functools import partial

import numpy as np
import pytest

import talweg

torch = pytest.importorskip("torch")
package = pytest.importorskip("pytorch_optimizer")

from hand_loops import START, by_hand, rosenbrock  # noqa: E402

STEPS = 15
MATRIX = np.cos(np.arange(12.0) ** 2 + 1).reshape(4, 3)
# What their documentation asks of a training loop.
WITH_CLOSURE, WITH_GRAPH = {"LBFGS", "SSAM", "AliG"}, {"AdaHessian", "SophiaH"}
IN_GROUPS = {"Muon", "AdaMuon", "AdaGO", "NorMuon", "MuonClip"}
REFUSED = {
    "wraps another optimizer": {
        "Lookahead",
        "Magma",
        "OrthoGrad",
        "PCGrad",
        "SafeFP16Optimizer",
        "ScheduleFreeWrapper",
        "TRAC",
    },
    "no default for": {"BSAM", "FriendlySAM", "GSAM", "LookSAM", "Ranger21", "SAM", "WSAM"},
    "does not support dense gradients": {"SparseAdam"},
    r"NotImplementedError: raised in step\(\)": {"AdaLOMO", "LOMO"},
    "einops|process group has not been initialized": {"DeMo", "DistributedMuon"},
    "expected dtype float": {"FAdam"},
}


def of_matrix(w):
    return ((w @ w.T - 1) ** 2).sum() / 8 + (w**2).sum() / 2


def classes_in(module):
    found = (
        each for each in vars(module).values() if isinstance(each, type) and issubclass(each, torch.optim.Optimizer)
    )
    return [each for each in dict.fromkeys(found) if each is not torch.optim.Optimizer]


def as_documented(kind):
    if kind.__name__ == "AdamMini":
        return lambda params: kind(torch.nn.ParameterList(params))
    in_groups = kind.__name__ in IN_GROUPS and kind is not torch.optim.Muon
    return lambda params: kind([{"params": params, "use_muon": True}] if in_groups else params)


def outcome(kind):
    name = kind.__name__
    try:
        talweg.add_optimizer("mine", kind)
    except ValueError as refusal:
        is_expected = any(name in names and re.search(reason, str(refusal)) for reason, names in REFUSED.items())
        return "refused" if is_expected else f"{name}: {refusal}"
    # Without a default rate it gets Talweg's.
    make = partial(kind, lr=0.01) if name in ("A2Grad", "SaRA", "SSAM") else as_documented(kind)
    for surface, loss, start in (("matrix", of_matrix, MATRIX), ("rosenbrock", rosenbrock, START)):
        try:
            (run,) = talweg.run({"surface": surface, "start": start, "steps": STEPS, "runs": ["mine"]}).runs
        except ValueError as refusal:
            return "runs on matrices" if "weight matrices" in str(refusal) and start is START else f"{name}: {refusal}"
        if run.steps < STEPS and run.status not in ("diverged", "undefined"):
            return f"{name}: {run.status} {run.error}"
        expected = by_hand(make, loss, start, run.steps, name in WITH_CLOSURE, name in WITH_GRAPH)
        if not np.allclose(run.path, expected, rtol=1e-8, atol=1e-8):
            return f"{name} is off by {np.abs(run.path - expected).max():.1e} on {surface}"
    return "runs"


@pytest.mark.parametrize(
    ("module", "counts"),
    [
        (torch.optim, {"runs": 13, "runs on matrices": 1, "refused": 1}),
        (package, {"runs": 101, "runs on matrices": 16, "refused": 19}),
    ],
    ids=["torch.optim", "pytorch-optimizer"],
)
def test_each_runs_as_it_does_by_hand_or_is_refused_with_the_reason(module, counts):
    talweg.add_surface("matrix", of_matrix, start=MATRIX)
    listed = getattr(getattr(module, "optimizer", None), "OPTIMIZER_LIST", [])
    kinds = [
        kind for kind in dict.fromkeys([*classes_in(module), *listed]) if kind.__module__.startswith(module.__name__)
    ]
    assert Counter(map(outcome, kinds)) == counts
