"""What the user set is never lost."""

import io
import json

import openpyxl
import pytest
from numpy.testing import assert_equal
from playwright.sync_api import expect

import talweg
from driver import BreakableSocket, DelayedSocket, centre, downloaded, drop, eventually, saved
from figures import SMALL, ready, show
from network_page import MOONS, open_network
from talweg.scene.sources import to_link

FORMULA = "x^2 + a*y^2 + sin(x)"
TREES = "\n".join(["height,girth,tree", *(f"{row % 7},{row * 3 % 11},{'ab'[row % 7 > 3]}" for row in range(40))])


def edit_formula(app, *keys):
    app.button("Edit the formula").click()
    for key in (*keys, "Enter"):
        app.page.keyboard.press(key)
    expect(app.page.get_by_label("Formula", exact=True)).to_have_count(0)


def test_sliders_and_rates_outlive_a_stray_letter_a_space_and_a_new_domain(new_app, server):
    app = new_app().open(server.url, {"surface": {"formula": FORMULA}, "steps": 20, "runs": ["sgd"]})
    app.type_into("a value", "4")
    app.type_into("SGD Learning rate value", "0.0123")
    before, after_a = app.scene(), ["Home", *["ArrowRight"] * 7]
    edit_formula(app, *after_a, "k")
    assert app.scene().surface.formula != FORMULA
    edit_formula(app, *after_a, "ArrowRight", "Backspace")
    edit_formula(app, "End", "Space")
    assert app.scene() == before
    app.button("Edit the formula").click()
    app.type_into("Highest x", "9")
    scene = app.scene()
    assert (scene.surface.domain[0][1], scene.surface.params, scene.runs[0].lr) == (9, {"a": 4}, 0.0123)


def test_a_formula_with_a_typo_is_still_there_after_a_click_elsewhere(app):
    app.button("Edit the formula").click()
    field = app.page.get_by_label("Formula", exact=True)
    field.fill("x^2 +* y")
    app.page.get_by_role("alert").wait_for()
    app.page.locator(".about p").click()
    expect(field).to_have_count(0)
    app.button("Edit the formula").click()
    expect(field).to_have_value("x^2 +* y")


def test_an_edit_made_while_an_optimizer_is_being_added_is_kept(new_app, server):
    link = DelayedSocket(app := new_app())
    app.open(server.url, SMALL)
    with link.held():
        app.button("Add optimizer").click()
        app.page.get_by_role("button", name="Lion").click()
        app.page.get_by_label("SGD Learning rate value").fill("0.002")
        app.page.keyboard.press("Enter")
    runs = app.scene().runs
    assert ([run.label for run in runs], runs[0].lr) == (["SGD", "Lion"], 0.002)


def test_edits_made_while_the_server_is_lost_are_kept_and_then_computed(new_app, server):
    link = BreakableSocket(app := new_app())
    app.open(server.url, SMALL)
    with link.cut():
        app.button("Add optimizer").click()
        app.page.get_by_role("button", name="Lion").click()
        app.page.get_by_label("SGD Learning rate value").fill("0.0002")
        app.page.keyboard.press("Enter")
        app.handle.press("Shift+ArrowUp")
    scene = app.scene()
    assert ([run.label for run in scene.runs], scene.runs[0].lr) == (["SGD", "Lion"], 0.0002)
    assert scene.start[1] > SMALL["start"][1]
    assert f"loss {talweg.run(scene).runs[0].loss[-1]:.3g}" in app.results.inner_text()


def test_an_overtaken_link_gives_way_and_the_address_follows_the_scene_again(new_app, server):
    link = DelayedSocket(app := new_app())
    app.open(server.url, SMALL)
    with link.held("describe"):
        app.page.goto(talweg.link({**SMALL, "steps": 11}, server.url))
        drop(app, json.dumps({**SMALL, "steps": 22}).encode(), "scene.json")
        while not any('"steps":22' in text for text in link.waiting):
            app.page.wait_for_timeout(20)
    expect(app.page.get_by_text("step 22 / 22")).to_be_visible()
    # The address is written only once the link's own opening has settled.
    assert app.scene().steps == 22
    app.button("Undo").click()
    assert app.scene().steps == SMALL["steps"]


def test_the_picker_the_tabs_back_and_the_theme(new_app, server):
    app = new_app().open(server.url, {**SMALL, "view": {"maps": {"axes": [{"option": "lr", "range": [0.01, 0.02]}]}}})
    app.drag(centre(app.handle), 30, 30)
    own = app.scene()

    def pick(name):
        app.page.locator(".picker").click()
        app.page.get_by_role("dialog").get_by_role("button", name=name, exact=True).click()
        return app.scene()

    assert pick("Himmelblau") == own
    other = pick("Rosenbrock")
    assert (other.surface.name, other.view.maps.axes) == ("rosenbrock", [])
    app.button("Networks").click()
    app.page.locator(".network-views").wait_for()
    for expected in (other, own):
        app.page.go_back()
        app.button(expected.surface.name.title()).wait_for()
        assert app.scene() == expected
    app.button("Dark theme").click()
    app.page.reload()
    expect(app.button("Light theme")).to_be_visible()


