"""The targets that a team has added, and how each one is doing."""

import builtins
import re
import secrets
from typing import Any, Literal, get_args

from sqlalchemy import Connection, Text, case, cast, func, literal, select

from sayso import clock
from sayso.errors import InvalidInput, InvalidSettings
from sayso.inbox import changes
from sayso.inbox.forward import addresses
from sayso.inbox.model import ForwardTarget, RemovedTarget, StuckSession, TargetKind
from sayso.inbox.schema import changes as feed
from sayso.inbox.schema import feedback, sessions
from sayso.inbox.schema import forward_items as items
from sayso.inbox.schema import forward_sessions as work
from sayso.inbox.schema import forward_targets as targets
from sayso.log.values import check_choice
from sayso.storage.database import Database

Start = Literal["beginning", "now"]
KINDS: tuple[TargetKind, ...] = get_args(TargetKind)
ONLY_TOLD = ("webhook", "slack")  # they get notices, and no conversation

_PROJECT = re.compile(r"[^\s/?#%.][^/?#%]{0,127}")
_STUCK_SHOWN = 10


class Targets:
    """`inbox.forwarding`. A running inbox picks up each change within a second."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        name: str,
        *,
        to: TargetKind,
        url: str | None = None,
        project: str | None = None,
        start: Start | None = None,
    ) -> ForwardTarget:
        """Tracing tools start from the beginning, and webhooks and Slack from now.

        Of a URL that may hold a credential, only the origin is stored.
        """
        variables = addresses.variables_of(name)
        kind = check_choice(to, KINDS, "A target's kind")
        start = start or ("now" if kind in ONLY_TOLD else "beginning")
        check_choice(start, get_args(Start), "The start")
        stored_url, is_secret = addresses.storable(kind, url, variables)
        row: dict[str, Any] = {"id": secrets.token_hex(16), "name": name, "variables": variables}
        row |= {"kind": kind, "url": stored_url, "has_secret_url": is_secret}
        row |= {"project": _project(kind, project), "added_at": clock.now()}
        insert = self._database.insert(targets).on_conflict_do_nothing().returning(targets.c.id)
        with self._database.write() as connection:
            # The place is read first, so that a later commit is in the feed if it is missed below.
            row["cursor"] = changes.page(connection, changes.LATEST, 1).next
            if connection.scalar(insert, row) is None:
                raise InvalidInput("A target with that name exists. Remove it, or choose another.")
            if start == "beginning":
                _queue_everything(connection, row["id"])
            else:
                _skip_everything(connection, row["id"], row["cursor"])
            return _status(connection, _find(connection, name))

    def list(self) -> builtins.list[ForwardTarget]:
        """Oldest first."""
        with self._database.read() as connection:
            rows = connection.execute(select(targets).order_by(*targets.c["added_at", "name"]))
            return [_status(connection, row) for row in rows.all()]

    def needs(self, name: str) -> str | None:
        """What this process's environment lacks to serve a target, if anything."""
        with self._database.read() as connection:
            row = _find(connection, name)
        try:
            addresses.access_to(row)
        except InvalidSettings as error:
            return str(error)
        return None

    def remove(self, name: str) -> RemovedTarget:
        """Stop forwarding. What the target has stays there, and later erasures do not reach it."""
        with self._database.write() as connection:
            row = _find(connection, name)
            waiting = _status(connection, row).waiting
            # This comes first, since it waits for the forwarder's write and bars its next one.
            connection.execute(targets.delete().filter_by(id=row.id))
            there = (items.c.target == row.id) & items.c.state.in_(("sent", "doubtful"))
            by_kind = select(items.c.kind, func.count()).where(there).group_by(items.c.kind)
            counts = {kind: count for kind, count in connection.execute(by_kind).all()}  # noqa: C416
            for table in (items, work):
                connection.execute(table.delete().filter_by(target=row.id))
        traces = counts.pop("trace", 0)
        return RemovedTarget(row.name, row.kind, traces, sum(counts.values()), waiting)


