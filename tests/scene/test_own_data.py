"""The user's table leaves only when that is asked for."""

import json
from pathlib import Path

import numpy as np
import pytest

import talweg
from support import CASES
from support_probes import answer
from talweg.scene.sources import parse_link

SCENE = {"network": {"table": CASES / "tables/clean.csv"}, "steps": 2, "runs": ["sgd"]}


def test_links_and_json_hold_the_table_only_with_data():
    result, scene = talweg.run(SCENE), talweg.load(SCENE).model_dump()
    assert talweg.load(talweg.link(SCENE, with_data=True)) == result.scene
    assert talweg.load(json.loads(result.to_json(with_data=True))["scene"]) == result.scene
    results = (result.to_json(), talweg.hypermap(SCENE, resolution=2).to_json())
    shared = [json.loads(text)["scene"] for text in (*results, answer("runs_file", scene, format="json")["text"])]
    for handed_on in (parse_link(talweg.link(SCENE)), *shared):
        assert handed_on["network"] == scene["network"] | {"table": None}


def test_the_digest_tells_other_values_but_not_another_name():
    network = talweg.load(SCENE).model_dump()["network"]
    assert parse_link(talweg.link(SCENE))["network"]["digest"] == network["digest"]
    network["table"]["name"] = "copy.csv"
    assert talweg.load({"network": network}).network.digest == network["digest"]
    network["table"]["columns"][0]["values"][0] += 1
    assert talweg.load({"network": network}).network.digest != network["digest"]


def test_the_python_that_is_copied_reads_the_file(monkeypatch):
    code, names = answer("python", talweg.load(SCENE).model_dump())["code"], {}
    assert "kiwi" not in code
    monkeypatch.chdir(Path(CASES / "tables"))
    exec(code, names)
    assert names["result"].scene == talweg.load(SCENE)


def test_a_link_too_long_for_browsers_is_refused():
    values = np.random.default_rng(0).random((6, 20_000)).tolist()
    scene = {"network": {"table": {"columns": [{"name": f"c{i}", "values": row} for i, row in enumerate(values)]}}}
    assert len(talweg.link(scene)) < 3000
    with pytest.raises(ValueError, match="browsers take at most 1,000,000"):
        talweg.link(scene, with_data=True)
