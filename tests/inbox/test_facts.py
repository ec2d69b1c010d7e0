"""An app's own ids, the facts that come with feedback, and an answer's sources."""

import csv
import io
import json
from datetime import date
from itertools import permutations
from pathlib import Path

import pytest
from sqlalchemy import select

from sayso import InvalidInput
from sayso.inbox import Filters, Tally, schema
from sayso.inbox.reading import filtering
from tests.inbox.sending import NOON, bare, exchange, facts, ingest, message, put, sourced

sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
SOURCES = [{"title": "Refunds", "uri": "kb://7", "text": "Thirty days.", "score": 0.5}]


def rated(session, time=NOON, rating="negative", **metadata):
    return put(0, 0, rating, session=session, time=time, extra=facts(metadata=metadata))


def sessions(inbox, **filters):
    return "".join(item.session_id for item in inbox.queue(Filters(**filters)).items)


def indexed(inbox):
    with inbox._database.read() as connection:
        return sorted(connection.scalars(select(schema.metadata_values.c.value)))


def test_facts_outrank_the_message_and_the_sender_in_any_order(inbox):
    stated = facts(model="then", app={"name": "shop", "version": "1.4"})
    for number, order in enumerate(permutations(range(3))):
        records = exchange(f"s{number}", model="other", extra=stated)
        for index in order:
            ingest(inbox, records[index])
    assert {(i.model, i.app, i.app_version) for i in inbox.feedback()} == {("then", "shop", "1.4")}
    assert {(s.app, s.app_version) for s in inbox.sessions()} == {("shop", "1.4")}

    ingest(inbox, *exchange("plain", model="other", extra=facts(usage={"n": 1})))
    ingest(inbox, *exchange("named", extra=facts(app={"name": "shop"})))
    [plain], [named] = (inbox.feedback(Filters(session=name)) for name in ("plain", "named"))
    assert (plain.model, plain.app, plain.app_version) == ("other", "app", "1")
    assert (named.app, named.app_version) == ("shop", None)


def test_a_filter_takes_each_key_and_the_apps_own_id(inbox, monkeypatch):
    ingest(
        inbox,
        rated("a", NOON, arm="A", k=4, cached=True),
        rated("b", NOON + 1, "positive", arm="B", k="4", heat=0.7),
        rated("c", NOON + 86_400_000, arm="B", k=8, cached=False),
        bare(0, "record", {"text": "Slow"}, session="d", extra=facts(metadata={"arm": "b"})),
        *exchange("e", ownId="msg_42"),
    )
    for few in (1, 1000):  # so that each kind of filter gets to lead
        monkeypatch.setattr(filtering, "_FEW", few)
        for filters, expected in [
            ({"metadata": {"arm": "B"}}, "cb"),
            ({"metadata": {"arm": "b", "k": ""}}, "d"),
            ({"metadata": {"k": 4}}, "ba"),
            ({"metadata": {"arm": "B", "k": "4"}}, "b"),
            ({"metadata": {"heat": 0.7}}, "b"),
            ({"metadata": {"cached": False}}, "c"),
            ({"metadata": {"cached": "true"}}, "a"),
            ({"metadata": {"arm": "B"}, "rating": "positive"}, "b"),
            ({"metadata": {"arm": "B"}, "until": date(2023, 11, 15)}, "b"),
            ({"metadata": {"arm": "A"}, "session": "b"}, ""),
            ({"metadata": {"\0": "\ud800"}}, ""),
            ({"own_id": "msg_42"}, "e"),
            ({"own_id": "msg_4"}, ""),
            ({"search": "msg_42"}, "e"),
        ]:
            assert sessions(inbox, **filters) == expected, filters
    for bad in ("arm=B", {"arm": ["B"]}, {1: "B"}, {str(n): n for n in range(33)}):
        with pytest.raises(InvalidInput, match="metadata"):
            sessions(inbox, metadata=bad)


