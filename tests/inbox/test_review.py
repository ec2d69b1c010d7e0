"""The queries behind the review pages."""

from datetime import date

import pytest

from sayso import InvalidInput, TargetNotFound, VersionConflict
from sayso.inbox import Filters, Gap, Tally, search
from tests.inbox.sending import NOON, bare, exchange, ingest, message, put, record

DAY = 86_400_000


def sessions(inbox, **filters):
    return "".join(item.session_id for item in inbox.queue(Filters(**filters)).items)


@pytest.fixture
def mixed(send):
    send(
        *exchange("a", model="big", rating="positive", time=NOON),
        *exchange("b", model="big", category="other", time=NOON + DAY),
    )
    send(
        *exchange("c", model="small", category="other", time=NOON + DAY + 1),
        bare(0, "record", {"text": "Slow."}, session="d", time=NOON + 3 * DAY),
        resource={"service.version": "2"},
    )


def test_the_queue_is_newest_first_and_filters_combine(inbox, mixed):
    assert sessions(inbox) == "dcba"
    assert sessions(inbox, rating="negative") == "cb"
    assert sessions(inbox, rating="remark") == "d"
    assert sessions(inbox, category="other", model="big") == "b"
    assert sessions(inbox, app="app", app_version="2") == "dc"
    assert sessions(inbox, since=date(2023, 11, 16), until=date(2023, 11, 16)) == "cb"
    assert sessions(inbox, since=date.min, until=date.max, session="life-a") == "a"
    assert sessions(inbox, model="\0\ud800") == ""
    assert set(inbox.queue().excerpts.values()) == {"Because."}
    assert inbox.choices() == {
        "category": ("other",),
        "model": ("big", "small"),
        "app": ("app",),
        "app_version": ("1", "2"),
        "assignee": (),
        "label": (),
    }
    with pytest.raises(InvalidInput, match="positive, negative, remark"):
        sessions(inbox, rating="good")


def test_pages_and_neighbours_pass_over_nothing_even_when_times_tie(send, inbox):
    send(*(one for number in range(7) for one in exchange(f"s{number}")))
    everything = inbox.queue().items
    first = inbox.queue(limit=3)
    second = inbox.queue(limit=3, after=first.older)
    third = inbox.queue(limit=3, after=second.older)
    assert first.items + second.items + third.items == everything
    assert (first.newer, third.older) == (None, None)
    assert inbox.queue(limit=3, before=third.newer) == second
    assert inbox.queue(limit=3, before=second.newer) == first
    assert inbox.neighbours(everything[0]) == (None, everything[1])

    inbox.triage(everything[2].id, "ignored")
    resolved = inbox.triage(everything[3].id, "resolved")
    assert inbox.neighbours(resolved, Filters(state="open")) == (everything[1], everything[4])
    with pytest.raises(InvalidInput):
        inbox.queue(after="nonsense")


def test_search_finds_words_in_notes_messages_and_tools(send, inbox):
    call = {"type": "tool_call", "name": "get_weather", "arguments": {"zip": 75001, "at": "Louvre"}}
    picture = {"type": "blob", "content": "pixels"}
    send(
        *exchange("a", "The Café in ZÜRICH—closed?", note="Refund, please."),
        *exchange("b", "我想知道北京今天的天气，用Python写", note="答案错了", correction="猫"),
        record(0, "assistant/message", {"id": "m0", "parts": [call, picture]}, session="c"),
        put(1, 0, session="c", time=NOON),
        *exchange("d", "Привет नमस्ते 안녕하세요 ありがとう", note="line\nbreak"),
    )
    for words, expected in {
        **dict.fromkeys(["refund", "cafe zurich", "ZÜRICH refund", "closed", "ref*"], "a"),
        **dict.fromkeys(
            ["北京", "京", "写", "今天的天气", "错", "猫", "python", "ＰＹＴＨＯＮ 天气"], "b"
        ),
        **dict.fromkeys(["get_weather", "louvre", "75001"], "c"),
        **dict.fromkeys(["привет", "नमस्ते", "안녕", "りがと", "break"], "d"),
        **dict.fromkeys(["ref", "京北", "上海", "refund 北京", "pixels", "content", "*", '"'], ""),
        **dict.fromkeys(["refund OR louvre", "words:x NEAR(", "a' | 'b", "\0\\", "\ud800"], ""),
    }.items():
        assert sessions(inbox, search=words) == expected, words
    with pytest.raises(InvalidInput, match="at most"):
        sessions(inbox, search=" ".join(map(str, range(100))))


def test_search_finds_a_word_anywhere_in_a_huge_message(send, inbox):
    text = " ".join(f"w{number}" for number in range(80_000))
    send(*exchange("s", f"{text} {'x' * 5000}"))
    cut = text[256 * 1024 - 20 : 256 * 1024 + 20].split()[1:-1]
    assert sessions(inbox, search=" ".join(["w0", "w79999", "x" * 5000, *cut])) == "s"


def test_a_flood_of_combining_marks_does_not_stall_the_index(send, inbox):
    send(*exchange("s", "\u0e48\u0e38" * 500_000 + " walrus"))
    assert sessions(inbox, search="walrus") == "s"


def test_words_that_come_in_later_batches_are_found(send, inbox):
    for seq in range(3):
        send(message(seq, "user", " ".join(f"w{n}" for n in range(seq * 1000, seq * 1000 + 2000))))
    send(put(3, 1))
    assert sessions(inbox, search="w0 w1500 w2500 w3999") == "s"


