"""Datasets, and a message too long for a page, as files."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Annotated, cast

from fastapi import Query, Request, Response
from starlette.responses import StreamingResponse

from sayso.errors import TargetNotFound
from sayso.inbox.export import Export
from sayso.inbox.export.skips import REASONS, REMEDIES
from sayso.inbox.model import FORMATS, Format, ReceivedMessage
from sayso.inbox.pages.review import find_feedback
from sayso.inbox.pages.site import LOOK, TheInbox
from sayso.inbox.requests import ExactlySelected

COUNTED_UNASKED = 200
_BYTES_UNASKED = 2 * 1024 * 1024


def show_formats(
    request: Request,
    inbox: TheInbox,
    selection: ExactlySelected,
    count: str | None = None,
    turns: bool = False,
) -> Response:
    """A download's headers can leave before its skipped rows are known, so this page counts them.

    Counting means reading every row, so a large file is counted only when `count` names it.
    """
    matching = sum(1 for _ in islice(inbox.feedback(selection.filters), COUNTED_UNASKED + 1))
    counted: dict[str, Export] = {}
    for format in FORMATS:
        export = inbox.export(format, selection.filters, turns=turns)
        if format == count:
            export.count()
        elif matching > COUNTED_UNASKED or not _start(iter(export))[1]:
            continue
        counted[format] = export
    return LOOK.page(
        request,
        "export.html",
        query=selection.query,
        turns="true" if turns else None,
        counted=counted,
        reasons=REASONS,
        remedies=REMEDIES,
    )


def download_dataset(
    inbox: TheInbox, selection: ExactlySelected, format: str, turns: bool = False
) -> Response:
    export = inbox.export(cast(Format, format), selection.filters, turns=turns)
    chunks = iter(export)
    # Read before the headers go, so that a database that is down gives an error and not a file.
    start, is_whole = _start(chunks)
    headers = _saved_as(export.filename)
    skips = ", ".join(f"{skip}={number}" for skip, number in export.skips.most_common())
    headers["Sayso-Skipped"] = (skips or "none") if is_whole else "uncounted"
    return StreamingResponse(chain(start, chunks), media_type=export.media_type, headers=headers)


def _start(chunks: Iterator[bytes]) -> tuple[list[bytes], bool]:
    """What comes of a file at once, and whether that is all of it."""
    start, size = [], 0
    for chunk in chunks:
        start.append(chunk)
        size += len(chunk)
        if size > _BYTES_UNASKED:
            return start, False
    return start, True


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
