"""Which of the scenes that have the key `surface` are a function's, and what they name."""

from typing import Any

from talweg.core.errors import SceneError
from talweg.problems.function.catalogue import Entry, named_entry
from talweg.problems.function.typed import own_reading, stated_size, typed_entry
from talweg.problems.surface import catalogue
from talweg.problems.surface.inputs import spec_of
from talweg.scene import Scene


def _formula_size(scene: Scene) -> int | None:
    """The start's shape decides, then the domain's, then the formula's own variables. None for a surface."""
    spec = spec_of(scene)
    is_edit_of_surface = spec.based_on is not None and not named_entry(spec.based_on)
    if is_edit_of_surface and catalogue.named_surface(spec.based_on or "").loss_function.rows:
        return None
    if stated := stated_size(spec):
        return stated
    size = len(scene.start or spec.domain or own_reading(spec).coordinates)
    return None if size == 2 else size


def entry_of(scene: Scene) -> Entry | None:
    """None for a surface. Raises `SceneError`."""
    spec = spec_of(scene)
    if spec.formula is None:
        return (
            None if spec.name in catalogue.ADDED or spec.name in catalogue.surface_files() else named_entry(spec.name)
        )
    size = _formula_size(scene)
    return None if size is None else typed_entry(spec, size)


def given_params(scene: Scene, entry: Entry) -> dict[str, Any]:
    """A start says what n is, unless the scene does."""
    has_n = scene.start and any(option.name == "n" and option.compiled_in for option in entry.params)
    return ({"n": len(scene.start)} if has_n else {}) | spec_of(scene).params


def check_size(scene: Scene, size: int) -> None:
    if scene.start and len(scene.start) != size:
        raise SceneError("start", f"give {size:,} number{'s' * (size > 1)}, not {len(scene.start):,}, or leave it out.")
    if (domain := spec_of(scene).domain) and (size, len(domain)) != (1, 1):
        remedy = "give one span, such as [[-2, 2]]." if size == 1 else "many dimensions have none. Remove it."
        raise SceneError("surface.domain", remedy)
