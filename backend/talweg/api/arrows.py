"""A comparison in a notebook: two updates as arrows, beside their numbers. Plain HTML, so that any viewer shows it."""

from html import escape
from typing import NamedTuple

import numpy as np

# They carry on white and on a dark notebook alike.
_YOURS, _THEIRS, _GOOD = "#d9640d", "#2b8ccc", "#3a9a4a"
_SIDE, _MARGIN, _HEAD = 180, 22, 13


def written(values: np.ndarray, digits: int) -> str:
    return "(" + ", ".join(f"{value + 0:.{digits}g}" for value in values) + ")"


class Row(NamedTuple):
    name: str
    # Two of them.
    values: np.ndarray
    digits: int

    @property
    def text(self) -> str:
        return written(self.values, self.digits)


def _arrow(tail: np.ndarray, tip: np.ndarray, color: str, width: float) -> str:
    # One too short for a head is ringed.
    if (length := float(np.hypot(*(tip - tail)))) < 8:
        return f'<circle cx="{tip[0]:.1f}" cy="{tip[1]:.1f}" r="{4 + width}" fill="none" stroke="{color}"/>'
    along = (tip - tail) / length
    base, side = tip - min(_HEAD + width, length) * along, (3.5 + width) * along[::-1] * (1, -1)
    head = " ".join(f"{x:.1f},{y:.1f}" for x, y in (tip, base + side, base - side))
    shaft = (
        f'<path d="M{tail[0]:.1f} {tail[1]:.1f}L{base[0]:.1f} {base[1]:.1f}" stroke="{color}" stroke-width="{width}"/>'
    )
    return f'{shaft}<polygon points="{head}" fill="{color}"/>'


def _picture(yours: Row, theirs: Row) -> str:
    """From one point, to one scale. Yours is thinner and on top, so that neither hides the other."""
    arrows = [(theirs.values * (1, -1), _THEIRS, 5), (yours.values * (1, -1), _YOURS, 2)]
    arrows = [arrow for arrow in arrows if np.isfinite(arrow[0]).all()]
    ends = np.array([(0, 0), *(arrow[0] for arrow in arrows)])
    scale = (_SIDE - 2 * _MARGIN) / (np.ptp(ends, axis=0).max() or 1)
    x, y = origin = _SIDE / 2 - scale * (ends.min(axis=0) + ends.max(axis=0)) / 2
    label = escape(f"{yours.name} {yours.text}, and {theirs.name} {theirs.text}")
    return (
        f'<svg width="{_SIDE}" height="{_SIDE}" role="img" aria-label="{label}" style="flex:none">'
        f'<path d="M0 {y:.1f}H{_SIDE}M{x:.1f} 0V{_SIDE}" stroke="currentColor" opacity="0.2"/>'
        + "".join(_arrow(origin, origin + scale * tip, color, width) for tip, color, width in arrows)
        + f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="currentColor"/></svg>'
    )


def card(is_same: bool, heading: str, rows: list[Row], error: str, hint: str, footnote: str) -> str:
    """The last two `rows`, if there are any, are the updates."""
    inks = [*[""] * 2, *(f"color:{color};font-weight:600" for color in (_YOURS, _THEIRS))]
    cells = "".join(
        f'<span style="{ink}">{escape(text)}</span>'
        for row, ink in zip(rows, inks, strict=False)
        for text in (row.name, row.text)
    )
    parts = [
        f"<b>{'✓' if is_same else '✗'} {escape(heading)}</b>",
        rows
        and '<div style="display:flex;flex-wrap:wrap;align-items:center;gap:0.5em 1.5em">'
        f"{_picture(*rows[2:])}"
        f'<div style="display:grid;grid-template-columns:auto auto;gap:0.25em 1em">{cells}</div></div>',
        error and f'<pre style="margin:0;white-space:pre-wrap;overflow-wrap:anywhere">{escape(error)}</pre>',
        hint and f"<div><b>Hint.</b> {escape(hint)}</div>",
        f'<small style="opacity:0.75">{escape(footnote)}</small>',
    ]
    edge = _GOOD if is_same else _YOURS
    style = f"display:grid;gap:0.5em;max-width:40em;padding:0.3em 0.9em;border-left:3px solid {edge}"
    return f'<div style="{style}">{"".join(part for part in parts if part)}</div>'
