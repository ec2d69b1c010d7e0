"""The span processor. On the app's threads it only queues."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from threading import get_ident
from typing import Any, NamedTuple

from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor

from sayso import clock
from sayso.aio import AsyncSayso, sync_of
from sayso.app import Sayso, host_of
from sayso.errors import InvalidSettings
from sayso.integrations.otel import sdk
from sayso.session.history import own_id
from sayso.spans.intake import Intake
from sayso.spans.steps import Step
from sayso.spans.waiting import MAX_SPANS, Loss
from sayso.spans.writing import Options

logger = logging.getLogger("sayso")

MAX_QUEUED = 16_384  # starts and ends

_Copied = dict[str, Any] | None
# A span, its time and copied attributes if this is its start, and the session that the app gave.
_Queued = tuple[ReadableSpan, tuple[int, _Copied] | None, str | None]


class _Open(NamedTuple):
    span: ReadableSpan
    began: int
    session: str | None
    copied: _Copied


class SaysoSpanProcessor(SpanProcessor):
    """Records the conversations in an app's spans, and the spans beside them. Sends nothing.

    A span's session is its trace's `gen_ai.conversation.id` or `session.id`, unless the function
    `session` gives another. That is called on the app's thread as each span starts and ends, and
    its first id counts. Set `sends_history=False` if the model gets only the newest message.
    `attributes` names those of the app's own that hold no conversation, to keep them as they are.

    Only the constructor raises: `InvalidSettings`, or `Closed`.
    """

    def __init__(
        self,
        sayso: Sayso | AsyncSayso,
        *,
        session: Callable[[ReadableSpan], object] | None = None,
        sends_history: bool = True,
        attributes: Iterable[str] = (),
    ) -> None:
        if not isinstance(sayso, Sayso | AsyncSayso):
            raise InvalidSettings("SaysoSpanProcessor needs a Sayso or an AsyncSayso.")
        if session is not None and not callable(session):
            raise InvalidSettings("session must be a function from a span to its session's id.")
        names = list(attributes) if isinstance(attributes, Iterable) else [attributes]
        if isinstance(attributes, str) or not all(isinstance(name, str) for name in names):
            raise InvalidSettings("attributes must be a list of names.")
        host = host_of(sync_of(sayso) if isinstance(sayso, AsyncSayso) else sayso)
        if host.lender is not None:
            raise InvalidSettings(
                "With `history`, Sayso stores no conversation, so it cannot keep spans."
            )
        host.gate.check_open()
        self._session = session
        self._has_warned = False
        options = Options(bool(sends_history), frozenset(names))
        self._intake = Intake(host, self._take_queued, options, self._start_afresh)
        host.feeders.append(self._intake)

    @property
    def dropped(self) -> Mapping[Loss, int]:
        """How many spans were not stored, by reason."""
        return dict(self._intake.dropped + self._dropped.copy())

    @property
    def unreadable(self) -> int:
        """How many model calls had messages that were cut short, hidden or in no known form."""
        return self._intake.unreadable

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        intake = self._intake
        if intake.is_finished or len(self._queue) >= MAX_QUEUED or get_ident() in intake.busy:
            return
        session = self._ask(span) if self._session else None
        self._queue.append((span, (clock.now(), sdk.copy_attributes(span)), session))
        if not intake.is_awake:
            intake.wake()

    def on_end(self, span: ReadableSpan) -> None:
        intake = self._intake
        if get_ident() in intake.busy:
            return
        if intake.is_finished or len(self._queue) >= MAX_QUEUED:
            self._dropped["closed" if intake.is_finished else "overflow"] += 1
            return
        self._queue.append((span, None, self._ask(span) if self._session else None))
        if not intake.is_awake:
            intake.wake()

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        """Store the spans that have ended. Sends nothing. False if some could not be stored yet."""
        return self._intake.flush(timeout_millis / 1000)

    def shutdown(self) -> None:
        """Store the spans that have ended, and take no more. Closing the `Sayso` does this too."""
        self._intake.finish()

    def _start_afresh(self) -> None:
        self._queue: deque[_Queued] = deque()
        self._dropped: Counter[Loss] = Counter()
        self._opened: dict[object, _Open] = {}

    def _ask(self, span: ReadableSpan) -> str | None:
        try:
            return own_id(self._session(span)) if self._session else None
        except Exception as error:
            if not self._has_warned:
                self._has_warned = True
                logger.warning("The span processor's `session` raised %s.", type(error).__name__)
            return None

    def _take_queued(self) -> Iterator[Step]:
        queued = [self._queue.popleft() for _ in range(len(self._queue))]
        ended = {_id_of(span) for span, start, _ in queued if start is None}
        for span, start, session in queued:
            key = _id_of(span)
            try:
                if start is not None:
                    self._open(key, _Open(span, start[0], session, start[1]))
                    if key not in ended:  # most spans end before the next look
                        yield sdk.step_of(span, start[0], is_open=True, session=session)
                else:
                    yield self._ended(span, self._opened.pop(key, None), session)
            except Exception:  # another SDK's idea of a span
                self._dropped["failed"] += start is None

    def _open(self, key: object, opened: _Open) -> None:
        self._opened[key] = opened
        if len(self._opened) > MAX_SPANS:  # some spans never end
            sdk.stop_copying(self._opened.pop(next(iter(self._opened))).span)

    def _ended(self, span: ReadableSpan, opened: _Open | None, session: str | None) -> Step:
        if opened is None:  # it began before the processor was added, or found no room
            opened = _Open(span, (span.start_time or 0) // 1_000_000, None, None)
        sdk.stop_copying(opened.span)
        session = opened.session or session
        return sdk.step_of(span, opened.began, is_open=False, session=session, copied=opened.copied)


def _id_of(span: ReadableSpan) -> object:
    return span.context and (span.context.trace_id, span.context.span_id)
