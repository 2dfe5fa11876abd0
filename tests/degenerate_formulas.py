"""Puts formulas that simplify to little or nothing through every job. A script, since XLA's failures are aborts.

To search further: python tests/degenerate_formulas.py SEED COUNT
"""

import random
import sys

import numpy as np

from talweg.core import xla
from talweg.core.errors import SceneError
from talweg.core.stream import items
from talweg.server.session import JOBS

WINDOW = [-1, 1, -1, 1]
ASKS = {
    "grid": {"window": [WINDOW[:2], WINDOW[2:]]},
    "step": {"run": 0, "done": 1},
    "basins": {"resolution": 2},
    "hypermap": {"resolution": 2},
    "cloud": {"copies": 10},
    **{probe: {"numbers": WINDOW} for probe in ("critical", "field", "differences", "model")},
    **{probe: {"numbers": [1, 1]} for probe in ("flow", "curvature")},
}
# These take no scene, and would compile the whole catalogue.
LEFT_OUT = {"catalogue", "lessons", "lesson_pictures", "export_with_pickers"}
# Each of these once aborted.
KNOWN = {
    "x^0": "floor",
    "a^0": "floor",
    "x^2 + y^2 + a^0": "critical",
    "where(0, a, x^2+y^2)": "field",
    "x^2 if 1 > 0 else a y": "differences",
}
VANISHING = ["({})^0", "0*({})", "1^({})", "where(0, {}, 2)", "(3 if 1 > 0 else {})", "({0}) - ({0})", "sign({})^0"]
LIVING = ["({})^2", "sin({})", "abs({})", "floor({})", "1/({})", "max({}, 0)"]


def formula(chance):
    terms = (chance.choice(chance.choice([VANISHING, VANISHING, LIVING])).format(name) for name in "xya")
    return chance.choice([" + ", " * "]).join(f"({term})" for term in terms)


def answers(job, text):
    """Whether the job took the formula. A refusal with a message is fine."""
    print(job, text, flush=True)
    scene = {"surface": {"formula": text}, "start": [1, 1], "steps": 3, "noise": 0.1, "runs": ["sgd"]}
    try:
        list(items(JOBS[job].perform(scene, {"formula": text} if job == "echo" else ASKS.get(job, {}))))
    except SceneError:
        return False
    return True


def main(seed=0, count=4):
    unread = (np.ones(3, np.float32), np.ones((0, 2), np.float32), np.int32(1), np.True_)
    for function in (lambda *_: 1.0, lambda first, *_: first[0] ** 0, lambda first, *_: first[0]):
        assert xla.compiled(xla.as_one_kernel(function), *unread)(*unread) == 1
    for text, job in KNOWN.items():
        assert answers(job, text)
    # The first goes through every job, and the others through three.
    chance, jobs = random.Random(seed), sorted(JOBS.keys() - LEFT_OUT)
    text = formula(chance)
    assert {job for job in jobs if answers(job, text)} >= {"paths", "floor", *ASKS} - {"model"}
    for _ in range(count - 1):
        text = formula(chance)
        for job in chance.sample(["paths", "floor", *sorted(ASKS.keys() - {"model"})], 3):
            assert answers(job, text)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
