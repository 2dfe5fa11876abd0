"""Scenes as each format version saved them. They must open whole, with the same results, in every later release.

Never edit these files: add a folder for a new version, and a migration for the old ones.
"""

import json

import pytest

import talweg
from support import CASES, cases

SAVED = [
    pytest.param(index.with_suffix("") / f"{name}.json", entry, id=f"{index.stem} {name}")
    for index in sorted((CASES / "saved").glob("*.json"))
    for name, entry in cases(f"saved/{index.stem}").items()
]


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize(("file", "entry"), SAVED)
def test_a_saved_file_and_its_link_give_what_they_gave(file, entry):
    scene = talweg.load(file)
    assert holds(json.loads(scene.model_dump_json()), json.loads(file.read_bytes()))
    assert talweg.load(entry["link"]) == scene
    losses = [run.loss[-1] for run in talweg.run(scene).runs]
    assert losses == pytest.approx(entry["losses"], rel=1e-3 if scene.network else 1e-9)


@pytest.mark.parametrize(("file", "entry"), SAVED)
def test_a_saved_link_opens_in_the_page(new_app, server, file, entry):
    app = new_app()
    app.page.goto(server.url + entry["link"])
    app.results.wait_for()
    step = talweg.load(file).view.step
    loss = entry["losses"][0] if step is None else talweg.run(file).runs[0].loss[step]
    assert f"loss {loss:.3g}".replace("-", "−") in app.settle().results.inner_text()
    assert app.page.locator(".notice").count() == 0
