"""What the bodies, answers and pages of both JSON APIs have in common."""

from typing import Annotated

from fastapi import Query, Request
from fastapi.routing import APIRoute
from pydantic import BaseModel, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_camel

from sayso.errors import InvalidInput

MAX_PAGE = 1000
DEFAULT_PAGE = 100

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
# `?after=&limit=5` means that `after` is not given.
blank_is_absent = BeforeValidator(lambda value: None if value == "" else value)


class Body(BaseModel):
    # A misspelt `share` that was ignored would share more than was meant, and a `comment` be lost.
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", strict=True)


class Answer(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class ProblemDocument(Answer):
    type: str
    title: str
    status: int
    code: str
    detail: str


def check_query(route: APIRoute, request: Request) -> None:
    """A misspelt or misplaced parameter must not pass for one that was obeyed."""
    known = [parameter.alias for parameter in route.dependant.query_params]
    if any(name not in known for name in request.query_params):
        advice = f"only {', '.join(known)}" if known else "nothing. Put options in the body"
        raise InvalidInput(f"This route's query takes {advice}.")
