"""The Networks tab, against the real server."""

import numpy as np
import pytest

import talweg
from driver import LAPTOP, PHONE, box_of, centre, ink, serious_findings
from figures import embedded
from network_page import MOONS, asked_jobs, open_network, predictions, seek, with_view

PURPLE, AMBER = "#8060c8", "#e2a018"


@pytest.fixture
def moons(new_app, server):
    return open_network(new_app(), server.url, MOONS)


def test_the_cards_show_what_python_computes(moons):
    text = moons.results.inner_text()
    for run in talweg.run(MOONS).runs:
        assert f"test accuracy {100 * run.test_accuracy[-1]:.1f}%" in text
        assert f"loss {run.loss[-1]:.3g}" in text


def test_every_view_follows_the_timeline(new_app, server):
    app = open_network(new_app(), server.url, with_view(MOONS, diagnostics=True))
    names = (
        "Loss of each run",
        "Decision boundaries",
        "Gradient norm by layer",
        "Histogram",
        "Sharpness",
        "The loss surface",
    )
    views = [app.page.get_by_role("img", name=name) for name in names]
    last = [app.pixels(view) for view in views]
    seek(app, 0)
    assert [name for name, view, was in zip(names, views, last, strict=True) if (app.pixels(view) == was).all()] == []
    # Every run begins from the same weights, so at the same true loss.
    first = float(f"{talweg.run(MOONS).runs[0].loss[0]:.2g}")
    readings = app.page.get_by_test_id("true-loss").all_inner_texts()
    assert [float(reading.split()[-3]) for reading in readings] == [first, first]


def test_a_ring_of_points_is_drawn_round(new_app, server):
    scene = embedded(
        {**MOONS, "network": {"dataset": "circles", "noise": 0}, "runs": ["adam"], "steps": 1}, parts=["predictions"]
    )
    app = open_network(new_app(), server.url, scene)
    width, height = np.ptp(ink(app.pixels(predictions(app))[:-30], PURPLE), axis=0)
    assert width == pytest.approx(height, rel=0.02)


def test_a_boundary_puts_each_class_on_its_own_ground(new_app, server):
    scene = embedded({**MOONS, "runs": [{"optimizer": "adam", "lr": 0.05}]}, parts=["predictions"])
    app = open_network(new_app(), server.url, scene)
    pixels = app.pixels(predictions(app))
    for color, sign in ((PURPLE, 1), (AMBER, -1)):
        x, y = ink(pixels[:-60], color).T
        # Blue less red, just beside each dot: positive on purple ground, negative on amber.
        beside = pixels[y, x + 12]
        assert len(x) > 500
        assert np.mean(sign * (beside[:, 2] - beside[:, 0]) > 0) > 0.8


def test_dragging_the_start_retrains_on_a_plane_that_stays_still(moons):
    ground = moons.page.locator(".landscape .backdrop > canvas").first
    # Its middle, without the axes' titles, whose shares of variance follow the paths.
    middle = "(c) => c.getContext('2d').getImageData(c.width / 4, c.height / 4, c.width / 2, c.height / 2).data.join()"
    contours = lambda: hash(ground.evaluate(middle))  # noqa: E731
    assert len(set(ground.evaluate(middle).split(","))) > 20
    before, results, start = contours(), moons.results.inner_text(), centre(moons.handle)
    moons.press_and_move(start, 120, -60)
    assert moons.results.inner_text() != results
    moons.page.mouse.up()
    scene = moons.scene()
    assert contours() == before
    assert centre(moons.handle) == pytest.approx(start + np.array([120, -60]), abs=2)
    assert f"loss {talweg.run(scene).runs[0].loss[-1]:.3g}" in moons.results.inner_text()
    moons.button("Reset the start").click()
    assert moons.scene().network.plane is None
    assert moons.results.inner_text() == results
    assert centre(moons.handle) == pytest.approx(start, abs=1)


