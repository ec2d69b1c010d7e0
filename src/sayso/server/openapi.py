"""The OpenAPI document: what FastAPI derives, with the tokens and problem documents added."""

from typing import Any

from fastapi import FastAPI

from sayso.server.answers import Problem
from sayso.server.problems import MEDIA_TYPE

_SCHEMES = {
    "backend": "The value of SAYSO_TOKEN.",
    "browser": "A token from tokens.issue, for one session and one rater.",
}
_PROBLEMS = {
    "4XX": "A refusal. Nothing was changed, and `code` says why.",
    "5XX": "The database, the server or the app's `history` failed, or the host is closing.",
}


def complete_document(app: FastAPI) -> None:
    derive = app.openapi

    def openapi() -> dict[str, Any]:
        document = derive()
        if "securitySchemes" not in document["components"]:
            _complete(document)
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def _complete(document: dict[str, Any]) -> None:
    schemas = document["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    schemas["Problem"] = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    del schemas["Problem"]["$defs"]
    document["components"]["securitySchemes"] = {
        name: {"type": "http", "scheme": "bearer", "description": description}
        for name, description in _SCHEMES.items()
    }
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for path in document["paths"].values():
        for operation in path.values():
            operation["responses"].pop("422", None)
            for statuses, description in _PROBLEMS.items():
                operation["responses"][statuses] = {"description": description, "content": content}
            if tags := operation.get("tags"):
                operation["security"] = [{name: []} for name in sorted({"backend", *tags})]
