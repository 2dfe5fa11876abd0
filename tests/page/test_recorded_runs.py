"""A run that was taken elsewhere, dropped on the page and raced."""

import numpy as np
from playwright.sync_api import expect

import talweg
from driver import box_of, drop, eventually, ink
from picture_readers import picture
from talweg.api.colors import COLORS
from talweg.api.scenes import problem_of
from talweg.site.contents import Selection
from talweg.site.single_file import page_with_pickers

PATH = [[-1.5 + step / 100, 2 - step / 100] for step in range(0, 201, 10)]
FILE = "\n".join(["step,x,y", *(f"{10 * row},{x},{y}" for row, (x, y) in enumerate(PATH))]).encode()
ALONE = {"surface": "rosenbrock", "steps": 50, "runs": ["sgd"]}
RACE = ALONE | {"steps": 200, "runs": ["sgd", {"path": PATH, "step": list(range(0, 201, 10)), "label": "ours"}]}


def assert_raced(app, loss):
    """It ends at (0.5, 0)."""
    card = app.results.locator(".run").nth(1)
    expect(card).to_contain_text("recorded, 200 steps")
    expect(card).to_contain_text(f"loss {loss}")
    expect(card.get_by_role("slider")).to_have_count(0)

    def is_drawn():
        assert len(ink(app.pixels(), COLORS[1])) > 200

    eventually(app.page, is_drawn)


def choose_surface(app, title):
    app.frame.locator("button.picker").click()
    app.frame.get_by_role("dialog").get_by_role("button", name=title).first.click()


def test_a_dropped_path_survives_undo_links_pictures_maps_and_other_surfaces(new_app, server):
    app = new_app().open(server.url, ALONE)
    drop(app, FILE, "ours.csv")
    assert_raced(app, 6.5)

    def is_in_the_link():
        assert app.scene() == talweg.load(RACE)

    eventually(app.page, is_in_the_link)
    app.button("Undo").click()
    expect(app.results.locator(".run")).to_have_count(1)
    app.button("Redo").click()
    app.page.get_by_label("Map", exact=True).select_option("hypermap")
    expect(app.page.get_by_label("Mapped run").locator("option")).to_have_count(1)
    app.page.get_by_label("Map", exact=True).select_option("none")
    choose_surface(app, "Himmelblau")
    assert_raced(app, 158)
    choose_surface(app, "Double well")
    expect(app.page.get_by_role("status")).to_contain_text("left out: ours")
    app.button("Undo").click()
    assert_raced(app, 158)

    drawn = picture(app.page, "svg", talweg.load(RACE).model_dump(mode="json")).decode()
    assert (drawn.count(">lr "), drawn.count(">recorded<")) == (1, 1)


def test_two_bare_columns_are_asked_about(new_app, server):
    app = new_app().open(server.url, ALONE)
    drop(app, "\n".join(["x,y", *(f"{x},{y}" for x, y in PATH)]).encode(), "points.csv")
    expect(app.button("Train a network on it")).to_be_visible()
    app.button("Race it as a path").click()
    expect(app.results).to_contain_text("recorded, 20 steps")


def test_exported_files_stay_live_around_it(new_app, tmp_path):
    app = new_app().open(talweg.save(RACE, tmp_path / "race.html").as_uri())
    assert_raced(app, 6.5)
    before = app.results.locator(".run").first.inner_text()
    app.drag(np.add([box_of(app.handle)[axis] for axis in "xy"], 12), 80, 150)
    expect(app.results.locator(".run").first).not_to_have_text(before, use_inner_text=True)
    assert_raced(app, 6.5)

    # The engine of a static site.
    selection = Selection(["rosenbrock", "himmelblau"], ["sgd"], (), (), functions=())
    (file := tmp_path / "pickers.html").write_text(page_with_pickers(problem_of(RACE), False, selection), "utf-8")
    assert_raced(app.open(file.as_uri()), 6.5)
    choose_surface(app, "Himmelblau")
    assert_raced(app, 158)


def test_on_a_curve_and_in_many_dimensions_offline(new_app, tmp_path):
    app = new_app()
    for formula, path, loss in [
        ("x^4", [2, 1, 0.5], 0.0625),
        ("f(x, y, z) = x^2 + y^2 + 2z^2", [[3, 2, 1], [1, 0, 2], [1, 2, 1]], 7),
    ]:
        scene = {"surface": {"formula": formula}, "steps": 10, "runs": ["sgd", {"path": path}]}
        app.page.goto(talweg.save(scene, tmp_path / f"{loss}.html").as_uri())
        expect(app.results.locator(".run").nth(1)).to_contain_text(f"loss {loss}")

        def is_drawn():
            assert len(ink(app.pixels(app.page.locator(".plots")), COLORS[1])) > 100

        eventually(app.page, is_drawn)
