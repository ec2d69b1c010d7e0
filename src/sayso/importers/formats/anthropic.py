"""Anthropic's Messages API, and the conversations in an export from claude.ai."""

from collections.abc import Iterator
from typing import Any

from sayso.formats import read_item
from sayso.formats.parts import read_content
from sayso.formats.turn import Turn
from sayso.importers import message_lists
from sayso.importers.coercion import elements, fields, text
from sayso.importers.conversation import Conversation
from sayso.importers.results import PlacedValue, Report

NAME = "anthropic"

_OWN_BLOCKS = ("tool_use", "tool_result", "thinking", "document")


def recognises(value: Any) -> bool:
    about, messages = fields(value), message_lists.messages_in(value)
    if isinstance(about.get("chat_messages"), list):
        return True
    if not any(map(message_lists.is_message, messages)):
        return False
    if "system" in about or str(about.get("model")).startswith("claude"):
        return True
    blocks = (fields(b) for message in messages for b in elements(fields(message).get("content")))
    return any("source" in b or str(b.get("type")).endswith(_OWN_BLOCKS) for b in blocks)


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    return message_lists.read_chats(NAME, values, report, _read_message)


def _read_message(message: dict[str, Any]) -> list[Turn]:
    if "role" in message or "sender" not in message:
        return read_item(message)
    documents = [
        {"type": "document", "title": attachment.get("file_name"), "content": content}
        for attachment in map(fields, elements(message.get("attachments")))
        if (content := text(attachment.get("extracted_content")))
    ]
    said = read_content(message.get("content")) and message["content"]
    blocks = [documents, said or message.get("text")]
    if not read_content(blocks):  # the export names an image, and leaves it out
        files = map(fields, elements(message.get("files")) + elements(message.get("attachments")))
        names = (text(file.get("file_name")) for file in files)
        blocks = [{"type": "file", "url": name, "filename": name} for name in names if name]
    return read_item({"role": message["sender"], "content": blocks})
