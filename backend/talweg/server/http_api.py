"""The HTTP API and its reference page."""

from contextlib import aclosing, suppress
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from talweg.analysis.tables import runs_json
from talweg.core.bundle import STATIC
from talweg.core.errors import SceneError
from talweg.core.limits import MAX_SCENE_BYTES
from talweg.core.stream import SLOW, Stream
from talweg.jobs.declaration import Message
from talweg.problems import resolve
from talweg.scene import Scene, validated
from talweg.scene.sources import parse_json
from talweg.server.capacity import BUSY

router = APIRouter()

_EXAMPLE = {
    "surface": "rosenbrock",
    "steps": 50,
    "runs": [{"optimizer": "adam", "lr": 0.05}, {"optimizer": "lbfgs"}],
}
_SCENE_BODY = {
    "required": True,
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Scene"}, "example": _EXAMPLE}},
}


class Refusal(BaseModel):
    detail: str
    field: str


@router.get("/healthz")
async def health() -> dict[str, str]:
    return {"status": "ok"}


_REFUSALS: dict[int | str, dict[str, Any]] = {
    422: {"model": Refusal, "description": "A bad scene"},
    503: {"model": Refusal, "description": "The server is busy"},
}


@router.post("/api/run", openapi_extra={"requestBody": _SCENE_BODY}, responses=_REFUSALS)
async def run(request: Request) -> Response:
    """Run a scene. Gives `{"runs": [...], "scene": {...}}`, with null for a number that is not finite."""
    body = bytearray()
    with suppress(ClientDisconnect):
        async for part in request.stream():
            body += part
            if len(body) > MAX_SCENE_BYTES:
                break
    if request.app.state.http_calls.locked():
        return JSONResponse({"detail": BUSY, "field": ""}, 503, {"retry-after": "1"})
    slices = request.app.state.scheduler.slices(_answer(bytes(body)), _response, slow=True)
    async with request.app.state.http_calls, aclosing(slices):
        async for piece in slices:
            if piece.output:
                return piece.output[0]
            if await request.is_disconnected():
                break
    return Response(status_code=499)


def _answer(body: bytes) -> Stream[Message]:
    problem = yield from resolve(validated(Scene, parse_json(body)))
    runs = yield from problem.results()
    yield SLOW
    yield {"type": "result", "json": runs_json(problem.scene, runs)}


def _response(message: Message) -> Response:
    if message["type"] != "failure":
        return Response(message.get("json"), media_type="application/json")
    field = message["field"]
    return JSONResponse({"detail": str(SceneError(field, message["remedy"])), "field": field}, 422 if field else 500)


@router.get("/docs", include_in_schema=False)
async def docs() -> FileResponse:
    """Swagger UI, from this server's own files."""
    return FileResponse(STATIC / "swagger/docs.html")


def openapi(app: FastAPI) -> dict[str, Any]:
    # Relative to the document, so that it holds under a proxy's prefix.
    servers = [{"url": "."}]
    document = get_openapi(title="Talweg", version=version("talweg"), routes=app.routes, servers=servers)
    scene = Scene.model_json_schema(ref_template="#/components/schemas/{model}")
    document["components"]["schemas"] |= {**scene.pop("$defs"), "Scene": scene}
    return document