def test_a_note_is_found_only_on_its_own_feedback(send, inbox):
    send(*exchange("s", note="alpha"), put(3, 1, rater="other", note="beta"))
    assert [item.note for item in inbox.feedback(Filters(search="alpha"))] == ["alpha"]


def test_an_edit_marks_resolved_feedback_and_a_repeat_does_not(send, inbox):
    send(*exchange("s"))
    [item] = inbox.feedback()
    assert inbox.triage(item.id, "resolved", comment=" Fixed\0. ").comment == "Fixed\0."
    send(*exchange("s"), message(3, "user", "more"))
    assert sessions(inbox, state="resolved", changed_since_state=False, reviewed=True) == "s"

    send(put(4, 1, note="still wrong"))
    edited = inbox.get(item.id)
    assert (edited.state, edited.comment, edited.model) == ("resolved", "Fixed\0.", None)
    assert sessions(inbox, state="resolved", changed_since_state=True, reviewed=False) == "s"
    assert edited.message_seq == 1
    with pytest.raises(VersionConflict):
        inbox.triage(item.id, "ignored", if_seq=item.seq)
    assert inbox.triage(item.id, "ignored", comment="", if_seq=4).comment is None

    send(bare(5, "message-delete", {"messageId": "m1"}))
    assert inbox.get(item.id) is None
    with pytest.raises(TargetNotFound):
        inbox.triage(item.id, "open")


def test_the_overview_gives_the_counts_behind_each_share(inbox, mixed):
    inbox.triage(inbox.queue().items[0].id, "ignored")
    overview = inbox.overview()
    assert overview.total == Tally(None, 1, 2, 1)
    assert overview.by_state == {"open": 3, "resolved": 0, "ignored": 1}
    assert overview.by_day == (
        Tally("2023-11-15", 1, 0, 0),
        Tally("2023-11-16", 0, 2, 0),
        Tally("2023-11-18", 0, 0, 1),
    )
    shares = [(tally.label, tally.negative_share) for tally in overview.by_model]
    assert shares == [("big", 0.5), ("small", 1), (None, None)]
    assert overview.by_app_version == (Tally("app 1", 1, 1, 0), Tally("app 2", 0, 1, 1))
    assert overview.by_category[0] == Tally("other", 0, 2, 0)
    assert inbox.overview(Filters(model="none")).total == Tally(None, 0, 0, 0)


def test_a_long_session_arrives_whole_and_opens_at_the_rated_message(host, inbox):
    session = host.sessions.create("s")
    parts = [{"type": "text", "content": "Hello"}]
    session.extend(
        ("assistant/message", {"id": f"m{n}", "role": "assistant", "parts": parts})
        for n in range(10_011)
    )
    session.feedback.put("m7000", "negative")
    assert host.flush(timeout=120)
    [item] = inbox.feedback()
    window = inbox.conversation(item, size=10)
    assert (window.session.events, window.session.complete) == (10_012, True)
    assert [entry.seq for entry in window.entries] == list(range(6995, 7005))
    assert window.feedback == (item,)
    assert inbox.conversation("s", before=window.earlier, size=10).entries[-1].seq == 6994
    assert inbox.conversation("s", after=window.later, size=10).entries[0].seq == 7005


def test_windows_show_every_message_gap_and_feedback_once_in_either_direction(send, inbox):
    send(
        *(message(seq, "assistant", "x") for seq in (2, 3, 6, 8, 9)),
        message(10, "system", "summary", extra={"sayso.replaces": [0, 3]}),
        put(11, 3, shares=[6, 11]),
        bare(13, "record", {}),
    )
    whole = inbox.conversation("s")
    assert [e.seq for e in whole.entries if not isinstance(e, Gap) and e.hidden] == [2, 3]
    forward = [inbox.conversation("s", size=2)]
    while forward[-1].later is not None:
        forward.append(inbox.conversation("s", after=forward[-1].later, size=2))
    backward = forward[-1:]
    while backward[0].earlier is not None:
        backward.insert(0, inbox.conversation("s", before=backward[0].earlier, size=2))
    assert len(forward) == 3
    assert backward == forward
    assert sum((window.entries for window in forward), ()) == whole.entries
    assert sum((window.feedback for window in forward), ()) == whole.feedback


def test_a_common_word_gives_the_pages_that_the_index_gives(inbox):
    def rated(n):
        asked, noted = ("walrus" if n % every == 0 else "seal" for every in (7, 11))
        return exchange(f"s{n}", f"{asked} 天气", note=f"{noted}es n{n}", time=NOON + n)

    ingest(inbox, *(record for n in range(60) for record in rated(n)))
    with inbox._database.write() as connection:
        search.index_some_backlog(connection)
    ingest(inbox, *(record for n in range(60, 120) for record in rated(n)))
    for words, wanted in {
        "walrus": lambda n: n % 7 == 0,
        "walrus* 天": lambda n: n % 7 == 0 or n % 11 == 0,
        "seal walruses": lambda n: n % 7 and n % 11 == 0,
        "n119": lambda n: n == 119,
    }.items():
        pages = [inbox.queue(Filters(search=words), limit=8)]
        while pages[-1].older:
            pages.append(inbox.queue(Filters(search=words), after=pages[-1].older, limit=8))
        shown = [item.session_id for page in pages for item in page.items]
        assert shown == [f"s{n}" for n in reversed(range(120)) if wanted(n)]
