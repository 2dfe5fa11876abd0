"""Writes the page's copy of `talweg.analysis.verdict.judged`. It is committed, since a wheel is built without JAX."""

from pathlib import Path

import jax

from talweg.analysis.verdict import NUMBERS, SERIES, judged
from talweg.export.javascript import translate_named

TARGET = Path(__file__).parents[1] / "frontend/src/translated.js"

(rows,) = jax.export.symbolic_shape("rows")
number, column = (jax.ShapeDtypeStruct(shape, "float64") for shape in ((), (rows,)))
examples = {"goal": dict.fromkeys(NUMBERS, number), "series": dict.fromkeys(SERIES, column), "rows": rows}
program = translate_named(lambda rows, **given: judged(**given), examples | {"has_ended": number, "is_lost": number})
TARGET.write_text(f"// Made by tools/generate_verdict.py.\nexport const judged = {program};\n", encoding="utf-8")
