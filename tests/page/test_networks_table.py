"""The user's own CSV file on the page."""

import json

import pytest

import talweg
from driver import drop, saved
from network_page import MOONS, open_network
from talweg.scene.sources import parse_link

ROWS = [f"{row % 7},5;{row * 3 % 11};{'<b>oak</b>' if row % 7 > 3 else 'elm'}" for row in range(40)]
CSV = "\ufeff" + "\r\n".join(["height;girth;tree", *ROWS, "2,5;3;", ""])


@pytest.fixture
def trees(new_app, server):
    app = open_network(new_app(), server.url, {**MOONS, "runs": ["sgd"]})
    drop(app, CSV.encode())
    app.button("trees.csv").wait_for()
    return app.settle()


def test_a_dropped_file_trains_and_its_target_can_be_chosen(trees):
    assert trees.page.get_by_test_id("left-out").inner_text().startswith("1 row left out")
    assert "test accuracy" in trees.results.inner_text()
    trees.page.get_by_label("Column to predict").select_option(label="height")
    scene = saved(trees)
    assert scene["network"]["target"] == "height"
    assert f"test loss {talweg.run(scene).runs[0].test_loss[-1]:.3g}" in trees.results.inner_text()


def test_the_table_enters_a_link_only_on_request(trees):
    table = saved(trees)["network"]["table"]
    assert table["columns"][0]["values"][:2] == [0.5, 1.5]
    trees.button("Share").click()

    def tables():
        links = [trees.page.get_by_label(name).input_value() for name in ("Link to the scene", "Link to the figure")]
        return [parse_link(link)["network"]["table"] for link in (*links, trees.page.evaluate("location.href"))]

    def in_json():
        with trees.page.expect_download() as download:
            trees.button("JSON").click()
        return json.loads(download.value.path().read_text(encoding="utf-8"))["scene"]["network"]["table"]

    assert (tables(), in_json()) == ([None, None, None], None)
    trees.page.get_by_label("Put my data in the links and the JSON").check()
    assert (tables(), in_json()) == ([table, table, None], table)
    trees.button("Close").click()
    trees.settle().button("Share").click()
    assert tables() == [None, None, None]


def test_a_reload_keeps_the_table_and_the_other_tabs_scene(trees):
    scene = saved(trees)
    trees.page.reload()
    trees.button("trees.csv").wait_for()
    assert saved(trees) == scene
    trees.button("Surfaces").click()
    trees.button("Rosenbrock").wait_for()
    trees.type_into("SGD Learning rate value", "0.0007")
    trees.page.reload()
    trees.button("Networks").click()
    trees.button("trees.csv").wait_for()
    assert saved(trees) == scene
    trees.page.reload()
    trees.button("Surfaces").click()
    assert trees.scene().runs[0].lr == 0.0007


def test_a_link_without_the_table_asks_for_the_file_and_then_carries_on(trees, tmp_path):
    trees.type_into("SGD Learning rate value", "0.07")
    scene, results = saved(trees), trees.results.inner_text()
    trees.page.evaluate("sessionStorage.clear()")
    for _ in range(2):
        trees.page.reload()
        trees.page.get_by_text("This scene needs its data").wait_for()
    assert trees.page.locator(".plot").count() == 0
    (tmp_path / "trees.csv").write_bytes(CSV.encode())
    with trees.page.expect_file_chooser() as chooser:
        trees.button("Choose the CSV file").click()
    chooser.value.set_files(tmp_path / "trees.csv")
    trees.button("trees.csv").wait_for()
    assert saved(trees) == scene
    assert trees.results.inner_text() == results


def test_a_bad_file_names_the_cause_and_keeps_the_scene(new_app, server):
    app = open_network(new_app(), server.url, MOONS)
    for name, contents, cause in (
        ("old.csv", "a,b\n1,é\n2,è\n".encode("cp1252"), "UTF-8"),
        ("empty.csv", b"", "cannot be opened"),
    ):
        drop(app, contents, name)
        assert cause in app.page.locator(".notice.bad", has_text=name).inner_text()
    assert app.scene() == talweg.load(MOONS)


def test_a_file_whose_last_column_has_one_class_asks_for_its_target(trees):
    lines = [f"{row % 7},{row % 2},north" for row in range(60)]
    drop(trees, "\n".join(["height,felled,site", *lines]).encode(), "notes.csv")
    trees.page.get_by_role("dialog").get_by_role("button", name="felled").click()
    assert saved(trees)["network"]["target"] == "felled"
