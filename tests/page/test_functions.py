"""A curve and a function of many numbers on the page, live and exported."""

import numpy as np
import pytest
from playwright.sync_api import expect

import talweg
from driver import centre, ink

BLUE = "#0072b2"
DESCENT = [{"optimizer": "sgd", "lr": 0.1}]


def test_a_dragged_start_stays_on_the_curve_also_in_an_export(new_app, server, tmp_path):
    scene, seen = {"surface": "parabola", "steps": 5, "runs": DESCENT}, []
    for url, given in ((server.url, scene), (talweg.save(scene, tmp_path / "page.html").as_uri(), None)):
        app = new_app().open(url, given)
        assert f"at −{2.5 * 0.9**5:.4}" in app.results.inner_text()
        before = centre(app.handle)
        app.drag(before, 200, 0)
        assert centre(app.handle)[0] == pytest.approx(before[0] + 200, abs=2)
        assert centre(app.handle)[1] > before[1] + 50
        assert len(ink(app.pixels(), BLUE)) > 0
        seen.append("at −0." in app.results.inner_text())
    assert seen == [True, True]


def test_the_plane_holds_still_under_a_dragged_start_until_it_is_reset(new_app, server):
    app = new_app().open(server.url, {"surface": "quadratic", "runs": [{"optimizer": "sgd", "lr": 1}]})
    expect(app.page.get_by_role("region", name="Errors")).to_contain_text("theory’s rate")
    before = centre(app.handle)
    app.drag(before, 40, -60)
    assert centre(app.handle) == pytest.approx(before + np.array([40, -60]), abs=2)
    assert app.scene().start != app.scene().view.function.anchor == (1,) * 100
    app.button("Reset the start").click()
    assert app.scene().start == (1,) * 100
    app.button("Edit the formula").click()
    app.type_into("Formula", "(x - 1)^2")
    expect(app.page.get_by_role("img", name="The loss curve")).to_be_visible()
    assert len(app.scene().start) == 1
