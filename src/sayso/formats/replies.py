"""An API's whole response, which holds the model's messages beside its id, model and usage."""

from typing import Any, NamedTuple

# The OpenAI Agents SDK gives this id to every item that came through Chat Completions.
NO_ID = "__fake_id__"


class Reply(NamedTuple):
    field: str  # of the response, that holds the messages
    messages: list[Any]


def is_response(item: dict[str, Any]) -> bool:
    """A record that holds its request too is none: that text would be lost."""
    is_marked = not item.keys().isdisjoint(("object", "choices", "candidates", "stopReason"))
    return is_marked and item.keys().isdisjoint(("type", "input", "messages", "contents"))


def reply_in(response: dict[str, Any]) -> Reply | None:
    """Of several choices or candidates, the first."""
    output = response.get("output")
    if message := _first(response.get("choices"), "message"):  # OpenAI Chat
        return Reply("choices", [{"model": response.get("model")} | message])
    if content := _first(response.get("candidates"), "content"):  # Gemini
        return Reply("candidates", [{"model": response.get("modelVersion")} | content])
    if message := _first([output], "message"):  # Bedrock
        return Reply("output", [message])
    if isinstance(output, list) and output:  # OpenAI Responses
        return Reply("output", output)
    return None


def id_of(item: dict[str, Any]) -> Any:
    """The id of a message or of a whole response."""
    if "candidates" in item:
        return item.get("responseId") or item.get("response_id")
    if item.get("id") != NO_ID:
        return item.get("id")
    about = item.get("provider_data")
    return about.get("response_id") if isinstance(about, dict) else None


def _first(choices: Any, name: str) -> dict[str, Any] | None:
    first = choices[0] if isinstance(choices, list) and choices else None
    found = first.get(name) if isinstance(first, dict) else None
    return found if isinstance(found, dict) else None
