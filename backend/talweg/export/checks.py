"""The scene's schema, by which a page with no server checks a draft and fills in its defaults."""

from functools import cache
from typing import Any

from talweg.core.limits import MAX_RUNS
from talweg.scene import Scene


@cache
def scene_schema() -> dict[str, Any]:
    """As JSON Schema, with no references and no prose."""
    whole = Scene.model_json_schema()
    models = whole.pop("$defs")
    # A table is never changed there, and a colour's name takes Python to read.
    models["Table"] = {}
    place = {"type": "integer", "minimum": 0, "maximum": MAX_RUNS - 1}
    models["Run"]["properties"]["color"] = {"anyOf": [place, {"type": "string", "pattern": "^#[0-9a-fA-F]{6}$"}]}

    def inlined(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(inlined, part))
        if not isinstance(part, dict):
            return part
        if "$ref" in part:
            return inlined(models[part["$ref"].rpartition("/")[2]])
        prose = {key for key in ("title", "description") if isinstance(part.get(key), str)}
        return {key: inlined(value) for key, value in part.items() if key not in prose}

    return inlined(whole)
