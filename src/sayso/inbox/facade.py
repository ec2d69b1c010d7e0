"""`Inbox`: read, review, erase and export what has arrived."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import Any, Self

from pydantic import Field, field_validator
from sqlalchemy import ColumnElement, Connection, select

from sayso import clock
from sayso.errors import InvalidInput, StorageError, TargetNotFound
from sayso.inbox import changes, erasure, schema, scrubbing
from sayso.inbox.export import Export, earlier
from sayso.inbox.export.stale import StaleRows
from sayso.inbox.filters import refuse_blanks
from sayso.inbox.forward.targets import Targets
from sayso.inbox.ingest import raters
from sayso.inbox.journal.keeper import Journal
from sayso.inbox.keys import Keys
from sayso.inbox.model import (
    STATES,
    BetterAnswer,
    ChangePage,
    Comment,
    Conversation,
    Feedback,
    Filters,
    Format,
    Overview,
    QueuePage,
    ReceivedSession,
    State,
)
from sayso.inbox.paging import check_limit
from sayso.inbox.reading import catalog, conversation, overview, queue, stored
from sayso.inbox.reading.catalog import SessionRef
from sayso.inbox.reading.filtering import Conditions, conditions_of
from sayso.inbox.reading.spans import Spans, spans_of, traces_in
from sayso.inbox.review import assignees, request, saving, threads
from sayso.inbox.reviewers import Reviewers
from sayso.log.model import Event
from sayso.log.values import MAX_SEQ, check_choice, check_seq
from sayso.settings import EnvironmentSettings, data_folder, is_endpoint_url
from sayso.storage.database import Database
from sayso.storage.scrubbing import Scrubber

_EVERYTHING = Filters()
_LOCK = select(schema.sessions).order_by(schema.sessions.c.position).with_for_update()


class InboxSettings(EnvironmentSettings):
    inbox_database: str = Field(default_factory=lambda: str(data_folder() / "inbox.db"), repr=False)
    inbox_erasures: str | None = None
    inbox_token: str | None = Field(None, repr=False)
    inbox_url: str | None = Field(None, repr=False)

    @field_validator("inbox_url")
    @classmethod
    def _fit_for_links(cls, url: str | None) -> str | None:
        if url is not None and (not is_endpoint_url(url) or set(url) & set("@?#|<>")):
            raise ValueError("give the inbox's plain address, such as https://feedback.example.com")
        return url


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
        self.forwarding = Targets(self._database)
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
        check_limit(limit)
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
        """The values in use for the filters `category`, `model`, `app`, `app_version`, `label`
        and `assignee`.
        """
        with self._database.read() as connection:
            return overview.choices(connection)

    def metadata_choices(self) -> Mapping[str, tuple[str, ...]]:
        """The first metadata keys in use, in alphabetical order, each with its first values."""
        with self._database.read() as connection:
            return overview.metadata_choices(connection)

    def overview(self, filters: Filters = _EVERYTHING, *, group_by: str | None = None) -> Overview:
        """Counts by day, state, model, app version, category, label and the key `group_by`."""
        with self._database.read() as connection:
            return overview.overview(connection, conditions_of(connection, filters), group_by)

    def review(
        self,
        feedback_id: str,
        *,
        by: str | None = None,
        state: State | None = None,
        assignee: str | None = None,
        labels: Iterable[str] | None = None,
        add_labels: Iterable[str] | None = None,
        remove_labels: Iterable[str] | None = None,
        comment: str | None = None,
        better_answer: str | None = None,
        if_seq: int | None = None,
        if_better_answer_version: int | None = None,
        comments_seen: int | None = None,
        idempotency_key: str | None = None,
    ) -> Feedback:
        """Change what is not None, all of it or nothing, in the name of `by`.

        `comment` is added to the thread. An empty `assignee` or `better_answer` removes it.
        A repeat of a change that has a comment and an `idempotency_key` changes nothing. A form
        can give `comments_seen`, the `comment_count` that it showed, instead: then the comment is
        not added if `by` has said the same since, or in the thread's last comment.

        Raises `TargetNotFound` if the feedback is gone. Raises `VersionConflict` if it was edited
        since you saw it with the seq `if_seq`, or if you would overwrite a better answer other
        than the version `if_better_answer_version`.
        """
        change = self._checked(
            feedback_id,
            by=by,
            state=state,
            assignee=assignee,
            labels=labels,
            add_labels=add_labels,
            remove_labels=remove_labels,
            comment=comment,
            better_answer=better_answer,
            idempotency_key=idempotency_key,
        )
        return saving.review(
            self._database,
            feedback_id,
            change,
            if_seq=if_seq,
            if_better_answer_version=if_better_answer_version,
            comments_seen=comments_seen and check_seq(comments_seen, "comments_seen"),
        )

    def review_all(
        self,
        which: Filters | Iterable[str] | Mapping[str, int],
        *,
        by: str | None = None,
        state: State | None = None,
        assignee: str | None = None,
        labels: Iterable[str] | None = None,
        add_labels: Iterable[str] | None = None,
        remove_labels: Iterable[str] | None = None,
        comment: str | None = None,
        idempotency_key: str | None = None,
    ) -> int:
        """Make one change to all that the filters match, or to these ids. Returns how many changed.

        It commits 500 at a time, and passes over feedback that is gone. Given a mapping from ids
        to the seqs that you saw, it passes over feedback that was edited since, too. A blank
        filter is refused.
        """
        change = self._checked(
            by=by,
            state=state,
            assignee=assignee,
            labels=labels,
            add_labels=add_labels,
            remove_labels=remove_labels,
            comment=comment,
            idempotency_key=idempotency_key,
        )
        if isinstance(which, Filters):
            conditions = self._conditions(which)
            named = (*vars(which).items(), *(which.metadata or {}).items())
            refuse_blanks((name, value) for name, value in named if isinstance(value, str))
            return saving.review_matching(self._database, conditions, change)
        return saving.review_ids(self._database, which, change)

    def comments(self, feedback_id: str) -> tuple[Comment, ...]:
        """The thread, oldest first. Raises `TargetNotFound` if the feedback is gone."""
        with self._database.read() as connection:
            return threads.comments_on(connection, _current_id(connection, feedback_id))

    def better_answers(self, feedback_id: str) -> tuple[BetterAnswer, ...]:
        """Every version of its better answer, oldest first."""
        with self._database.read() as connection:
            return threads.answers_for(connection, _current_id(connection, feedback_id))

    def changes(self, after: str | None = None, limit: int = 100) -> ChangePage:
        """What changed after that place, in order of commit. `"latest"` is the end of the feed."""
        with self._database.read() as connection:
            return changes.page(connection, after, limit)

    def triage(
        self,
        feedback_id: str,
        state: State,
        *,
        comment: str | None = None,
        if_seq: int | None = None,
    ) -> Feedback:
        """Set the state and, unless it is None, the one comment that has no name.

        A blank comment clears that. It raises as `review` does.
        """
        change = request.checked(state=check_choice(state, STATES, "The state"), comment=comment)
        return saving.triage(self._database, feedback_id, change, if_seq)

    def erase(self, session: SessionRef) -> None:
        """Erase all that has arrived of a session. Retries cannot bring that back."""
        with changes.writing(self._database) as connection:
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

    def export(
        self, format: Format, filters: Filters = _EVERYTHING, *, turns: bool = False
    ) -> Export:
        """A dataset, made as you read it.

        With `turns`, ratings that shared one turn make rows too, marked as lacking earlier context.
        """
        conditions, ignored = self._conditions(filters), filters.state == "ignored"
        return Export(self._database, format, conditions, turns=turns, ignored=ignored)

    def stale(self, exported: earlier.Exported) -> StaleRows:
        """The rows of an earlier export that were withdrawn, erased or replaced since.

        Give the export or a list of its ids, as a path or a binary file, or else the rows or ids
        themselves. Raises `InvalidInput` on reaching one that is neither.
        """
        return StaleRows(self._database, earlier.read(exported))

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _checked(self, feedback_id: str | None = None, **fields: Any) -> request.Request:
        change = request.checked(**fields)
        if not change.assignee:
            return change
        with self._database.read() as connection:
            assignee = assignees.checked(connection, change.assignee, feedback_id)
        return replace(change, assignee=assignee)

    def _conditions(self, filters: Filters) -> Conditions:
        with self._database.read() as connection:
            return conditions_of(connection, filters)

    def _erase_if(self, position: int, condition: ColumnElement[bool]) -> bool:
        with changes.writing(self._database) as connection:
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


def _current_id(connection: Connection, feedback_id: str) -> str:
    if (row := queue.find(connection, feedback_id)) is None:
        raise TargetNotFound(queue.GONE)
    return str(row.id)
