"""Histories that reach Sayso as OpenTelemetry spans, which repeat the chat wherever they can.

Each span is a text of the oracle's, known by its id. It is about its question and its own replies.
"""

import json
import random

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.trace import StatusCode, set_span_in_context

from sayso.integrations.otel import SaysoSpanProcessor
from tests.model.apps import SyncingApp, history_of
from tests.model.chat import Chat, Text
from tests.model.conventions import GenAI, OpenInference
from tests.model.life import Life, Violation
from tests.model.moves import Moves
from tests.model.world import World


class TracingWorld(World):
    def __init__(self, seed, *arguments, **options):
        super().__init__(seed, *arguments, **options)
        self.tracing = random.Random(seed)  # apart, so that it leaves the moves as they are
        self.span_marks = {}  # by span id
        self.tracer = self.processor = None

    def restart(self, endpoint, *, is_enabled=True):
        super().restart(endpoint, is_enabled=is_enabled)
        limits = SpanLimits(max_span_attributes=10_000)
        provider = TracerProvider(resource=Resource({}), span_limits=limits, shutdown_on_exit=False)
        self.processor = SaysoSpanProcessor(self.sayso)
        self.processor._intake.wake = lambda: None  # the seed says when it writes, not its thread
        provider.add_span_processor(self.processor)
        self.tracer = provider.get_tracer("model")

    def text_of(self, record):
        text = super().text_of(record)
        if record.type != "otel/span":
            return text
        return f"{text} own{self.span_marks[record.data['spanId']]}x"

    def check_preview(self, preview):
        has_spans = any(record.type == "otel/span" for record in preview.records)
        if preview.destination and has_spans != ("trace goes too" in preview.sentence):
            raise Violation(f"preview: its sentence is wrong about spans: {preview.sentence}")

    def _check_agreed(self, record, destination, is_accepted):
        super()._check_agreed(record, destination, is_accepted)
        self.counts["spans arrived"] += is_accepted and record.type == "otel/span"

    def _begin(self):
        app = TracedApp(self.sayso.sessions.create())
        app.world = self
        life = Life(self, Moves(Chat(), app, self.chance, self.marks), story=["TracedApp"])
        life.moves.start()
        return self._adopt(life)

    def _adopt(self, life):
        life.moves.app.world = self
        return super()._adopt(life)


class TracedApp(SyncingApp):
    """A new answer comes as a trace. A change that needs no model is handed to `sync`."""

    world = None
    _unended = None  # a span that outlasts its trace, with that trace

    def stored(self, chat):
        if self._unended:
            span, trace = self._unended
            self._unended = None
            if trace.tracer is self.world.tracer:  # else it went with its process
                trace.end(span)
                trace.tell_oracle(chat)
        replies = _new_replies(chat)
        if not replies:
            return super().stored(chat)
        trace = _Trace(self.world, self.session.id, chat, replies)
        self._unended = trace.play()
        messages = self.session.messages()
        trace.tell_oracle(chat)
        return messages


def _new_replies(chat):
    last_turn = chat.turns[-1].shown if chat.turns else []
    replies = [t for t in last_turn if t.id is None and t.role in ("call", "tool", "assistant")]
    return replies if replies and replies[-1] is last_turn[-1] else []


