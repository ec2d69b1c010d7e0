"""OpenAI Chat messages and Responses items: requests, fine-tuning sets, batch files and lists."""

from collections.abc import Iterator
from typing import Any

from sayso.formats import read_item
from sayso.importers import message_lists
from sayso.importers.coercion import fields
from sayso.importers.conversation import Conversation
from sayso.importers.results import PlacedValue, Report

NAME = "openai"


def recognises(value: Any) -> bool:
    has_list = isinstance(fields(value).get("messages"), list)
    return has_list or any(map(message_lists.is_message, message_lists.messages_in(value)))


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    return message_lists.read_chats(NAME, values, report, read_item)