def test_pages_and_neighbours_keep_to_a_metadata_filter(inbox):
    ingest(inbox, *(rated(str(n), NOON + n // 4, arm="AB"[n % 2]) for n in range(10)))
    filters = Filters(metadata={"arm": "B"})
    expected = [item for item in inbox.queue().items if int(item.session_id) % 2]
    first = inbox.queue(filters, limit=2)
    second = inbox.queue(filters, after=first.older, limit=2)
    assert [*first.items, *second.items] == expected[:4]
    assert inbox.queue(filters, before=second.newer, limit=2).items == first.items
    assert inbox.neighbours(expected[2], filters) == (expected[1], expected[3])
    assert list(inbox.feedback(filters)) == expected[::-1]


def test_the_overview_groups_by_any_key(inbox):
    ingest(
        inbox,
        *(rated(f"a{n}", rating="positive", arm="A", plan="pro") for n in range(3)),
        rated("b", arm="B", plan="pro"),
        rated("c", arm="B"),
        rated("d", arm=""),
    )
    groups = inbox.overview(group_by="arm").by_metadata
    assert groups == (Tally("A", 3, 0, 0), Tally("B", 0, 2, 0), Tally(None, 0, 1, 0))
    narrowed = inbox.overview(Filters(metadata={"plan": "pro"}), group_by="arm")
    assert narrowed.by_metadata == (Tally("A", 3, 0, 0), Tally("B", 0, 1, 0))
    assert narrowed.total == Tally(None, 3, 1, 0)
    assert inbox.metadata_choices() == {"arm": ("A", "B"), "plan": ("pro",)}


@pytest.mark.parametrize(
    ("negative", "ratings", "expected"),
    [  # Newcombe, "Two-sided confidence intervals for the single proportion" (1998), method 3
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_intervals_match_published_ones(negative, ratings, expected):
    interval = Tally(None, ratings - negative, negative, 5).negative_interval
    assert interval == pytest.approx(expected, abs=5e-5)
    assert Tally(None, 0, 0, 5).negative_interval is None


@sqlite_only
def test_made_up_keys_and_values_do_not_grow_the_menus(inbox):
    ingest(inbox, *(rated(f"s{n}", id=n, **{f"k{n}": 1}) for n in range(100)))
    choices = inbox.metadata_choices()
    assert (len(choices), len(choices["id"])) == (32, 20)
    assert len(inbox.overview(group_by="id").by_metadata) == 50
    assert "k99" not in choices
    assert sessions(inbox, metadata={"k99": 1}) == "s99"


def test_bad_facts_cost_only_themselves(inbox):
    wide = "".join(chr(0x20000 + n * 7919 % 40_000) for n in range(600))  # hard to compress
    cases = [
        *((given, {}) for given in (7, "", "{", "[]", "null", "[" * 5000, '{"metadata": NaN}')),
        ('{"metadata": [1], "usage": "x", "app": 3, "model": {}}', {}),
        ('{"metadata": {"a": 1e999, "b": null, "c": {}, "": 1, "d": 2}}', {"d": 2}),
        ('{"metadata": {"a\\u0000": "\\ud800\\u0000"}}', {"a\ufffd": "\ufffd\ufffd"}),
        ('{"usage": {"n": "[REDACTED:phone]", "b": true}, "metadata": {"a": ""}}', {"a": ""}),
        (json.dumps({"metadata": {"a": 10**80, "k" * 129: 1}}), {}),
        (json.dumps({"metadata": {"a": "x" * 300_000}}), {}),
        (json.dumps({"metadata": {wide[:128]: wide}}), {wide[:128]: wide[:512]}),
        (json.dumps({"metadata": dict.fromkeys(wide, 1)}), dict.fromkeys(wide[:32], 1)),
    ]
    for number, (given, expected) in enumerate(cases):
        ingest(inbox, *exchange(str(number), extra={"sayso.facts": given}, ownId=[5]))
        [item] = inbox.feedback(Filters(session=str(number), metadata=expected))
        assert (item.metadata, item.usage, item.own_id, item.app) == (expected, {}, None, "app")
    assert sessions(inbox, metadata={wide[:128]: wide}) == "13"


@pytest.mark.parametrize("how", ["edit", "withdrawal", "revocation", "erasure"])
def test_facts_go_with_their_feedback(inbox, database, how):
    stated = facts(metadata={"tenant": "walrus"}, usage={"tusks": 2}, model="narwhal")
    ingest(inbox, *exchange("s", extra=stated, ownId="m42"), rated("kept", tenant="seal"))
    assert indexed(inbox) == ["seal", "walrus"]
    if how == "erasure":
        inbox.erase("s")
    else:
        withdrawal = bare(3, "message-delete", {"messageId": "m1"})
        ends = {"edit": put(3, 1), "withdrawal": withdrawal, "revocation": bare(3, "revoke", {})}
        ingest(inbox, ends[how])
        inbox._scrubber.scrub()
    ingest(inbox, *exchange("s", extra=stated, ownId="m42"))  # a late retry
    assert indexed(inbox) == ["seal"]
    assert sessions(inbox, own_id="m42") == sessions(inbox, search="m42") == ""
    if inbox._database.is_sqlite:
        held = b"".join(map(Path.read_bytes, Path(database).parent.glob("*.db*")))
        words = [word for word in (b"seal", b"walrus", b"tusks", b"narwhal") if word in held]
        assert words == [b"seal"]


@sqlite_only
def test_sources_are_searched_until_they_are_erased(inbox):
    ingest(inbox, sourced(0, SOURCES), sourced(2, ["Loose passage"]), put(3, 2, shares=[2, 3]))
    assert (sessions(inbox, search="refunds thirty"), sessions(inbox, search="title")) == ("s", "")
    ingest(inbox, bare(1, "revoke", {}))
    assert (sessions(inbox, search="thirty"), sessions(inbox, search="loose")) == ("", "s")


@sqlite_only
def test_exports_and_commands_have_them(inbox, database, cli):
    stated = {"metadata": {"arm": "=B", "k": 4}, "usage": {"input_tokens": 812}}
    release = {"name": "shop", "version": "1.4"}
    rating = put(2, 1, ownId="m42", extra=facts(**stated, model="m7", app=release))
    ingest(inbox, message(0, "user", "Q"), sourced(1, SOURCES), rating, *exchange("old"))
    rows = {
        r["sessionId"]: r for r in map(json.loads, b"".join(inbox.export("jsonl")).splitlines())
    }
    expected = stated | {"ownId": "m42", "sources": SOURCES}
    assert {key: rows["s"][key] for key in expected} == expected
    assert [rows["old"][key] for key in expected] == [None] * 4

    export = ("inbox", "export", "--database", database, "--format=csv", "--own-id=m42")
    written = cli(*export, "--metadata", "arm==B", "--metadata", "k = 4").stdout
    [row] = csv.DictReader(io.StringIO(written))
    assert {key: json.loads(row[key]) for key in stated} == stated
    assert row["ownId"] == "m42"
    assert "KEY=VALUE" in cli(*export, "--metadata", "arm", status=2).stderr
    shown = cli("inbox", "show", "s", "--database", database).stdout
    for text in ("app's id: m42", "arm==B, k=4", "input_tokens=812", "title=Refunds, uri=kb://7"):
        assert text in shown
    assert "  model: m7\n  app: shop 1.4\n" in shown
