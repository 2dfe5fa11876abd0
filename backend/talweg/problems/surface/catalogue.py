"""The surface catalogue: one TOML file a surface, and those that the local user adds."""

import tomllib
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from talweg import formula
from talweg.core.errors import SceneError, unknown
from talweg.core.limits import MAX_COORDINATE
from talweg.core.names import find_name
from talweg.core.options import Option
from talweg.formula.vocabulary import split_subscript
from talweg.optimizers import Optimizer, all_options, with_rate
from talweg.problems.runs import override
from talweg.problems.surface import differences
from talweg.problems.surface.files import SidePlot, Slider, SurfaceFile
from talweg.problems.surface.loss_function import Domain, LossFunction
from talweg.problems.surface.survey import NEED_RATES
from talweg.scene import validated
from talweg.scene.model import BATCH_SIZE, NOISE, SEED

_PACKAGE = Path(__file__).parents[2]
# A wheel carries the files inside the package; a checkout keeps them at its root.
_FOLDER = _PACKAGE / "surfaces" if (_PACKAGE / "surfaces").is_dir() else _PACKAGE.parents[1] / "surfaces"
_GROUPS = ("Your surfaces", "Bowls", "Valleys", "Saddles and plateaus", "Many minima", "Made of data")


class DataPlot(NamedTuple):
    """A file's `SidePlot`, with its model read."""

    across: str
    up: str
    classes: str | None
    model: formula.Formula


@dataclass(frozen=True, eq=False)
class Surface:
    title: str
    loss_function: LossFunction
    # Without a domain, a start or rates, they are chosen from the losses.
    domain: Domain | None
    start: tuple[float, float] | None = None
    text: str = ""
    tex: tuple[str, ...] = ()
    coordinates: tuple[str, str] = ("x", "y")
    group: str = ""
    teaches: str = ""
    params: tuple[Option, ...] = ()
    steps: int = 1000
    race: tuple[str, ...] = ("sgd", "momentum", "adam")
    rates: Mapping[str, float] = field(default_factory=dict)
    plot: DataPlot | None = None
    # The same loss as data, for a surface that is likely to change again.
    interpreted: LossFunction | None = None
    _options: dict[Optimizer, dict[str, Option]] = field(default_factory=dict, init=False)

    @property
    def is_tuned(self) -> bool:
        return self.rates.keys() >= NEED_RATES

    def options(self, optimizer: Optimizer) -> dict[str, Option]:
        if optimizer not in self._options:
            own = with_rate(surface_options(optimizer), optimizer.rate_in(self.rates))
            others = overrides(self.loss_function.rows)
            self._options[optimizer] = own | {each.name: each for each in others if each.name not in own}
        return self._options[optimizer]


def surface_options(optimizer: Optimizer) -> tuple[Option, ...]:
    return all_options(optimizer) + differences.OPTIONS


def overrides(rows: int, coordinates: tuple[str, ...] = ()) -> tuple[Option, ...]:
    start = Option("start", "Start", 0, kind="point", limits=(-MAX_COORDINATE, MAX_COORDINATE), choices=coordinates)
    return (
        override(start, "Where this run begins."),
        override(replace(BATCH_SIZE, range=(1, max(2, rows))), "More than there are rows is all."),
        override(NOISE, "The spread of the normal noise added to this run's gradients."),
        override(SEED, "Decides this run's noise and batches."),
    )


def printed(name: str) -> str:
    """A name as an axis shows it: theta_1 is θ₁."""
    stem, index = split_subscript(name)
    with suppress(KeyError):
        stem = unicodedata.lookup(f"greek {'capital' if stem.istitle() else 'small'} letter {stem}")
    if index and not index.isdigit():
        return name
    return stem + index.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def from_formula(entry: SurfaceFile, sliders: tuple[str, ...] | None) -> Surface:
    """Raises `FormulaError`. A slider that is not declared starts at 1. `sliders` are as `parse` takes them."""
    parsed = formula.parse(entry.formula, tuple(entry.table), sliders)
    declared = [name for name in entry.params if name in parsed.parameters]
    uses_table = any(name.text in entry.table for name in parsed.expanded.names())
    left, right = parsed.tex.split(" = ", 1)
    return Surface(
        title=entry.title,
        loss_function=LossFunction(parsed, parsed.parameters, tuple(entry.table.items()) if uses_table else ()),
        domain=entry.domain,
        start=entry.start,
        text=entry.formula,
        tex=(rf"{left} = \operatorname{{mean}}\left[{right}\right]" if uses_table else parsed.tex, *parsed.lines),
        coordinates=(printed(parsed.coordinates[0]), printed(parsed.coordinates[1])),
        group=entry.group,
        teaches=entry.teaches,
        params=tuple(
            entry.params.get(name, Slider()).option(name) for name in dict.fromkeys([*declared, *parsed.parameters])
        ),
        steps=entry.steps,
        race=entry.runs,
        rates=entry.rates,
    )


def _data_plot(plot: SidePlot, surface: Surface) -> DataPlot:
    inputs = (plot.across, plot.up) if plot.classes else (plot.across,)
    loss = surface.loss_function.function
    assert isinstance(loss, formula.Formula)
    try:
        model = formula.parse(f"f({', '.join(loss.coordinates)}) = {plot.model}", inputs, loss.parameters)
    except formula.FormulaError as error:
        raise SceneError("plot.model", str(error)) from None
    known = (*loss.coordinates, *inputs, *surface.loss_function.parameters)
    for name in sorted({*model.parameters} - {*known}):
        raise SceneError("plot.model", unknown("name", name, known))
    return DataPlot(plot.across, plot.up, plot.classes, model)


def read_surface(path: Path) -> Surface:
    """A fault is reported with the file's name."""
    try:
        entry = validated(SurfaceFile, {"title": path.stem, **tomllib.loads(path.read_text(encoding="utf-8-sig"))})
        surface = from_formula(entry, tuple(entry.params) or None)
        for name in sorted(entry.params.keys() - surface.loss_function.parameters):
            raise SceneError(f"params.{name}", unknown("slider", name, surface.loss_function.parameters))
        if entry.table and not surface.loss_function.table:
            raise SceneError("formula", f"use a column of the table ({', '.join(entry.table)}), or remove the table.")
        return replace(surface, plot=_data_plot(entry.plot, surface) if entry.plot else None)
    except formula.FormulaError as error:
        raise SceneError(str(path), f"formula, character {error.position + 1}: {error}") from None
    except UnicodeDecodeError:
        raise SceneError(str(path), "this is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SceneError(str(path), f"this is not valid TOML: {error}.") from None
    except SceneError as error:
        raise SceneError(str(path), str(error)) from None


@cache
def surface_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.toml"))}


@cache
def _shipped(name: str) -> Surface:
    return read_surface(surface_files()[name])


# The local user's own.
ADDED: dict[str, Surface] = {}


def surface_name(given: str) -> str:
    """The catalogue's own name for it."""
    if given in ADDED or given in surface_files():
        return given
    names = [*ADDED, *surface_files()]
    if (name := find_name(given, names, lambda name: [named_surface(name).title])) is None:
        raise SceneError("surface", unknown("surface", given, names))
    return name


def named_surface(given: str) -> Surface:
    name = surface_name(given)
    return ADDED[name] if name in ADDED else _shipped(name)


def surfaces() -> dict[str, Surface]:
    """The whole catalogue, in the order of the picker."""
    order = {group: place for place, group in enumerate(_GROUPS)}
    names = sorted([*ADDED, *surface_files()], key=lambda name: order.get(named_surface(name).group, 0))
    return {name: named_surface(name) for name in names}
