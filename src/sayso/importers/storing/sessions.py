"""Finding the session that a conversation already has, or making one."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Literal

from sqlalchemy import Connection, bindparam, select

from sayso.consent.digests import Digester
from sayso.consent.recorder import recording
from sayso.importers.conversation import MARK_BYTES, Conversation, key
from sayso.importers.results import Outcome
from sayso.importers.storing.lineage import join_family
from sayso.importers.storing.stored_copy import StoredCopy, file_id, message_ids
from sayso.log import catalog
from sayso.log.store import Log
from sayso.log.values import from_json, to_json
from sayso.storage.schema.log import imports, sessions

_IMPORTED = select(sessions.c.id, imports.c.lifecycle_id).join_from(
    imports, sessions, imports.c.lifecycle_id == sessions.c.lifecycle_id
)
_BY_DIGEST = _IMPORTED.where(imports.c.digest == bindparam("key"))
_BY_SOURCE = (
    _IMPORTED.add_columns(imports.c.digest, imports.c.state)
    .where(imports.c.source == bindparam("key"))
    .order_by(sessions.c.position)
)
_IS_TAKEN = select(sessions.c.id).where(sessions.c.id == bindparam("key"))
_RETITLE = sessions.update().where(sessions.c.lifecycle_id == bindparam("lifecycle"))
_INSERT = imports.insert()
_UPDATE = imports.update().where(imports.c.lifecycle_id == bindparam("lifecycle"))


@dataclass(frozen=True)
class Keys:
    source: str  # stays the same as the conversation grows; others may share it
    digest: str  # of all of it


class KeyMaker:
    """Keys for the conversations of one file, which never share a session even when alike."""

    def __init__(self, place: str) -> None:
        self._place = place
        self._position = count()
        # On disk, because a data set can hold millions.
        self._seen = sqlite3.connect("", check_same_thread=False)
        self._seen.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, times) WITHOUT ROWID")

    def keys(self, conversation: Conversation) -> Keys:
        position = next(self._position)
        opening = bytes(conversation.message_marks[:MARK_BYTES])
        if conversation.id is None:
            source = key(self._place, position, opening)
        else:
            source = self._numbered(key(conversation.id, opening))
        return Keys(source, self._numbered(conversation.digest()))

    def close(self) -> None:
        self._seen.close()

    def _numbered(self, name: str) -> str:
        tally = "INSERT INTO seen VALUES (?, 1) ON CONFLICT DO UPDATE SET times = times + 1"
        return key(name, self._seen.execute(f"{tally} RETURNING times", (name,)).fetchone()[0])


def save(
    connection: Connection, digester: Digester, conversation: Conversation, keys: Keys
) -> tuple[str, Outcome, int]:
    """The session's id, what happened to it, and how many events it gained."""
    if same := connection.execute(_BY_DIGEST, {"key": keys.digest}).first():
        return same.id, "unchanged", 0
    for row in connection.execute(_BY_SOURCE, {"key": keys.source}).all():
        copy, log = StoredCopy.load(row.state), Log.lock(connection, row.lifecycle_id)
        common = copy.in_common(conversation)
        age = "older" if keys.digest in copy.superseded else _age(conversation, copy, common, log)
        if age == "older":
            return row.id, "unchanged", 0
        if age == "newer":
            if common < len(copy.seqs):
                copy.superseded.append(row.digest)
            with recording(log, digester) as recorder:
                added = copy.append(recorder, conversation, common)
                if conversation.in_instalments or conversation.abandoned:
                    recorder.note_repeats(_repeats(log, log.next_seq - added))
            state = {"lifecycle": log.lifecycle_id, "digest": keys.digest, "state": copy.dump()}
            connection.execute(_UPDATE, state)
            if conversation.title:  # agents name a session only after its first answer
                title = {"lifecycle": log.lifecycle_id, "title": to_json(conversation.title)[0]}
                connection.execute(_RETITLE, title)
            return row.id, "appended" if added else "unchanged", added
    return _create(connection, digester, conversation, keys), "created", conversation.length


def _age(
    conversation: Conversation, copy: StoredCopy, common: int, log: Log
) -> Literal["older", "newer"] | None:
    """How this copy stands to the stored one, or None if it is another conversation."""
    if common == len(copy.seqs):
        return "newer"
    stored = log.events(copy.seqs[common] - 1, 1)[0].data
    if file_id(stored["id"]) in conversation.abandoned:
        return "newer"
    if common == conversation.message_count:
        return "older"
    messages = (e.draft for e in conversation.entries() if e.draft.message_id is not None)
    read = from_json(next(islice(messages, common, None)).data)
    if conversation.in_instalments and file_id(read["id"]) == file_id(stored["id"]):
        shorter, longer = sorted((read["parts"], stored["parts"]), key=len)
        if len(shorter) < len(longer) and shorter == longer[: len(shorter)]:
            return "older" if shorter is read["parts"] else "newer"
    return None


def _repeats(log: Log, first_new: int) -> Iterator[tuple[int, int]]:
    """A completed answer, or a branch taken up again: its new seq, with each earlier one."""
    earlier: dict[str, list[int]] = {}
    for seq, message_id in message_ids(log):
        if seq < first_new:
            earlier.setdefault(file_id(message_id), []).append(seq)
        else:
            yield from ((seq, old) for old in earlier.get(file_id(message_id), ()))


def _create(
    connection: Connection, digester: Digester, conversation: Conversation, keys: Keys
) -> str:
    header = catalog.create(
        connection,
        _free_id(connection, conversation.id, keys.digest),
        cwd=conversation.cwd,
        title=conversation.title,
        created_at=conversation.created_at,
        parent_id=conversation.parent_id,
        seed_length=(conversation.seed_length or 0) if conversation.parent_id else None,
    )
    copy, log = StoredCopy(), Log.lock(connection, header.lifecycle_id)
    with recording(log, digester) as recorder:
        copy.append(recorder, conversation, 0)
    row = {"source": keys.source, "digest": keys.digest, "state": copy.dump()}
    connection.execute(_INSERT, row | {"lifecycle_id": header.lifecycle_id})
    join_family(connection, header)
    return header.id


def _free_id(connection: Connection, wanted: str | None, digest: str) -> str:
    """The file's id if it is free and can be typed as an argument.

    Never the file's name, since a session's id leaves unredacted.
    """
    is_usable = wanted and wanted.isprintable() and wanted[0] != "-" and "  " not in wanted
    names = [wanted] if wanted and is_usable else []
    stem = names[0][:100] if names else "chat"
    made = (f"{stem}-{key(digest, attempt)[:10]}" for attempt in count())
    return next(n for n in chain(names, made) if not connection.scalar(_IS_TAKEN, {"key": n}))
