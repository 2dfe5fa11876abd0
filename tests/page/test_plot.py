"""Dragging, zooming and the 3D view."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_less

import talweg
from driver import PHONE, Fingers, box_of, centre, eventually, ink

BLUE = "#0072b2"
BOWL = {"surface": {"formula": "x^2 + 5y^2"}, "start": [-2, 2], "runs": [{"optimizer": "sgd", "lr": 0.01}]}


def tick(app, axis, text):
    """Where Plotly drew a tick on the page, along its axis."""
    group = app.page.locator(f".landscape .{axis}axislayer-above")
    labels = group.locator("text").all_text_contents()
    return centre(group.locator("path.ticks").nth(labels.index(text)))["xy".index(axis)]


def shades(app):
    """How many colours cover a fair part of the plot."""
    _, counts = np.unique(app.pixels() @ [65536, 256, 1], return_counts=True)
    return (counts > counts.sum() / 500).sum()


def test_paths_table_and_chart_follow_a_drag_before_it_ends(app):
    chart = app.page.locator(".chart > canvas")
    before = app.results.inner_text(), app.pixels(chart)
    target = centre(app.handle) + np.array([150, -200])
    app.press_and_move(centre(app.handle), 150, -200)
    assert np.abs(centre(app.handle) - target).max() < 1
    assert app.results.inner_text() != before[0]
    assert (app.pixels(chart) != before[1]).any()
    corner = [box_of(app.plot)[axis] for axis in "xy"]
    assert np.linalg.norm(ink(app.pixels(), "#b5448f") + corner - target, axis=1).min() < 25

    app.page.mouse.up()
    for run in talweg.run(app.scene()).runs:
        assert "({:.3f}, {:.3f})".format(*run.path[-1]).replace("-", "−") in app.results.inner_text()


def test_a_click_places_the_start_where_plotlys_axes_say(app):
    app.page.mouse.click(tick(app, "x", "−2"), tick(app, "y", "2"))
    assert app.scene().start == pytest.approx((-2, 2), abs=0.01)


def test_arrow_keys_move_the_start(app):
    app.handle.focus()
    for key in ("ArrowRight", "ArrowRight", "Shift+ArrowUp"):
        app.page.keyboard.press(key)
    assert app.scene().start == pytest.approx((-1.16, 1.2), abs=0.002)


def test_a_finger_drags_the_start_and_two_zoom(new_app, server):
    app = new_app(viewport=PHONE, has_touch=True, is_mobile=True).open(server.url)
    touch = Fingers(app).touch
    start = centre(app.handle)
    touch([start], [start + 20], [start + 50])
    assert np.abs(centre(app.handle) - start - 50).max() < 2
    touch([(200, 200), (240, 200)], [(190, 200), (250, 200)], [(180, 200), (260, 200)])
    assert np.ptp(app.scene().view.window[0]) == pytest.approx(2, rel=0.1)


def test_zoom_and_pan_recompute_the_surface(app):
    for _ in range(7):
        app.button("Zoom in").click()
        app.settle()
    # The first grid would leave so small a window with a single level.
    assert shades(app) >= 12
    before = app.scene().view.window
    app.drag(centre(app.plot), 100, 0)
    assert app.scene().view.window[0][0] < before[0][0]
    assert app.scene().start == (-1.2, 1)
    app.page.mouse.wheel(0, 300)
    eventually(app.page, lambda: assert_array_less(np.ptp(before[0]), np.ptp(app.scene().view.window[0])))
    app.button("Reset the view").click()
    assert app.scene().view.window is None


def test_a_diverged_run_leaves_the_axes_and_the_others_alone(new_app, server):
    app = new_app().open(server.url, {**BOWL, "runs": ["adam", {"optimizer": "sgd", "lr": 0.01}]})
    axes = app.page.locator(".backdrop text").all_text_contents()
    app.type_into("SGD Learning rate value", "0.3")
    assert "diverged, step 22" in app.results.inner_text()
    assert app.page.locator(".backdrop text").all_text_contents() == axes
    assert len(ink(app.pixels(), BLUE)) > 200


def test_3d_shows_paths_takes_a_click_and_keeps_its_camera(new_app, server):
    app = new_app(viewport={"width": 900, "height": 600}).open(server.url, {**BOWL, "view": {"mode": "3d"}})
    app.page.locator(".gl-container canvas").wait_for(state="attached")
    app.drag(centre(app.plot), 60, 10)
    eye = app.scene().view.eye
    target = centre(app.plot) + np.array([60, 10])
    app.page.mouse.click(*target)
    app.type_into("SGD Learning rate value", "0.02")
    assert np.abs(centre(app.handle) - target).max() < 3
    assert app.scene().view.eye == eye is not None
    assert len(ink(app.pixels(), BLUE)) > 100

    # The overlay's projection against the matrices that Plotly draws with.
    app.page.mouse.click(*centre(app.plot) - [40, 30])
    drawn = app.page.evaluate("""() => {
        const plot = document.querySelector(".landscape .backdrop > div");
        const { glplot, dataScale } = plot._fullLayout.scene._scene;
        const { model, view, projection } = glplot.cameraParams;
        const { x, y, z } = plot.data[0];
        const matrices = [projection, view, model].map((matrix) => [...matrix]);
        return { matrices, dataScale, x, y, z: z.map((row) => [...row]) };
    }""")
    column, row = (
        np.abs(np.subtract(drawn[axis], at)).argmin() for axis, at in zip("xy", app.scene().start, strict=True)
    )
    point = np.array([*app.scene().start, drawn["z"][row][column]]) * drawn["dataScale"]
    clip = np.linalg.multi_dot([*(np.reshape(matrix, (4, 4)).T for matrix in drawn["matrices"]), [*point, 1]])
    drawn_on = app.page.locator(".gl-container canvas")
    box = box_of(drawn_on)
    pixel = centre(drawn_on) + clip[:2] / clip[3] * [box["width"] / 2, -box["height"] / 2]
    assert np.abs(pixel - centre(app.handle)).max() < 3


def test_without_webgl_3d_falls_back_with_a_note(new_app, server):
    app = new_app()
    app.page.add_init_script("""{
        const real = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
            return kind.includes("webgl") ? null : real.call(this, kind, ...rest);
        };
    }""")
    app.open(server.url, {**BOWL, "view": {"mode": "3d"}})
    assert app.page.get_by_text("3D needs WebGL").is_visible()
    assert shades(app) > 5


# Counts the paints of what should stand still beneath the plots.
COUNT_GROUND_PAINTS = """() => {
    const { clearRect } = CanvasRenderingContext2D.prototype;
    globalThis.groundPaints = 0;
    CanvasRenderingContext2D.prototype.clearRect = function (...box) {
        groundPaints += !!this.canvas.closest?.(".backdrop");
        clearRect.apply(this, box);
    };
}"""


@pytest.mark.parametrize(
    ("scene", "dragged"),
    [
        (BOWL, "[data-testid=start-handle]"),
        ({"surface": "quadratic", "runs": ["sgd"]}, "[data-testid=start-handle]"),
        (
            BOWL | {"view": {"maps": {"show": "hypermap", "resolution": 32}}},
            "[data-testid=results] [type=range]",
        ),
    ],
    ids=["a start on a surface", "a start in many dimensions", "a mapped rate"],
)
def test_a_drag_repaints_nothing_that_stands_still(new_app, server, scene, dragged):
    app = new_app().open(server.url, scene)
    place = centre(app.page.locator(dragged).first)
    app.press_and_move(place, 15, 0)
    app.page.evaluate(COUNT_GROUND_PAINTS)
    before = app.pixels()
    app.page.mouse.move(place[0] - 25, place[1], steps=4)
    assert app.settle().page.evaluate("groundPaints") == 0
    assert (app.pixels() != before).any()


@pytest.mark.parametrize("scene", [BOWL, {"network": "moons", "steps": 20}], ids=["a surface", "a network"])
def test_new_axes_restyle_little_of_the_page(new_app, browser, server, scene):
    """One rule with `*` after a `:has()` makes Chromium restyle it all, for each label that Plotly measures."""
    app = new_app().open(server.url, scene)
    browser.start_tracing(page=app.page, categories=["devtools.timeline"])
    app.button("Zoom in").click()
    app.settle()
    events = json.loads(browser.stop_tracing())["traceEvents"]
    restyled = max(event["args"].get("elementCount", 0) for event in events if event["name"] == "UpdateLayoutTree")
    assert 0 < restyled < app.page.locator("body *").count() / 2
