"""Turns pydantic's report on bad input into one sentence that names the field and the remedy."""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from talweg.core.errors import SceneError, quoted, unknown

Validated = TypeVar("Validated", bound=BaseModel)


def validated(model: type[Validated], given: object) -> Validated:
    try:
        return model.model_validate(given)
    except ValidationError as report:
        errors = report.errors(include_url=False)
        # A misspelt key explains the missing one that it was meant to be.
        first = next((error for error in errors if error["type"] == "extra_forbidden"), errors[0])
        raise _explained(model, first) from None


def _explained(model: type[BaseModel], error: ErrorDetails) -> SceneError:
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, SceneError):
        return cause
    location = error["loc"]
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:50]}" for part in location).lstrip(".")
    return SceneError(field or model.__name__.lower(), str(cause) if cause else _remedy(model, error))


def _remedy(model: type[BaseModel], error: ErrorDetails) -> str:
    location, given, context = error["loc"], error["input"], error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return unknown("key", str(location[-1]), _model_at(model, location[:-1]).model_fields)
        case "missing":
            return "this is missing; add it."
        case "too_long":
            return f"give at most {context['max_length']} entries, not {context['actual_length']}."
        case "model_type" | "dict_type":
            return f"use an object with keys, not {quoted(given)}."
        case "tuple_type" | "list_type":
            return f"use a list, not {quoted(given)}."
        case "literal_error" if location == ("version",):
            return f"this Talweg reads version {context['expected']}, not {quoted(given)}. Upgrade to open it."
    return f"{error['msg'].replace('Input should be', 'use')}, not {quoted(given)}."


def _model_at(model: type[BaseModel], location: tuple[int | str, ...]) -> type[BaseModel]:
    for part in location:
        if part in model.model_fields:
            model = _model_in(model.model_fields[str(part)].annotation) or model
    return model


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
