"""Tying an imported fork to its parent, whichever of them is imported first."""

from sqlalchemy import Connection, bindparam, select

from sayso.consent.inheritance import inherit_imported
from sayso.log.catalog import Header
from sayso.log.store import Log
from sayso.storage.schema.log import imports, sessions

_AWAITED = "awaited:"  # and the parent's id: a fork's `ancestor` until that parent is imported

_PARENT = (
    select(sessions.c.lifecycle_id)
    .join(imports, imports.c.lifecycle_id == sessions.c.lifecycle_id)
    .where(sessions.c.id == bindparam("key"))
)
_FORKS = select(*sessions.c["lifecycle_id", "seed_length"]).where(
    sessions.c.ancestor == bindparam("key")
)
_this = sessions.c.lifecycle_id == bindparam("key")
_ANCESTOR = select(sessions.c.ancestor).where(_this)
_LINK = sessions.update().where(_this)


def join_family(connection: Connection, session: Header) -> None:
    """Link a new session both ways. As with any fork, what was revoked or cleared stays home."""
    _adopt_forks(connection, session)
    if not (session.parent_id and session.seed_length):
        return
    parent = connection.execute(_PARENT, {"key": session.parent_id}).first()
    if parent and _descends_from(connection, parent.lifecycle_id, session.lifecycle_id):
        return  # files can name each other as parent
    ancestor = parent.lifecycle_id if parent else _AWAITED + session.parent_id
    connection.execute(_LINK, {"key": session.lifecycle_id, "ancestor": ancestor})
    heirs = [(parent.lifecycle_id, session.lifecycle_id, session.seed_length)] if parent else []
    while heirs:
        elder, heir, seed_length = heirs.pop()
        inherit_imported(Log.read(connection, elder), Log.lock(connection, heir), seed_length)
        heirs += (
            (heir, fork, length) for fork, length in connection.execute(_FORKS, {"key": heir})
        )


def _adopt_forks(connection: Connection, parent: Header) -> None:
    for fork in connection.scalars(_FORKS, {"key": _AWAITED + parent.id}).all():
        connection.execute(_LINK, {"key": fork, "ancestor": parent.lifecycle_id})


def _descends_from(connection: Connection, lifecycle_id: str, elder: str) -> bool:
    current: str | None = lifecycle_id
    while current not in (elder, None):
        current = connection.scalar(_ANCESTOR, {"key": current})
    return current == elder
