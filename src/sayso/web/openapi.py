"""The OpenAPI document: what FastAPI derives, with the tokens and problem documents added."""

from typing import Any

from fastapi import FastAPI

from sayso.web.problems import MEDIA_TYPE
from sayso.web.shapes import ProblemDocument

_REFUSAL = "A refusal. Nothing was changed, and `code` says why."


def complete_document(
    app: FastAPI, *, problem: type[ProblemDocument], tokens: dict[str, str], failure: str
) -> None:
    """A route with tags takes the first of the `tokens`, and those that its tags name."""
    derive = app.openapi

    def openapi() -> dict[str, Any]:
        document = derive()
        if "securitySchemes" not in document["components"]:
            _complete(document, problem, tokens, failure)
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def _complete(
    document: dict[str, Any], problem: type[ProblemDocument], tokens: dict[str, str], failure: str
) -> None:
    schemas = document["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    schemas["Problem"] = problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas |= schemas["Problem"].pop("$defs") | schemas
    document["components"]["securitySchemes"] = {
        name: {"type": "http", "scheme": "bearer", "description": description}
        for name, description in tokens.items()
    }
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for path in document["paths"].values():
        for operation in path.values():
            operation["responses"].pop("422", None)
            for statuses, description in (("4XX", _REFUSAL), ("5XX", failure)):
                operation["responses"][statuses] = {"description": description, "content": content}
            if tags := operation.get("tags"):
                operation["security"] = [{name: []} for name in sorted({next(iter(tokens)), *tags})]