def test_a_run_with_another_model_is_left_off_until_selected(new_app, server):
    runs = [MOONS["runs"][0], {"optimizer": "sgd", "label": "Linear", "depth": 0}]
    app = open_network(new_app(), server.url, {**MOONS, "runs": runs})
    on_it = lambda: [text.split()[0] for text in app.settle().page.get_by_test_id("true-loss").all_inner_texts()]  # noqa: E731
    assert on_it() == ["SGD"]
    app.button("Show the landscape of Linear").click()
    assert on_it() == ["Linear"]
    assert app.page.get_by_text("this run's model").is_visible()
    app.button("Back to the scene’s model").click()
    assert on_it() == ["SGD"]


def test_the_model_changes_on_request_and_a_refused_change_is_taken_back(moons, server):
    assert not moons.page.get_by_label("Hidden layers", exact=True).is_visible()
    moons.page.get_by_text("17 parameters").click()
    moons.type_into("Hidden layers value", "0")
    assert moons.scene().network.hidden == []
    assert moons.page.get_by_text("3 parameters").is_visible()
    moons.button("Undo").click()
    moons.button("Options of SGD").click()
    moons.page.get_by_text("Dropout", exact=True).click()
    # It needs residual connections, so it is not offered.
    assert moons.page.get_by_label("SGD Hidden drop probability value").is_visible()
    assert not moons.page.get_by_label("SGD Layer drop probability value").count()

    normed = {**MOONS, "network": {**MOONS["network"], "batch_norm": True}}
    open_network(moons, server.url, normed)
    moons.page.get_by_text("Steps, batches and seed").click()
    moons.type_into("Batch size value", "1")
    assert "batch normalisation needs at least 2 rows" in moons.page.locator(".notice.bad").inner_text()
    assert moons.scene() == talweg.load(normed)


@pytest.mark.parametrize(
    ("parts", "jobs"),
    [
        (["predictions", "chart"], {"predictions"}),
        (["chart"], set()),
        (["diagnostics:sharpness"], {"diagnostics"}),
        (["diagnostics:line"], {"line"}),
        (["timeline"], {"landscape"}),
        (["landscape", "diagnostics"], {"landscape"}),
    ],
)
def test_a_view_that_is_left_out_is_not_computed(new_app, server, parts, jobs):
    app = new_app()
    asked = asked_jobs(app)
    open_network(app, server.url, embedded(MOONS, parts=parts))
    assert set(asked) == {"describe", "paths", *jobs}
    assert app.page.locator(".notice").count() == 0
    widest = max(box_of(figure)["width"] for figure in app.page.locator(".plot").all())
    assert widest > 0.7 * LAPTOP["width"]


def test_a_figure_can_show_one_setting_of_the_network(new_app, server):
    app = open_network(new_app(), server.url, embedded(MOONS, parts=["predictions", "option:network.noise"]))
    assert app.page.get_by_role("slider").count() == 1
    before = app.pixels(predictions(app))
    app.type_into("Noise value", "0.4")
    assert app.scene().network.noise == 0.4
    assert (app.pixels(predictions(app)) != before).any()


def test_the_digits_are_credited_in_any_figure(new_app, server):
    scene = {"network": {"dataset": "digits", "hidden": []}, "steps": 20, "runs": ["sgd"]}
    app = open_network(new_app(), server.url, embedded(scene, parts=["predictions"]))
    assert app.page.get_by_text("Alpaydin").is_visible()
    assert app.page.get_by_role("img", name="First-layer features").is_visible()


@pytest.mark.parametrize(("viewport", "scheme"), [(LAPTOP, "light"), (PHONE, "dark")])
def test_it_fits_and_has_no_serious_accessibility_finding(new_app, server, viewport, scheme):
    app = open_network(new_app(viewport=viewport, color_scheme=scheme), server.url, MOONS)
    assert app.page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
    app.page.get_by_text("17 parameters").click()
    assert serious_findings(app.page) == []
    app.button("Diagnostics").click()
    assert serious_findings(app.settle().page) == []
    app.button("Moons").click()
    assert serious_findings(app.page) == []


def test_the_tabs_each_keep_their_scene(moons):
    moons.button("Surfaces").click()
    assert moons.scene().surface.name == "rosenbrock"
    moons.button("Networks").click()
    assert moons.scene() == talweg.load(MOONS)
