"""Store reviewers' changes. The session's lock puts them in turn with ingest and erasure."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, select

from sayso import clock
from sayso.errors import InvalidInput, TargetNotFound, VersionConflict
from sayso.inbox import bulk, changes
from sayso.inbox.model import Feedback
from sayso.inbox.reading import queue
from sayso.inbox.reading.filtering import Conditions, storable
from sayso.inbox.review import threads, upkeep
from sayso.inbox.review.request import Request
from sayso.inbox.review.work import Work
from sayso.inbox.schema import better_answers, comments, feedback, reviews, sessions
from sayso.log.values import to_json
from sayso.storage.database import Database
from sayso.storage.scrubbing import ask_for_scrub

BATCH = 500  # pieces of feedback to a transaction, so that no sender waits long
_HELD = select(*feedback.c["id", "session", "seq", "time", "kind"], upkeep.WORK.label("work"))
_TEXT_COLUMNS = ("feedback_id", "text", "author", "time")

_Edit = tuple[Any, Work, Work]  # a row of feedback, and the work on it before and after
_Batch = tuple[Sequence[str], Callable[[Connection, Any], bool]]  # ids, and a test once locked


def review(
    database: Database,
    feedback_id: str,
    request: Request,
    *,
    if_seq: int | None,
    if_better_answer_version: int | None,
    comments_seen: int | None,
) -> Feedback:
    with changes.writing(database) as connection:
        row = _locked(connection, feedback_id)
        said = threads.said_under(connection, request.idempotency_key, [row.id])
        if _is_retry(request, said.get(row.id)):
            return queue.feedback_of(row)
        _check_seq(row, if_seq)
        if request.better_answer and row.kind != "rating":
            raise InvalidInput("A remark is about no one answer, so it takes no better answer.")
        if comments_seen is not None and _is_repeat(connection, row.id, request, comments_seen):
            request = replace(request, comment=None)
        work = Work.loads(row.work)
        new = work.after(request, row.seq, clock.now())
        overwrites = new.better_answers != work.better_answers
        if overwrites and if_better_answer_version not in (None, work.better_answers):
            raise VersionConflict(queue.feedback_of(row))
        _save(connection, [(row, work, new)], request)
        return queue.feedback_of(queue.find(connection, row.id))


def _is_retry(request: Request, said_under_its_key: str | None) -> bool:
    """Then none of it is done again, since that could undo what a colleague has done since."""
    if said_under_its_key not in (None, request.comment):
        raise InvalidInput("That idempotency key was used for a different comment.")
    return said_under_its_key is not None


def _is_repeat(connection: Connection, feedback_id: str, request: Request, seen: int) -> bool:
    """The last comment counts too: after a lost reply, a reload may keep the text in its field."""
    thread = threads.comments_on(connection, feedback_id) if request.comment else ()
    recent = (*thread[seen:], *thread[-1:])
    return any((said.text, said.by) == (request.comment, request.by) for said in recent)


def triage(database: Database, feedback_id: str, request: Request, if_seq: int | None) -> Feedback:
    """The comment takes the place of those without a name, as when there could be only one."""
    with changes.writing(database) as connection:
        row = _locked(connection, feedback_id)
        _check_seq(row, if_seq)
        work = kept = Work.loads(row.work)
        if request.comment is not None and request.comment == work.comment:
            request = replace(request, comment=None)
        elif request.comment is not None:
            nameless = comments.delete().filter_by(feedback_id=row.id, author=None)
            if connection.execute(nameless).rowcount:
                ask_for_scrub(connection)
                left = threads.comments_on(connection, row.id)
                kept = replace(work, comment=left[-1].text if left else None, comments=len(left))
        new = kept.after(request, row.seq, clock.now())
        _save(connection, [(row, work, new)], request)
        return queue.feedback_of(queue.find(connection, row.id))


def review_ids(database: Database, given: Iterable[str], request: Request) -> int:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InvalidInput("Give a list of feedback ids, or Filters.")
    seqs: dict[str, int | None] = {
        _id(key): given[key] if isinstance(given, Mapping) else None for key in given
    }
    batches: Iterable[_Batch] = (
        (ids, lambda _, row: seqs[row.id] in (None, row.seq)) for ids in bulk.chunks(list(seqs))
    )
    return _review_batches(database, batches, request)


def review_matching(database: Database, conditions: Conditions, request: Request) -> int:
    return _review_batches(database, _matching(database, conditions), request)


def _id(given: object) -> str:
    if not isinstance(given, str):
        raise InvalidInput("A feedback id must be a string.")
    return storable(given)


def _matching(database: Database, conditions: Conditions) -> Iterator[_Batch]:
    """Newest first, so that what comes or is edited meanwhile is left for someone to read."""
    seen: dict[str, Any] = {}

    def still_matches(connection: Connection, row: Any) -> bool:
        """Another reviewer may have got there first."""
        if row.seq != seen[row.id].seq:
            return False
        again = select(feedback.c.id).where(feedback.c.id == row.id, *conditions.clauses)
        return row.work == seen[row.id].work or connection.scalar(again) is not None

    place = None
    while True:
        with database.read() as connection:
            rows = queue.rows_from(
                connection, conditions, place, older=True, limit=BATCH, columns=_HELD
            )
        seen = {row.id: row for row in rows}
        yield list(seen), still_matches
        if len(rows) < BATCH:
            return
        place = rows[-1].time, rows[-1].id


def _review_batches(database: Database, batches: Iterable[_Batch], request: Request) -> int:
    changed, refused, reason = 0, 0, None
    for ids, is_meant in batches:
        with changes.writing(database) as connection:
            locked = _lock(connection, ids)
            said = threads.said_under(connection, request.idempotency_key, ids)
            now, edits = clock.now(), []
            for row in connection.execute(_HELD.where(feedback.c.id.in_(ids))).all():
                if row.kind and row.session in locked and is_meant(connection, row):
                    work = Work.loads(row.work)
                    try:
                        if not _is_retry(request, said.get(row.id)):
                            edits.append((row, work, work.after(request, row.seq, now)))
                    except InvalidInput as error:
                        refused, reason = refused + 1, error
            changed += _save(connection, edits, request)
    if reason:
        raise InvalidInput(f"{reason} So {refused} stayed as they were, and {changed} changed.")
    return changed


def _lock(connection: Connection, feedback_ids: Sequence[str]) -> set[int]:
    """Returns their sessions. Feedback that arrives just after this may be in another."""
    theirs = select(feedback.c.session).where(feedback.c.id.in_(feedback_ids))
    lock = select(sessions.c.position).where(sessions.c.position.in_(theirs))
    return set(connection.scalars(lock.order_by(sessions.c.position).with_for_update()))


def _locked(connection: Connection, feedback_id: str) -> Any:
    row = queue.find(connection, feedback_id) if _lock(connection, [_id(feedback_id)]) else None
    if row is None:
        raise TargetNotFound(queue.GONE)
    return row


def _check_seq(row: Any, if_seq: int | None) -> None:
    if if_seq not in (None, row.seq):
        raise VersionConflict(queue.feedback_of(row))


def _save(connection: Connection, edits: Sequence[_Edit], request: Request) -> int:
    """Returns how many of them change anything."""
    if not (edits := [(row, old, new) for row, old, new in edits if new != old]):
        return 0
    first = [(r.id, r.session, r.seq, new.dumps()) for r, _, new in edits if r.work is None]
    bulk.insert(connection, reviews, reviews.c.keys(), first)
    if later := [(new.dumps(), row.id) for row, _, new in edits if row.work is not None]:
        bulk.update(connection, reviews, ("work", "feedback_id"), later)
    if moved := [
        (*new.indexed(row.seq).values(), row.id)
        for row, old, new in edits
        if new.indexed(row.seq) != old.indexed(row.seq)
    ]:
        bulk.update(connection, feedback, (*Work().indexed(0), "id"), moved)
    relabelled = [(row.id, row.time, new) for row, old, new in edits if new.labels != old.labels]
    upkeep.unindex_labels(connection, [key for key, *_ in relabelled])
    upkeep.index_labels(connection, relabelled)
    if request.comment:
        said = to_json(request.comment)[0], request.by, clock.now(), request.idempotency_key
        columns = (*_TEXT_COLUMNS, "idempotency_key")
        bulk.insert(connection, comments, columns, [(row.id, *said) for row, *_ in edits])
    answers = [
        (row.id, to_json(new.better_answer.value)[0], *new.better_answer[1:])
        for row, old, new in edits
        if new.better_answers != old.better_answers
    ]
    bulk.insert(connection, better_answers, _TEXT_COLUMNS, answers)
    for row, *_ in edits:
        changes.note(connection, "reviewed", row.session, row.id)
    return len(edits)
