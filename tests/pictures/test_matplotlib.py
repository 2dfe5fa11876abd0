"""Results on matplotlib axes, and in a notebook."""

import io
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import talweg
from figures import SMALL, ask, inside
from talweg.api import colors

VALLEY = {"surface": "valley", "steps": 100, "runs": ["momentum"]}


def drawn(result, **keys):
    """It draws on the axes that it is given, and on no others."""
    figure = Figure(layout="constrained")
    ax = figure.subplots()
    assert result.plot(ax, **keys) is ax
    figure.savefig(io.BytesIO(), dpi=30)
    assert figure.axes == [ax]
    return ax


def key_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_paths_lie_on_contours_of_the_raw_loss():
    looks = [
        {"label": r"$\eta$ for $5", "color": "teal", "dash": "dashed"},
        {"label": r"$\no$", "lr": 5},
        {"hidden": True},
    ]
    notes = [{"text": "Here", "at": [0, 4], "to": [3, 2]}]
    result = talweg.run({**SMALL, "runs": [SMALL["runs"][0] | look for look in looks], "view": {"notes": notes}})
    ax = drawn(result)
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), result.runs[0].path)
    assert (ax.lines[0].get_color(), ax.lines[0].get_linestyle()) == ("#008080", "--")
    assert key_of(ax) == [r"$\eta$ for \$5", r"\$\no\$"]
    assert (ax.get_xlim(), ax.get_ylim()) == result.scene.surface.domain
    assert (ax.texts[0].get_text(), ax.texts[0].xy) == ("Here", (3, 2))

    def himmelblau(x, y):
        return (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2

    contours = ax.collections[1]
    for level, line in zip(contours.levels, contours.get_paths(), strict=True):
        np.testing.assert_allclose(himmelblau(*line.vertices.T), level, rtol=0.02)
    x, y, loss = result.grid([[0, 1], [2, 4]])
    assert (x[0], x[-1], y[0], y[-1]) == (0, 1, 2, 4)
    np.testing.assert_allclose(loss, himmelblau(*np.meshgrid(x, y)))
    # The run that blows up does not flatten the other.
    assert drawn(result, kind="loss").get_ylim()[1] < 10 * result.runs[0].loss.max()


@pytest.mark.parametrize("formula", ["0 x + 0 y", "sqrt(x) + y^2", "1e9 + x^2 + y^2"])
def test_odd_surfaces_are_drawn(formula):
    surface = {"formula": formula, "domain": [[-1, 1], [-1, 1]]}
    ax = drawn(talweg.run({"surface": surface, "start": [0.5, 0.5], "runs": []}))
    assert (np.diff(ax.collections[0].levels) > 0).all()


def test_a_network_gives_its_curves_or_its_plane():
    result = talweg.run({"network": {"dataset": "moons", "hidden": [4]}, "steps": 60, "runs": ["sgd"]})
    ax, (run,) = drawn(result), result.runs
    np.testing.assert_array_equal([line.get_ydata() for line in ax.lines], [run.loss, run.test_loss])
    assert key_of(ax) == ["SGD", "test loss"]
    assert len(drawn(result, kind="paths").lines[0].get_xdata()) == len(run.step)


def test_maps_are_drawn_from_their_own_numbers():
    basins = talweg.basins(SMALL, 16)
    ax = drawn(basins)
    share = (basins.runs[0].minimum == [round(one["x"]) for one in basins.minima].index(3)).mean()
    assert f"(3, 2) {share:.0%}" in key_of(ax)
    with pytest.raises(ValueError, match="there is no run 1"):
        basins.plot(run=1)

    mapped = talweg.hypermap(VALLEY, resolution=12)
    ax = drawn(mapped)
    cells, failures = (mesh.get_array() for mesh in ax.collections)
    diverged = mapped.status == "diverged"
    np.testing.assert_array_equal(cells[~diverged], mapped.loss[~diverged])
    assert {to_hex(color) for color in failures[diverged]} == {colors.ENDINGS["diverged"][1]}
    assert (ax.get_xscale(), ax.get_xlabel(), ax.get_ylabel()) == ("log", "lr", "momentum")
    assert len(drawn(talweg.hypermap(VALLEY, axes="lr", resolution=12)).lines[0].get_xdata()) == 12

    cloud = talweg.cloud({**SMALL, "noise": 1}, 5)
    np.testing.assert_array_equal(drawn(cloud).lines[0].get_xydata(), cloud.runs[0].path[:, -1])
    assert drawn(talweg.tune(SMALL)).get_ylabel() == "loss"


def test_maps_have_the_pages_colours():
    page = (Path(__file__).parents[2] / "frontend/src/features/maps/colors.ts").read_text(encoding="utf-8")
    endings = re.findall(r'(\w+): { name: "(.*)", color: "(.*)" }', page)
    assert {status: (name, color) for status, name, color in endings} == colors.ENDINGS
    assert all('", "'.join(listed) in page for listed in (colors.MINIMA, colors.MERIT))


def test_without_matplotlib_the_message_says_what_to_install(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("talweg.api.plotting")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        talweg.run(SMALL).plot()


def test_every_result_shows_itself_in_a_notebook(new_app):
    shown = {
        "Basin maps": talweg.basins(SMALL, 16),
        "at every setting": talweg.hypermap(VALLEY, resolution=12),
        "The loss surface": talweg.tune(SMALL),
    }
    host = new_app(offline=True)
    for label, result in shown.items():
        host.page.set_content(result._repr_html_())
        frame = host.page.locator("iframe").element_handle().content_frame()
        frame.get_by_role("img", name=label).wait_for()
    host.page.set_content(talweg.cloud({**SMALL, "noise": 1}, 7)._repr_html_())
    maps = ask(inside(host))["scene"]["view"]["maps"]
    assert (maps["show"], maps["copies"]) == ("cloud", 7)
