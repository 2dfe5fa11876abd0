"""How a run is drawn: its colour and its dash."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from talweg.core.errors import quoted
from talweg.core.limits import MAX_RUNS


def _color(given: object) -> int | str | None:
    if given is None or (isinstance(given, int) and not isinstance(given, bool) and 0 <= given < MAX_RUNS):
        return given
    if isinstance(given, str):
        from pydantic_extra_types.color import Color

        try:
            return "#{:02x}{:02x}{:02x}".format(*Color(given[:50]).as_rgb_tuple(alpha=False))
        except ValueError:
            pass
    raise ValueError(f'use a colour such as "#aa3377" or "teal", or 0 to {MAX_RUNS - 1}, not {quoted(given)}.')


# A place in the theme's palette, or any CSS colour, which is kept as #rrggbb.
Color = Annotated[int | str, BeforeValidator(_color)]
Dash = Literal["solid", "dashed", "dotted", "dashdot"]


def default_dash(slot: int) -> Dash:
    """Past the six shapes of marker, a dash tells runs apart."""
    return "solid" if slot < 6 else "dashed"
