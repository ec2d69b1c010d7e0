"""The team's work outlasts the sender's changes, and goes with the conversation."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from sayso import InvalidInput, TargetNotFound, VersionConflict, clock
from sayso.inbox import BetterAnswer, Comment, Filters, Inbox, Label
from sayso.inbox.review import saving
from tests.inbox.sending import NOON, bare, exchange, facts, ingest, message, put
from tests.release.test_stored_databases import restore
from tests.support.chat import sql, sqlite_bytes

TABLES = ("reviews", "comments", "better_answers", "label_values")
sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def ids(inbox):
    return {item.session_id: item.id for item in inbox.feedback()}


def found(inbox, **filters):
    return "".join(sorted(item.session_id for item in inbox.queue(Filters(**filters)).items))


def work_on(inbox, feedback_id, word):
    inbox.review(feedback_id, by="ann", better_answer=f"{word}first", comment=f"{word}comment")
    texts = {"labels": [f"{word}label"], "better_answer": f"{word}second"}
    return inbox.review(feedback_id, by="bob", state="resolved", assignee="ann", **texts)


def test_a_change_touches_what_it_names_and_says_who_and_when(inbox, monkeypatch):
    ingest(inbox, *exchange("s"))
    key = ids(inbox)["s"]
    monkeypatch.setattr(clock, "now", lambda: 1)
    first = {"labels": ["tone", " wrong\tfact "], "better_answer": " Canberra\0\n"}
    inbox.review(key, by="ann", state="resolved", assignee="bob", comment="One\0", **first)
    monkeypatch.setattr(clock, "now", lambda: 2)
    second = {"add_labels": ["天气", "wrong fact"], "remove_labels": ["tone", "absent"]}
    item = inbox.review(key, by="bob", state="resolved", comment="Two", **second)

    assert item == inbox.get(key)
    assert (item.state, item.state_by, item.state_at) == ("resolved", "ann", 1)
    assert (item.assignee, item.assignee_by, item.assignee_at) == ("bob", "ann", 1)
    assert item.labelled == (Label("wrong fact", "ann", 1), Label("天气", "bob", 2))
    assert (item.better_answer, item.better_answer_by) == (" Canberra\0\n", "ann")
    assert inbox.comments(key) == (Comment("One\0", "ann", 1), Comment("Two", "bob", 2))
    assert (item.comment, item.comment_count) == ("Two", 2)

    item = inbox.review(key, state="open", assignee="", labels=[], better_answer=" ", comment=" ")
    assert (item.assignee, item.labels, item.better_answer) == (None, (), None)
    assert (item.reviewed, item.comment_count, found(inbox, label="天气")) == (False, 2, "")


def test_reviewers_at_once_lose_nothing(inbox, database):
    ingest(inbox, *exchange("s"))
    key, names = ids(inbox)["s"], ["ann", "bob", "cat", "dan"]
    together = threading.Barrier(len(names))

    def work(name):
        with Inbox(database) as own:
            together.wait(60)
            try:
                own.review(key, by=name, better_answer=name, if_better_answer_version=0)
                has_won = True
            except VersionConflict as conflict:
                has_won = conflict.current.better_answer is None
            for n in range(3):
                own.review(key, by=name, add_labels=[f"{name}{n}"], comment=f"{name}{n}")
        return has_won

    with ThreadPoolExecutor(len(names)) as pool:
        [winner] = [name for name, won in zip(names, pool.map(work, names), strict=True) if won]
    item, said = inbox.get(key), sorted(f"{name}{n}" for name in names for n in range(3))
    assert sorted(item.labels) == sorted(one.text for one in inbox.comments(key)) == said
    assert (item.better_answer, item.better_answer_version, item.comment_count) == (winner, 1, 12)


@sqlite_only
def test_an_overwritten_answer_is_kept_and_a_conflict_saves_nothing(inbox, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: NOON + 9)
    ingest(inbox, *exchange("s"))
    key = ids(inbox)["s"]
    seen = inbox.review(key, by="ann", better_answer="A")
    with pytest.raises(VersionConflict):
        inbox.review(key, better_answer="", comment="Lost?", if_better_answer_version=0)
    assert inbox.review(key, better_answer="A", if_better_answer_version=0) == seen
    inbox.review(key, by="bob", better_answer="B")
    inbox.review(key, by="cat", better_answer="", if_better_answer_version=2)
    versions = [("A", "ann"), ("B", "bob"), (None, "cat")]
    assert inbox.better_answers(key) == tuple(BetterAnswer(*one, NOON + 9) for one in versions)


def test_the_work_outlasts_an_edit_and_a_withdrawal(inbox):
    ingest(inbox, *exchange("s"), *exchange("t", time=NOON + 3))
    key, other = ids(inbox).values()
    inbox.review(other, labels=["xlabel"])
    before = work_on(inbox, key, "x")

    def check():
        item = inbox.get(key)
        assert (item.state, item.state_by, item.state_at) == ("resolved", "bob", before.state_at)
        assert (item.changed_since_state, found(inbox, changed_since_state=True)) == (True, "s")
        assert inbox.overview().changed_since_state == 1
        assert (item.labelled, item.assignee) == (before.labelled, "ann")
        assert (item.better_answer, len(inbox.comments(key))) == ("xsecond", 1)
        assert found(inbox, assignee="ann", reviewed=True, state="resolved") == "s"
        assert [one.id for one in inbox.queue(Filters(label="xlabel")).items] == [key, other]

    ingest(inbox, put(4, 1, note="Still wrong."))
    check()
    ingest(inbox, bare(5, "message-delete", {"messageId": "m1"}))
    assert (found(inbox, label="xlabel"), found(inbox, assignee="ann")) == ("t", "")
    assert inbox.overview().changed_since_state == 0
    with pytest.raises(TargetNotFound):
        inbox.comments(key)
    ingest(inbox, put(6, 1, "positive"))
    check()
    assert inbox.review(key, comment="No state.").changed_since_state
    item = inbox.review(key, by="cat", state="resolved")
    assert (item.state_by, item.changed_since_state) == ("cat", False)
    assert found(inbox, changed_since_state=False) == "st"

    inbox.review(key, state="open")
    ingest(inbox, put(7, 1, note="It will be read anyway."))
    assert (inbox.get(key).changed_since_state, found(inbox, changed_since_state=True)) == (
        False,
        "",
    )


def test_each_erasure_takes_the_work_and_does_so_again_after_a_restore(inbox, database, tmp_path):
    names = ("kept", "revoked", "erased", "pruned", "rater", "withdrawn", "again", "late")
    for name in names:
        ingest(inbox, *exchange(name, rater="eve"))
    for name, key in ids(inbox).items():
        work_on(inbox, key, f"{'walrus' if name == 'kept' else 'secret'}{name}")
    ingest(
        inbox, bare(3, "message-delete", {"messageId": "m1", "rater": "eve"}, session="withdrawn")
    )
    # In these two, a new rating of the same answer overtakes the erasure.
    for name in ("again", "late"):
        ingest(inbox, put(5, 1, session=name, rater="eve", shares=[5, 5]))
    is_sqlite, backup = "://" not in database, tmp_path / "backup.db"
    if is_sqlite:
        sql(database, f"VACUUM INTO '{backup}'")
        assert b"secretlatefirst" in sqlite_bytes(backup)

    for name in ("revoked", "late"):
        ingest(inbox, bare(3, "revoke", {}, session=name, time=NOON + 3))
    for name in ("rater", "withdrawn", "again"):
        ingest(inbox, bare(4, "erase-rater", {"rater": "eve"}, session=name, time=NOON + 4))
    sql(database, "UPDATE sessions SET received_at = 1 WHERE session_id = 'pruned'")
    inbox.prune(older_than=timedelta(days=1))
    inbox.erase("erased")

    def check(opened, place):
        rows = str([sql(place, f"SELECT * FROM {table}") for table in TABLES])
        assert (rows.count("walrus"), "secret" in rows) == (7, False)
        unworked = {"unassigned": True, "reviewed": False, "changed_since_state": False}
        assert found(opened, state="open", **unworked) == "againlate"
        if is_sqlite:
            assert not re.search(f"secret({'|'.join(names)})".encode(), sqlite_bytes(place))

    check(inbox, database)
    if is_sqlite:
        with Inbox(backup) as restored:
            check(restored, str(backup))


def test_erasing_part_of_a_conversation_takes_the_texts_that_may_quote_it(inbox):
    ingest(inbox, *exchange("s"), message(4, "assistant", "Later."), put(5, 4, shares=[3, 5]))
    key = inbox.queue().items[0].id
    work_on(inbox, key, "x")
    ingest(inbox, bare(3, "revoke", {}, time=NOON))
    [item] = inbox.feedback()
    assert (item.id, item.state, item.labels, item.assignee) == (
        key,
        "resolved",
        ("xlabel",),
        "ann",
    )
    assert (item.comment, item.better_answer) == (None, None)
    assert inbox.comments(key) == inbox.better_answers(key) == ()


def test_filters_and_the_overview_find_the_work(inbox):
    for name in "abcd":
        ingest(inbox, *exchange(name, rater=name * 2, extra=facts(metadata={"arm": name < "c"})))
    a, b, c, _ = (ids(inbox)[name] for name in "abcd")
    inbox.review(a, labels=["tone", "café"], assignee="ann", state="ignored")
    inbox.review(b, labels=["tone"], assignee="bob")
    inbox.review(c, labels=["tone"], better_answer="Better.")
    assert (found(inbox, label="tone"), found(inbox, label=" cafe\u0301")) == ("abc", "a")
    assert (found(inbox, unassigned=True), found(inbox, unassigned=False)) == ("cd", "ab")
    assert (found(inbox, reviewed=True), found(inbox, reviewed=False)) == ("ac", "bd")
    assert (found(inbox, rater="dd"), found(inbox, label="tone", assignee="bob")) == ("d", "b")
    assert found(inbox, label="tone", metadata={"arm": True}, state="open") == "b"
    assert found(inbox, label="café", metadata={"arm": True}) == "a"
    assert found(inbox, label="\0\ud800", assignee="\0", rater="\0") == ""
    choices = inbox.choices()
    assert (choices["label"], choices["assignee"]) == (("café", "tone"), ("ann", "bob"))
    for filters, counts in ((Filters(), [3, 1]), (Filters(label="café"), [1, 1])):
        by_label = {one.label: one.negative for one in inbox.overview(filters).by_label}
        assert by_label == dict(zip(("tone", "café"), counts, strict=True))


def test_a_bulk_change_reaches_all_that_matches_and_nothing_unseen(inbox, monkeypatch):
    monkeypatch.setattr(saving, "BATCH", 2)
    ingest(inbox, *(record for name in "abcde" for record in exchange(name)))
    keys = ids(inbox)
    assert inbox.review_all([*keys.values(), keys["a"], "gone\0"], add_labels=["new"]) == 5
    assert inbox.review_all(keys.values(), add_labels=["new"]) == 0
    ingest(inbox, put(3, 1, session="a", note="Edited."))
    assert inbox.review_all({keys["a"]: 2, keys["b"]: 2}, state="ignored") == 1

    save = saving._save

    def save_as_more_arrives(*arguments):
        monkeypatch.setattr(saving, "_save", save)
        arriving.start()
        return save(*arguments)

    arriving = threading.Thread(target=ingest, args=(inbox, *exchange("f", time=NOON + 99)))
    monkeypatch.setattr(saving, "_save", save_as_more_arrives)
    assert inbox.review_all(Filters(state="open"), by="ann", state="resolved", comment="All.") == 4
    arriving.join()
    assert (found(inbox, state="resolved"), found(inbox, state="open")) == ("acde", "f")
    assert [one.by for one in inbox.comments(keys["e"])] == ["ann"]

    inbox.review(keys["c"], labels=map(str, range(32)))
    with pytest.raises(InvalidInput, match=r"32 labels\. So 1 stayed as they were, and 5 changed"):
        inbox.review_all(Filters(), add_labels=["more"])
    assert inbox.review_all(Filters(label="more"), remove_labels=["more"]) == 5


@sqlite_only
def test_a_bad_change_is_refused_whole(inbox):
    ingest(inbox, *exchange("s"), bare(3, "record", {"text": "Slow."}, time=NOON + 3))
    rating, remark = before = list(inbox.feedback())
    for bad in (
        {"state": "done"},
        {"labels": "tone"},
        {"labels": [" "]},
        {"labels": ["\u200b"]},
        {"labels": ["x" * 65]},
        {"labels": ["a\0"]},
        {"labels": [1]},
        {"labels": map(str, range(32)), "add_labels": ["more"]},
        {"add_labels": ["a"], "remove_labels": ["a"]},
        {"assignee": "\ud800"},
        {"by": 7},
        {"idempotency_key": ""},
        {"comment": "é" * 4097},
        {"better_answer": "x" * (64 * 1024 + 1)},
    ):
        with pytest.raises(InvalidInput):
            inbox.review(rating.id, **{"state": "resolved", "comment": "Lost?"} | bad)
    with pytest.raises(InvalidInput, match="remark"):
        inbox.review(remark.id, better_answer="Faster.")
    with pytest.raises(InvalidInput):
        inbox.review_all(rating.id, state="resolved")
    for blank in (Filters(label=""), Filters(search=" "), Filters(metadata={"arm": ""})):
        with pytest.raises(InvalidInput, match="blank"):
            inbox.review_all(blank, state="resolved")
    assert list(inbox.feedback()) == before
    inbox.review(rating.id, comment="é" * 4096, better_answer="x" * 64 * 1024, labels=["x" * 64])


@sqlite_only
def test_an_assignee_must_be_a_reviewer_once_there_are_any(inbox):
    ingest(inbox, *exchange("s"), *exchange("t"))
    key, other = ids(inbox)["s"], ids(inbox)["t"]
    inbox.review(key, assignee="left")
    inbox.reviewers.add("Ann")
    assert inbox.review(key, assignee="left", comment="As a form sends it.").assignee == "left"
    for name in ("Anne", "left"):
        with pytest.raises(InvalidInput, match="one of: owner, Ann"):
            inbox.review(other, assignee=name)
    with pytest.raises(InvalidInput):
        inbox.review_all(Filters(), assignee="Anne")
    assert inbox.review(other, assignee="ann").assignee == "Ann"
    assert found(inbox, assignee="ANN") == "t"


@sqlite_only
def test_triage_replaces_its_own_comment_and_nobody_elses(inbox):
    ingest(inbox, *exchange("s"))
    key = ids(inbox)["s"]
    inbox.triage(key, "open", comment="First.")
    inbox.review(key, by="ann", comment="Mine.")
    assert inbox.triage(key, "open", comment="Mine.").comment_count == 2  # read, and sent back
    assert inbox.triage(key, "open", comment="Second.").comment == "Second."
    assert [one.text for one in inbox.comments(key)] == ["Mine.", "Second."]
    assert inbox.triage(key, "open", comment="").comment == "Mine."


def test_the_last_releases_states_and_comments_are_migrated_and_in_the_feed(database):
    restore(database, "inbox_0005")
    with Inbox(database) as inbox:
        [item] = inbox.feedback(Filters(state="resolved", reviewed=True, unassigned=True))
        assert inbox.comments(item.id) == (Comment("fixed", None, None),)
        page = inbox.changes()
        assert [(one.kind, one.feedback_id) for one in page.items] == [
            ("arrived", one.id) for one in inbox.feedback()
        ]
        assert inbox.review(item.id, by="ann", comment="Yes.").comment_count == 2
        assert [one.kind for one in inbox.changes(page.next).items] == ["reviewed"]
        assert not inbox.get(item.id).changed_since_state
        inbox.erase(item)
    assert [sql(database, f"SELECT * FROM {table}") for table in TABLES] == [[]] * len(TABLES)


def test_a_bulk_change_passes_over_what_stopped_matching_before_its_turn(inbox, monkeypatch):
    ingest(inbox, *(record for name in "abcd" for record in exchange(name)))
    keys, read = ids(inbox), saving._matching

    def read_then_be_overtaken(*arguments):
        [batch] = read(*arguments)
        inbox.review(keys["a"], assignee="bob")
        inbox.review(keys["b"], comment="Still nobody's.")
        ingest(inbox, put(3, 1, session="c", note="Edited."))
        yield batch

    monkeypatch.setattr(saving, "_matching", read_then_be_overtaken)
    assert inbox.review_all(Filters(unassigned=True), assignee="ann") == 2
    assert (found(inbox, assignee="ann"), found(inbox, assignee="bob")) == ("bd", "a")
