"""A received session in a terminal, or as one JSON document."""

from collections.abc import Iterable, Iterator
from typing import Any

from sayso.cli.spans import print_waterfall
from sayso.cli.terminal import count, one_line, say
from sayso.cli.transcript import (
    as_pairs,
    print_indented,
    print_message,
    print_rating,
    print_remark,
    print_sources,
)
from sayso.inbox import Conversation, Feedback, Gap, Inbox, ReceivedMessage, ReceivedSession
from sayso.inbox.reading.spans import Spans
from sayso.session.documents import message_json, to_document

_WINDOW = 500
_SPANS_NAMED = 10
_MAYBE_REPLACED = "may have been replaced by a withheld edit"
_GAPS = {
    "missing": "missing: shared, but not here",
    "not-shared": "not shared",
    "withheld": "withheld by the sender",
    "erased": "erased",
}


def windows(inbox: Inbox, session: str) -> Iterator[Conversation]:
    yield (window := inbox.conversation(session, size=_WINDOW))
    while window.later is not None:
        yield (window := inbox.conversation(window.session, after=window.later, size=_WINDOW))


def condition(session: ReceivedSession) -> str:
    if session.erased:
        return "erased"
    if session.complete:
        return "complete"
    lacking = {"missing": session.missing, "withheld": session.withheld}
    return "incomplete: " + "; ".join(f"{k} {_spans(v)}" for k, v in lacking.items() if v)


def document(inbox: Inbox, conversation: Iterable[Conversation]) -> dict[str, Any]:
    lists: dict[str, list[Any]] = {"messages": [], "gaps": [], "feedback": []}
    for window in conversation:
        for spans in inbox.traces(window).values():
            lists.setdefault("spans", []).extend(span.to_data() for span in spans)
        lists["feedback"] += map(to_document, window.feedback)
        for entry in window.entries:
            if isinstance(entry, Gap):
                lists["gaps"].append(to_document(entry))
            else:
                lists["messages"].append(message_json(entry))
    return to_document(window.session) | lists


def print_conversation(inbox: Inbox, conversation: Iterable[Conversation]) -> None:
    for number, window in enumerate(conversation):
        if not number:
            _print_heading(window.session)
        placed: list[tuple[int, int, Gap | ReceivedMessage | Feedback | Spans]] = [
            (entry.first if isinstance(entry, Gap) else entry.seq, 0, entry)
            for entry in window.entries
        ]
        placed += (
            (item.seq if item.message_seq is None else item.message_seq, 1, item)
            for item in window.feedback
        )
        placed += ((seq, 2, spans) for seq, spans in inbox.traces(window).items())
        for *_, entry in sorted(placed, key=lambda triple: triple[:2]):
            if isinstance(entry, Gap):
                say(f"\n[seq {_spans([(entry.first, entry.last)])}: {_GAPS[entry.reason]}]", "dim")
            elif isinstance(entry, Feedback):
                _print_feedback(entry)
            elif isinstance(entry, Spans):
                print_waterfall(entry)
            else:
                _print_message(entry)


def _print_heading(session: ReceivedSession) -> None:
    say(f"Session {one_line(session.session_id)}", "bold")
    sender = " ".join(filter(None, (session.app, session.app_version)))
    facts = (
        f"lifecycle {session.lifecycle_id}",
        sender and f"sent by {sender}",
        session.parent_id and f"fork of {session.parent_id}",
        count(session.events, "event"),
        condition(session),
    )
    say(one_line(", ".join(filter(None, facts))))


def _print_message(message: ReceivedMessage) -> None:
    marks = (
        message.own_id and f"(app's id: {message.own_id})",
        message.inherited and "(inherited)",
        message.hidden and "(replaced later)",
        message.replaces and f"(replaces seq {_spans([message.replaces])})",
        message.before is not None and "(inserted earlier in the chat)",
        message.withheld and f"(withheld: {message.withheld})",
    )
    say()
    label = " ".join(mark for mark in (message.id, message.model, *marks) if mark)
    print_message(message.role, label, [_readable(part) for part in message.parts])
    print_sources(message.sources)


def _readable(part: dict[str, Any]) -> dict[str, Any]:
    if part["type"] != "compaction":
        return part
    return {"type": "text", "content": f"(summary of earlier messages) {part.get('content') or ''}"}


def _print_feedback(item: Feedback) -> None:
    if item.kind == "remark":
        say()
        print_remark(to_document(item) | {"text": item.note})
    else:
        if item.message_seq is None:
            say(f"\nMessage {one_line(item.message_id or '')}, which is not here", "dim")
        state = f"changed since it was {item.state}" if item.changed_since_state else item.state
        marks = (item.state != "open" and state, item.maybe_replaced and _MAYBE_REPLACED)
        print_rating(to_document(item), ", ".join(mark for mark in marks if mark))
    facts = {
        "app's id": item.own_id,
        "model": item.model,
        "app": " ".join(filter(None, (item.app, item.app_version))),
        "metadata": as_pairs(item.metadata),
        "usage": as_pairs(item.usage),
        "assignee": item.assignee,
        "labels": ", ".join(item.labels),
    }
    for name, text in facts.items():
        if text:
            print_indented(one_line(f"{name}: {text}"), "dim")
    if item.comment:
        earlier = item.comment_count - 1
        more = f" (after {count(earlier, 'earlier comment')})" if earlier else ""
        print_indented(f"reviewer{more}: {item.comment}")
    if item.better_answer:
        print_indented(f"better answer: {item.better_answer}")


def _spans(spans: Iterable[tuple[int, int]]) -> str:
    named = [str(first) if first == last else f"{first}-{last}" for first, last in spans]
    return ", ".join(named[:_SPANS_NAMED]) + (", …" if named[_SPANS_NAMED:] else "")
