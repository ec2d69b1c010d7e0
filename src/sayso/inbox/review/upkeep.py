"""What ingest and erasure do about the team's work. Call these with the session locked."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from sayso.inbox import bulk
from sayso.inbox.review.work import NO_WORK, Work
from sayso.inbox.schema import better_answers, comments, feedback, label_values, reviews
from sayso.ranges import Ranges
from sayso.storage.scrubbing import ask_for_scrub

# Not a join, so that it has no say in how the database finds a page.
WORK = select(reviews.c.work).where(reviews.c.feedback_id == feedback.c.id).scalar_subquery()
_TEXTS = (comments, better_answers)


def index_labels(connection: Connection, labelled: Iterable[tuple[str, int, Work]]) -> None:
    """For pieces of current feedback, each given by its id, its time and the work on it."""
    rows = [(key, name, time) for key, time, work in labelled for name in work.label_names]
    bulk.insert(connection, label_values, label_values.c.keys(), rows)


def unindex_labels(connection: Connection, feedback_ids: Sequence[str]) -> None:
    for ids in bulk.chunks(feedback_ids):
        connection.execute(label_values.delete().where(label_values.c.feedback_id.in_(ids)))


def erase(connection: Connection, session: int, seqs: Ranges, erased: Sequence[str]) -> list[str]:
    """Erase the work on the feedback `erased`, and all that was begun on a version in `seqs`.

    Returns the ids of the feedback that had such work.
    """
    held = select(*reviews.c["feedback_id", "first_seq"]).filter_by(session=session)
    named = set(erased)
    doomed = [key for key, seq in connection.execute(held) if key in named or seq in seqs]
    for ids in bulk.chunks(doomed):
        for table in (reviews, label_values, *_TEXTS):
            connection.execute(table.delete().where(table.c.feedback_id.in_(ids)))
        unworked = feedback.update().values(NO_WORK.indexed(0))
        connection.execute(unworked.where(feedback.c.id.in_(ids)))
        ask_for_scrub(connection)
    return doomed


def erase_texts(connection: Connection, session: int) -> list[str]:
    """Comments and better answers on feedback that stays may quote messages that are now erased.

    Returns the ids of the feedback that had any.
    """
    query = select(feedback.c.id, feedback.c.seq, reviews.c.work).where(
        reviews.c.session == session, reviews.c.feedback_id == feedback.c.id
    )
    changed = []
    for key, seq, text in connection.execute(query).all():
        work = Work.loads(text)
        for table in _TEXTS:
            connection.execute(table.delete().filter_by(feedback_id=key))
        if (bare := work.without_texts()) != work:
            connection.execute(reviews.update().filter_by(feedback_id=key), {"work": bare.dumps()})
            connection.execute(feedback.update().filter_by(id=key), bare.indexed(seq))
            changed.append(key)
    return changed
