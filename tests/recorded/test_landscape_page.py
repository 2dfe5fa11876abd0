"""The landscape of the user's own model: as a file, and in the app."""

import numpy as np
import pytest
from playwright.sync_api import expect

from driver import KEEP_WRITING, LAPTOP, PHONE, box_of, eventually, ink, serious_findings, written
from own_models import trained
from picture_readers import picture
from talweg import landscape
from talweg.api.colors import COLORS


@pytest.fixture(scope="module")
def found(one_thread):
    model, loss, runs = trained("2-16-16-2")
    return landscape(model, loss, runs, title="<b>Ours</b>", sharpness=3)


def assert_both_are_drawn(app, plot=None):
    def check():
        pixels = app.pixels(plot)
        assert min(len(ink(pixels, color)) for color in COLORS[:2]) > 30

    eventually(app.page, check)


def assert_readings(app, found, row):
    def check():
        for text, run in zip(app.frame.get_by_test_id("true-loss").all_inner_texts(), found.runs, strict=True):
            shown = [float(part) for part in text.removeprefix(run.label).split("/")]
            np.testing.assert_allclose(shown, [run.loss[row], run.plane_loss[row]], rtol=0.05)

    expect(app.frame.get_by_test_id("true-loss")).to_have_count(2)
    eventually(app.page, check)


def test_the_file_plays_turns_and_unfolds_with_no_network(found, new_app, tmp_path):
    app, asked = new_app(), []
    app.page.add_init_script(KEEP_WRITING)
    app.page.on("request", lambda request: asked.append(request.url))
    app.open(found.save(tmp_path / "ours.html").as_uri())
    assert_both_are_drawn(app)
    assert_readings(app, found, -1)
    expect(app.page.locator(".picker")).to_have_text("<b>Ours</b>")
    expect(app.page.locator(".small-print")).to_contain_text(found.note)
    expect(app.handle).to_have_count(0)
    assert f"PC 1: {found.explained[0]:.0%} of variance" in [text for text, *_ in written(app)]
    assert serious_findings(app.page) == []
    chart = box_of(app.page.get_by_role("region", name="Chart"))
    assert chart["y"] + chart["height"] == pytest.approx(LAPTOP["height"], abs=2)

    app.button("Diagnostics").click()
    panels = app.page.locator(".diagnostics .panel")
    expect(panels).to_have_count(2)
    for place in range(2):
        assert_both_are_drawn(app, panels.nth(place))
    app.button("3D").click()
    expect(app.page.get_by_label("Heights")).to_be_visible()
    assert_both_are_drawn(app)
    app.button("2D").click()
    app.page.get_by_role("slider", name="Step").fill("0")
    assert_readings(app, found, 0)
    app.page.set_viewport_size(PHONE)
    assert app.settle().page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert [url for url in asked if not url.startswith(("file:", "blob:", "data:"))] == []


def test_the_scale_stays_by_a_wide_plane_on_a_phone(found, new_app, tmp_path):
    app = new_app(viewport=PHONE)
    app.page.add_init_script(KEEP_WRITING)
    app.open(found.save(tmp_path / "ours.html").as_uri())
    heights = {text.partition(":")[0]: y for text, _, y in written(app)}
    assert heights["loss"] == pytest.approx(heights["PC 1"], abs=5)


def test_a_dip_beyond_the_two_solutions_is_in_view(found, new_app, tmp_path):
    app = new_app().open(found.save(tmp_path / "ours.html").as_uri())
    app.button("Diagnostics").click()
    line = app.settle().page.locator(".diagnostics .js-plotly-plot").last
    low, _ = line.evaluate("(plot) => plot.layout.yaxis.range")
    assert low < min(found.scene.recorded.lines[0].loss)


def test_its_link_opens_in_the_app_and_makes_pictures(found, new_app, server):
    app = new_app().open(server.url, found)
    assert_readings(app, found, -1)
    for absent in (app.button("Add optimizer"), app.button("Fair race"), app.page.get_by_label("Map", exact=True)):
        expect(absent).to_have_count(0)
    app.button("Surfaces").click()
    expect(app.handle).to_be_visible()
    app.button("Your model").click()
    assert_both_are_drawn(app)
    app.page.set_viewport_size(PHONE)
    expect(app.button("Share")).to_be_in_viewport(ratio=1)
    drawn = picture(app.page, "svg", found.scene.model_dump(mode="json")).decode()
    assert all(text in drawn for text in ("&lt;b&gt;Ours", ">Adam<", "interpolated"))
    assert ">lr " not in drawn
