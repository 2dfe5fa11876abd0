"""Run cards, the picker, the chart and playback."""

import numpy as np
import pytest
from playwright.sync_api import expect

import talweg
from driver import centre, ink
from talweg.problems.surface.catalogue import named_surface

BLUE, ORANGE = "#0072b2", "#d55e00"


def test_a_slider_its_box_and_the_scene_agree(app):
    slider = app.page.get_by_role("slider", name="SGD Learning rate")
    before = app.results.inner_text()
    app.press_and_move(centre(slider), -20, 0)
    assert app.results.inner_text() != before
    app.page.mouse.up()
    shown = app.page.get_by_label("SGD Learning rate value").input_value()
    assert float(shown) == float(slider.get_attribute("aria-valuetext")) == app.scene().runs[0].lr < 0.001


def test_boxes_take_numbers_as_people_type_them(app):
    for typed, value in [("1e-4", 1e-4), ("0,0003", 3e-4), (" 2×10^−4", 2e-4), ("1/2000", 5e-4)]:
        app.type_into("SGD Learning rate value", typed)
        assert app.scene().runs[0].lr == value
    for typed, message in [("fast", "not a number"), ("-1", "from 0 to"), ("1,000", "thousands or a decimal")]:
        app.type_into("SGD Learning rate value", typed)
        expect(app.page.get_by_role("status")).to_contain_text(message)
        assert app.scene().runs[0].lr == 5e-4


def test_a_surface_slider_moves_the_minimum(app):
    app.type_into(f"{named_surface('rosenbrock').params[0].label} value", "0.5")
    assert "(0.500, 0.250)" in app.results.inner_text()


def test_runs_are_added_renamed_hidden_and_removed(app):
    app.button("Add optimizer").click()
    app.page.get_by_role("button", name="Lion").click()
    app.type_into("Name of Lion", "<b>사자</b>")
    assert [run.label for run in app.scene().runs] == ["SGD", "Momentum", "Adam", "L-BFGS", "<b>사자</b>"]
    assert app.page.locator("b").count() == 0

    app.button("Show SGD alone").click()
    assert len(ink(app.settle().pixels(), ORANGE)) == 0 < len(ink(app.pixels(), BLUE))
    app.button("Show SGD alone").click()
    app.button("Hide SGD").click()
    assert len(ink(app.settle().pixels(), BLUE)) == 0 < len(ink(app.pixels(), ORANGE))

    app.button("Options of SGD").click()
    app.button("Remove").click()
    assert [run.color for run in app.scene().runs] == [1, 2, 3, 4]


def test_schedules_and_averaging_unfold(app):
    app.button("Options of SGD").click()
    for group in ("Schedule", "Averaging"):
        app.results.locator("summary", has_text=group).click()
    app.page.get_by_label("SGD Schedule").select_option("step")
    app.type_into("SGD Period value", "77")
    before = len(ink(app.pixels(), BLUE))
    app.page.get_by_label("SGD Polyak average").check()
    run = app.scene().runs[0]
    assert (run.schedule, run.period, run.average) == ("step", 77, True)
    assert len(ink(app.pixels(), BLUE)) != before


def test_the_picker_keeps_chosen_runs_and_suits_their_rates(new_app, server):
    app = new_app().open(server.url, {"surface": "rosenbrock", "runs": [{"optimizer": "adam", "beta1": 0.5, "lr": 7}]})
    app.button("Rosenbrock").click()
    card = app.settle().page.get_by_role("dialog").get_by_role("button", name="Himmelblau")
    assert app.pixels(card.locator("canvas")).std() > 15
    card.click()
    assert (
        app.scene().runs == talweg.load({"surface": "himmelblau", "runs": [{"optimizer": "adam", "beta1": 0.5}]}).runs
    )


def test_the_chart_changes_quantity_and_says_when_it_shows_a_gap(new_app, server):
    app = new_app().open(server.url, {"surface": "styblinski_tang"})
    expect(app.page.get_by_text("gap to the minimum, −78.332")).to_be_visible()
    chart = app.page.locator(".chart > canvas")
    for label, choice in [("Quantity", "gradient_norm"), ("Against", "evaluations"), ("Quantity", "lr")]:
        before = app.pixels(chart)
        app.page.get_by_label(label, exact=True).select_option(choice)
        assert not np.array_equal(app.settle().pixels(chart), before)
        assert len(ink(app.pixels(chart), ORANGE)) > 20


def test_playback(app):
    step = app.page.get_by_role("slider", name="Step", exact=True)
    whole = len(ink(app.pixels(), ORANGE))
    step.fill("3")
    app.button("One step forward").click()
    expect(app.page.get_by_text("step 4 / 1000")).to_be_visible()
    assert len(ink(app.settle().pixels(), ORANGE)) < whole
    app.page.get_by_label("Speed").select_option("4")
    app.button("Play").click()
    expect(step).to_have_value("1000")
    expect(app.button("Play")).to_be_visible()


@pytest.mark.parametrize("again", [False, True])
def test_predict_first_conceals_until_play(app, again):
    app.page.get_by_label("Predict first").check()
    if again:
        app.button("Play").click()
        app.drag(centre(app.handle), 30, 30)
    assert len(ink(app.settle().pixels(), ORANGE)) == len(ink(app.pixels(app.page.locator(".chart")), ORANGE)) == 0
    assert "converged" not in app.results.inner_text()
    app.button("Play").click()
    expect(app.results).to_contain_text("converged")
    assert len(ink(app.pixels(), ORANGE)) > 0


def test_views_keep_to_their_run_when_another_is_removed(new_app, server):
    app = new_app().open(server.url, {"surface": "rosenbrock", "view": {"inspect": 1, "maps": {"run": 2}}})
    for label, inspect, mapped in [("SGD", 0, 1), ("Momentum", None, 0)]:
        app.button(f"Options of {label}").click()
        app.button("Remove").click()
        assert (app.scene().view.inspect, app.scene().view.maps.run) == (inspect, mapped)
