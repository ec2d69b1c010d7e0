"""Datasets, and a message too long for a page, as files."""

import json
from collections import deque
from itertools import accumulate, chain, islice
from typing import Annotated, cast

from fastapi import Query, Request, Response
from starlette.responses import StreamingResponse

from sayso.errors import TargetNotFound
from sayso.inbox.export import Export
from sayso.inbox.model import FORMATS, Format, ReceivedMessage
from sayso.inbox.pages.review import find_feedback
from sayso.inbox.pages.site import LOOK, Selected, TheInbox
from sayso.inbox.requests import ExactlySelected

COUNTED_UNASKED = 200
_BYTES_UNASKED = 2 * 1024 * 1024


def show_formats(
    request: Request, inbox: TheInbox, selection: Selected, count: str | None = None
) -> Response:
    """A download's headers leave before its skipped rows are known, so this page counts them.

    Counting means making the file, so a large one is counted only when `count` names it.
    """
    matching = sum(1 for _ in islice(inbox.feedback(selection.filters), COUNTED_UNASKED + 1))
    counted: dict[str, Export] = {}
    for format in FORMATS:
        export = inbox.export(format, selection.filters)
        if format == count:
            deque(export, maxlen=0)
        elif matching > COUNTED_UNASKED or _is_large(export):
            continue
        counted[format] = export
    return LOOK.page(request, "export.html", query=selection.query, counted=counted)


def _is_large(export: Export) -> bool:
    """Reads a small export to its end, which counts its rows."""
    return any(size > _BYTES_UNASKED for size in accumulate(map(len, export)))


def download_dataset(inbox: TheInbox, selection: ExactlySelected, format: str) -> Response:
    export = inbox.export(cast(Format, format), selection.filters)
    chunks = iter(export)
    # Read before the headers go, so that a database that is down gives an error and not a file.
    first = next(chunks, b"")
    return StreamingResponse(
        chain([first], chunks), media_type=export.media_type, headers=_saved_as(export.filename)
    )


def download_message(
    inbox: TheInbox,
    seq: int,
    feedback: str | None = None,
    session_id: Annotated[str, Query(alias="id")] = "",
) -> Response:
    subject = find_feedback(inbox, feedback) if feedback else session_id
    for entry in inbox.conversation(subject, after=seq - 1, size=1).entries:
        if isinstance(entry, ReceivedMessage) and entry.seq == seq:
            fields = {name: getattr(entry, name) for name in ("id", "role", "model", "parts")}
            if entry.sources:
                fields["sources"] = entry.sources
            body = json.dumps(fields, ensure_ascii=False).encode(errors="backslashreplace")
            headers = _saved_as(f"message-{seq}.json")
            return Response(body, media_type="application/json", headers=headers)
    raise TargetNotFound("That message is not here.")


def _saved_as(filename: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{filename}"'}
