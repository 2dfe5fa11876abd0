"""Writes docs/reference.md from the catalogues. With --check, fails if it is out of date."""

import sys
from collections.abc import Iterable
from pathlib import Path

from talweg.core.options import Option
from talweg.optimizers import OPTIMIZERS, RUN_OPTIONS
from talweg.problems.function.catalogue import BUILT_IN
from talweg.problems.surface import differences
from talweg.problems.surface.catalogue import surfaces

TARGET = Path(__file__).parents[1] / "docs/reference.md"


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (header, ("---",) * len(header), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def default(option: Option) -> str:
    return f"{option.default:g}" if isinstance(option.default, float) else str(option.default).lower()


def accepted(option: Option) -> str:
    if option.kind in ("toggle", "choice"):
        return ", ".join(option.choices or ("true", "false"))
    return "{:g} to {:g}".format(*(option.limits or option.range))


def listed(options: Iterable[Option]) -> str:
    return ", ".join(f"`{option.name}`" + ("" if option.name == "lr" else f" {default(option)}") for option in options)


def reference() -> str:
    optimizers = ((f"`{name}`", listed(rule.options), rule.source) for name, rule in OPTIMIZERS.items())
    shared = ((f"`{o.name}`", default(o), accepted(o), o.help) for o in (*RUN_OPTIONS, *differences.OPTIONS))
    catalogue = (
        f"`{name}`" + (f" ({listed(surface.params)})" if surface.params else "")
        for name, surface in {**surfaces(), **BUILT_IN}.items()
    )
    sections = (
        "# Reference\n\nMade from the catalogues by `make reference`.",
        "## Optimizers\n\nAn omitted `lr` suits the problem. `muon`, `shampoo` and `soap` need weight matrices. "
        "The last two take arrays up to 1,000 long; `newton`, `bfgs` and `nelder_mead` take up to 1,000 parameters. "
        "A search makes at most 64 trials, and an exact one finds a local minimum of its line. "
        "Unfolding a run's card shows what it does, and its update rule.",
        table(("Name", "Options and defaults", "Source"), optimizers),
        "## Options of every run\n\nAs in PyTorch, the gradient is clipped before weight decay is added to it. "
        "Optimizers that list `weight_decay` above apply it themselves, decoupled. "
        "`gradient` and `h` are for surfaces.",
        table(("Option", "Default", "Accepts", "Meaning"), shared),
        "## Surfaces\n\nWith their parameters' defaults. The picker says what each teaches.",
        ", ".join(catalogue) + ".",
    )
    return "\n\n".join(sections) + "\n"


if "--check" not in sys.argv:
    TARGET.write_text(reference(), encoding="utf-8")
elif TARGET.read_text(encoding="utf-8") != reference():
    sys.exit("docs/reference.md is out of date. Run: make reference")
