"""Maps in offline pages and in pictures."""

import numpy as np
import pytest
from PIL import Image

import talweg
from driver import centre, ink
from figures import ask, assert_true_to_jax, exported, ready, show
from map_scenes import BASINS, BOWL, NOISY, shares_shown, showing

DIVERGED = "#343a46"


@pytest.fixture
def figure(new_app, tmp_path):
    return lambda scene: ready(show(new_app(offline=True), tmp_path, exported(scene)))


def is_stale(app):
    return app.settle().button("Restore them").count() == 1


def test_basins_stay_clickable_and_go_when_an_edit_makes_them_untrue(figure):
    app = figure(showing(BASINS, "basins"))
    shares = shares_shown(app)
    assert shares[1]["A"] == round(100 * (talweg.basins(BASINS, 96).runs[1].minimum == 0).mean())
    plain = app.pixels()
    app.page.mouse.move(*centre(app.handle) + np.array([-70, 60]))
    assert (app.settle().pixels() != plain).any()
    app.page.mouse.down()
    app.page.mouse.up()
    state = ask(app.settle())
    assert state["scene"]["start"] != BASINS["start"]
    assert_true_to_jax(state)
    app.button("Zoom in").click()
    assert not is_stale(app)
    # Only the minima that are still in view keep their letters.
    whole, shares = shares, shares_shown(app)
    assert [run["C"] for run in shares] == [run["C"] for run in whole]
    app.type_into("SGD Learning rate value", "0.01")
    assert is_stale(app)
    assert shares_shown(app) == []
    app.button("Restore them").click()
    assert not is_stale(app)
    assert shares_shown(app) == shares
    assert ask(app)["scene"]["start"] == state["scene"]["start"]


def test_a_hyperparameter_map_holds_for_any_setting_and_for_one_start(figure):
    app = figure(showing(BOWL, "hypermap", run=1))
    canvas = app.page.locator(".hypermap > canvas")
    app.drag(centre(app.page.get_by_test_id("setting-handle")), -40, 0)
    app.type_into("Momentum Learning rate value", "0.01")
    state = ask(app)
    assert state["scene"]["runs"][1]["lr"] < BOWL["runs"][1]["lr"]
    assert_true_to_jax(state)
    assert not is_stale(app)
    assert len(ink(app.pixels(canvas), DIVERGED)) > 10_000
    app.drag(centre(app.handle), 40, 0)
    assert is_stale(app)
    assert len(ink(app.pixels(canvas), DIVERGED)) < 1000


def test_a_cloud_holds_for_one_start(figure):
    app = figure(showing(NOISY, "cloud"))
    assert shares_shown(app)[0]["A"] == round(100 * (talweg.cloud(NOISY).runs[0].minimum == 0).mean())
    app.drag(centre(app.handle), 40, 0)
    assert is_stale(app)
    assert shares_shown(app) == []


def test_a_picture_has_the_finished_map(app, tmp_path):
    scene = showing({**BASINS, "runs": [{"optimizer": "sgd", "lr": 0.02}]}, "basins")
    app.page.goto(talweg.link(scene, app.page.url.split("#")[0]))
    app.settle().button("Share").click()
    with app.page.expect_download() as download:
        app.button("PNG").click()
    pixels = np.asarray(Image.open(download.value.path()).convert("RGB")).astype(int)
    dark = (pixels == list(bytes.fromhex(DIVERGED[1:]))).all(axis=2)
    # The corners diverge, so the dark pixels span the map, and its swatch lies apart.
    rows, columns = (np.flatnonzero(dark.sum(axis=axis) > 40) for axis in (1, 0))
    share = dark[rows[0] : rows[-1], columns[0] : columns[-1]].mean()
    assert share == pytest.approx((talweg.basins(scene, 96).runs[0].status == "diverged").mean(), abs=0.03)
