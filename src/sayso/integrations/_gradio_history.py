"""What a Gradio chatbot shows, as turns and as bubbles."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import PurePath
from typing import Any, TypeVar

from sayso.formats.parts import call_part, read_content, response_part, text_of
from sayso.formats.turn import Turn
from sayso.log.model import Message, Part

History = list[dict[str, Any]]
Said = TypeVar("Said", Turn, Message)

_THINKING = re.compile(r"\b(reasoning|thinking|thoughts?)\b", re.IGNORECASE)


def answers_by_bubble(history: History, *, is_grouped: bool) -> dict[int, int]:
    """For each of the assistant's bubbles, the indexes of its first message and of its answer."""
    shown = [at for at, message in enumerate(history) if message["role"] in ("user", "assistant")]
    answers = {}
    for _, group in groupby(shown, lambda at: history[at]["role"] if is_grouped else at):
        bubble = list(group)
        if history[bubble[0]]["role"] == "assistant":
            said = [at for at in bubble if not _title(history[at]) and turn_of(history[at]).parts]
            answers[bubble[0]] = (said or bubble)[-1]
    return answers


def questions(turns: Sequence[Turn]) -> list[Turn]:
    return [turn for turn in turns if turn.role == "user" and turn.parts]


def through_last_question(turns: list[Turn]) -> list[Turn]:
    asked = [at for at, turn in enumerate(turns) if turn.role == "user"]
    return turns[: asked[-1] + 1] if asked else []


def exchanges(turns: list[Said]) -> list[list[Said]]:
    """Each question with its replies. What stands before the first is an exchange too."""
    starts: list[int] = [at for at, turn in enumerate(turns) if turn.role == "user" or at == 0]
    return [turns[start:stop] for start, stop in pairwise([*starts, len(turns)])]


def end_of_replies(turns: Sequence[Turn], start: int) -> int:
    """The index of the first question from `start` on, or else the end."""
    return next((at for at in range(start, len(turns)) if turns[at].role == "user"), len(turns))


def _title(message: dict[str, Any]) -> str | None:
    return (message.get("metadata") or {}).get("title")


def shown_text(message: dict[str, Any]) -> str:
    return "".join(block.get("text", "") for block in message["content"] if isinstance(block, dict))


def turn_of(message: dict[str, Any]) -> Turn:
    content = message["content"]
    blocks = content if isinstance(content, list) else [content]
    parts = [part for block in blocks for part in _parts(block)]
    if title := _title(message):
        parts = _step(title, text_of(parts), message["metadata"])
    return Turn(message["role"], parts)


def _parts(block: Any) -> list[Part]:
    kind = block.get("type") if isinstance(block, dict) else None
    if kind == "component":
        return [{"type": "component", "name": block["component"]}]
    if kind == "file":  # by name: its path is the server's business
        file = block["file"]
        name = file.get("orig_name") or PurePath(file["path"]).name
        return read_content({"type": "file", "path": name, "mime_type": file.get("mime_type")})
    return read_content(block)


def _step(title: str, text: str, metadata: dict[str, Any]) -> list[Part]:
    """A titled message is how Gradio shows a thought or the use of a tool."""
    if _THINKING.search(title):
        return [{"type": "reasoning", "content": text or title}]
    call_id = None if metadata.get("id") is None else str(metadata["id"])
    call = call_part(call_id, title, metadata.get("log"), server=True)
    return [call, response_part(call_id, text)]
