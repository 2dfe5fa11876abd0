"""A curve and a function of many numbers on the page, live and exported."""

import numpy as np
import pytest
from playwright.sync_api import expect

import talweg
from driver import KEEP_WRITING, box_of, centre, ink, written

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


def test_the_chart_shows_the_gap_to_a_known_minimum_also_in_an_export(new_app, server, tmp_path):
    app, quartic = new_app(), {"formula": "x^4 - 3x^3 + a", "params": {"a": 2}}
    # At x = 9/4 the quartic is a − 2187/256. A target of strengths 1, 1/3 and 1/9 leaves the last two at rank 1.
    low_rank = {"name": "matrix_factorisation", "params": {"side": 3, "rank": 1}}
    for scene, lowest, slider, moved in (
        ({"surface": quartic, "start": [3.0]}, "−6.543", "a value", "−4.543"),
        ({"surface": low_rank}, "0.061728", "Condition number value", "0.15625"),
    ):
        scene |= {"runs": [{"optimizer": "sgd", "lr": 0.01}], "steps": 20}
        for url, given in ((server.url, scene), (talweg.save(scene, tmp_path / "page.html").as_uri(), None)):
            note = expect(app.open(url, given).page.locator(".chart-note"))
            note.to_contain_text(f"gap to the minimum, {lowest}")
            app.type_into(slider, "4")
            note.to_contain_text(f"gap to the minimum, {moved}")


def test_the_plane_holds_still_under_a_dragged_start_until_it_is_reset(new_app, server):
    app = new_app().open(server.url, {"surface": "quadratic", "runs": [{"optimizer": "sgd", "lr": 1}]})
    expect(app.page.get_by_role("region", name="Errors")).to_contain_text("theory’s rate")
    before = centre(app.handle)
    app.drag(before, 40, -60)
    assert centre(app.handle) == pytest.approx(before + np.array([40, -60]), abs=2)
    assert app.scene().start != app.scene().view.function.anchor == (1,) * 100
    app.button("Reset the start").click()
    assert app.scene().start == (1,) * 100
    home = app.scene()
    app.handle.press("ArrowUp")
    assert app.scene().start != home.start
    app.handle.press("ArrowDown")
    assert app.scene() == home
    app.button("Edit the formula").click()
    app.type_into("Formula", "(x - 1)^2")
    expect(app.page.get_by_role("img", name="The loss curve")).to_be_visible()
    assert len(app.scene().start) == 1


def test_a_ball_is_picked_up_and_gets_a_start_of_its_own(new_app, server):
    runs = [*DESCENT, {"optimizer": "sgd", "lr": 0.5}]
    app = new_app().open(server.url, {"surface": "parabola", "steps": 4, "runs": runs, "view": {"step": 4}})
    before = centre(app.page.get_by_test_id("ball").first)
    app.drag(before, 500, 0)
    assert centre(app.page.get_by_test_id("own-start"))[0] == pytest.approx(before[0] + 500, abs=2)
    scene = app.scene()
    assert (scene.start, scene.runs[0].options["start"][0] > 0, scene.runs[1].options["start"]) == (
        (-2.5,),
        True,
        "scene",
    )
    app.button("Undo").click()
    expect(app.page.get_by_test_id("own-start")).to_have_count(0)


def test_an_export_in_many_dimensions_follows_its_start_and_opens_a_step(new_app, tmp_path):
    scene = {"surface": "quadratic", "steps": 40, "runs": [{"optimizer": "sgd", "lr": 1}]}
    scene["view"] = {"embed": {"parts": ["runs", "timeline", "view", "step"]}}
    app = new_app(offline=True).open(talweg.save(scene, tmp_path / "page.html").as_uri())
    errors = app.page.get_by_role("region", name="Errors")
    results, picture, before = app.results.inner_text(), app.pixels(errors), centre(app.handle)
    app.drag(before, 40, -60)
    assert centre(app.handle) == pytest.approx(before + np.array([40, -60]), abs=2)
    assert app.results.inner_text() != results
    assert (app.pixels(errors) != picture).any()
    app.page.get_by_label("Side view").select_option("spectrum")
    expect(app.page.get_by_role("img", name="The Hessian's eigenvalues")).to_be_visible()
    app.button("Inside a step").click()
    expect(app.page.locator(".working")).to_contain_text("⋯")
    expect(app.page.locator(".notice")).to_have_count(0)


def test_the_menu_a_searchs_trials_and_the_simplex_are_on_show(new_app, server):
    app = new_app()
    app.page.add_init_script(KEEP_WRITING)
    search = {"optimizer": "sgd", "lr": 4, "line_search": "armijo"}
    app.open(server.url, {"surface": "parabola", "start": [-1], "runs": [search], "view": {"inspect": 0, "step": 0}})
    # To 3, to 1 and then to the bottom.
    expect(app.page.locator(".cut")).to_contain_text("trials: 3")
    places = {text: x for text, x, _ in written(app)}
    assert places["trial 1"] > places["trial 2"] > places["trial 3"]
    app.button("Add optimizer").click()
    groups = app.page.get_by_role("dialog").locator("section")
    expect(groups.first.get_by_role("heading")).to_have_text("The usual eight")
    expect(groups.first.get_by_role("button")).to_have_count(8)
    expect(groups.filter(has_text="Without a gradient").get_by_role("button", name="Nelder–Mead")).to_be_visible()

    simplex = {"surface": "rosenbrock", "runs": [{"optimizer": "nelder_mead", "lr": 1}], "view": {"step": 0}}
    app = new_app().open(server.url, simplex | {"steps": 2})
    # Its first sides run right and up from the start, and are as long as each other.
    corner = centre(app.handle) - [box_of(app.plot)[axis] for axis in "xy"]
    across, up = (np.abs(ink(app.pixels(), BLUE) - corner).T[::order] for order in (1, -1))
    sides = [along[aside < 3].max() for along, aside in (across, up)]
    assert sides[0] == pytest.approx(sides[1], abs=6)
    assert sides[0] > 80
