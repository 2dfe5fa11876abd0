"""Basin maps, hyperparameter maps, clouds and the fair race, on the live page."""

import json
import re

import numpy as np
import pytest

import talweg
from driver import PHONE, box_of, centre, ink, serious_findings
from map_scenes import BASINS, BOWL, NOISY, basin_at, handle_of, shares_shown, showing

BLUE, RED, DIVERGED = "#0072b2", "#b3261e", "#343a46"


@pytest.fixture
def opened(new_app, server):
    """Opens a scene. The app's `asked(job)` gives the requests sent for a job since it was last called."""

    def open_scene(scene, **options):
        app, sent = new_app(**options), []
        app.page.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(json.loads(text))))

        def asked(job):
            requests = [request for request in sent if request["job"] == job and not request.get("cancel")]
            sent.clear()
            return requests

        app.asked = asked
        return app.open(server.url, scene)

    return open_scene


def assert_shares(app, result, window=((-np.inf, np.inf),) * 2):
    """A legend names only the minima in view."""
    (x0, x1), (y0, y1) = window
    for shown, run in zip(shares_shown(app), result.runs, strict=True):
        for index, minimum in enumerate(result.minima):
            share = (run.minimum == index).mean() if x0 <= minimum["x"] <= x1 and y0 <= minimum["y"] <= y1 else 0
            assert shown.get("ABCD"[index], 0) == pytest.approx(100 * share, abs=1)


def test_basins_have_pythons_shares_and_one_colour_for_each_minimum(opened):
    app = opened({**BASINS, "view": {"maps": {"resolution": 96}}})
    assert app.asked("basins") == []
    app.page.get_by_label("Map", exact=True).select_option("Basins")
    assert app.scene().view.maps.show == "basins"
    result = talweg.basins(BASINS, 96)
    assert_shares(app, result)
    # A click puts the start there, which tells what point the pixel stands for.
    pixels, box = app.pixels(), box_of(app.plot)
    seen = set()
    for panel, run in enumerate(result.runs):
        origin = centre(handle_of(app, panel))
        for offset in ((150, 90), (-130, 100), (-110, -150), (170, -130)):
            x, y = origin + offset
            app.page.mouse.click(x, y)
            start = app.scene().start
            minimum = run.minimum[np.abs(result.y - start[1]).argmin(), np.abs(result.x - start[0]).argmin()]
            assert basin_at(pixels, x - box["x"], y - box["y"]) == minimum
            seen.add((panel, minimum))
        app.page.mouse.click(*origin)
        app.settle()
    assert len(seen) >= 7
    assert serious_findings(app.page) == []


def test_the_start_moves_with_no_new_map_and_a_zoom_recomputes_every_panel(opened):
    app = opened(showing(BASINS, "basins"))
    app.asked("basins")
    before = app.results.inner_text()
    app.drag(centre(handle_of(app, 1)), -60, 70)
    assert app.results.inner_text() != before
    assert app.asked("basins") == []
    app.page.mouse.move(*centre(app.handle) + 60)
    app.page.mouse.wheel(0, -500)
    app.page.wait_for_timeout(300)
    app.drag(centre(app.handle) + 60, 90, 40)
    window = app.scene().view.window
    assert np.ptp(window[0]) < np.ptp(talweg.load(BASINS).surface.domain[0])
    assert_shares(app, talweg.basins(BASINS, 96, window), window)
    app.button("Reset the view").click()
    assert_shares(app.settle(), talweg.basins(BASINS, 96))


def test_hovering_previews_a_path_and_changes_nothing(opened):
    app = opened(showing(BASINS, "basins"))
    scene, results, plain = app.scene(), app.results.inner_text(), app.pixels()
    app.page.mouse.move(*centre(app.handle) + np.array([-40, 50]))
    changed = np.abs(app.settle().pixels() - plain).max(axis=2) > 60
    assert min(half.sum() for half in np.array_split(changed[: int(centre(app.handle)[1]) + 40], 2, axis=1)) > 50
    assert (app.scene(), app.results.inner_text()) == (scene, results)
    previewed = app.asked("start_preview")[-1]["scene"]["start"]
    app.page.mouse.down()
    app.page.mouse.up()
    assert list(app.scene().start) == previewed


def test_diverged_and_unsettled_starts_are_told_apart(opened):
    runs = [{"optimizer": "sgd", "lr": 0.025}, {"optimizer": "sgd", "lr": 1e-5}]
    app = opened(showing({**BASINS, "runs": runs}, "basins"))
    wild, slow = shares_shown(app)
    assert wild["diverged"] > 5
    assert slow["unsettled"] > 50
    assert len(ink(app.pixels(), DIVERGED)) > 10_000
    assert len(ink(app.pixels(), "#cdd2d8")) > 50_000


@pytest.mark.parametrize("show", ["basins", "hypermap", "cloud"])
def test_a_prediction_is_not_given_away(opened, show):
    scene = showing(NOISY, show)
    app = opened({**scene, "view": {**scene["view"], "conceal": True}})
    figure = app.page.locator(".hypermap > canvas") if show == "hypermap" else app.plot

    def coloured():
        return (np.ptp(app.settle().pixels(figure), axis=2) > 50).sum()

    hidden = coloured()
    assert hidden < 1000
    assert shares_shown(app) == []
    app.page.get_by_role("slider", name="Step", exact=True).press("End")
    assert coloured() > hidden + 1000


