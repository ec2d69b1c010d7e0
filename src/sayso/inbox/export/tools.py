"""The tools that an answer had, in OpenAI's form."""

import json
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, bindparam, select

from sayso.errors import InvalidInput
from sayso.formats.tools import read_tools
from sayso.inbox.export.rows import within_64_bits
from sayso.inbox.schema import events
from sayso.log.model import Message
from sayso.log.tools import TOOLS, is_for
from sayso.log.values import from_json
from sayso.ranges import Ranges

_Tools = list[dict[str, Any]]
_IMPORTED = "import/metadata"  # what a file said of a conversation, which is its first event
_KEYS_IN_FILES = ("tools", "functions", "toolConfig")
# Some chat templates fail without these.
_DEFAULTS = {"description": "", "parameters": {"type": "object", "properties": {}}}
_EVENT = select(*events.c["withheld", "data"]).where(
    events.c.session == bindparam("session"),
    events.c.seq == bindparam("seq"),
    events.c.type == bindparam("of"),
)


def offered_for(connection: Connection, row: Any, answer: Message) -> tuple[_Tools | None, bool]:
    """The tools, and false if the answer had some that are not here. `row` is a row of the queue.

    They are part of the prompt: without them, a row teaches a model to call what it was not given.
    """
    seq = answer.tools_seq
    kind = _IMPORTED if seq is None else TOOLS
    event = connection.execute(
        _EVENT, {"session": row.session, "seq": seq or 0, "of": kind}
    ).first()
    data: Any = from_json(event.data) if event else None
    if seq is None:
        is_shared = isinstance(data, dict) and 0 in Ranges.loads(row.shares)
        return _in_file(data) if is_shared else None, True
    if event is None or event.withheld or not is_for(answer.seq, kind, data):
        return None, False
    return _as_openai(data.get("tools")), True


def _in_file(about: dict[str, Any]) -> _Tools | None:
    given = next((about[key] for key in _KEYS_IN_FILES if about.get(key)), None)
    if isinstance(given, str):  # as fine-tuning sets have them
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    return _as_openai([given] if isinstance(given, dict) else given)


def _as_openai(given: Any) -> _Tools | None:
    with suppress(InvalidInput):
        functions = within_64_bits(read_tools(given))
        filled = ({"name": one["name"], **_DEFAULTS, **one} for one in functions)
        return [{"type": "function", "function": function} for function in filled] or None
    return None
