"""Run a forwarder by hand, on a clock that jumps, and read what a tool shows."""

import base64

from sqlalchemy import select

from sayso import clock
from sayso.inbox.forward.forwarder import Forwarder
from sayso.inbox.schema import forward_targets
from tests.inbox.sending import NOON, bare, record

SIGNING_KEY = bytes(range(32))
SECRETS = {
    "langfuse": "public:secret",
    "webhook": f"whsec_{base64.b64encode(SIGNING_KEY).decode()}",
}


class Driver:
    """Each call has a new forwarder, so whatever it remembers must be in the database."""

    def __init__(self, inbox, monkeypatch):
        self.inbox, self._monkeypatch, self._ahead = inbox, monkeypatch, 0
        self._stopped_at, now = None, clock.now
        monkeypatch.setattr(clock, "now", lambda: self._stopped_at or now() + self._ahead)

    def add(self, kind, url, name="team", **options):
        self._monkeypatch.setenv(f"SAYSO_FORWARD_{name.upper()}_SECRET", SECRETS.get(kind, ""))
        if kind == "slack":
            self._monkeypatch.setenv(f"SAYSO_FORWARD_{name.upper()}_URL", url)
        return self.inbox.forwarding.add(name, to=kind, url=url, **options)

    def skip(self, seconds):
        self._ahead += int(seconds * 1000)

    def run(self, *, after=0, name="team"):
        """Do all that is due, `after` some seconds. Returns the target's status."""
        self.skip(after)
        database, its = self.inbox._database, forward_targets.c.name == name
        with database.write() as connection:
            connection.execute(forward_targets.update().where(its).values(holder="test"))
            row = connection.execute(select(forward_targets).where(its)).one()
        forwarder = Forwarder(database, self.inbox._journal, row, "test", "https://inbox.example")
        self._stopped_at = clock.now()  # or on a busy machine, a retry falls due in this call
        try:
            while forwarder.turn():
                pass
        finally:
            self._stopped_at = None
            forwarder.close()
        return next(target for target in self.inbox.forwarding.list() if target.name == name)

    def finish(self, name="team"):
        for _ in range(20):
            if not (status := self.run(name=name)).waiting:
                return status
            self.skip(300)
        raise AssertionError(status)


def turns(tool):
    """The question and answer of each trace's root."""
    roots = (span.attributes for span in tool.spans() if not span.parent_id)
    return sorted((root.get("input.value", ""), root.get("output.value", "")) for root in roots)


def ratings(tool):
    """Each score, with the answer on the span that it is on."""
    answers = {(s.trace_id, s.span_id): s.attributes.get("output.value", "") for s in tool.spans()}
    return sorted((answers[s.trace_id, s.span_id], s.label, s.note or "") for s in tool.scores())


def withdraw(seq, rated, *, session="s", **more):
    data = {"sessionId": session, "messageId": f"m{rated}", **more}
    return bare(seq, "message-delete", data, session=session)


def revoke(seq, **options):
    return bare(seq, "revoke", {}, **options)


def parts(seq, role, *given, **options):
    event_type = "tool/result" if role == "tool" else f"{role}/message"
    return record(seq, event_type, {"id": f"m{seq}", "role": role, "parts": list(given)}, **options)


def span(seq, name, *, trace=1, parent=None, start=0, end=1, noon=NOON // 1000, **more):
    """Its id is its seq, and `parent` is another's. Times are seconds after `noon`."""
    data = {"traceId": f"{trace:032x}", "spanId": f"{seq:016x}", "name": name}
    data |= {"startNanos": (noon + start) * 10**9, "endNanos": (noon + end) * 10**9}
    data |= {} if parent is None else {"parentSpanId": f"{parent:016x}"}
    return record(seq, "otel/span", data | more)


def traced_turn(start=NOON // 1000):
    """An agent's run: the model calls a tool, and answers. The answer is `m3`, and 8 seqs go."""
    call = {"type": "tool_call", "id": "c1", "name": "weather", "arguments": {"city": "Oslo"}}
    result = {"type": "tool_call_response", "id": "c1", "response": "3 degrees"}
    chat = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "some-model"}
    chat |= {"gen_ai.usage.input_tokens": 12, "gen_ai.usage.output_tokens": 5}
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "weather"}
    its = {"noon": start}
    child = its | {"parent": 7}
    return [
        parts(0, "user", {"type": "text", "content": "Is it cold in Oslo?"}),
        parts(1, "assistant", call),
        parts(2, "tool", result),
        parts(3, "assistant", {"type": "text", "content": "No, it is hot."}),
        span(4, "chat 1", inputs=[0, 0], outputs=["m1"], attributes=chat, **child),
        span(5, "weather", start=1, end=2, outputs=["m2"], attributes=tool, **child),
        span(6, "chat 2", start=2, end=3, inputs=[0, 2], outputs=["m3"], attributes=chat, **child),
        span(7, "agent", end=3, attributes={"langfuse.trace.public": True, "app.arm": "B"}, **its),
    ]
