"""What a person is told of the spans that will leave."""

from io import StringIO

from rich.console import Console

from sayso import Rule
from sayso.cli.preview import print_records
from sayso.cli.terminal import printing_to
from sayso.session import offers
from tests.spans.app import App, history

SPANS_GO = "The app's trace goes too"


def printed(preview):
    console = Console(file=StringIO())
    with printing_to(console):
        print_records(preview)
    return console.file.getvalue()


def leaves(value):
    if isinstance(value, dict):
        return leaves(list(value.values()))
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, list) else [value]


def test_the_sentence_names_the_trace_just_where_spans_go(sayso, app, spans):
    session = sayso.sessions.create("s1")
    untraced = session.sync(history("Hello?", "Hello."))[-1].id
    traced = app.turn("Hello?", "Hello.", "Do otters swim?", "They do.")

    def is_told(share, message_id, **options):
        preview = session.sharing.preview(share=share, message_id=message_id, **options)
        is_listed = any(record.type == "otel/span" for record in preview.records)
        assert (SPANS_GO in preview.sentence) == is_listed
        return is_listed

    assert [is_told(share, traced) for share in ("feedback", "turn", "session")] == [0, 1, 1]
    assert [is_told(share, untraced) for share in ("turn", "session")] == [0, 1]
    assert not is_told("session", untraced, omit=[traced])

    previewed = session.sharing.preview(share="turn", message_id=traced).records
    session.feedback.put(traced, "negative", share="turn")
    assert spans() == [record.data for record in previewed if record.type == "otel/span"]
    assert SPANS_GO in session.sharing.receipts()[-1].sentence


def test_the_sentence_finds_an_old_span_behind_many_that_stay_home(sayso, app):
    said = ["First?", "Yes."]
    app.turn(*said)
    for number in range(20):
        said += [f"Question {number}?", f"Answer {number}."]
        app.turn(*said)
    session = sayso.sessions.get("s1")
    answers = [message.id for message in session.messages() if message.role == "assistant"]
    assert SPANS_GO in session.sharing.preview(omit=answers[1:]).sentence
    assert SPANS_GO not in session.sharing.preview(omit=answers).sentence


def test_a_rating_of_a_deleted_answer_shares_its_trace_and_no_other_rating_does(sayso, app):
    first = app.turn("Do otters swim?", "They do.")
    second = app.turn("Do otters swim?", "They do.", "And owls?", "No.")
    session = sayso.sessions.get("s1")
    session.delete_message(first)
    previews = (session.sharing.preview(message_id=answer) for answer in (first, second))
    assert [sum(r.type == "otel/span" for r in each.records) for each in previews] == [4, 2]


def test_a_thumb_that_named_no_trace_sends_none(sayso):
    before = offers.for_new_session(sayso.sessions, share=None)
    app = App.on(sayso)
    awaiting = offers.for_new_session(sayso.sessions, share=None)
    answer = app.turn("Do otters swim?", "They do.")
    session = sayso.sessions.get("s1")
    at_the_click = offers.for_answer(session, answer, rater=None, share=None)
    assert not before.covers(at_the_click)
    for shown in (awaiting, offers.for_any_answer(session, [], rater=None, share=None)):
        assert shown.covers(at_the_click)
        assert SPANS_GO in shown.sentence


def test_the_terminal_shows_all_that_a_span_holds(sayso, app):
    with app.request(attributes={"app.arm": "B7"}) as request:
        request.record_exception(TimeoutError("Too slow."))
        app.call(history("Do otters swim?"), "They do.")
    preview = sayso.sessions.get("s1").sharing.preview()
    shown = printed(preview)
    assert "app.arm: B7" in shown
    assert "only the names of these go: exception.message" in shown
    spans = [record.data for record in preview.records if record.type == "otel/span"]
    assert shown.count("\nspan  seq") == len(spans) == 2
    texts = {leaf for leaf in leaves(spans) if isinstance(leaf, str)} - {"unset"}
    assert [text for text in texts if text not in shown] == []


def test_a_span_that_a_rule_reshaped_is_shown_as_it_is(open_sayso):
    def add_a_field(record):
        if record.type == "otel/span":
            record.data["extra"] = "added by a rule"
        return record

    sayso = open_sayso(redact=[Rule("adds", add_a_field)])
    App.on(sayso).turn("Do otters swim?", "They do.")
    assert "added by a rule" in printed(sayso.sessions.get("s1").sharing.preview())
