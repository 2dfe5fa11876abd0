"""The step panel can be checked by hand: each rule, redone from the printed numbers, gives the printed step."""

import json
import re
import subprocess
from pathlib import Path

import deno
import numpy as np
import pytest
from pydantic_core import to_jsonable_python

from support_probes import answer
from talweg.core.stream import finish
from talweg.jobs.describe import description
from talweg.optimizers import OPTIMIZERS
from talweg.problems import resolve
from talweg.scene import Scene, validated

WORKING = (Path(__file__).parents[2] / "frontend/src/features/steps/working.ts").as_uri()
PRINT = f"""
import {{ workingLines }} from "{WORKING}";
const palette = {{ runs: Array(12).fill("#000000"), ink: "#000000" }};
const cases = JSON.parse(await new Response(Deno.stdin.readable).text(), (_, value) => value ?? NaN);
console.log(JSON.stringify(cases.map(([step, run, options]) => workingLines(step, run, options, palette).flat())));
"""
COLUMN = r"\\begin\{bmatrix\}(.*?)\\end\{bmatrix\}"


def number(tex):
    tex = re.sub(r"(?:(\S+)\{\\cdot\})?10\^\{(-?\d+)\}", lambda power: f"{power[1] or 1}e{power[2]}", tex)
    return np.nan if "undefined" in tex else float(tex)


def columns(tex):
    return [
        np.squeeze([[number(entry) for entry in row.split("&")] for row in column.split("\\\\")])
        for column in re.findall(COLUMN, tex)
    ]


def read(statements):
    """What each statement comes to, by its first symbol. `last m` is the value that m's working begins with."""
    printed = {}
    for statement in "\n".join(statements).replace("\n= ", " = ").splitlines():
        bare = re.sub(r"\\textcolor\{#0+\}", "", statement)
        first, *_, last = bare.split(" = ")
        name = re.sub(r"\\text\{[^}]*: \}|[\\{}]", "", first).strip()
        printed[name] = columns(last)[0] if "bmatrix" in last else number(re.sub(r"^\{(.*)\}$", r"\1", last))
        printed[f"last {name}"], printed[f"sum {name}"] = (columns(bare) or [None])[0], sum(columns(bare)[:-1])
    return printed


def average(p, run, name, option, new):
    return run[option] * p[f"last {name}"] + (1 - run[option]) * new


def adam(p, run):
    m, s = average(p, run, "m", "beta1", p["g"]), p.get("s_max", average(p, run, "s", "beta2", p["g"] ** 2))
    if run["bias_correction"]:
        m, s = m / (1 - p["beta_1"] ** p["t"]), s / (1 - p["beta_2"] ** p["t"])
    assert np.array([m, s]) == pytest.approx(np.array([p["hat m"], p["hat s"]]), rel=3e-3)
    return -p["eta"] * (m / (np.sqrt(s) + p["epsilon"]) + p.get("lambda", 0) * p["theta"])


def adamp(p, run):
    step = adam(p, run | {"bias_correction": True})
    return step - p["k"] * (p["theta"] @ step) * p["theta"] / (p["theta"] @ p["theta"])


def radam(p, run):
    scale = p["r"] * np.sqrt(p["c_2"]) / (np.sqrt(p["s"]) + p["epsilon"]) if p["rho_t"] > 5 else 1
    return -p["eta"] * p["hat m"] * scale


def to_flat_point(p, run):
    return -p.get("alpha", 1) * p["eta"] * np.linalg.solve(p["M"], p["g"])


def over_root(p, s):
    return p["eta"] / (np.sqrt(s) + p["epsilon"])


def sophia(p, run):
    return -p["eta"] * np.clip(p["hat m"] / np.maximum(p["gamma"] * p["h"], p["epsilon"]), -1, 1)


