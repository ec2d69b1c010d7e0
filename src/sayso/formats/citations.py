"""What an answer cites. A text part lists it as `citations`, each in its provider's own fields."""

from itertools import groupby
from typing import Any

from sayso.log.model import Part

_POSITIONS = ("start_index", "end_index")


def cited(part: Part, citations: Any) -> Part:
    """The text `part` with these citations. One that names no span is about all of the text."""
    whole = {"start_index": 0, "end_index": len(part["content"])}
    listed = citations if isinstance(citations, list) else []
    found = [whole | _fields(citation) for citation in listed if isinstance(citation, dict)]
    return part | {"citations": [*part.get("citations", []), *found]} if found else part


def _fields(citation: dict[str, Any]) -> dict[str, Any]:
    """Without the ciphertext, which only its provider can read and no rule can redact."""
    fields = dict(citation)
    for wrapper in ("url_citation", "extras", "value"):  # OpenAI's, and LangChain's two
        if isinstance(fields.get(wrapper), dict):
            fields |= fields.pop(wrapper)
    return {
        name: value
        for name, value in fields.items()
        if value is not None and not str(name).startswith("encrypted")
    }


def join_texts(parts: list[Part], *, always: bool = False) -> list[Part]:
    """Providers cut a sentence into blocks wherever a citation begins or ends. This undoes it."""
    joined = []
    for is_text, group in groupby(parts, lambda part: part["type"] == "text"):
        run = list(group)
        is_cut = is_text and len(run) > 1 and (always or any("citations" in p for p in run))
        joined += [_as_one(run)] if is_cut else run
    return joined


def _as_one(texts: list[Part]) -> Part:
    citations, offset = [], 0
    for text in texts:
        for citation in text.get("citations", []):
            moved = {at: citation[at] + offset for at in _POSITIONS if type(citation[at]) is int}
            citations.append(citation | moved)
        offset += len(text["content"])
    part = texts[0] | {"content": "".join(text["content"] for text in texts)}
    return part | {"citations": citations} if citations else part
