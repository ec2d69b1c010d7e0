"""A window on a received session as HTML: messages, feedback, and what is absent, each in place."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby

from markupsafe import Markup

from sayso.inbox.model import Conversation, Feedback, Gap, ReceivedMessage
from sayso.inbox.pages.site import LOOK
from sayso.web.transcript import Transcript

_Entry = ReceivedMessage | Gap | Feedback


def render_conversation(
    conversation: Conversation,
    *,
    feedback_link: Callable[[Feedback], str],
    message_link: Callable[[int], str | None] = lambda seq: None,
    current: Feedback | None = None,
    waterfalls: Mapping[int, Markup] | None = None,
) -> Markup:
    """`current` is the feedback under review, whose text the page shows elsewhere."""
    shown = {entry.seq for entry in conversation.entries if isinstance(entry, ReceivedMessage)}
    ratings: dict[int | None, list[Feedback]] = defaultdict(list)
    for item in conversation.feedback:
        ratings[item.message_seq if item.message_seq in shown else None].append(item)
    entries: list[_Entry] = [*conversation.entries, *ratings[None]]
    entries.sort(key=lambda entry: entry.first if isinstance(entry, Gap) else entry.seq)
    transcript = Transcript()

    def message_html(message: ReceivedMessage, slot: Markup) -> Markup:
        return transcript.message(
            message,
            slot=slot,
            labels=_labels(message),
            whole=message_link(message.seq),
            sources=message.sources or (),
            opens_sources=current is not None and current.message_seq == message.seq,
        )

    html = LOOK.templates.get_template("conversation.html").render(
        session=conversation.session,
        runs=_runs(entries),
        ratings=ratings,
        current=current,
        waterfalls=waterfalls or {},
        message_html=message_html,
        feedback_link=feedback_link,
    )
    return Markup(html)


def _runs(entries: list[_Entry]) -> Iterator[tuple[str, list[_Entry]]]:
    """Neighbours of one kind, so that a thousand gaps in a row make one line."""

    def kind(entry: _Entry) -> str:
        if isinstance(entry, ReceivedMessage):
            return "inherited" if entry.inherited else "messages"
        return "gaps" if isinstance(entry, Gap) else "feedback"

    return ((name, list(run)) for name, run in groupby(entries, kind))


def _labels(message: ReceivedMessage) -> list[str]:
    applies = {
        "Replaced later": message.hidden,
        "Replaces earlier messages": message.replaces,
        "Inserted earlier in the chat": message.before is not None,
        "Shown as raw data": message.withheld,
    }
    return [label for label, is_true in applies.items() if is_true]
