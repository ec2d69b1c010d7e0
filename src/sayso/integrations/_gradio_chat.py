"""The session behind a Gradio chatbot, and which of its messages are the ones on screen."""

import hashlib
import json
import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import gradio as gr

from sayso.app import Sayso
from sayso.errors import SessionNotFound
from sayso.formats.parts import text_of
from sayso.formats.turn import Turn
from sayso.integrations._gradio_history import exchanges
from sayso.log.model import Message, is_empty
from sayso.session.handle import Session
from sayso.session.history import Converted
from sayso.settings import Share


@dataclass(frozen=True)
class Options:
    sayso: Sayso
    share: Share | None
    model: str | None
    record: bool
    session_id: Callable[[gr.Request], str] | None


@dataclass(frozen=True)
class Found:
    """The stored message of each turn on screen, and where the session goes on beyond them."""

    messages: Sequence[Message | None]
    through_seq: int | None = None


class Chat:
    """The chat that one page shows. A `token` is the browser's secret for finding it again."""

    def __init__(self, options: Options, request: gr.Request, token: str | None = None) -> None:
        self._options = options
        self.request = request
        self.token = token or _digest(f"sayso {request.session_hash}")
        self._left: str | None = None  # the session of the chat that the page last left
        # An app that names or writes the session itself counts on it staying the same.
        self.has_own_session = options.record and options.session_id is None

    @property
    def session_id(self) -> str:
        if self._options.session_id:
            return self._options.session_id(self.request)
        if not self.request.session_hash:
            raise gr.Error("This request belongs to no chat.")
        # A session's id leaves with its feedback, so it must not give the token away.
        return _digest(self.token)

    def session(self) -> Session:
        return self._options.sayso.sessions.get_or_create(self.session_id)

    def existing_session(self) -> Session | None:
        with suppress(SessionNotFound):
            return self._options.sayso.sessions.get(self.session_id)
        return None

    @property
    def has_left(self) -> bool:
        return self._left is not None

    def leave(self) -> None:
        """The chat is off the screen. With a session of its own, it can be reopened later."""
        self._left = self.session_id
        if self.has_own_session:
            self.token = secrets.token_hex(16)
        else:
            self._clear(self._left)

    def clear(self) -> None:
        """The chat that was left went by Clear, so it will not be reopened."""
        if self.has_own_session and self._left:
            self._clear(self._left)
        self._left = None

    def reopen(self, turns: Sequence[Turn], marks: Mapping[str, str]) -> None:
        """Go back to the session that this browser rated these turns in, if there is one."""
        if self.has_own_session and marks:
            tokens = {mark: token for token, mark in marks.items()}
            if known := [tokens[mark] for mark in self._marks(turns) if mark in tokens]:
                self.token, self._left = known[-1], None

    def mark(self, turns: Sequence[Turn]) -> str | None:
        """What `reopen` will know the chat by."""
        marks = list(self._marks(turns)) if self.has_own_session else []
        return marks[-1] if marks else None

    def find(self, turns: Sequence[Turn]) -> Found:
        """Writes nothing."""
        session = self.existing_session()
        stored = session.messages() if session else []
        found = (_in_order if self._options.record else _by_text)(stored, turns)
        ids = {message.id for message in found if message}
        last = max((at for at, message in enumerate(stored) if message.id in ids), default=-1)
        unseen = [m.seq for m in stored[last + 1 :] if m.role in ("user", "assistant") and m.text]
        return Found(found, min(unseen) - 1 if unseen else None)

    def record(self, turns: Sequence[Turn]) -> Found:
        """For a click. A page that lags behind its session must not rewind it."""
        found = self.find(turns)
        pairs = zip(turns, found.messages, strict=True)
        if self._options.record and not all(m or is_empty(turn.parts) for turn, m in pairs):
            return Found(self._sync(self.session(), turns))
        return found

    def follow(self, before: list[Turn], after: list[Turn]) -> None:
        """Tell the session of a change as it happens. A chat that nobody rated stays unstored."""
        session = self.existing_session()
        if session is None or not (stored := session.messages()):
            return
        if self._options.record:
            self._sync(session, after)
        else:
            for message in _taken_back(stored, before, after):
                session.delete_message(message.id)

    def _sync(self, session: Session, turns: Sequence[Turn]) -> list[Message]:
        self._left = None
        return session.sync([Converted([turn]) for turn in turns], model=self._options.model)

    def _clear(self, session_id: str) -> None:
        with suppress(SessionNotFound):
            session = self._options.sayso.sessions.get(session_id)
            if session.messages():
                session.clear()

    def _marks(self, turns: Sequence[Turn]) -> Iterator[str]:
        """For each answer, a digest of the rater and of the chat up to there."""
        mark = self.request.username or ""
        for turn in turns:
            if turn.parts:
                mark = _digest(json.dumps([mark, turn.role, turn.parts], sort_keys=True))
                if turn.role == "assistant":
                    yield mark


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _in_order(stored: Sequence[Message], turns: Sequence[Turn]) -> list[Message | None]:
    """As far as the two agree from the top."""
    found: list[Message | None] = [None] * len(turns)
    said = [at for at, turn in enumerate(turns) if not is_empty(turn.parts)]
    for at, message in zip(said, stored, strict=False):
        if (message.role, message.parts) != (turns[at].role, turns[at].parts):
            break
        found[at] = message
    return found


def _by_text(stored: Sequence[Message], turns: Sequence[Turn]) -> list[Message | None]:
    """A message after the same question is preferred. Equals pair from the end."""
    by_text: dict[tuple[str, str], list[tuple[str, Message]]] = {}
    for (asked, role, text), message in zip(_texts(stored), stored, strict=True):
        if text:
            by_text.setdefault((role, text), []).append((asked, message))
    found: list[Message | None] = []
    for asked, role, text in reversed(list(_texts(turns))):
        equal = by_text.get((role, text), [])
        at = next((at for at in reversed(range(len(equal))) if equal[at][0] == asked), -1)
        found.append(equal.pop(at)[1] if equal else None)
    return found[::-1]


def _texts(turns: Sequence[Turn | Message]) -> Iterator[tuple[str, str, str]]:
    """For each turn: the latest question, its own role and its own text."""
    asked = ""
    for turn in turns:
        text = text_of(turn.parts).strip()
        asked = text if turn.role == "user" else asked
        yield asked, turn.role, text


def _taken_back(stored: list[Message], before: list[Turn], after: list[Turn]) -> Iterator[Message]:
    """The stored exchanges, tool calls included, whose question has gone from the screen."""
    still_asked = Counter(text_of(exchange[0].parts) for exchange in exchanges(after))
    found = iter(_by_text(stored, before))
    gone: set[str] = set()
    for exchange in exchanges(before):
        ids = {message.id for _, message in zip(exchange, found, strict=False) if message}
        asked = text_of(exchange[0].parts)
        still_asked[asked] -= 1
        if still_asked[asked] < 0:
            gone |= ids
    said = [message for message in stored if message.role != "system"]
    for messages in exchanges(said):
        if any(message.id in gone for message in messages):
            yield from reversed(messages)
