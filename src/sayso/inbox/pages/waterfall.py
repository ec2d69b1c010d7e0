"""The spans behind a message as HTML, within a bounded size whatever they hold."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from markupsafe import Markup

from sayso.formats.span_figures import duration_in_words, duration_of, error_of, tokens_of
from sayso.inbox import Conversation, Feedback, Inbox
from sayso.inbox.pages.site import LOOK
from sayso.inbox.reading.spans import Spans
from sayso.inbox.reading.waterfall import Step, Waterfall, waterfall_of

MAX_STEPS = 300
MAX_CHARACTERS = 500_000  # of names and values
_FEWEST_STEPS = 10
_MAX_ATTRIBUTES = 100
_MAX_VALUE_CHARACTERS = 4000
_MAX_NAME_CHARACTERS = 200
_MARKUP_CHARACTERS = 50  # what each name or value costs besides its text


def draw_waterfalls(
    inbox: Inbox, window: Conversation, current: Feedback | None = None
) -> dict[int, Markup]:
    """By the seq of the message that each stands under. That of the `current` feedback is open."""
    room, drawn = Room(), {}
    own = inbox.spans(current) if current else Spans()
    if current and current.message_seq is not None and own:
        drawn[current.message_seq] = room.draw(own, answer_id=current.message_id, is_open=True)
    own_traces = {span.trace_id for span in own}
    for seq, spans in inbox.traces(window).items():
        if others := spans.without(own_traces):
            drawn[seq] = drawn.get(seq, Markup()) + room.draw(others)
    return drawn


class Room:
    """What is left of one page's room for spans."""

    def __init__(self) -> None:
        self._steps = MAX_STEPS
        self._characters = MAX_CHARACTERS

    def draw(self, spans: Spans, *, answer_id: str | None = None, is_open: bool = False) -> Markup:
        waterfall = waterfall_of(spans)
        steps = _most_telling(waterfall, answer_id, max(self._steps, _FEWEST_STEPS))
        self._steps -= len(steps)
        html = LOOK.templates.get_template("waterfall.html").render(
            waterfall=waterfall,
            steps=steps,
            more=spans.more,
            answer_id=answer_id,
            is_open=is_open,
            duration_in_words=duration_in_words,
            duration_of=duration_of,
            error_of=error_of,
            tokens_of=tokens_of,
            has_room=lambda: self._characters > 0,
            name=self._name,
            value=self._value,
            pairs=self._pairs,
        )
        return Markup(html)

    def _pairs(self, attributes: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        shown = 0
        for key, value in islice(attributes.items(), _MAX_ATTRIBUTES):
            if self._characters <= 0:
                break
            shown += 1
            yield self._name(key), self._value(value)
        if shown < len(attributes):
            yield "…", f"{len(attributes) - shown:,} more, not shown"

    def _name(self, text: str) -> str:
        return self._spend(text[:_MAX_NAME_CHARACTERS] + "…" * (len(text) > _MAX_NAME_CHARACTERS))

    def _value(self, value: Any) -> str:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if (rest := len(text) - _MAX_VALUE_CHARACTERS) > 0:
            text = f"{text[:_MAX_VALUE_CHARACTERS]}… ({rest:,} more characters, not shown)"
        return self._spend(text)

    def _spend(self, text: str) -> str:
        self._characters -= len(text) + _MARKUP_CHARACTERS
        return text


def _most_telling(waterfall: Waterfall, answer_id: str | None, room: int) -> list[Step]:
    """The answer's own span, the errors, what stands above those, and then the upper levels."""
    steps = waterfall.steps
    wanted = [step for step in steps if answer_id in step.span.outputs]
    wanted += (step for step in steps if step.span.status == "error")
    chosen: set[Step] = set()
    for step in (*wanted, *sorted(steps, key=lambda step: step.depth)):
        above: Step | None = step
        while above and above not in chosen and len(chosen) < room:
            chosen.add(above)
            above = above.parent
    return [step for step in steps if step in chosen]