def test_options_and_a_test_share_outlive_a_change_of_problem(new_app, server):
    def pick(shown, title):
        app.button(shown).click()
        app.page.get_by_role("dialog").get_by_text(title, exact=True).click()
        app.button(title).wait_for()
        return app.scene()

    app = new_app().open(server.url, {"surface": "himmelblau"})
    app.type_into("Adam Momentum value", "0.5")
    assert [run.options["beta1"] for run in pick("Himmelblau", "Booth").runs if run.optimizer == "adam"] == [0.5]
    open_network(app, server.url, {**MOONS, "runs": []}).page.locator("summary", has_text="Data").click()
    app.type_into("Test share value", "0.5")
    assert pick("Moons", "Circles").network.test_share == 0.5


def test_what_is_changed_in_the_preview_is_handed_on(new_app, server, tmp_path):
    app = new_app().open(server.url, SMALL)
    app.button("Share").click()
    preview = app.page.locator(".preview")
    preview.get_by_label("SGD Learning rate value").fill("0.002")
    app.page.keyboard.press("Enter")
    assert talweg.load(app.settle().page.get_by_label("Link to the figure").input_value()).runs[0].lr == 0.002
    html = downloaded(app, "Download HTML").decode()
    assert app.scene().runs[0].lr == 0.003
    offline = ready(show(new_app(), tmp_path, html))
    expect(offline.page.get_by_label("SGD Learning rate value")).to_have_value("0.002")


@pytest.fixture
def trees(new_app, server):
    app = open_network(new_app(), server.url, {**MOONS, "runs": ["sgd"]})
    drop(app, TREES.encode())
    app.button("trees.csv").wait_for()
    return app.settle()


def test_the_same_file_again_changes_nothing(trees):
    trees.page.get_by_text("Steps, batches and seed").click()
    trees.type_into("Seed value", "5")
    before = saved(trees)
    drop(trees, TREES.encode())
    assert saved(trees) == before


def test_a_waiting_link_asks_about_other_values_and_knows_its_own_in_a_workbook(trees, server):
    sent, book, file = saved(trees), openpyxl.Workbook(), io.BytesIO()
    trees.page.evaluate("sessionStorage.clear()")
    trees.page.reload()
    trees.page.get_by_text("This scene needs its data").wait_for()
    drop(trees, TREES.replace("\n1,3,a", "\n1,4,a").encode())
    expect(trees.page.get_by_role("dialog")).to_contain_text("other values than those in trees.csv")
    trees.button("Close").click()
    for line in TREES.splitlines():
        book.active.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
    book.save(file)
    drop(trees, file.getvalue(), "trees.xlsx")
    trees.button("trees.xlsx").wait_for()
    assert saved(trees)["network"]["table"]["columns"] == sent["network"]["table"]["columns"]
    assert "test accuracy" in trees.results.inner_text()

    older = talweg.load(sent).shared()
    trees.page.goto(to_link(older.changed(network=older.network.changed(digest=None)), server.url))
    trees.page.get_by_text("This scene needs its data").wait_for()
    drop(trees, TREES.encode())
    trees.button("trees.csv").wait_for()
    assert saved(trees) == sent


def test_a_link_that_waits_for_its_table_does_not_cut_a_longer_one(trees):
    trees.page.evaluate("sessionStorage.clear()")
    trees.page.reload()
    trees.page.get_by_text("This scene needs its data").wait_for()
    drop(trees, (TREES + "\n1,2,a" * 10).encode())
    expect(trees.page.get_by_role("dialog")).to_contain_text("made with 40 rows, and trees.csv has 50")
    trees.button("Use all 50 rows").click()
    trees.button("trees.csv").wait_for()
    assert saved(trees)["network"]["size"] == 50


def test_the_address_keeps_up_with_a_held_key_within_safaris_limit(new_app, server):
    app = new_app()
    app.page.add_init_script("""{
        const [write, times] = [history.replaceState.bind(history), []];
        history.replaceState = (...given) => {
            times.push(performance.now());
            if (times.filter((at) => at > times.at(-1) - 30_000).length > 100) throw new Error("SecurityError");
            write(...given);
        };
    }""")
    app.open(server.url, SMALL).handle.focus()
    for _ in range(110):
        app.page.keyboard.press("ArrowRight")
    start = tuple(saved(app)["start"])
    eventually(app.page, lambda: assert_equal(app.scene().start, start))