class _Trace:
    def __init__(self, world, session_id, chat, replies):
        self.world, self.tracer, self.chance = world, world.tracer, world.tracing
        self.session_id, self.replies = session_id, replies
        self.turn, self.history = chat.turns[-1], history_of(chat)
        self.about = (self.turn.shown[0], *replies)
        self.quotable = [text for text in chat.texts if text.role != "span"]
        has_summary = any(text.role == "compaction" for text in chat.shown)
        self.convention = GenAI if has_summary or self.chance.random() < 0.5 else OpenInference
        self.unsaid = list(replies)
        self.has_new_prompt = bool(chat.prompt and chat.prompt.id is None)
        self.ended = []
        world.counts[self.convention.__name__] += 1

    def play(self):
        """Returns a span that has not ended yet, if any, with this trace."""
        chance, convention = self.chance, self.convention
        root = self.start("agent", None, convention.agent(self.history))
        if is_named_at_the_root := chance.random() < 0.5:
            root.set_attribute(convention.SESSION, self.session_id)
        if chance.random() < 0.3:
            remembered = chance.choice([text for text in self.quotable if text.id] or self.about)
            search = self.start(
                "search", root, convention.retriever(self.quote(), remembered.words)
            )
            chance.choice([self.fail, self.end])(search)
        for at in range(len(self.history) - len(self.replies), len(self.history)):
            prompt, item = self.history[:at], self.history[at]
            if item["role"] == "tool":
                del self.unsaid[0]
                self.use_tool(root, prompt, item)
                continue
            if chance.random() < 0.15:
                self.fail(self.start("chat", root, convention.model_call(prompt, None)))
                self.doubt_earlier_answers()  # for a moment there is none, as after a deletion
            del self.unsaid[0]
            call = self.start("chat", root, convention.model_call(prompt, item))
            if self.has_new_prompt:  # else a call in a new voice may pass for a side call
                call.set_attribute("sayso.turn", True)
                self.doubt_earlier_answers()  # they may now pass for a side call's
            if not is_named_at_the_root:
                call.set_attribute(convention.SESSION, self.session_id)
            self.end(call)
        late = chance.random() < 0.2 and self.start("audit", root, {})
        self.end(root)
        return (late, self) if late else None

    def doubt_earlier_answers(self):
        for text in self.turn.members:
            text.is_doubtful |= text not in self.turn.shown

    def use_tool(self, root, prompt, result):
        tool = self.start("tool", root, self.convention.tool(prompt[-1], result))
        if self.chance.random() < 0.5:
            retold = {"role": "assistant", "content": self.quote()}
            question = {"role": "user", "content": self.quote()}
            self.end(self.start("chat", tool, self.convention.model_call([question], retold)))
        self.end(tool)

    def start(self, name, parent, attributes):
        context = parent and set_span_in_context(parent)
        return self.tracer.start_span(name, context, attributes=attributes)

    def fail(self, span):
        try:
            raise ValueError(f"Could not handle {self.quote()}")
        except ValueError as error:
            span.record_exception(error)
        span.set_status(StatusCode.ERROR, self.quote())
        self.end(span)

    def end(self, span):
        """First it takes on the chat, in one of the places where an app might put it."""
        place = self.chance.randrange(9)
        if place == 0:
            span.set_attribute(self.chance.choice(_ATTRIBUTES), self.quote())
        elif place == 1:
            span.set_attribute("app.context", [self.quote(), self.quote()])
        elif place == 2:
            span.add_event("prompt", {self.chance.choice(_ATTRIBUTES): self.quote()})
        elif place == 3:
            span.add_event(self.quote())
        elif place == 4:
            span.update_name(self.chance.choice([self.quote(), f"search {self.word()}"]))
        elif place == 5:
            span.set_attribute(
                "app.tag", self.chance.choice(["{}", "a/{}", "{}.md"]).format(self.word())
            )
        elif place == 6:
            span.set_attribute(f"app.counts.{self.word()}", 1)
        span.end()
        if self.chance.random() < 0.15:
            self.world.processor.force_flush()
        self.ended.append(f"{span.get_span_context().span_id:016x}")

    def word(self):
        """One word of a message that has been said by now."""
        text = self.chance.choice([text for text in self.quotable if text.role != "event"])
        return f"own{(self.about[0] if text in self.unsaid else text).mark}x"

    def quote(self):
        """The whole history, or a text of any turn: whole, cut short, or in other words."""
        text = self.chance.choice(self.quotable)
        return self.chance.choice(
            [
                json.dumps(self.history),
                repr(self.history),
                json.dumps({"body": json.dumps(self.history)}),
                text.words,
                text.words[6:],
                f"as was said in own{text.mark}x earlier",
            ]
        )

    def tell_oracle(self, chat):
        for span_id in self.ended:
            text = Text(next(self.world.marks), "span", about=self.about)
            text.might_retell = tuple(self.turn.members)  # Sayso may tie it to all of its turn
            self.world.span_marks[span_id] = text.mark
            chat.texts.append(text)
        self.world.counts["spans"] += len(self.ended)
        self.ended = []


_ATTRIBUTES = ["app.prompt", "metadata", "db.statement", "gen_ai.prompt", "http.request.body"]
