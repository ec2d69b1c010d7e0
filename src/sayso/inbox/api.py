"""`Inbox`: read, triage, erase and export what has arrived."""

import os
from collections.abc import Iterator, Mapping
from datetime import timedelta
from itertools import islice
from typing import Self

from pydantic import Field
from sqlalchemy import ColumnElement, select

from sayso import clock
from sayso.errors import InvalidInput, StorageError, TargetNotFound, VersionConflict
from sayso.inbox import erasure, schema, scrubbing
from sayso.inbox.export import Export
from sayso.inbox.ingest import raters
from sayso.inbox.journal.keeper import Journal
from sayso.inbox.keys import Keys
from sayso.inbox.model import (
    STATES,
    Conversation,
    Feedback,
    Filters,
    Format,
    Overview,
    QueuePage,
    ReceivedSession,
    State,
)
from sayso.inbox.reading import catalog, conversation, overview, queue, stored
from sayso.inbox.reading.catalog import SessionRef
from sayso.inbox.reading.filtering import Conditions, conditions_of
from sayso.inbox.reading.spans import Spans, spans_of, traces_in
from sayso.inbox.reviewers import Reviewers
from sayso.log.model import Event
from sayso.log.values import MAX_SEQ, check_choice, check_seq, to_json, utf8_size
from sayso.settings import EnvironmentSettings, data_folder
from sayso.storage.database import Database
from sayso.storage.scrubbing import Scrubber

MAX_COMMENT_BYTES = 8192
_EVERYTHING = Filters()
_LOCK = select(schema.sessions).order_by(schema.sessions.c.position).with_for_update()


class InboxSettings(EnvironmentSettings):
    inbox_database: str = Field(default_factory=lambda: str(data_folder() / "inbox.db"), repr=False)
    inbox_erasures: str | None = None
    inbox_token: str | None = Field(None, repr=False)


