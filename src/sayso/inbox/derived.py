"""Recompute what is derived from a session's rows. Call these with the session locked."""

from sqlalchemy import Connection, bindparam, func, select

from sayso.inbox.schema import events, feedback
from sayso.ranges import Ranges

_SHARES = select(feedback.c.shares).where(feedback.c.session == bindparam("session"))
_is_rated = (events.c.session == feedback.c.session) & (events.c.answer_id == feedback.c.message_id)
# Should a sender use one id twice, the first message has it, in whatever order they came.
_FIRST_ANSWER = {
    name: select(column).where(_is_rated).order_by(events.c.seq).limit(1).scalar_subquery()
    for name, column in (("message_seq", events.c.seq), ("model", events.c.model))
}
_LINK = (
    feedback.update()
    .where(
        feedback.c.session.in_(bindparam("sessions", expanding=True)),
        feedback.c.message_seq.is_distinct_from(_FIRST_ANSWER["message_seq"]),
    )
    .values(
        message_seq=_FIRST_ANSWER["message_seq"],
        model=func.coalesce(feedback.c.stated_model, _FIRST_ANSWER["model"]),
    )
)


def shared_ranges(connection: Connection, session: int) -> Ranges:
    """All that the session's current feedback shares."""
    return Ranges.union(map(Ranges.loads, connection.scalars(_SHARES, {"session": session})))


def link_to_answers(connection: Connection, sessions: list[int]) -> None:
    """Give each rating the seq and model of its message, which may come before or after it."""
    if sessions:
        connection.execute(_LINK, {"sessions": sessions})
