"""A retriever's documents, as the sources of the answer that followed."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from sayso.errors import InvalidInput
from sayso.log.details import MAX_SOURCES, Details, Source
from sayso.spans.quoting import is_excerpt, letters_in, overlaps, quotes
from sayso.spans.steps import TURN_MARK, Step, decoded, dig, unflattened

DOCUMENT_KEYS = ("retrieval.documents", "gen_ai.retrieval.documents")


def sources_of(
    steps: Iterable[Step],
    *,
    earlier: Sequence[str],
    exchange: Sequence[str],
    known: Collection[Any],
) -> list[Source]:
    """`earlier` and `exchange` are the letters of other turns' messages, and of this turn's.

    A retriever may be the chat's memory, so a document that repeats another turn is left out. One
    that repeats a message of this turn loses its text, which could not be omitted apart from that.
    So does one with a few words of another turn, unless its text is `known` from an earlier answer.
    """
    found: list[Source] = []
    for document in (one for step in steps if not _is_memory(step) for one in _documents(step)):
        fields = [letters_in(value) for value in document.values() if isinstance(value, str)]
        text = letters_in(document.get("text", ""))
        if any(quotes(field, earlier) for field in fields) or _repeats(text, earlier):
            continue
        has_piece = document.get("text") not in known and overlaps(text, earlier)
        if has_piece or _repeats(text, exchange) or quotes(text, exchange):
            del document["text"]
        if document and document not in found and len(found) < MAX_SOURCES:
            found.append(document)
    while found:
        with suppress(InvalidInput):
            return list(Details.checked(sources=found).sources)
        del found[len(found) // 2 :]
    return found


def _repeats(text: str, said: Sequence[str]) -> bool:
    return bool(text) and (text in said or is_excerpt(text, said))


def _documents(step: Step) -> Iterator[dict[str, Any]]:
    attributes = step.span.attributes
    listed = decoded(attributes.get("gen_ai.retrieval.documents"))
    flat = unflattened(attributes, "retrieval.documents").values()
    given = [{key.removeprefix("document."): value for key, value in one.items()} for one in flat]
    for document in listed if isinstance(listed, list) else given:
        about = decoded(dig(document, "metadata"))
        fields = {
            "title": dig(document, "title") or dig(about, "title"),
            "uri": dig(document, "uri") or _first(about, "source", "url", "uri"),
            "text": _first(document, "content", "text"),
            "id": dig(document, "id"),
        }
        source: dict[str, Any] = {k: v for k, v in fields.items() if isinstance(v, str) and v}
        if source and type(score := dig(document, "score")) in (int, float) and abs(score) < 1e18:
            source["score"] = score
        yield source


def _is_memory(step: Step) -> bool:
    """Its documents may retell the chat in other words."""
    name = step.span.name.lower()
    return step.span.attributes.get(TURN_MARK) is False or "memor" in name or "history" in name


def _first(holder: Any, *keys: str) -> Any:
    return next(filter(None, (dig(holder, key) for key in keys)), None)
