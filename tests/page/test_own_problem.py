"""Typing a formula, the side plot of data, the layers and the step panel: live, and in an exported page."""

import json

import jax.numpy as jnp
import optax
import pytest
from playwright.sync_api import expect

import talweg
from driver import App, centre, ink, serious_findings
from talweg.optimizers import OPTIMIZERS
from talweg.problems.surface.catalogue import ADDED

BLUE, ORANGE = "#0072b2", "#b45409"
EVERY_LAYER = ["critical", "field", "flow", "curvature", "limit"]

# The text drawn by the latest paint of the main plot.
WATCH_TEXT = """{
    const { clearRect, fillText } = CanvasRenderingContext2D.prototype;
    const isPlot = ({ canvas }) => canvas.matches?.(".landscape > canvas");
    Object.assign(CanvasRenderingContext2D.prototype, {
        clearRect(...box) { if (isPlot(this)) window.written = []; clearRect.apply(this, box); },
        fillText(...text) { if (isPlot(this)) window.written.push(text[0]); fillText.apply(this, text); },
    });
}"""


def watched(app: App):
    """Collects the page's requests, and has it remember what it writes on the plot."""
    app.page.add_init_script(WATCH_TEXT)
    sent = []
    app.page.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(json.loads(text))))
    return sent


def written(app):
    return app.settle().page.evaluate("written")


def tex_of(locator):
    return " ".join(locator.locator("annotation").all_text_contents())


def test_the_plot_follows_each_keystroke_and_a_burst_is_one_step_to_undo(new_app, server):
    sent = watched(app := new_app())
    app.page.clock.install()
    app.open(server.url).button("Edit the formula").click()
    # With the clock stopped, the typing never pauses.
    app.page.clock.pause_at(app.page.evaluate("Date.now()") / 1000 + 60)
    for text in ("(x-k)", "(x-k)+y", "(x-k)^2+y", "(x-k)^2+y^2"):
        app.page.get_by_label("Formula", exact=True).fill(text)
        for _ in range(2400):
            if text in {request["scene"]["surface"]["formula"] for request in sent if request["job"] == "paths"}:
                break
            app.page.wait_for_timeout(50)
        else:
            pytest.fail(f"{text} was not plotted")
    app.page.clock.resume()
    expect(app.page.locator(".formula annotation")).to_have_text("f(x, y) = (x - k)^{2} + y^{2}")
    app.page.keyboard.press("Enter")
    expect(app.button("Edit the formula")).to_be_focused()
    app.type_into("k value", "2")
    assert "(2.000, 0.000)" in app.results.inner_text()
    for _ in range(2):
        app.button("Undo").click()
    assert app.scene().surface.name == "rosenbrock"


def test_a_fault_is_pointed_at_while_the_last_good_surface_stays(app):
    before = app.scene()
    app.button("Edit the formula").click()
    app.page.get_by_label("Formula", exact=True).fill("𝑥^2 +* y")
    expect(app.page.get_by_role("alert").locator("mark")).to_have_text("*")
    assert app.scene() == before
    assert serious_findings(app.page) == []
    assert len(ink(app.pixels(), BLUE)) > 0


def test_a_small_edit_keeps_the_place_and_the_domain_can_be_changed(app):
    before = app.scene()
    app.button("Edit the formula").click()
    app.page.keyboard.press("End")
    app.page.keyboard.type(" + x")
    expect(app.page.get_by_role("button", name="Your formula")).to_be_visible()
    edited = app.scene()
    assert (edited.start, edited.surface.params) == (before.start, before.surface.params)
    app.type_into("Lowest x", "0")
    assert app.scene().surface.domain == ((0, 2), (-1, 3))
    assert app.scene().start[0] > 0
    app.type_into("Highest x", "-5")
    expect(app.page.get_by_role("status")).to_contain_text("lower end first")


def test_the_side_plot_follows_the_playhead(new_app, server):
    app = new_app().open(server.url, {"surface": "line_fit", "runs": ["sgd"]})
    side = app.page.locator(".data-plot .plot > canvas")

    def slope():
        x, y = ink(app.settle().pixels(side), BLUE).T
        return y[x < x.mean()].mean() - y[x > x.mean()].mean()

    assert slope() > 0
    app.page.locator(".timeline input[type=range]").press("Home")
    assert slope() < 0