BY_HAND = {
    "sgd": lambda p, run: -p["eta"] * p["g"],
    "momentum": lambda p, run: -p["eta"] * (p["mu"] * p["last v"] + p["g"]),
    "sam": lambda p, run: -p["eta"] * (p["mu"] * p["last v"] + p["g"]),
    "cg": lambda p, run: p["alpha"] * (p["beta"] * p["d_textlast"] - p["g"]),
    "nelder_mead": lambda p, run: p["textbest  b"] - p["theta"],
    "nesterov": lambda p, run: -p["eta"] * (p["g"] + p["mu"] * (p["mu"] * p["last v"] + p["g"])),
    "adagrad": lambda p, run: -over_root(p, p["last s"] + p["g"] ** 2) * p["g"],
    "rmsprop": lambda p, run: -over_root(p, average(p, run, "s", "decay", p["g"] ** 2)) * p["g"],
    "adadelta": lambda p, run: -p["eta"] * np.sqrt((p["u"] + p["epsilon"]) / (p["s"] + p["epsilon"])) * p["g"],
    "adam": adam,
    "adamw": adam,
    "adamp": adamp,
    "nadam": lambda p, run: -over_root(p, p["hat s"]) * (p["a"] * p["m"] + p["b"] * p["g"]),
    "radam": radam,
    "lion": lambda p, run: -p["eta"] * np.sign(average(p, run, "c", "beta1", p["g"])),
    "schedule_free": lambda p, run: p["c"] * (p["z - theta"] - over_root(p, p["hat s"]) * p["g"]),
    "prodigy": lambda p, run: -p["hateta"] * p["m"] / (np.sqrt(p["s"]) + p["d"] * p["epsilon"]),
    "sophia": sophia,
    "random_search": lambda p, run: p["k"] * p["eta"] * p["xi"],
    **dict.fromkeys(("newton", "bfgs", "lbfgs"), to_flat_point),
}


def test_every_rule_that_explains_itself_is_redone():
    explained = {name for name, rule in OPTIMIZERS.items() if rule.parts}
    assert explained <= set(BY_HAND)


@pytest.mark.parametrize("given", [*BY_HAND, {"optimizer": "adam", "amsgrad": True, "bias_correction": False}], ids=str)
def test_the_printed_numbers_give_the_printed_step(given):
    scene = {"surface": "rosenbrock", "steps": 400, "runs": [given]}
    described = description(finish(resolve(validated(Scene, scene))))
    run, options = described["scene"].runs[0].model_dump(), described["runs"][0]["options"]
    steps = [answer("step", scene, run=0, done=done) for done in (*range(30), 77, 399)]
    cases = [
        {
            "parts": [part for part in step["parts"] if not (when := part["when"]) or run[when.name] in when.values],
            "arrays": {name: array.tolist() for name, array in step["arrays"].items()},
        }
        for step in steps
        if step["arrays"]["step"].any()
    ]
    text = json.dumps(to_jsonable_python([[case, run, options] for case in cases], inf_nan_mode="null"))
    text = re.sub(r"NaN|-?Infinity", "null", text)
    printing = subprocess.run([deno.find_deno_bin(), "eval", PRINT], input=text, capture_output=True, text=True)
    assert cases
    assert not printing.returncode, printing.stderr
    for case, statements in zip(cases, json.loads(printing.stdout), strict=True):
        printed = read(statements)
        step = printed["Deltatheta"]
        assert step == pytest.approx(case["arrays"]["step"], rel=5e-3, abs=0)
        # One in the last printed digit.
        digit = 10 ** (np.floor(np.log10(np.maximum(abs(step), 1e-3 * np.hypot(*step)))) - 2)
        assert (abs(BY_HAND[run["optimizer"]](printed, run) - step) <= 1.5 * digit).all(), statements
        if np.ndim(printed["sum Deltatheta"]):
            assert (abs(printed["sum Deltatheta"] - step) <= 1.5 * digit).all(), statements
        moved = printed["theta + Deltatheta"] - printed["theta"]
        assert (abs(moved - step) <= 1.5 * digit + 2e-14).all(), statements
