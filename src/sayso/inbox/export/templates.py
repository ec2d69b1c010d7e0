"""OpenAI's chat form, made fit for the chat templates that turn it into a model's tokens.

Templates join `content` to strings and write `arguments` as JSON themselves. Many refuse turns
that do not alternate, and refuse or silently drop a system message that is not the first.
"""

from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from sayso.inbox.export.rows import Prompt, encoded, within_64_bits

_Json = dict[str, Any]
_SILENCE = {"role": "user", "content": ""}


class TrainingPrompt(Prompt):
    """One system message at most, then the user and the assistant by turns, ending in its cue."""

    def __init__(self) -> None:
        super().__init__()
        self._role: str | None = None
        self._calls: dict[str, str] = {}  # the names of the latest ones, by id

    def add(self, message: _Json) -> None:
        message = for_template(message)
        role = message["role"]
        is_late_system = role == "system" and self._role not in (None, "system")
        if is_late_system or (role == "tool" and message["tool_call_id"] not in self._calls):
            role, message = "user", {"role": "user", "content": message["content"]}
        if role == "assistant" and self._role in (None, "system"):
            self.add(_SILENCE)
        if role == "tool":
            super().add(message | {"name": self._calls[message["tool_call_id"]]})
        elif role == self._role and not self._calls:
            self._continue_with(message)
        else:
            super().add(message)
        if role != "tool":
            self._calls = {c["id"]: c["function"]["name"] for c in message.get("tool_calls", ())}
        self._role = role

    def finish(self) -> None:
        if self._role in ("system", "assistant"):
            self.add(_SILENCE)

    def _continue_with(self, message: _Json) -> None:
        """The last message ends with its text, so this one's is written over its closing marks."""
        self.shape.add([message])
        rest = {key: value for key, value in message.items() if key != "role"}
        text = encoded(rest).removeprefix(b'{"content":"')
        self._write((b"\\n\\n" if message["content"] else b"") + text, over=len('"}'))


def for_template(message: _Json) -> _Json:
    content = message["content"] or ""
    text = content if isinstance(content, str) else "\n".join(map(_block_as_text, content))
    fitted = {"role": message["role"], "content": text}
    if calls := message.get("tool_calls"):
        fitted["tool_calls"] = list(map(_call, calls))
    if "tool_call_id" in message:
        fitted["tool_call_id"] = message["tool_call_id"]
    return fitted


def _block_as_text(block: _Json) -> str:
    """An attachment is named, as one that redaction has emptied is."""
    if block["type"] == "text":
        return str(block["text"])
    address = block.get("image_url", {}).get("url", "data:")
    kind = {"image_url": "image", "input_audio": "audio"}.get(block["type"], "attachment")
    return f"[{kind}: {'not included' if address.startswith('data:') else address}]"


def _call(call: _Json) -> _Json:
    given = call[call["type"]]
    text = given["input" if call["type"] == "custom" else "arguments"]
    arguments = {"input": text}  # free text, or JSON that the model got wrong
    if call["type"] == "function":
        with suppress(ValueError):
            parsed = from_json(text.strip() or "{}", allow_inf_nan=False)
            if isinstance(parsed, dict | None):
                arguments = within_64_bits(parsed or {})
    function = {"name": given["name"], "arguments": arguments}
    return {"id": call["id"], "type": "function", "function": function}
