"""Overrides, ensembles and colour images, as the page shows them."""

import numpy as np
import pytest

import talweg
from driver import centre, ink
from figures import embedded
from network_page import MOONS, open_network, predictions, seek

BIAS, VARIANCE = "#94c4df", "#0072b2"


def test_a_run_takes_a_start_of_its_own_and_gives_it_back(new_app, server):
    app = new_app().open(server.url, {"surface": "bowl", "start": [-3, 2], "runs": ["sgd", "adam"]})
    app.button("Options of Adam").click()
    app.page.get_by_text("Unlike the scene").click()
    app.page.get_by_label("Adam Own start").click()
    app.settle().drag(centre(app.page.get_by_test_id("own-start")), 90, 40)
    scene = app.settle().scene()
    assert scene.start == (-3, 2)
    assert scene.runs[1].options["start"][0] > -3
    for _ in range(2):
        app.button("Undo").click()
    assert app.settle().scene().runs[1].options["start"] == "scene"
    assert app.page.get_by_test_id("own-start").count() == 0


def test_an_ensemble_shows_its_folds_and_the_parts_of_its_error(new_app, server):
    scene = {**MOONS, "runs": [{"optimizer": "adam", "ensemble": 3, "resample": "folds"}]}
    app = open_network(new_app(), server.url, embedded(scene, parts=["diagnostics:ensemble", "runs", "timeline"]))
    [run] = talweg.run(scene).runs
    scores = 100 * run.fold_accuracy[-1]
    assert f"{scores.mean():.1f}% ± {scores.std(ddof=1):.1f}%" in app.results.inner_text()
    seek(app, 0)
    pixels = app.pixels(app.page.locator(".diagnostics .plot"))
    # The bar's rows alone, since the run's name has its colour too.
    across = np.bincount(ink(pixels, BIAS)[:, 1], minlength=len(pixels))
    pixels = pixels[across > across.max() / 2]
    assert len(ink(pixels, VARIANCE)) / len(ink(pixels, BIAS)) == pytest.approx(
        run.variance[0] / run.bias2[0], abs=0.03
    )


def test_the_gallery_clears_as_the_run_learns(new_app, server):
    scene = {"network": {"dataset": "shapes", "features": "hog", "hidden": []}, "steps": 200, "runs": ["sgd"]}
    app = open_network(new_app(), server.url, embedded(scene, parts=["predictions", "timeline"]))
    learnt = app.pixels(predictions(app))
    seek(app, 0)
    # A misclassified image is pale.
    assert np.mean(app.pixels(predictions(app))) > np.mean(learnt) + 5
