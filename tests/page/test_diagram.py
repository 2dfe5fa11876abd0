"""The network's diagram, as the screen shows it."""

import re

import numpy as np
import pytest

import talweg
from diagrams import diagrams, layers_of
from driver import PHONE, DelayedSocket, box_of, ink, serious_findings
from figures import embedded
from network_page import MOONS, open_network, seek, with_view
from picture_readers import mp4_frames, picture

NEGATIVE, POSITIVE, DEAD = "#8060c8", "#e2a018", "#b3261e"
ALONE = embedded(MOONS, parts=["diagram", "timeline", "sliders"])
RELU = {**MOONS, "network": {**MOONS["network"], "activation": "relu"}}
# Notes what is drawn on the diagram's canvas, so that a test can point at it.
SPY = """for (const name of ["clearRect", "drawImage", "fillText"]) {
    const draw = CanvasRenderingContext2D.prototype[name];
    CanvasRenderingContext2D.prototype[name] = function (...given) {
        if (this.canvas.matches(".diagram .plot > canvas")) {
            if (name === "clearRect") window.drawn = { tiles: [], words: [] };
            else name === "fillText" ? drawn.words.push(given[0]) : drawn.tiles.push(given.slice(1));
        }
        return draw.apply(this, given);
    };
}"""


def opened(app, url, scene=None):
    app.page.add_init_script(SPY)
    open_network(app, url, scene)
    canvas(app).scroll_into_view_if_needed()
    return app.settle()


def canvas(app):
    return app.page.locator(".diagram .plot > canvas")


def drawn(app, what):
    return app.settle().page.evaluate(f"drawn.{what}")


def on_tile(app, index, across=0.5):
    """A point on the page, half way down a unit's picture."""
    (left, top, width, height), box = drawn(app, "tiles")[index], box_of(canvas(app))
    return np.array([box["x"] + left + across * width, box["y"] + top + height / 2])


def card(app, point=None):
    if point is not None:
        app.page.mouse.move(*point)
    return app.settle().page.get_by_test_id("diagram-numbers").inner_text()


