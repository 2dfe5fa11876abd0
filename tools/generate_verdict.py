"""Writes the page's copy of `talweg.analysis.verdict.judged`. It is committed, since a wheel is built without JAX."""

import json
from pathlib import Path

import jax

from talweg.analysis.verdict import LOST, NUMBERS, SERIES, judged
from talweg.export.javascript import translate_named
from talweg.problems.runs import OF_THE_PROBLEM

TARGET = Path(__file__).parents[1] / "frontend/src/translated.js"

(rows,) = jax.export.symbolic_shape("rows")
number, column = (jax.ShapeDtypeStruct(shape, "float64") for shape in ((), (rows,)))
examples = {"goal": dict.fromkeys(NUMBERS, number), "series": dict.fromkeys(SERIES, column), "rows": rows}
program = translate_named(lambda rows, **given: judged(**given), examples | {"has_ended": number, "is_lost": number})
constants = {"SERIES": SERIES, "LOST": LOST, "OF_THE_PROBLEM": OF_THE_PROBLEM}
lines = [f"export const {name} = {json.dumps(value)};" for name, value in constants.items()]
lines = ["// Made by tools/generate_verdict.py.", *lines, f"export const judged = {program};", ""]
TARGET.write_text("\n".join(lines), encoding="utf-8")
