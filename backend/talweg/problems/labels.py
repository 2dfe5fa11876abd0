"""Names runs by how they differ: "Adam" and "Adam, dropout 0.5".

The page renames runs while a slider moves, in `runLabels.ts`. Both are held to `tests/cases/labels.json`.
"""

from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Context
from itertools import count
from typing import Any

from talweg.core.limits import MAX_LABEL_LENGTH
from talweg.core.options import Option
from talweg.scene import Run
from talweg.scene.run import LOOK

# Leaves room for a number, where runs still have the same name.
LONGEST_NAME = MAX_LABEL_LENGTH - 3


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_text, value))})"
    if isinstance(value, str):
        return value.replace("_", " ")
    digits = 10 if value % 1 == 0 or 0.999 < value < 1 else 4
    rounded = Context(digits, ROUND_HALF_UP).create_decimal_from_float(value + 0).normalize()
    return format(rounded, "f" if value == 0 or 1e-4 <= abs(value) < 1e10 else "e")


def _phrases(run: Run, options: Mapping[str, Option]) -> dict[str, str]:
    """By key, what there is to say of a run: its main options, and whatever else has an effect and is no default."""
    values, said = {} if run.is_recorded else dict(run), {}
    for key in sorted(values.keys() - LOOK - {"optimizer"}, key=lambda key: (key != "lr", key)):
        value, option, name = values[key], options.get(key), _text(key)
        idle = option and option.when and values[option.when.name] not in option.when.values
        if value is None or idle or (option and option.group != "main" and value == option.default):
            continue
        said[key] = (name if value else f"no {name}") if isinstance(value, bool) else f"{name} {_text(value)}"
    return said


def labelled(runs: Sequence[Run], titles: Sequence[str], options: Sequence[Mapping[str, Option]]) -> list[Run]:
    """Each run has its optimizer's title and options. A label of the user's own stays."""
    own = [None if run.label == run.auto_label else run.label for run in runs]
    taken, named = set(own), []
    for run, label, name, declared in zip(runs, own, titles, options, strict=True):
        if label:
            named.append(run.changed(auto_label=None))
            continue
        peers = [_phrases(peer, declared) for peer in runs if peer is not run and peer.optimizer == run.optimizer]
        for key, phrase in _phrases(run, declared).items() if peers else ():
            if any(peer.get(key) != phrase for peer in peers) and len(longer := f"{name}, {phrase}") <= LONGEST_NAME:
                name = longer
        numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
        taken.add(label := next(one for one in numbered if one not in taken))
        named.append(run.changed(label=label, auto_label=label))
    return named