def numbers(text, *names):
    found = (re.search(rf"^{name}\s+(.*)$", text, re.MULTILINE)[1] for name in names)
    return [float(each.replace("×10", "e").translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789"))) for each in found]


def test_pointing_gives_the_numbers_of_the_run_and_the_step_on_show(new_app, server):
    app = opened(new_app(), server.url, ALONE)
    app.page.get_by_label("Run in the diagram").select_option(label="Adam")
    seek(app, 5)
    [message] = diagrams(MOONS, runs=[1], step=5)
    quantities = [layers_of(message, quantity, 0) for quantity in ("weight", "gradient", "update")]
    # Two inputs, four units and the output: the third unit is the fifth tile.
    text = card(app, on_tile(app, 4))
    assert text.startswith("Layer 1, unit 3")
    assert numbers(text, "bias", "gradient", "update") == pytest.approx([q[0][1][2] for q in quantities], rel=0.05)
    text = card(app, 0.8 * on_tile(app, 4, across=1) + 0.2 * on_tile(app, 6, across=0))
    assert text.startswith("Layer 1, unit 3 → output B")
    assert numbers(text, "weight", "gradient", "update") == pytest.approx([q[1][0][2, 0] for q in quantities], rel=0.05)
    assert serious_findings(app.page) == []

    # Each link has the colour of its sign, whichever quantity it shows.
    for title, layers in zip(("Weights", "Gradient", "Update"), quantities, strict=True):
        app.button(title).click()
        strongest = int(np.abs(layers[1][0]).argmax())
        x, y = (0.6 * on_tile(app, 2 + strongest, across=1) + 0.4 * on_tile(app, 6, across=0)).round().astype(int)
        red, _, blue = app.pixels(app.page)[y - 1 : y + 2, x].mean(axis=0)
        assert np.sign(red - blue) == np.sign(layers[1][0][strongest, 0]), title
    app.page.get_by_label("Run in the diagram").select_option(label="All runs")
    assert len(drawn(app, "tiles")) == 14


def test_units_and_layers_are_added_and_removed_on_the_diagram(new_app, server):
    app = new_app()
    socket = DelayedSocket(app)
    opened(app, server.url, MOONS)
    add = app.button("Add a unit to layer 1")
    assert add.evaluate("(button) => getComputedStyle(button.parentElement).opacity") == "0"
    app.page.mouse.move(*on_tile(app, 3))
    # The shape follows at once, however long training takes.
    with socket.held("paths", "landscape", "predictions", "diagram"):
        add.click()
        add.click()
        app.page.wait_for_function("() => drawn.words.includes('6 units')")
        for name, shape in (
            ("Add a layer after layer 1", "2–6–6–1"),
            ("Remove a unit from layer 2", "2–6–5–1"),
            ("Remove layer 1", "2–5–1"),
            ("Remove layer 1", "2–1"),
            ("Add a layer after the inputs", "2–8–1"),
        ):
            app.button(name).press("Enter")
            app.page.get_by_text(shape).wait_for()
        for _ in range(7):
            app.button("Undo").click()
    assert app.scene().network.hidden == [4]
    assert len(drawn(app, "tiles")) == 7


def test_dead_and_dropped_units_are_marked_but_not_before_the_class_has_predicted(new_app, server):
    scene = {**RELU, "runs": [{"optimizer": "adam", "lr": 1, "dropout": 0.5}]}
    app = opened(new_app(), server.url, with_view(scene, diagram={"links": "gradient"}))
    [message] = diagrams(scene)
    dead, dropped = message["active"] == 0, message["units_kept"][:, 2:] == 0
    frame = np.flatnonzero(dead.any(axis=1) & (dropped & ~dead).any(axis=1))[-1]
    seek(app, int(message["step"][frame]))
    assert {f"{dead[frame].sum()} of 4 dead", "dropped for the batch’s first row"} <= set(drawn(app, "words"))
    assert len(drawn(app, "tiles")) == 7 - (dead | dropped)[frame].sum()
    assert len(ink(app.pixels(canvas(app)), DEAD)) > 50
    app.button("Weights").click()
    assert len(drawn(app, "tiles")) == 7 - dead[frame].sum()
    app.button("Gradient").click()
    app.page.get_by_label("Predict first").check()
    assert not [word for word in drawn(app, "words") if re.search("dead|dropped|thickest", word)]
    assert "gradient" not in card(app, on_tile(app, 3))


def test_on_a_phone_a_tap_gives_the_numbers_and_the_tools(new_app, server):
    app = opened(new_app(viewport=PHONE, has_touch=True, is_mobile=True), server.url, MOONS)
    app.page.touchscreen.tap(*on_tile(app, 5))
    assert card(app).startswith("Layer 1, unit 4")
    box = box_of(app.page.get_by_test_id("diagram-numbers"))
    assert 0 <= box["x"] <= PHONE["width"] - box["width"]
    app.button("Add a unit to layer 1").tap(trial=True)


def test_a_file_draws_what_the_server_does_after_a_slider_has_moved(new_app, server, tmp_path):
    file = tmp_path / "figure.html"
    file.write_text(talweg.to_html(ALONE), encoding="utf-8")
    shots = []
    for app in (opened(new_app(), server.url, ALONE), opened(new_app(offline=True), file.as_uri())):
        # Only the served figure has a button that opens the app.
        app.page.add_style_tag(content=".toolbar { display: none }")
        app.page.get_by_label("Run in the diagram").select_option(label="Adam")
        app.button("Update").click()
        seek(app, 30)
        before = app.pixels(canvas(app))
        app.page.get_by_role("slider", name="Learning rate").last.press("PageUp")
        shots.append(app.settle().pixels(canvas(app)))
        assert (abs(shots[-1] - before) > 40).mean() > 1e-3
        assert app.button("Add a unit to layer 1").count() == 0
    assert (abs(shots[0] - shots[1]) > 40).mean() < 1e-4


def test_it_goes_into_stills_and_videos(app):
    svg = picture(app.page, "svg", ALONE).decode()
    assert svg.count("<image") == 7
    assert all(words in svg for words in ("SGD: the network’s weights", "4 units", "tanh", "cross-entropy"))
    frames = mp4_frames(picture(app.page, "mp4", ALONE, step=200, seconds=0.1))
    first, last = (len(ink(frames[at], NEGATIVE)) + len(ink(frames[at], POSITIVE)) for at in (0, -1))
    assert min(first, last) > 200
    assert (abs(frames[0] - frames[-1]).max(axis=2) > 30).mean() > 0.005


def test_a_lesson_comes_to_rest_on_the_step_that_its_text_explains(new_app, server):
    app = opened(new_app(), f"{server.url}#lesson=backpropagation&step=4")
    app.page.keyboard.press("PageDown")
    app.page.get_by_text("Only Adam.").wait_for()
    assert "thickest 0.01" in drawn(app, "words")
    assert app.page.get_by_label("Step", exact=True).input_value() == "1"
