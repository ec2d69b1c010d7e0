"""Tool calls, and an inbox in which they first come late."""

from itertools import count

from sayso.inbox import Filters
from tests.inbox.sending import exchange, facts, ingest, message, put, record

TOOLS = [{"name": "weather", "input_schema": {"type": "object"}}]


def logged(seq, role, *parts, **options):
    kind = "tool/result" if role == "tool" else f"{role}/message"
    return record(seq, kind, {"id": f"m{seq}", "parts": parts}, **options)


def call(arguments, **more):
    return {"type": "tool_call", "id": "c", "name": "f", "arguments": arguments, **more}


RESULT = {"type": "tool_call_response", "id": "c", "response": "ok"}


def fill_with_late_shapes(inbox, size, plain):
    """Plain rows, and only then each key and type that a loader could trip over."""
    times = count(1)
    for n in range(plain):
        question = f"{n} " + "x" * size
        ingest(inbox, *exchange(f"p{n}", question, correction="B", time=next(times)))
    for name, arguments in (("a", {"at": "Oslo"}), ("b", {"at": 3, "zone": ["UTC"]})):
        where = {"session": name}
        answer = {"id": "m3", "parts": [call(arguments)], "toolsSeq": 4, "sources": [{name: 1}]}
        ingest(
            inbox,
            message(0, "user", "Q", **where),
            logged(1, "assistant", call(arguments), **where),
            logged(2, "tool", RESULT, **where),
            record(3, "assistant/message", answer, **where),
            record(4, "tools/offered", {"answerSeq": 3, "tools": TOOLS}, **where),
            put(5, 3, note=name, correction="B", time=next(times), **where)
            if name == "a"
            else put(5, 3, correction="B", extra=facts(metadata=arguments), time=99, **where),
        )
    inbox.review(next(inbox.feedback(Filters(session="b"))).id, labels=["l"], comment="c")