def test_the_setting_is_a_handle_that_the_path_follows(opened):
    app = opened(showing(BOWL, "hypermap"))
    handle, before = app.page.get_by_test_id("setting-handle"), app.results.inner_text()
    first, place = app.scene().runs[0].options, centre(handle)
    app.asked("hypermap")
    app.press_and_move(place, -40, -50)
    assert app.results.inner_text() != before
    app.page.mouse.up()
    moved = app.scene().runs[0].options
    assert moved["lr"] < first["lr"]
    assert moved["momentum"] > first["momentum"]
    np.testing.assert_allclose(centre(handle), place + np.array([-40, -50]), atol=2)
    handle.press("ArrowRight")
    keyed = app.scene().runs[0].options
    assert keyed["lr"] > moved["lr"]
    assert keyed["momentum"] == moved["momentum"]
    assert app.asked("hypermap") == []
    assert serious_findings(app.page) == []


def test_the_drawn_limit_and_optimum_are_the_closed_forms(opened):
    """Booth's curvatures are 2 and 18: momentum is stable below (1 + μ) / 9, and fastest at (1/8, 1/4)."""
    axes = [{"option": "lr", "range": [0.01, 0.3], "scale": "linear"}, {"option": "momentum", "range": [0, 0.9]}]
    app = opened(showing(BOWL, "hypermap", axes=axes))
    canvas, handle = app.page.locator(".hypermap > canvas"), app.page.get_by_test_id("setting-handle")
    pixels, box = app.pixels(canvas), box_of(canvas)

    def pixel_of(lr, momentum):
        app.type_into("Momentum Learning rate value", str(lr))
        app.type_into("Momentum Momentum value", str(momentum))
        return centre(handle) - (box["x"], box["y"])

    def near(color, place):
        return np.linalg.norm(ink(pixels, color) - place, axis=1).min()

    assert near(RED, pixel_of(0.125, 0.25)) < 1.5
    assert near(RED, pixel_of(1.7 / 9, 0.7)) < 5
    assert near(DIVERGED, pixel_of(0.22, 0.7)) < 1 < 10 < near(DIVERGED, pixel_of(0.16, 0.7))


def test_choosing_axes_zooming_and_a_run_with_one_option(opened):
    app = opened(showing(BOWL, "hypermap"))
    app.page.get_by_label("Horizontal axis").select_option("momentum")
    assert [axis.option for axis in app.scene().view.maps.axes] == ["momentum", "lr"]
    whole = app.asked("hypermap")[-1]["ask"]["axes"]
    app.button("Zoom in on the map").click()
    for zoomed, side in zip(app.scene().view.maps.axes, whole, strict=True):
        assert side["range"][0] < zoomed.range[0] < BOWL["runs"][0][zoomed.option] < zoomed.range[1] < side["range"][1]
    for _ in range(8):
        app.button("Zoom out on the map").click()
    assert app.settle().page.locator(".map-note").count() == 0
    app.page.get_by_label("Mapped run").select_option("SGD")
    app.button("steps").click()
    assert [axis["option"] for axis in app.settle().asked("hypermap")[-1]["ask"]["axes"]] == ["lr"]
    app.drag(centre(app.page.get_by_test_id("setting-handle")), -50, 0)
    assert app.scene().runs[1].options["lr"] < BOWL["runs"][1]["lr"]


def test_the_fair_race_states_its_terms_and_is_undone(opened):
    app = opened(BOWL)
    before, tuned = app.scene().runs, talweg.tune(BOWL)
    app.button("Fair race").click()
    statement = app.page.locator(".race-statement").inner_text()
    assert tuned.budget in statement
    assert tuned.objective in statement
    assert app.scene().runs == tuned.scene.runs != before
    assert serious_findings(app.page) == []
    app.button("Undo tuning").click()
    assert app.scene().runs == before
    assert app.page.locator(".race-statement").count() == 0


def test_a_cloud_offers_noise_follows_the_timeline_and_has_bands(opened):
    app = opened({**NOISY, "noise": 0})
    app.page.get_by_label("Map", exact=True).select_option("Cloud")
    app.button("Add noise").click()
    scene = app.scene()
    assert scene.noise > 0
    assert app.button("Add noise").count() == 0
    assert_shares(app, talweg.cloud(scene))

    def tinted(figure):
        pixels = app.settle().pixels(figure)
        return (pixels[..., 2] - pixels[..., 0] > 45 - 25 * (figure is not app.plot)).sum()

    chart = app.page.locator(".chart > canvas")
    spread, bands = tinted(app.plot), tinted(chart)
    app.page.get_by_role("slider", name="Step", exact=True).press("Home")
    assert tinted(app.plot) < spread / 3
    app.page.get_by_role("slider", name="Step", exact=True).press("End")
    app.page.get_by_label("Map", exact=True).select_option("No map")
    assert tinted(chart) < bands / 2


@pytest.mark.parametrize("show", ["basins", "hypermap", "cloud"])
def test_a_map_survives_changes_of_runs_and_surface_on_a_phone(opened, show):
    app = opened(showing(BASINS, show, run=1), viewport=PHONE)
    assert app.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    app.page.goto(talweg.link(showing(BOWL, show, run=5, axes=[{"option": "beta1"}]), app.page.url.split("#")[0]))
    for label in ("Momentum", "SGD"):
        app.settle().button(f"Options of {label}").click()
        app.page.get_by_role("button", name=re.compile("^Remove")).click()
    assert app.scene().runs == []
    assert app.page.get_by_role("alert").all_inner_texts() in ([], [""])
