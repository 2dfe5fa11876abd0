"""A plot says what it shows: its scales, values and keys are read off the screen and checked."""

import re

import numpy as np
import pytest

import talweg
from driver import KEEP_WRITING, centre, ink, written

SGD = [{"optimizer": "sgd", "lr": 0.01}]


@pytest.fixture
def show(new_app, server):
    app = new_app(viewport={"width": 1100, "height": 700})
    app.page.add_init_script(KEEP_WRITING)
    return lambda scene: app.open(server.url, scene)


def words(app, plot=".landscape"):
    return [text for text, *_ in written(app, plot)]


def wait_for_words(app, text):
    """In 3D, which is drawn a while after the answers have come."""
    canvases = "[...document.querySelectorAll('.landscape canvas')]"
    app.page.wait_for_function(f"(text) => {canvases}.some((one) => one.written?.join().includes(text))", arg=text)


def ticks(app, plot, axis):
    return app.page.locator(f"{plot} .{axis}axislayer-above text").all_text_contents()


def axis_of(app, axis):
    """The value at pixel 0 and for each pixel, from the ticks that are drawn."""
    marks = app.page.locator(f".landscape .{axis}axislayer-above path.ticks").all()
    values = [float(text.replace("−", "-")) for text in ticks(app, ".landscape", axis)]
    return np.polyfit([centre(mark)["xy".index(axis)] for mark in marks], values, 1)[::-1]


def test_contours_carry_their_loss_on_equal_scales_and_a_lost_start_is_pointed_to(show):
    app = show({"surface": "rosenbrock", "runs": SGD})
    (x0, dx), (y0, dy) = axis_of(app, "x"), axis_of(app, "y")
    assert dx == pytest.approx(-dy, rel=0.01)
    edge = next(x for text, x, _ in written(app) if text == "loss")
    numbers = [(float(text), x, y) for text, x, y in written(app) if re.fullmatch(r"[\d.]+", text)]
    on_contours = [(value, x0 + dx * x, y0 + dy * y) for value, x, y in numbers if x < edge]
    assert min(len(on_contours), len(numbers) - len(on_contours)) >= 5
    for value, x, y in on_contours:
        assert (1 - x) ** 2 + 100 * (y - x**2) ** 2 == pytest.approx(value, rel=0.12)

    assert "start" in words(show({"surface": "rosenbrock", "runs": SGD, "view": {"window": [[1, 2], [1, 2]]}}))
    narrow = {"surface": {"name": "rosenbrock", "domain": [[-2, 2], [0.9, 1.1]]}, "runs": SGD}
    assert "x, axes at unequal scales" in words(show(narrow))
    assert "x" in words(show({**narrow, "view": {"layers": ["field"]}}))
    assert axis_of(app, "x")[1] == pytest.approx(-axis_of(app, "y")[1], rel=0.01)


def test_a_chart_reads_true_with_no_minimum_and_under_the_pointer(show):
    scene = {"surface": "saddle", "runs": [{"optimizer": "momentum", "lr": 0.005}]}
    app = show(scene)
    assert {"step", "loss, signed log"} <= set(words(app, ".chart"))
    assert "0" in ticks(app, ".chart", "y")
    assert any(tick.startswith("−") for tick in ticks(app, ".chart", "y"))
    assert not app.page.get_by_text("gap to").count()
    app.page.locator(".chart > canvas").hover()
    step, _, _, value = words(app, ".chart")[-4:]
    expected = talweg.run(scene).runs[0].loss[int(step.removeprefix("step "))]
    assert float(value.replace("−", "-")) == pytest.approx(expected, rel=0.01)

    # The minimum lies outside the domain, and the loss ends at 0.002.
    far = {"formula": "(x-10)^2+(y-20)^2", "domain": [[-5, 5], [-5, 5]]}
    app = show({"surface": far, "start": [0, 0], "steps": 308, "runs": SGD})
    assert ticks(app, ".chart", "y")[0] in ("10⁻³", "10⁻²")


def test_3d_has_a_height_axis_and_dims_what_a_hill_hides(show):
    scene = {"surface": "rosenbrock", "start": [-0.5, 0.25], "runs": [{"optimizer": "sgd", "lr": 0.001}]}
    app = show({**scene, "view": {"mode": "3d"}})
    wait_for_words(app, "2000")
    assert {"loss", "0", "1000", "2000", "x", "y"} <= set(words(app))
    assert not any("behind" in text for text in words(app))
    # At rest a copy stands in for the WebGL canvas. It holds the shaded wall, which is darker than any flat ground.
    app.page.locator(".gl-container canvas").wait_for(state="hidden")
    assert len(ink(app.pixels(), "#7f8e9b")) > 8000
    in_sight = len(ink(app.pixels(), "#0072b2"))
    # Dragged off the surface, the start follows along its edge.
    app.press_and_move(centre(app.handle), -20, 330, steps=1)
    app.page.mouse.up()
    assert app.scene().start[1] == pytest.approx(-1, abs=0.02)
    app.page.get_by_label("Heights").select_option("log")
    wait_for_words(app, "loss, log scale")
    assert app.scene().view.heights == "log"

    show({**scene, "view": {"mode": "3d", "eye": [0.1, 1.7, 0.1]}})
    wait_for_words(app, "behind the hill")
    assert len(ink(app.pixels(), "#0072b2")) < 0.6 * in_sight


def test_maps_name_their_run_and_only_the_minima_that_are_marked(show):
    maps = {"show": "basins", "resolution": 64}
    app = show({"surface": "rastrigin", "runs": ["sgd"], "steps": 100, "view": {"maps": maps}})
    app.page.get_by_test_id("shares").locator("li").wait_for(state="attached")
    named = {text.split()[0] for text in words(app) if re.fullmatch(r"[A-Z]\d* <?\d+%", text)}
    assert named
    assert named <= set(words(app))

    view = {"maps": {**maps, "show": "hypermap"}, "embed": {"parts": []}}
    show({"surface": "rosenbrock", "runs": [{**SGD[0], "label": "Plain descent"}], "view": view})
    app.page.get_by_test_id("setting-handle").wait_for()
    assert {"Plain descent", "Learning rate"} <= set(words(app, ".hypermap"))


def test_a_networks_plane_has_equal_scales_and_its_chart_a_key(show):
    app = show({"network": {"dataset": "moons"}, "steps": 100, "runs": ["sgd"]})
    app.handle.wait_for()
    assert {"train", "test", "step", "loss"} <= set(words(app, ".chart"))
    assert axis_of(app, "x")[1] == pytest.approx(-axis_of(app, "y")[1], rel=0.02)


def test_the_cut_along_a_step_gives_its_values_under_the_pointer(show):
    app = show({"surface": {"formula": "x^2 + y^2"}, "start": [2, 0], "runs": SGD, "view": {"inspect": 0, "step": 0}})
    app.page.locator(".step-panel .plot > canvas").hover()
    *_, place, _, _, surface, _, tangent, _, _ = (text.replace("−", "-") for text in words(app, ".step-panel"))
    along = float(place.removeprefix("distance "))
    assert [float(surface), float(tangent)] == pytest.approx([(2 - along) ** 2, 4 - 4 * along], abs=0.01)
