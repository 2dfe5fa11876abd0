"""The page's light colours, for figures that are drawn in Python."""

from talweg.scene import Run

COLORS = (
    *("#0072b2", "#d55e00", "#008a66", "#b5448f", "#a87900", "#22262b"),
    *("#2493cc", "#5b3fc4", "#8c2d1a", "#66801a", "#e0457b", "#667788"),
)
INK, LOW, HIGH = "#1b2530", "#fffffd", "#a9bbcb"
MINIMA = ("#77aadd", "#ee8866", "#44bb99", "#eedd88", "#ffaabb", "#99ddff", "#bbcc33", "#aaaa00")
# From the best settings to the worst.
MERIT = ("#fdf6c3", "#c9e8a8", "#7fcbb0", "#4da3be", "#4a74ad")
# By status, the name and the colour of an ending at no listed minimum.
ENDINGS = {
    "converged": ("other minima", "#c4b5d9"),
    "hovering": ("unsettled", "#cdd2d8"),
    "saddle": ("saddle", "#a8968a"),
    "maximum": ("maximum", "#7d5560"),
    "stalled": ("stalled", "#8b949e"),
    "escaped": ("escaped", "#635a7a"),
    "diverged": ("diverged", "#343a46"),
    "undefined": ("undefined", "#62665c"),
    "max_steps": ("unsettled", "#cdd2d8"),
    "stopped": ("stopped early", "#8b949e"),
    "failed": ("raised an error", "#9c4a4a"),
    "recorded": ("recorded", "#8b949e"),
}


def color_of(run: Run) -> str:
    return run.color if isinstance(run.color, str) else COLORS[run.color]
