"""Keyed digests, by which text is known again without being kept."""

import json
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Any

from sayso.log.model import Part

_DISTINCTIVE_BYTES = 20  # "continue" and "thank you" are said in many conversations
_WHITE_SPACE = b" \t\r\n"
_BYTES = {True: 12, False: 8}  # a digest's length tells whether its text is distinctive


class Digester:
    def __init__(self, secret: str) -> None:
        self._key = blake2b(secret.encode(), person=b"sayso-digests").digest()

    def digests(self, parts: Sequence[Part]) -> str:
        """One for each thing that a message says, with spaces between them.

        An app can hand a message back in another form, so ids, roles, white space and the way
        that it is cut into parts make no difference.
        """
        pieces = (piece.encode().translate(None, _WHITE_SPACE) for piece in _pieces(parts))
        return " ".join(dict.fromkeys(self._digest(piece) for piece in pieces if piece))

    def exactly(self, data: Any) -> str:
        """Differs wherever the data does."""
        text = json.dumps(data, sort_keys=True)
        return blake2b(text.encode(), key=self._key, digest_size=16).hexdigest()

    def origin(self, conversation_id: str) -> str:
        """Stands for the id that a file gives its conversation. No text can have this digest."""
        return self._digest(f"the conversation with the id {conversation_id}".encode())

    def _digest(self, piece: bytes) -> str:
        size = _BYTES[len(piece) >= _DISTINCTIVE_BYTES]
        return blake2b(piece, key=self._key, digest_size=size).hexdigest()


def is_distinctive(digest: str) -> bool:
    return len(digest) == 2 * _BYTES[True]


def fingerprint(digests: str) -> str:
    """A short stand-in for all of a message's digests, to index."""
    return blake2b(digests.encode(), digest_size=12).hexdigest()


def _pieces(parts: Sequence[Part]) -> Iterator[str]:
    for part in parts:
        if part["type"] == "tool_call":
            # Without arguments, only its id tells one call from the next.
            yield part["name"] + _as_text(part.get("arguments") or part.get("id"))
        else:
            said = next((key for key in ("content", "response", "uri") if key in part), None)
            yield _as_text(part if said is None else part[said])
    texts = [part["content"] for part in parts if part["type"] == "text"]
    if len(texts) > 1:
        yield "".join(texts)


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)
