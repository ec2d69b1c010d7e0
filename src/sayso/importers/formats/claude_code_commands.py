"""Claude Code's slash and shell commands. One that the model answers is the person's prompt."""

import re
from collections.abc import Iterator
from typing import Any

from sayso.importers.coercion import elements, fields, text
from sayso.importers.results import PlacedValue

_LINES_TO_AN_ANSWER = 200
_OPENINGS = ("<command-message>", "<command-name>", "<bash-input>", "<user-memory-input>")
_NAME = re.compile(r"<command-name>/?([^<]*)</command-name>")


def with_commands_as_typed(values: Iterator[PlacedValue]) -> Iterator[PlacedValue]:
    """The same lines, with each command that is a prompt spelled as it was typed."""
    held: list[PlacedValue] = []  # a command, and the lines since that leave its kind open
    for placed in values:
        line = fields(placed.value)
        if held and (_is_answer(line) or _is_input(line) or len(held) > _LINES_TO_AN_ANSWER):
            yield from _settled(held, _is_answer(line))
            held = []
        if held or _is_command(line):
            held.append(placed)
        else:
            yield placed
    yield from _settled(held, is_answered=False)


def _settled(held: list[PlacedValue], is_answered: bool) -> list[PlacedValue]:
    # Only a command that runs a prompt puts its message first, so it needs no answer to be known.
    if not (held and (is_answered or _opening(held[0].value).startswith("<command-message>"))):
        return held
    line = held[0].value
    blocks = [
        {"type": "text", "text": _as_typed(words)} if words.startswith(_OPENINGS) else block
        for block in _blocks(line)
        for words in [_words(block)]
    ]
    return [held[0]._replace(value=line | {"message": {"content": blocks}}), *held[1:]]


def _as_typed(command: str) -> str:
    if command.startswith("<bash-input>"):
        return "!" + _within(command, "bash-input")
    if command.startswith("<user-memory-input>"):
        return "#" + _within(command, "user-memory-input")
    name = _NAME.search(command)
    typed = name[1] if name else _within(command, "command-message")
    return f"/{typed} {_within(command, 'command-args')}".strip()


def _within(command: str, tag: str) -> str:
    """Arguments are not escaped, so they run to the last closing tag."""
    return command.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def _is_answer(line: dict[str, Any]) -> bool:
    is_real = fields(line.get("message")).get("model") != "<synthetic>"
    return line.get("type") == "assistant" and is_real


def _is_command(line: dict[str, Any]) -> bool:
    is_users = line.get("type") == "user" and not line.get("isMeta")
    return is_users and _opening(line).startswith(_OPENINGS)


def _is_input(line: dict[str, Any]) -> bool:
    """Whether the line is more than what a command printed or expanded to."""
    if line.get("type") != "user" or line.get("isMeta"):
        return False
    return not _opening(line).startswith(("<local-command-", "<bash-std"))


def _opening(line: dict[str, Any]) -> str:
    """A command's text, which can follow an editor's context or an image, or else the first."""
    texts = [words for block in _blocks(line) if (words := _words(block))]
    return next(
        (words for words in texts if words.startswith(_OPENINGS)), texts[0] if texts else ""
    )


def _blocks(line: dict[str, Any]) -> list[Any]:
    content = fields(line.get("message")).get("content")
    return [{"type": "text", "text": content}] if isinstance(content, str) else elements(content)


def _words(block: Any) -> str:
    return (text(fields(block).get("text")) or "").lstrip()