def _project(kind: str, given: str | None) -> str | None:
    if kind not in ("phoenix", "mlflow"):
        if given is not None:
            raise InvalidInput("Only phoenix and mlflow take a project.")
        return None
    if given is None:
        return "sayso"
    if not (isinstance(given, str) and given.isprintable() and _PROJECT.fullmatch(given)):
        raise InvalidInput("A project's name has 1 to 128 characters, and none of / ? # %.")
    return given.strip()


def _find(connection: Connection, name: str) -> Any:
    named = select(targets).filter_by(variables=addresses.variables_of(name))
    if (row := connection.execute(named).first()) is None:
        raise InvalidInput("No target has that name.")
    return row


def _queue_everything(connection: Connection, target: str) -> None:
    """Erased sessions too, which the same tool may have got while it was a target before."""
    was_erased = sessions.c.revoked_at.is_not(None) | (sessions.c.erased != "[]")
    was_erased |= sessions.c.erased_below > 0
    now = clock.now()
    sweep = func.max(case((was_erased, 1), else_=0)) == 1
    due = func.min(sessions.c.position)  # long past, and in order of arrival
    rows = select(literal(target), sessions.c.lifecycle_id, literal(now), due, sweep)
    columns = ("target", "lifecycle_id", "since", "due", "sweep")
    connection.execute(work.insert().from_select(columns, rows.group_by(sessions.c.lifecycle_id)))


def _skip_everything(connection: Connection, target: str, cursor: str) -> None:
    """Note today's feedback, so that it is not taken for new when its session changes."""
    version = cast(feedback.c.seq, Text)
    constants = map(literal, (target, "notice", "", "skipped"))
    is_new = feedback.c.id.in_(
        select(feed.c.feedback_id).where(_after(cursor), feed.c.feedback_id.is_not(None))
    )
    rows = (
        select(*constants, sessions.c.lifecycle_id, feedback.c.id, version)
        .join_from(feedback, sessions, feedback.c.session == sessions.c.position)
        .where(feedback.c.kind.is_not(None), ~is_new)
    )
    columns = ("target", "kind", "key", "state", "lifecycle_id", "id", "version")
    connection.execute(items.insert().from_select(columns, rows))


def _after(cursor: str) -> Any:
    return feed.c.position > int(cursor.partition("-")[0])


def _status(connection: Connection, row: Any) -> ForwardTarget:
    is_behind = (work.c.target == row.id) & work.c.since.is_not(None)
    lifecycle = func.coalesce(feed.c.lifecycle_id, sessions.c.lifecycle_id)
    unread = (
        select(lifecycle, feed.c.time)
        .outerjoin_from(feed, sessions, feed.c.session == sessions.c.position)
        .where(_after(row.cursor), feed.c.kind != "reviewed")
    )
    behind = select(*work.c["lifecycle_id", "since"]).where(is_behind).union_all(unread).subquery()
    totals = select(func.count(behind.c.lifecycle_id.distinct()), func.min(behind.c.since))
    waiting, oldest = connection.execute(totals).one()
    is_stuck = is_behind & work.c.error.is_not(None)
    stuck = connection.execute(select(func.count()).where(is_stuck)).scalar_one()
    first = select(*work.c["lifecycle_id", "error"]).where(is_stuck).order_by(work.c.since)
    shown = connection.execute(first.limit(_STUCK_SHOWN)).all() if stuck else []
    now = clock.now()
    # Nothing waits for a Slack that never answers, since each message is given up.
    is_failing = stuck or ((waiting or row.unconfirmed) and row.paused_until is not None)
    return ForwardTarget(
        name=row.name,
        kind=row.kind,
        url=row.url,
        has_secret_url=row.has_secret_url,
        project=row.project,
        state="unserved" if (row.held_until or 0) <= now else "failing" if is_failing else "ok",
        waiting=waiting,
        lag_seconds=max(now - (oldest or now), 0) / 1000,
        stuck=stuck,
        stuck_sessions=tuple(StuckSession(*one) for one in shown),
        unconfirmed=row.unconfirmed,
        last_error=row.error,
        last_error_at=row.error_at,
    )
