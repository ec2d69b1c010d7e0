"""Awkward conversations, sent by a real host to a real inbox. Each text has a word in CAPITALS."""

import os
from contextlib import contextmanager

from sayso import Sayso
from sayso.inbox import Inbox, create_app
from sayso.web.serving import serve_in_thread

os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", TOKENIZERS_PARALLELISM="false")

CITY = {"type": "object", "properties": {"city": {"type": "string", "description": "A city."}}}
TOOLS = [{"name": "weather", "description": "FORECASTS.", "input_schema": CITY}, {"name": "clock"}]


def said(role, content):
    return {"role": role, "content": content}


def calls(*arguments, name="weather"):
    functions = ({"name": name, "arguments": text} for text in arguments)
    made = [{"id": f"call_{n}", "type": "function", "function": f} for n, f in enumerate(functions)]
    return {"role": "assistant", "content": None, "tool_calls": made}


def result(text, number=0):
    return {"role": "tool", "tool_call_id": f"call_{number}", "content": text}


def texts(*words):
    return [{"type": "text", "text": word} for word in words]


S, Q, A = said("system", "RULES"), said("user", "QUESTION"), said("assistant", "ANSWER")
EARLIER = [said("user", "EARLIER"), said("assistant", "REPLY")]
PICTURE = {"type": "image_url", "image_url": {"url": "https://example.com/CAT.png"}}
THOUGHT = {"type": "thinking", "thinking": "Let me see.", "signature": "s"}
OSLO = '{"city": "OSLO"}'
CUSTOM = {"id": "call_0", "type": "custom", "custom": {"name": "weather", "input": "OSLO"}}

TALK = {
    "plain": [Q, A],
    "system prompt": [S, *EARLIER, Q, A],
    "two text parts": [
        said("user", texts("FIRST", "SECOND")),
        said("assistant", texts("X1", "X2")),
    ],
    "two system prompts": [S, said("system", "PERSONA"), Q, A],
    "two questions": [said("user", "HELLO"), Q, A],
    "two answers": [*EARLIER, said("assistant", "MORE"), Q, A],
    "an answer after an answer": [*EARLIER, A],
    "an empty prompt": [*EARLIER, said("user", ""), A],
    "a greeting": [S, said("assistant", "WELCOME"), Q, A],
    "a rated greeting": [S, A],
    "context before a question": [S, *EARLIER, said("system", "CONTEXT"), Q, A],
    "context after a question": [Q, said("system", "CONTEXT"), A],
    "reasoning": [Q, said("assistant", [THOUGHT, *texts("ANSWER")])],
    "a picture": [said("user", [*texts("QUESTION"), PICTURE]), A],
    "a result whose call fell out of the window": [result("SUNNY"), EARLIER[1], Q, A],
}
WITH_TOOLS = {
    "a call": [S, Q, calls(OSLO), result("SUNNY"), A],
    "a rated call": [Q, calls(OSLO)],
    "a call in an earlier turn": [EARLIER[0], calls(OSLO), result("SUNNY"), EARLIER[1], Q, A],
    "no arguments": [Q, calls("", name="clock"), result("NOON"), A],
    "other arguments": [Q, calls('{"city": 7, "day": "2025-01-31"}'), result("SUNNY"), A],
    "broken arguments": [Q, calls('{"city": "OSLO'), result("ERROR"), A],
    "a custom tool": [Q, {"role": "assistant", "tool_calls": [CUSTOM]}, result("SUNNY"), A],
    "parallel calls": [Q, calls(OSLO, '{"city": "ROME"}'), result("SUNNY"), result("HOT", 1), A],
    "context after a result": [Q, calls(OSLO), result("SUNNY"), said("system", "CONTEXT"), A],
    "a call that was passed over": [EARLIER[0], calls(OSLO), Q, A],
}
CHATS = TALK | WITH_TOOLS


@contextmanager
def filled_inbox(folder):
    """Each chat's last answer is rated down and corrected. Gives the inbox, and the chats by id."""
    with Inbox(folder / "inbox.db") as inbox:
        with (
            serve_in_thread(create_app(inbox)) as url,
            Sayso(folder / "host.db", endpoint=f"{url}/v1/logs", background=False) as sayso,
        ):
            for name, history in CHATS.items():
                session = sayso.sessions.create(name)
                answer = session.sync(history, tools=TOOLS if name in WITH_TOOLS else None)[-1]
                session.feedback.put(answer.id, "negative", note="Wrong.", correction="BETTER")
            assert sayso.flush(60)
        yield inbox, {item.id: item.session_id for item in inbox.feedback()}


def exported(inbox, kind, folder):
    path = folder / f"{kind}.jsonl"
    with path.open("wb") as file:
        inbox.export(kind).write(file)
    return path
