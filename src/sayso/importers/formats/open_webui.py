"""Open WebUI's exports, of one chat or of all. Only what was said is taken, and so no rating."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats import read_item
from sayso.formats.citations import cited
from sayso.formats.parts import read_content, text_of
from sayso.formats.summaries import compaction_part
from sayso.formats.turn import Turn
from sayso.formats.usage import usage_in, with_usage
from sayso.importers.branches import path_to
from sayso.importers.coercion import elements, fields, identifier, label, milliseconds, text
from sayso.importers.conversation import Conversation, read_each
from sayso.importers.results import PlacedValue, Report

NAME = "open-webui"

_Json = dict[str, Any]
# Reasoning and tool calls are written into an answer as HTML, with no tags within.
_DETAILS = re.compile(
    r'<details type="(reasoning|tool_calls|code_interpreter)"([^<>]*+)>\s*+'
    r"(?:<summary>[^<]*+</summary>)?+((?:(?!</?details).)*+)</details>",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r'\s(\w+)="([^"]*)"')
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)


def recognises(value: Any) -> bool:
    about = fields(value)
    chat = fields(about.get("chat", about))
    has_tree = isinstance(fields(chat.get("history")).get("messages"), dict)
    return has_tree or (chat is not about and isinstance(chat.get("messages"), list))


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    return read_each(NAME, values, report, _read_chat)


def _read_chat(conversation: Conversation, about: _Json) -> None:
    if not recognises(about):
        raise InvalidInput("An Open WebUI chat needs a 'history' with its 'messages'.")
    chat = fields(about.get("chat", about))
    conversation.id = identifier(about.get("id") or chat.get("id"))
    conversation.title = label(about.get("title") or chat.get("title"))
    conversation.created_at = milliseconds(about.get("created_at") or chat.get("timestamp"))
    if system := text(fields(chat.get("params")).get("system")) or text(chat.get("system")):
        conversation.add_message(Turn("system", read_content(system)))
    for message in _on_show(conversation, chat):
        time = message.get("timestamp")
        if summary := text(message.get("contextSummary")):
            conversation.add_message(Turn("system", [compaction_part(summary)], summary=True))
        info = fields(message.get("info"))  # where earlier releases have the counts
        turns = with_usage(_turns(message), usage_in(message) or usage_in(info) or info)
        conversation.add_turns(turns, id=message.get("id"), time=time)


def _on_show(conversation: Conversation, chat: _Json) -> list[_Json]:
    history = fields(chat.get("history"))
    nodes = {key: node for key, node in fields(history.get("messages")).items() if fields(node)}
    if not nodes:
        return [fields(message) for message in elements(chat.get("messages"))]
    parents = {key: text(node.get("parentId")) for key, node in nodes.items()}
    branch = path_to(history.get("currentId"), parents, lambda key: nodes[key].get("timestamp"))
    conversation.abandoned = nodes.keys() - branch
    return [nodes[key] | {"id": key} for key in branch]


def _turns(message: _Json) -> list[Turn]:
    role, content = message.get("role"), message.get("content")
    files = [_file(file) for file in map(fields, elements(message.get("files")))]
    if str(role).lower() != "assistant":
        return read_item({"role": role, "content": [content, *filter(None, files)]})
    blocks = [block for item in elements(message.get("output")) for block in _output(fields(item))]
    if not text_of(read_content(blocks)):
        # `content` is drawn from `output` where there is one, so only its words can be new.
        written = _written(content) if isinstance(content, str) else [content]
        blocks += [block for block in written if isinstance(block, str)] if blocks else written
    answer = {
        "role": role,
        "model": message.get("model"),
        "content": blocks + list(filter(None, files)),
    }
    return _with_sources(
        read_item(answer), elements(message.get("sources") or message.get("citations"))
    )


def _output(item: _Json) -> list[Any]:
    """An item much like those of the Responses API, as blocks of the one answer."""
    if item.get("type") == "open_webui:code_interpreter":
        return _code_run(item.get("id"), item.get("code"), item.get("output"))
    return [part for turn in read_item(item) for part in turn.parts]


def _written(content: str) -> list[Any]:
    if not _DETAILS.search(content):
        return [content]
    blocks: list[Any] = []
    at = 0
    for details in _DETAILS.finditer(content):
        blocks += filter(None, [content[at : details.start()].strip()])
        about = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(details[2])}
        blocks += _details(details[1], about, html.unescape(details[3]).strip())
        at = details.end()
    return [*blocks, content[at:].strip()]


def _details(kind: str, about: dict[str, str], body: str) -> list[Any]:
    if kind == "reasoning":
        return [{"type": "reasoning", "text": _QUOTE_MARK.sub("", body)}]
    if kind == "code_interpreter":
        return _code_run(None, body, _decoded(about.get("output")))
    call_id, result = about.get("id"), about.get("result", body or None)
    call = {
        "id": call_id,
        "name": about.get("name", "tool"),
        "input": _decoded(about.get("arguments")),
    }
    answered = {"type": "tool_result", "tool_use_id": call_id, "content": _decoded(result)}
    return [call | {"type": "tool_use"}, *([] if result is None else [answered])]


def _code_run(call_id: Any, code: Any, output: Any) -> list[Any]:
    call = {"type": "server_tool_use", "id": call_id, "name": "code_interpreter"}
    result = {"type": "server_tool_call_response", "id": call_id, "response": output}
    return [call | {"input": {"code": code}}, *([] if output is None else [result])]


def _decoded(attribute: str | None) -> Any:
    try:
        return json.loads(attribute or "null", parse_constant=str)
    except ValueError:
        return attribute


def _file(file: _Json) -> _Json | None:
    """An upload stays on the server, and an image can stand in the export whole."""
    address = text(file.get("url")) or text(file.get("id")) or text(file.get("name"))
    kind = "image" if file.get("type") == "image" else "file"
    about = {"filename": file.get("name"), "mime_type": file.get("content_type")}
    return {"type": kind, "url": address} | about if address else None


def _with_sources(turns: list[Turn], sources: list[Any]) -> list[Turn]:
    """The answer's last text cites them. What was retrieved from them is left out."""
    places = {
        (text(about.get("name")) or text(origin.get("name")), text(about.get("source"))): None
        for source in map(fields, sources)
        for origin in [fields(source.get("source"))]
        for about in map(fields, elements(source.get("metadata")) or [{}])
    }
    citations = [{"title": title, "source": place} for title, place in places if title or place]
    last = turns[-1]
    texts = [number for number, part in enumerate(last.parts) if part["type"] == "text"]
    parts = [cited(p, citations) if [n] == texts[-1:] else p for n, p in enumerate(last.parts)]
    return [*turns[:-1], replace(last, parts=parts)]
