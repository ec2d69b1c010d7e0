"""LibreChat's JSON export, flat or nested. Only what was said is taken, and so no rating."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats import read_item
from sayso.formats.parts import read_content, text_of
from sayso.formats.turn import Turn
from sayso.formats.usage import with_usage
from sayso.importers.citation_marks import Source, without_marks
from sayso.importers.coercion import elements, fields, identifier, label, text
from sayso.importers.conversation import Conversation, read_each
from sayso.importers.results import PlacedValue, Report

NAME = "librechat"

_Json = dict[str, Any]
# A model writes the private characters, or their escapes as text.
_MARKS = re.compile(
    r"(?:\\ue202|\ue202)turn(\d+)([a-z_]+)(\d{1,4})|\\ue20[0-46]|[\ue200-\ue204\ue206]"
)
_RESULTS = {"search": "organic", "news": "topStories", "image": "images", "ref": "references"}
_NOT_SAID = ("agent_update",)


def recognises(value: Any) -> bool:
    about = fields(value)
    if "conversationId" not in about:
        return False
    first = fields(next(iter(_listed(about)), None))
    return "exportAt" in about or "messagesTree" in about or "isCreatedByUser" in first


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    return read_each(NAME, values, report, _read_export)


def _listed(about: _Json) -> list[Any]:
    return elements(about.get("messagesTree") or about.get("messages"))


def _read_export(conversation: Conversation, about: _Json) -> None:
    if not recognises(about):
        raise InvalidInput("A LibreChat export needs a 'conversationId' and its 'messages'.")
    options = fields(about.get("options"))
    conversation.id = identifier(about.get("conversationId"))
    conversation.title = label(about.get("title"))
    if system := text(options.get("promptPrefix")) or text(options.get("system")):
        conversation.add_message(Turn("system", read_content(system)))
    messages = _flattened(_listed(about))
    branch = messages if about.get("branches") is False else _on_show(messages)
    ids = [{str(message.get("messageId")) for message in some} for some in (messages, branch)]
    conversation.abandoned = ids[0] - ids[1]
    for message in branch:
        turns = _turns(message, text(message.get("model")) or text(options.get("model")))
        turns = with_usage(turns, {"output_tokens": message.get("tokenCount")})
        conversation.add_turns(turns, id=message.get("messageId"), time=message.get("createdAt"))


def _flattened(roots: list[Any]) -> list[_Json]:
    messages, waiting = [], list(map(fields, reversed(roots)))
    while waiting:
        messages.append(message := waiting.pop())
        link = {"parentMessageId": message.get("messageId")}
        waiting += (fields(child) | link for child in reversed(elements(message.get("children"))))
    return messages


def _on_show(messages: list[_Json]) -> list[_Json]:
    """An export does not say which branch was open. LibreChat opens at the last of each choice."""
    ids = {text(message.get("messageId")) for message in messages} - {None}
    last_child = {
        parent if parent in ids else None: message
        for message in messages
        for parent in [text(message.get("parentMessageId"))]
    }
    if (
        last_child.keys() <= {None}
        and len({m.get("isCreatedByUser") is True for m in messages}) > 1
    ):
        return messages  # questions and answers with no links between them
    if messages and None not in last_child:
        raise InvalidInput("The conversation's messages are each other's parents.")
    branch, at = [], None
    while at in last_child:
        branch.append(last_child.pop(at))
        at = text(branch[-1].get("messageId"))
    return branch


def _turns(message: _Json, model: str | None) -> list[Turn]:
    if not message.keys() & {"text", "content", "files"}:
        raise InvalidInput("A LibreChat message needs a 'text' or a 'content'.")
    is_users = message.get("isCreatedByUser", str(message.get("sender")).lower() == "user")
    role = "user" if is_users else "system" if message.get("error") is True else "assistant"
    content = message.get("content")
    blocks = [fields(block) for block in elements(content) if block]
    if not any(block.get("type") == "text" and _words(block.get("text")) for block in blocks):
        blocks.append({"type": "text", "text": text(message.get("text")) or text(content)})
    blocks += ({"type": "file", "file": file} for file in elements(message.get("files")))
    turns = []
    for speaker, run in groupby(blocks, lambda block: _speaker(block, role)):
        said = [piece for block in run for piece in _respelled(block)]
        turns += read_item({"role": speaker, "content": said, "model": model})
    resolve = partial(_resolve, elements(message.get("attachments")))
    return [
        turn
        if turn.role == "user"
        else replace(turn, parts=[without_marks(part, _MARKS, resolve) for part in turn.parts])
        for turn in turns
        if turn.parts or turn.role == "user"
    ]


def _speaker(block: _Json, role: str) -> str:
    """An answer also holds what the person said while it ran, and the program's errors."""
    return {"steer": "user", "error": "system"}.get(str(block.get("type")), role)


def _words(value: Any) -> Any:
    return value.get("value") if isinstance(value, dict) else value


def _respelled(block: _Json) -> list[Any]:
    kind = block.get("type")
    body = block.get(str(kind))
    match kind:
        case "text" | "steer" | "error":
            return [_words(body) or _words(block.get("text"))]
        case "think":
            return [{"type": "reasoning", "text": _words(body)}]
        case "summary":
            summary = text_of(read_content(block.get("content") or block.get("text")))
            return [{"type": "compaction", "content": summary}]
        case "tool_call":
            return _tool_call(fields(body))
        case "file" | "image_file":
            return [_file(fields(body))]
    return [] if kind in _NOT_SAID else [block]


def _tool_call(call: _Json) -> list[_Json]:
    """The Assistants API nests a call under its type, and an agent does not."""
    kind = str(call.get("type"))
    run = fields(call.get(kind)) or call
    given = run.get("args", run.get("arguments", run.get("input")))
    asked = {
        "type": "tool_use",
        "id": call.get("id"),
        "name": run.get("name") or kind,
        "input": given,
    }
    output = run.get("output", run.get("outputs"))
    result = {"type": "tool_result", "tool_use_id": call.get("id"), "content": output}
    return [asked] if output is None else [asked, result]


def _file(file: _Json) -> _Json:
    address = text(file.get("filepath")) or text(file.get("file_id")) or text(file.get("filename"))
    return {
        "type": "file",
        "url": address,
        "filename": file.get("filename"),
        "mime_type": file.get("type"),
    }


def _resolve(attachments: list[Any], mark: re.Match[str]) -> tuple[str, list[Source]]:
    """A mark names a search by its turn, and one of its results by position."""
    searches = (fields(fields(attachment).get("web_search")) for attachment in attachments)
    search = next((found for found in searches if str(found.get("turn")) == mark[1]), {})
    results = elements(search.get(_RESULTS.get(mark[2], "")))
    if not mark[3] or int(mark[3]) >= len(results):
        return "", []
    result = fields(results[int(mark[3])])
    return "", [{"url": result.get("link"), "title": result.get("title")}]
