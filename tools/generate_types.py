"""Writes the page's TypeScript types from the scene model and the jobs."""

import json
import pkgutil
import subprocess
from functools import reduce
from importlib import import_module
from operator import or_
from pathlib import Path
from typing import Any

from deno import find_deno_bin
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from typing_extensions import TypedDict, is_typeddict

from talweg import jobs
from talweg.export import lessons, package
from talweg.jobs.declaration import Job
from talweg.problems.function import offline as functions
from talweg.problems.network import offline, offline_landscape
from talweg.problems.surface import offline as surfaces
from talweg.scene import Schema
from talweg.scene.embed import Part
from talweg.server.session import JOBS
from talweg.site import contents, family, folder, networks
from talweg.site.in_browser import networks as in_browser

FRONTEND = Path(__file__).parents[1] / "frontend"
CONVERT = """
import { compile } from "json-schema-to-typescript";
const schema = await new Response(Deno.stdin.readable).json();
const options = { bannerComment: "// Made by `make types`.", additionalProperties: false, maxItems: -1 };
await Deno.writeTextFile("src/generated.ts", await compile(schema, "Everything", options));
"""


class ForTypeScript(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def field_is_required(self, field: Any, total: bool) -> bool:
        """The server sends every field of a model, defaults included."""
        return field["type"] != "typed-dict-field" or super().field_is_required(field, total)

    def tuple_schema(self, schema: Any) -> dict[str, Any]:
        converted = super().tuple_schema(schema)
        if "prefixItems" in converted:
            converted.update(items=converted.pop("prefixItems"), additionalItems=False)
        return converted

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])


def declared(job: Job) -> type:
    fields = {"ask": job.ask or Schema, "answers": reduce(or_, job.answers)}
    return TypedDict(f"{job.name.title().replace('_', '')}Job", fields)


def main() -> None:
    files = [import_module(f"{jobs.__name__}.{file.name}") for file in pkgutil.iter_modules(jobs.__path__)]
    records = tuple(
        kind
        for file in (
            *files,
            lessons,
            package,
            functions,
            surfaces,
            offline,
            offline_landscape,
            contents,
            family,
            folder,
            networks,
            in_browser,
        )
        for kind in vars(file).values()
        if is_typeddict(kind)
    )
    table = TypedDict("Jobs", {name: declared(job) for name, job in JOBS.items()})
    names = TypedDict("Names", {"part": Part})  # noqa: UP013
    schema = TypeAdapter(tuple[(table, names, *records)]).json_schema(
        mode="serialization", schema_generator=ForTypeScript
    )
    subprocess.run([find_deno_bin(), "eval", CONVERT], input=json.dumps(schema).encode(), cwd=FRONTEND, check=True)


main()
