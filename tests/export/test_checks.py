"""The schema by which a page with no server checks drafts."""

import re
from pathlib import Path

from talweg.export.checks import scene_schema


def keywords(schema):
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *schema.get("prefixItems", ())]
    return set(schema).union(*map(keywords, [*inner, schema["items"]] if "items" in schema else inner))


def test_the_page_knows_every_keyword():
    source = (Path(__file__).parents[2] / "frontend/src/engine/offline/schema.ts").read_text(encoding="utf-8")
    # A tuple's length is that of its `prefixItems`.
    assert keywords(scene_schema()) <= {*re.findall(r'^  "?([\w-]+)"?\?:', source, re.MULTILINE), "minItems"}
