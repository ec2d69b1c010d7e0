"""Whom feedback can be assigned to: a reviewer or the owner, or any name until there are some."""

from sqlalchemy import Connection, select

from sayso.errors import InvalidInput
from sayso.inbox.metadata import label
from sayso.inbox.review.request import tidy
from sayso.inbox.reviewers import OWNER, folded
from sayso.inbox.schema import feedback, reviewers

_NAMES = select(reviewers.c.name).order_by(reviewers.c.folded_name)
_NAMED_IN_ERROR = 20


def spelled(connection: Connection, name: str) -> str:
    """As the reviewer of that name spells it, in whatever letter case it was given."""
    return _match(name, _names(connection)) or tidy(name)


def checked(connection: Connection, name: str, feedback_id: str | None) -> str:
    """Someone who has left may stay the assignee of that feedback, but gets nothing new."""
    names = _names(connection)
    if found := _match(name, names):
        return found
    held = select(feedback.c.assignee).filter_by(id=label(feedback_id))
    if not names or (feedback_id and connection.scalar(held) == name):
        return name
    more = " and more" if len(names) > _NAMED_IN_ERROR else ""
    known = ", ".join([OWNER.name, *names[:_NAMED_IN_ERROR]])
    raise InvalidInput(f"No reviewer has that name. Assign it to one of: {known}{more}.")


def _names(connection: Connection) -> list[str]:
    return [tidy(name) for name in connection.scalars(_NAMES)]


def _match(name: str, names: list[str]) -> str | None:
    wanted = folded(tidy(name))
    return next((one for one in (OWNER.name, *names) if folded(one) == wanted), None)
