"""A real table on the page: its axes, its inputs, its mistakes, and the script that it hands on."""

import numpy as np

import talweg
from driver import ink
from figures import embedded
from network_page import open_network, predictions, seek
from support import CASES
from talweg.api.scenes import problem_of
from talweg.export.package import Package

PENGUINS = {
    "network": {"table": CASES / "tables/penguins.csv", "target": "species", "hidden": [8]},
    "steps": 150,
    "runs": ["adam"],
}
INK = "#1b2530"


def test_a_table_is_explored_from_the_page(new_app, server):
    app = open_network(new_app(), talweg.link(PENGUINS, server.url, with_data=True))
    page = app.page

    def axes():
        app.settle()
        return [page.get_by_label(name, exact=True).locator("option:checked").inner_text() for name in ("Across", "Up")]

    for fold in ("Inputs", "to train"):
        page.locator(".about summary", has_text=fold).click()
    assert axes() == ["bill_length_mm", "bill_depth_mm"]
    seek(app, 0)
    crossed = len(ink(app.pixels(predictions(app)), INK))
    seek(app, 150)
    assert crossed > 3 * len(ink(app.pixels(predictions(app)), INK))

    page.get_by_label("Up", exact=True).select_option(label="bill_length_mm")
    assert axes() == ["bill_depth_mm", "bill_length_mm"]
    page.get_by_role("checkbox", name="bill_depth_mm").click()
    assert "bill_depth_mm" not in axes()
    assert "6 of 7 columns" in page.locator(".about").inner_text()
    app.button("Undo").click()
    assert axes() == ["bill_depth_mm", "bill_length_mm"]
    page.get_by_label("Across", exact=True).select_option(label="Projection")
    assert axes() == ["Projection"] * 2

    page.get_by_role("checkbox", name="Confusion matrices").click()
    assert app.settle().page.get_by_role("img", name="Confusion matrices").is_visible()
    app.button("Share").click()
    assert app.settle().button("Copy as PyTorch").is_disabled()
    page.get_by_label("Put my data in the links").check()
    assert "nn.Linear(9, 8), nn.Tanh()" in app.settle().page.get_by_label("PyTorch script").input_value()


def test_a_recorded_confusion_matrix_is_drawn_without_any_row(new_app, tmp_path):
    scene = embedded({**PENGUINS, "view": {"network": {"confusion": True}}}, parts=["predictions", "timeline"])
    talweg.save(scene, file := tmp_path / "figure.html")
    assert "predictions" not in Package(problem_of(scene)).contents["recordings"]
    app = open_network(new_app(offline=True), file.as_uri())
    seek(app, 150)
    pixels = app.pixels(predictions(app))
    rows, columns = np.nonzero(pixels[..., 2] - pixels[..., 0] > 60)
    # The right answers fill the diagonal.
    assert np.corrcoef(rows, columns)[0, 1] > 0.8
