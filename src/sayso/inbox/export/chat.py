"""Messages in OpenAI's chat form, where content that is only text is a string."""

from collections.abc import Iterable, Iterator

from sayso.formats import to_openai
from sayso.inbox.export.rows import Chat
from sayso.log.model import Message

_RUN_CHARACTERS = 1024 * 1024
_NEXT_TURN = Message("", 0, "user", [{"type": "text", "content": "?"}])


def of(message: Message) -> Chat:
    return _converted([message])


def runs(messages: Iterable[Message]) -> Iterator[tuple[Message, Chat]]:
    """Convert a run of bounded size at a time. Each comes with the last message that it holds."""
    run: list[Message] = []
    size = 0
    for message in messages:
        # Calls and their results are converted together, so cut between turns where there are any.
        room = {"user": 1, "system": 1, "assistant": 4, "tool": 8}[message.role] * _RUN_CHARACTERS
        if size > room:
            yield from _finished(run)
            run, size = [], 0
        run.append(message)
        size += 500 + sum(len(str(value)) for part in message.parts for value in part.values())
    yield from _finished(run)


def _finished(run: list[Message]) -> Iterator[tuple[Message, Chat]]:
    # Something follows every run, and only then does a call that was passed over get its result.
    if chat := _converted([*run, _NEXT_TURN])[:-1]:
        yield run[-1], chat


def _converted(messages: list[Message]) -> Chat:
    chat = to_openai(messages)
    for message in chat:
        blocks = message["content"]
        if isinstance(blocks, list) and all(block["type"] == "text" for block in blocks):
            message["content"] = "\n".join(block["text"] for block in blocks)
    return chat