class Inbox:
    """The team's side of Sayso, on a SQLite path or a PostgreSQL URL. Thread-safe.

    The default is `SAYSO_INBOX_DATABASE`, or else `inbox.db` in the user's data folder. A session
    is named by its lifecycle id or its id; an id that several share raises `InvalidInput`.

    Opening a backup repeats the erasures that were made since, from the journal in the folder
    `SAYSO_INBOX_ERASURES`.
    """

    def __init__(self, database: str | os.PathLike[str] | None = None) -> None:
        given = None if database is None else os.fspath(database)
        settings = InboxSettings.load(inbox_database=given)
        self._database = Database(settings.inbox_database, schema.INBOX)
        self._scrubber = Scrubber(self._database, scrubbing.purge_search_index)
        self._journal = Journal(self._database, settings.inbox_erasures)
        self.keys = Keys(self._database)
        self.reviewers = Reviewers(self._database)
        try:
            has_heeded = raters.heed_stored(self._database)
            if self._journal.open() or has_heeded:
                self._scrubber.scrub()
        except BaseException:
            self.close()
            raise

    def sessions(self, *, erased: bool = False) -> Iterator[ReceivedSession]:
        """Every session, in order of first arrival. With `erased`, tombstones too."""
        found = map(catalog.session_of, catalog.walk(self._database))
        return (session for session in found if erased or not session.erased)

    def newest_sessions(
        self, *, after: int | None = None, limit: int = 50
    ) -> tuple[tuple[ReceivedSession, ...], int | None]:
        """One page of sessions, the latest to arrive first, and the `after` of the next page."""
        if type(limit) is not int or not 1 <= limit <= queue.MAX_PAGE:
            raise InvalidInput(f"A page holds 1 to {queue.MAX_PAGE} items.")
        below = MAX_SEQ if after is None else check_seq(after, "after")
        rows = list(islice(catalog.walk_back(self._database, below), limit + 1))
        older = rows[limit - 1].position if len(rows) > limit else None
        return tuple(map(catalog.session_of, rows[:limit])), older

    def session(self, session: SessionRef) -> ReceivedSession:
        """Raises `SessionNotFound` if nothing of it ever arrived."""
        with self._database.read() as connection:
            return catalog.session_of(catalog.find(connection, session))

    def events(self, session: SessionRef) -> Iterator[Event]:
        """A session's events in order. Notes and corrections are in `feedback`, not in these."""
        with self._database.read() as connection:
            position = catalog.find(connection, session).position
        return stored.walk_events(self._database, position, 0, MAX_SEQ)

    def conversation(
        self,
        session: SessionRef,
        *,
        around: int | None = None,
        after: int | None = None,
        before: int | None = None,
        size: int = 60,
    ) -> Conversation:
        """Up to `size` messages around a seq, or next to one. Large messages make it fewer.

        It starts at the beginning or, if `session` is a `Feedback`, around what that is about.
        """
        if around is None and isinstance(session, Feedback):
            around = session.seq if session.message_seq is None else session.message_seq
        with self._database.read() as connection:
            row = catalog.find(connection, session)
            return conversation.window(
                connection, row, around=around, after=after, before=before, size=size
            )

    def spans(self, feedback: Feedback) -> Spans:
        """The spans behind the rated answer, in order of their start. A remark has none."""
        with self._database.read() as connection:
            position = catalog.find(connection, feedback).position
            answer = stored.message_at(connection, position, feedback.message_seq)
            return spans_of(connection, position, answer)

    def traces(self, window: Conversation) -> Mapping[int, Spans]:
        """The spans in a window, by the seq of the message that they stand under, or by -1."""
        with self._database.read() as connection:
            return traces_in(connection, catalog.find(connection, window.session).position, window)

    def feedback(self, filters: Filters = _EVERYTHING) -> Iterator[Feedback]:
        """Every current rating and remark that matches, oldest first."""
        return map(queue.feedback_of, queue.walk(self._database, self._conditions(filters)))

    def get(self, feedback_id: str) -> Feedback | None:
        """None once it is withdrawn or erased."""
        with self._database.read() as connection:
            row = queue.find(connection, feedback_id)
        return None if row is None else queue.feedback_of(row)

    def queue(
        self,
        filters: Filters = _EVERYTHING,
        *,
        after: str | None = None,
        before: str | None = None,
        limit: int = 50,
    ) -> QueuePage:
        """One page of current feedback, newest first."""
        with self._database.read() as connection:
            return queue.page(connection, filters, after, before, limit)

    def neighbours(
        self, feedback: Feedback, filters: Filters = _EVERYTHING
    ) -> tuple[Feedback | None, Feedback | None]:
        """The previous (newer) and next (older) in the queue. `feedback` itself need not match."""
        place = feedback.time, feedback.id
        with self._database.read() as connection:
            conditions = conditions_of(connection, filters)
            newer, older = (
                queue.rows_from(connection, conditions, place, older=is_older, limit=1)
                for is_older in (False, True)
            )
        return next(map(queue.feedback_of, newer), None), next(map(queue.feedback_of, older), None)

    def choices(self) -> Mapping[str, tuple[str, ...]]:
        """The values in use for the filters `category`, `model`, `app` and `app_version`."""
        with self._database.read() as connection:
            return overview.choices(connection)

    def metadata_choices(self) -> Mapping[str, tuple[str, ...]]:
        """The first metadata keys in use, in alphabetical order, each with its first values."""
        with self._database.read() as connection:
            return overview.metadata_choices(connection)

    def overview(self, filters: Filters = _EVERYTHING, *, group_by: str | None = None) -> Overview:
        """Counts by day, state, model, app version, category and the metadata key `group_by`."""
        with self._database.read() as connection:
            return overview.overview(connection, conditions_of(connection, filters), group_by)

    def triage(
        self,
        feedback_id: str,
        state: State,
        *,
        comment: str | None = None,
        if_seq: int | None = None,
    ) -> Feedback:
        """Set the state and, unless it is None, the comment. A blank comment clears it.

        Raises `TargetNotFound` if the feedback is gone, and `VersionConflict` if it was edited
        since you saw it with the seq `if_seq`.
        """
        values: dict[str, str | None] = {"state": check_choice(state, STATES, "The state")}
        if comment is not None:
            if utf8_size(comment, "The comment") > MAX_COMMENT_BYTES:
                raise InvalidInput(f"A comment takes at most {MAX_COMMENT_BYTES} bytes.")
            values["comment"] = to_json(comment.strip())[0] if comment.strip() else None
        with self._database.write() as connection:
            if row := queue.find(connection, feedback_id):
                connection.execute(_LOCK.where(schema.sessions.c.position == row.session)).close()
                row = queue.find(connection, feedback_id)
            if row is None:
                raise TargetNotFound("That feedback was withdrawn or erased, or never arrived.")
            if if_seq not in (None, row.seq):
                raise VersionConflict(queue.feedback_of(row))
            connection.execute(schema.feedback.update().filter_by(id=row.id).values(values))
            return queue.feedback_of(queue.find(connection, row.id))

    def erase(self, session: SessionRef) -> None:
        """Erase all that has arrived of a session. Retries cannot bring that back."""
        with self._database.write() as connection:
            lifecycle_id = catalog.find(connection, session).lifecycle_id
            for row in connection.execute(_LOCK.filter_by(lifecycle_id=lifecycle_id)).all():
                erasure.erase_all(connection, row)
        self._finish_erasing()

    def prune(self, *, older_than: timedelta, dry_run: bool = False) -> list[ReceivedSession]:
        """Erase the sessions for which nothing new has arrived in that time, and return them."""
        if not isinstance(older_than, timedelta) or older_than < timedelta():
            raise InvalidInput("older_than must be a timedelta, and not negative.")
        cutoff = clock.now() - older_than // timedelta(milliseconds=1)
        is_idle = schema.sessions.c.received_at <= cutoff
        pruned = []
        for row in catalog.walk(self._database, is_idle):
            if not catalog.is_erased(row) and (dry_run or self._erase_if(row.position, is_idle)):
                pruned.append(catalog.session_of(row))
        if not dry_run:
            self._finish_erasing()
        return pruned

    def export(self, format: Format, filters: Filters = _EVERYTHING) -> Export:
        """A dataset, made as you read it."""
        return Export(self._database, format, self._conditions(filters))

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _conditions(self, filters: Filters) -> Conditions:
        with self._database.read() as connection:
            return conditions_of(connection, filters)

    def _erase_if(self, position: int, condition: ColumnElement[bool]) -> bool:
        with self._database.write() as connection:
            row = connection.execute(_LOCK.filter_by(position=position).where(condition)).first()
            if row:
                erasure.erase_all(connection, row)
        return row is not None

    def _finish_erasing(self) -> None:
        self._journal.sync()
        if not self._scrubber.scrub():
            raise StorageError(
                "The rows are erased, but another program is reading the database, so traces "
                "remain in its files. Close that program and erase again."
            )
