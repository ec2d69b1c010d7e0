"""A team's inbox: a page under each filter as the inbox grows, and what the feed costs ingest."""

import json
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.inbox import Figures, fill, message, prose, rating, raw, served, wait_for_index
from benchmarks.workload import medians, seconds
from sayso.inbox import Filters, Inbox, changes
from sayso.inbox.ingest.records import DecodedLog
from sayso.log.model import REMARK
from sayso.otlp import wire
from tests.support.postgres import Postgres, find_programs

SIZES = (1_000, 100_000)
_RARE = 60  # which fills a page, so that both sizes show as much
_NAMED = ("category", "model", "app", "app_version", "own_id", "rater", "label", "meta.tenant")
_FILTERS = (
    *("", "mine=true", "assignee=bob", "unassigned=true", "unassigned=false"),
    *(f"{name}={value}" for name in _NAMED for value in ("rare", "usual")),
    *("state=open", "state=ignored", "state=resolved", "reviewed=true", "reviewed=false"),
    "changed_since_state=false",
    *("rating=positive", "rating=negative", "rating=remark"),
    *("since=2021-01-01", "until=2020-12-31", "session=s0", "search=rare", "search=usual"),
)
_PATHS = {"queue": "/?", "API": "/api/feedback?limit=50&"}
_NEW_INDEXES = (
    "feedback_rater",
    "feedback_assignee",
    "feedback_reviewed",
    "feedback_changed_since_state",
)


def _session(number: int) -> list[DecodedLog]:
    """Ten ratings. The rare values are the oldest, where a scan would come to them last."""
    name, is_rare = f"s{number}", number < _RARE // 10
    value = "rare" if is_rare else "usual"
    facts = {"model": value, "app": {"name": value, "version": value}}
    item = {"rating": "positive" if is_rare else "negative", "note": f"A {value} note."}
    item |= dict.fromkeys(("category", "rater", "ownId"), value)
    records = [raw(name, seq, *message(seq, "Hello.")) for seq in (0, *range(1, 20, 2))]
    given = [rating(name, 20 + n, 1 + 2 * n, **item) for n in range(10)]
    for record in given:
        record.attributes[wire.FACTS] = json.dumps(facts | {"metadata": {"tenant": value}})
    if is_rare:
        given += (raw(name, 30 + n, REMARK, {"text": "Slow."}) for n in range(10))
        given = [DecodedLog({}, one.attributes, one.body, 16 * 10**17) for one in given]
    return records + given


def prepare(database: str, ratings: int) -> float:
    """A team that has kept up. Returns the seconds that its change of nearly everything took."""
    with Inbox(database) as inbox:
        for start in range(0, ratings // 10, 100):
            fill(inbox, [one for n in range(start, start + 100) for one in _session(n)])
        wait_for_index(inbox, has_server=False)
        inbox.review_all(Filters(model="rare"), state="ignored", assignee="owner", labels=["rare"])
        usual = {"state": "resolved", "assignee": "bob", "labels": ["usual"]}
        took = seconds(partial(inbox.review_all, Filters(model="usual"), **usual))
        if not inbox._database.is_sqlite:  # as autovacuum does within a minute
            with inbox._database.write() as connection:
                connection.exec_driver_sql("ANALYZE")
    return took


def page_times(databases: list[str]) -> dict[tuple[str, str], list[float]]:
    """The real pages over HTTP. The two sizes take turns, so that both meet the same noise."""
    times = {}
    with served(databases[0]) as small, served(databases[1]) as large:
        for query in _FILTERS:
            shown = [len(c.get(_PATHS["API"] + query).json()["items"]) for c in (small, large)]
            assert shown[0] == shown[1] > 0, query
            for door, path in _PATHS.items():
                gets = (partial(client.get, path + query) for client in (small, large))
                times[door, query] = medians(11, *gets)
    return times


def pages(name: str, new_database: Callable[[], str]) -> Figures:
    databases = [new_database() for _ in SIZES]
    _, took = map(prepare, databases, SIZES)
    times = page_times(databases)
    figures = [(f"Resolving, assigning and labelling 100,000 ratings, {name}", f"{took:.1f} s", "")]
    for door in _PATHS:
        ratios = {query: many / few for (d, query), (few, many) in times.items() if d == door}
        searches = [query for query in ratios if query.startswith("search=")]
        worst = max(ratios.keys() - searches, key=ratios.__getitem__)
        shown = {f"the slowest of {len(ratios) - len(searches)} filters, `{worst}`": worst}
        for what, query in (shown | {f"`{query}`": query for query in searches}).items():
            few, many = times[door, query]
            label = f"A page of the {door} under {what}, 100,000 ratings against 1,000, {name}"
            measured = f"{many / few:.2f}× ({many * 1000:.1f} ms against {few * 1000:.1f} ms)"
            figures.append((label, measured, "at most 1.5×"))
    return figures


def _conversations(texts: list[str], count: int) -> list[DecodedLog]:
    records = []
    for number in range(count):
        name = uuid.uuid4().hex
        said = (texts[(4 * number + seq) % len(texts)] for seq in range(4))
        records += (raw(name, seq, *message(seq, text)) for seq, text in enumerate(said))
        records.append(rating(name, 4, 3, rater=uuid.uuid4().hex))
    return records


def ingest_cost(name: str, new_database: Callable[[], str]) -> Figures:
    """Against an inbox with no feed and none of the team's indexes.

    HTTP and protobuf are left out of both, which makes the feed's share look larger than it is.
    """
    figures, texts = [], prose(2000, 920)
    for sessions, rounds in ((1, 600), (200, 30)):
        with Inbox(new_database()) as whole, Inbox(new_database()) as bare:
            with bare._database.write() as connection:
                for index in _NEW_INDEXES:
                    connection.exec_driver_sql(f"DROP INDEX {index}")
            times: dict[Inbox, list[float]] = {whole: [], bare: []}
            for turn in range(rounds):
                records = _conversations(texts, sessions)
                for inbox in (whole, bare)[:: 1 if turn % 2 else -1]:
                    add = changes._add if inbox is whole else lambda *_: None
                    with patch.object(changes, "_add", add):
                        started = time.perf_counter()
                        fill(inbox, records)
                        times[inbox].append(time.perf_counter() - started)
            assert (bool(whole.changes().items), bare.changes().items) == (True, ())
        kept = statistics.median(b / w for w, b in zip(times[whole], times[bare], strict=True))
        each = "one rated session" if sessions == 1 else f"{sessions} rated sessions"
        what = f"Ingest's speed with the feed against without, {each} a request, {name}"
        figures.append((what, f"{kept:.2f}×", "at least 0.9×"))
    return figures


def run() -> Figures:
    with tempfile.TemporaryDirectory() as scratch:

        def new_file() -> str:
            return str(Path(scratch) / f"{uuid.uuid4().hex}.db")

        figures = pages("SQLite", new_file) + ingest_cost("SQLite", new_file)
    if find_programs():
        with Postgres(durable=True) as server:
            figures += pages("PostgreSQL", server.create_database)
            figures += ingest_cost("PostgreSQL", server.create_database)
    return figures