def test_layers_are_drawn_and_a_drag_asks_only_for_those_that_follow_the_start(new_app, server):
    sent = watched(app := new_app())
    app.open(server.url, {"surface": "himmelblau", "start": [3, 2], "runs": ["sgd"]}).button("Layers").click()
    for switch in app.page.locator(".layer-menu").get_by_role("switch").all():
        switch.check()
    app.page.keyboard.press("Escape")
    assert app.scene().view.layers == EVERY_LAYER
    assert [written(app).count(kind) for kind in ("saddle", "maximum")] == [4, 1]
    assert "eigenvalues 82.3 and 25.7, condition number 3.2" in written(app)
    expect(app.page.locator(".stability")).to_have_text("2/λ = 0.0243")
    sent.clear()
    app.drag(centre(app.handle), -400, 0)
    assert {request["job"] for request in sent} == {"paths", "flow", "curvature"}
    expect(app.page.locator(".stability")).to_have_text("2/λ = 0.0248")


def test_the_step_panel_fills_in_the_rule(new_app, server):
    watched(app := new_app())
    runs = [{"optimizer": "momentum", "lr": 0.1, "momentum": 0.5, "gradient": "forward", "h": 1e-7}]
    app.open(server.url, {"surface": "bowl", "start": [4, 2], "runs": runs})
    panel = app.page.get_by_role("region", name="Inside a step")
    expect(panel).to_have_count(0)
    app.button("Inside a step").click()
    app.page.keyboard.type(",,")
    assert {"gradient", "velocity", "downhill", "step"} <= set(written(app))
    # From (3.6, 1.8), with a last velocity of (4, 2).
    for column in (r"3.6\\1.8", r"5.6\\2.8", r"-0.2\\-0.1", r"-0.36\\-0.18", r"-0.56\\-0.28", "off by"):
        assert column in tex_of(panel)
    assert len(ink(app.pixels(panel.locator(".plot > canvas")), ORANGE)) > 0
    app.button("Options of Momentum").click()
    expect(app.page.locator(".difference-error")).to_contain_text("in a length of 4.47")
    app.button("Layers").click()
    assert serious_findings(app.page) == []
    app.page.keyboard.press("Escape")
    app.button("Close the step").click()
    assert "Momentum" in written(app)


def test_an_export_shows_the_same_steps_and_layers_as_the_server(new_app, server, tmp_path):
    runs = ["adam", "lbfgs", "nesterov"]
    scene = {"surface": "himmelblau", "steps": 1100, "noise": 1, "runs": runs, "view": {"layers": EVERY_LAYER}}
    seen = []
    for url, given in ((server.url, scene), (talweg.save(scene, tmp_path / "page.html").as_uri(), None)):
        watched(app := new_app())
        app.open(url, given).button("Inside a step").click()
        for index in range(len(runs)):
            app.page.get_by_label("Run to look into").select_option(str(index))
            # The enlargement, and which contours have room for a value, depend on the plot's size.
            words = sorted(text for text in written(app) if "enlarged" not in text and not text.isdigit())
            seen.append((words, tex_of(app.page.locator(".working"))))
        app.page.locator(".timeline input[type=range]").press("End")
        seen.append(tex_of(app.settle().page.locator(".working")))
        assert app.page.locator(".katex-error").count() == 0
    for served, exported in zip(seen[:4], seen[4:], strict=True):
        assert served == exported
    assert seen[0][0].count("saddle") == 4


@pytest.mark.parametrize(
    "surface", ["ripple", {"formula": "L(w, b) = (w u + b - t)^4", "based_on": "line_fit"}, "hinge"]
)
def test_ones_own_problem_stays_live_in_an_export(new_app, tmp_path, surface):
    talweg.add_surface("ripple", lambda x, y: x**2 + y**2 + jnp.sin(2 * x))
    talweg.add_optimizer("yogi", optax.yogi, lr=0.1)
    try:
        scene = {"surface": surface, "steps": 20, "runs": ["yogi"]}
        x, _ = talweg.run(scene).runs[0].path[-1]
        app = new_app().open(talweg.save(scene, tmp_path / "page.html").as_uri())
    finally:
        del ADDED["ripple"], OPTIMIZERS["yogi"]
    assert f"({x:.3f}," in app.results.inner_text().replace("−", "-")
    if surface == "hinge":
        assert len(ink(app.pixels(app.page.locator(".data-plot .plot > canvas")), BLUE)) > 0
