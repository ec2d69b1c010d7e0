"""Sessions, their logs and their tokens: the routes that only the app's backend may call."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse

from sayso.server import answers, bodies
from sayso.server.access import BackendRoute, Who
from sayso.server.bodies import After
from sayso.server.paths import MessageId, SessionId
from sayso.server.tokens import issue_token
from sayso.session.browsing import session_page
from sayso.session.documents import message_json, session_json, sessions_json, to_document
from sayso.web.shapes import DEFAULT_PAGE, MAX_PAGE, Limit

_Item = TypeVar("_Item")

router = APIRouter(prefix="/api/sessions", route_class=BackendRoute, tags=["backend"])


@router.get("", operation_id="sessions.list", response_model=answers.Sessions)
def list_sessions(caller: Who, after: After = None, limit: Limit = DEFAULT_PAGE) -> Response:
    """Oldest first."""
    page = session_page(caller.sayso.sessions, limit, after=after)
    following = {} if page.next is None else {"next": page.next}
    return JSONResponse({"items": list(sessions_json(page.sessions))} | following)


@router.post("", operation_id="sessions.create", response_model=answers.Session, status_code=201)
def create_session(caller: Who, body: bodies.NewSession | None = None) -> Response:
    given = body.model_dump() if body else {}
    return JSONResponse(session_json(caller.sayso.sessions.create(**given)), 201)


@router.get("/{sessionId}", operation_id="sessions.get", response_model=answers.Session)
def get_session(caller: Who, session_id: SessionId) -> Response:
    return JSONResponse(session_json(caller.open(session_id)))


@router.patch("/{sessionId}", operation_id="sessions.update", response_model=answers.Session)
def update_session(caller: Who, session_id: SessionId, body: bodies.SessionOptions) -> Response:
    """Lowering `maxShare` cancels the wider shares that have not left. `metadata` is replaced."""
    session = caller.open_chat(session_id)
    session.update(**body.model_dump())
    return JSONResponse(session_json(session))


@router.delete("/{sessionId}", operation_id="sessions.delete", status_code=204)
def delete_session(caller: Who, session_id: SessionId) -> None:
    """What has already left stays where it is: `revoke` takes it back, then as before."""
    caller.sayso.sessions.delete(session_id)


@router.post(
    "/{sessionId}/fork",
    operation_id="sessions.fork",
    response_model=answers.Session,
    status_code=201,
)
def fork_session(
    caller: Who, session_id: SessionId, body: bodies.NewFork | None = None
) -> Response:
    """The copy has no ratings and no consent."""
    given = body.model_dump() if body else {}
    return JSONResponse(session_json(caller.open(session_id).fork(**given)), 201)


@router.get(
    "/{sessionId}/shared-id", operation_id="sessions.sharedId", response_model=answers.SharedId
)
def get_shared_id(
    caller: Who,
    session_id: SessionId,
    message_id: Annotated[str | None, Query(alias="messageId")] = None,
) -> Response:
    """The session's id as the team sees it, or that of a message or tool call in it."""
    return JSONResponse({"sharedId": caller.sayso.sessions.shared_id(session_id, message_id)})


@router.post("/{sessionId}/clear", operation_id="sessions.clear", status_code=204)
def clear_session(caller: Who, session_id: SessionId) -> None:
    """What came before stays in the log, out of every later share."""
    caller.open(session_id).clear()


@router.get("/{sessionId}/messages", operation_id="messages.list", response_model=answers.Messages)
def list_messages(
    caller: Who,
    session_id: SessionId,
    after: After = None,
    limit: Annotated[int | None, Query(ge=1, le=MAX_PAGE)] = None,
) -> Response:
    """What the model should see. Without `limit`, all of it."""
    rest = list(enumerate(caller.open(session_id).messages()))[0 if after is None else after + 1 :]
    return _page(rest, limit or len(rest), message_json)


@router.post(
    "/{sessionId}/messages",
    operation_id="messages.add",
    response_model=answers.Message,
    status_code=201,
)
def add_message(caller: Who, session_id: SessionId, body: bodies.NewMessage) -> Response:
    message = caller.open(session_id).add_message(
        body.role,
        body.content or body.parts or [],
        id=body.id,
        model=body.model,
        replaces=(body.replaces[0], body.replaces[1]) if body.replaces else None,
        metadata=body.metadata,
        usage=body.usage,
        sources=body.sources,
        time=body.time,
        tools=body.tools,
    )
    return JSONResponse(message_json(message), 201)


@router.post("/{sessionId}/sync", operation_id="messages.sync", response_model=answers.Messages)
def sync_messages(caller: Who, session_id: SessionId, body: bodies.History) -> Response:
    """Record the app's whole history, appending only what is new. Gives a message for each item."""
    messages = caller.open(session_id).sync(**dict(body))
    return JSONResponse({"items": list(map(message_json, messages))})


@router.delete("/{sessionId}/messages/{messageId}", operation_id="messages.delete", status_code=204)
def delete_message(caller: Who, session_id: SessionId, message_id: MessageId) -> None:
    """The person deleted this message. It is hidden, and stays out of later shares."""
    caller.open(session_id).delete_message(message_id)


@router.get("/{sessionId}/events", operation_id="events.list", response_model=answers.Events)
def list_events(
    caller: Who, session_id: SessionId, after: After = None, limit: Limit = DEFAULT_PAGE
) -> Response:
    """The log in order, feedback events included. `after` is a seq."""
    after_seq = -1 if after is None else after
    events = caller.open(session_id).events(after_seq=after_seq, limit=limit + 1)
    return _page([(event.seq, event) for event in events], limit, to_document)


@router.post(
    "/{sessionId}/events",
    operation_id="events.append",
    response_model=answers.Event | answers.Events,
    status_code=201,
)
def append_events(
    caller: Who, session_id: SessionId, body: bodies.NewEvent | list[bodies.NewEvent]
) -> Response:
    """One event, or a list that is committed whole or not at all. `feedback/*` is refused."""
    session = caller.open(session_id)
    if not isinstance(body, list):
        return JSONResponse(to_document(session.append(body.type, body.data)), 201)
    events = session.extend((event.type, event.data) for event in body)
    return JSONResponse({"items": [to_document(event) for event in events]}, 201)


@router.post("/{sessionId}/tokens", operation_id="tokens.issue", response_model=answers.Token)
def issue_browser_token(
    caller: Who, session_id: SessionId, body: bodies.NewToken | None = None
) -> Response:
    """A signed, expiring token for one lifecycle of this session and one rater."""
    given = body.model_dump(exclude_none=True) if body else {}
    return JSONResponse({"token": issue_token(caller.open_chat(session_id), **given)})


def _page(
    found: Sequence[tuple[int, _Item]], limit: int, as_json: Callable[[_Item], dict[str, Any]]
) -> Response:
    """`found` pairs each item with its cursor, and runs past `limit` if there is a next page."""
    document: dict[str, Any] = {"items": [as_json(item) for _, item in found[:limit]]}
    if len(found) > limit:
        document["next"] = found[limit - 1][0]
    return JSONResponse(document)
