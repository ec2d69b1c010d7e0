"""A handle to one lifecycle of one session."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from sayso.consent import inheritance, outline, state
from sayso.consent.entries import Entry
from sayso.consent.recorder import Recorder, recording
from sayso.errors import InvalidInput, TargetNotFound
from sayso.feedback.calls import Feedback
from sayso.formats import split_summaries, to_openai
from sayso.formats.turn import Turn
from sayso.host import Host
from sayso.log import borrowed, catalog
from sayso.log.catalog import Header
from sayso.log.details import Details, Metadata, Source, Usage, check_metadata
from sayso.log.drafts import Draft, event_draft, message_draft
from sayso.log.model import Event, Message, Part, Role, message_of
from sayso.log.own_ids import message_ids
from sayso.log.store import Log
from sayso.log.tools import Tools
from sayso.log.values import MAX_SEQ, check_id, check_seq
from sayso.session.history import checked_tools, read_history
from sayso.session.offered import append_with_tools
from sayso.session.options import apply_policy, changed_policy
from sayso.session.sharing import Sharing
from sayso.session.sync import sync
from sayso.settings import Share


class SessionFields:
    """A session's header. `parent_id` and `seed_length` are set on a fork."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self.id = header.id
        self.lifecycle_id = header.lifecycle_id
        self.created_at = header.created_at
        self.format_version = header.format_version
        self.cwd = header.cwd
        self.title = header.title
        self.parent_id = header.parent_id
        self.seed_length = header.seed_length

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id!r}>"


class Session(SessionFields):
    """A conversation's append-only log. Nothing written here leaves without feedback.

    Once the session is deleted, every call raises `SessionNotFound`, even if its id is reused.
    """

    def __init__(self, host: Host, header: Header) -> None:
        super().__init__(header)
        self._host = host
        self.feedback = Feedback(host, header)
        self.sharing = Sharing(host, header)

    def add_message(
        self,
        role: Role,
        content: str | Sequence[Part],
        *,
        id: str | None = None,
        model: str | None = None,
        replaces: tuple[int, int] | None = None,
        metadata: Metadata | None = None,
        usage: Usage | None = None,
        sources: Sequence[Source] | None = None,
        time: int | datetime | None = None,
        tools: Sequence[Any] | None = None,
    ) -> Message:
        """Append a message. With `replaces`, it stands in for that range of seqs.

        `metadata` and `usage` are facts about an answer, and leave with any rating of it that is
        not private. `sources` leave only with the message. `tools` are the definitions that the
        model was offered for this answer, and leave only with a `session` share.
        """
        details = Details.checked(metadata=metadata, usage=usage, sources=sources, time=time)
        if (details.metadata or details.usage) and role != "assistant":
            raise InvalidInput("Only an assistant message has metadata and usage.")
        offered = checked_tools(tools)
        if offered and role != "assistant":
            raise InvalidInput("Only an assistant message has tools.")
        options: dict[str, Any] = {"id": id, "model": model, "replaces": replaces}
        draft = message_draft(role, content, details=details, **options)
        if isinstance(content, str):
            return message_of(self._append([draft], offered)[0])
        *summaries, rest = split_summaries(Turn(role, list(content)))
        if summaries or rest.summary:
            draft = message_draft(
                rest.role, rest.parts, summary=rest.summary, details=details, **options
            )
        in_front = [message_draft(turn.role, turn.parts, summary=True) for turn in summaries]
        return message_of(self._append([*in_front, draft], offered)[-1])

    def append(self, type: str, data: Any) -> Event:
        """Append an event of any type but `feedback/*`."""
        return self._append([event_draft(type, data)])[0]

    def extend(self, events: Iterable[tuple[str, Any]]) -> list[Event]:
        """Append `(type, data)` pairs in one commit: all of them or none."""
        drafts = []
        for pair in events:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise InvalidInput("Each event must be a (type, data) pair.")
            drafts.append(event_draft(*pair))
        return self._append(drafts)

    def sync(
        self,
        messages: Iterable[Any],
        *,
        model: str | None = None,
        metadata: Metadata | None = None,
        usage: Usage | None = None,
        sources: Sequence[Source] | None = None,
        tools: Sequence[Any] | None = None,
    ) -> list[Message]:
        """Record an app's whole history, appending only what is new. Sends nothing.

        Takes the common SDKs' messages, as dicts or objects, and returns one message for each. An
        item's own `id` works wherever a message id is taken. The options are for the new answers.
        A history that keeps nothing of the conversation is a `clear`.

        `tools` are the definitions that the model was offered, in any provider's shape. Like the
        system prompt, they leave only with a `session` share.
        """
        items = read_history(messages)
        details = Details.checked(metadata=metadata, usage=usage, sources=sources)
        details = replace(details, tools=checked_tools(tools))
        with self._recording() as recorder:
            return sync(recorder, items, model, details)

    def to_openai(self) -> list[Any]:
        """`messages()` as the Chat Completions API takes them. Holds no feedback."""
        return to_openai(self.messages())

    def clear(self) -> None:
        """Start the chat afresh. What came before stays in the log, out of every later share."""
        with self._recording(asks_app=True) as recorder:
            _check_not_lent(recorder.log, lambda entry: entry.kind == "question")
            recorder.clear()

    def delete_message(self, message_id: str) -> None:
        """Say that the person deleted a message. It is hidden, and stays out of later shares.

        So do any summary of it and, for a question, its hidden answers. Raises `TargetNotFound`.
        """
        with self._recording(asks_app=True) as recorder:
            seq = recorder.log.seq_of(check_id(message_id, "The message id"))
            if seq is None:
                raise TargetNotFound("The session has no message with that id.")
            _check_not_lent(recorder.log, lambda entry: entry.seq == seq)
            recorder.delete(seq)

    def update(
        self,
        *,
        max_share: Share | None = None,
        destination: str | None = None,
        subject: str | None = None,
        metadata: Metadata | None = None,
    ) -> None:
        """Change the session's policy or metadata. What is left out stays as it is.

        Lowering `max_share` cancels wider unsent grants. Unsent grants keep their destination.
        With `destination=""`, feedback goes wherever the process that takes it sends. `metadata`
        replaces the session's, for the answers that are recorded from now on. A `subject` also
        goes to the forks that have none, and `subject=""` removes it.
        """
        with self._writing() as log:
            policy = state.standing(log).policy
            policy = changed_policy(self._host, policy, max_share, destination, subject)
            apply_policy(self._host, log, self._header, policy)
            if metadata is not None:
                log.set_metadata(check_metadata(metadata))

    def events(self, *, after_seq: int = -1, limit: int | None = None) -> list[Event]:
        """The log in order, feedback events included."""
        check_seq(after_seq, "after_seq", lowest=-1)
        with self._reading() as log:
            return log.events(after_seq, MAX_SEQ if limit is None else check_seq(limit, "limit"))

    def messages(self) -> list[Message]:
        """What the model should see: replacements applied, no empty messages, no feedback."""
        with self._host.looking(self._header) as log:
            shown = log.messages_at([entry.seq for entry in outline.shown(log)])
            return [borrowed.with_text(log, message) for message in shown]

    def metadata(self) -> Metadata:
        """What new answers are stamped with."""
        with self._reading() as log:
            return log.metadata

    def message_ids(self, own_ids: Iterable[str]) -> dict[str, str]:
        """Sayso's id for the message that each of the app's own ids means now, if any."""
        with self._reading() as log:
            return message_ids(log, [check_id(name, "The message id") for name in own_ids])

    def fork(self, id: str | None = None, through_seq: int | None = None) -> "Session":
        """Copy the log, up to `through_seq`, into a new session with no ratings and no consent.

        The fork inherits the policy, and keeps home what this session does.
        """
        with self._writing() as log:
            header = catalog.fork(log, self._header, id, through_seq)
            inheritance.inherit(log, Log.lock(log.connection, header.lifecycle_id))
            return Session(self._host, header)

    def _append(self, drafts: Sequence[Draft], tools: Tools = ()) -> list[Event]:
        with self._recording() as recorder:
            return append_with_tools(recorder, drafts, tools)

    @contextmanager
    def _recording(self, *, asks_app: bool = False) -> Iterator[Recorder]:
        writing = self._host.writing(self._header, asks_app=asks_app)
        with writing as log, recording(log, self._host.digester) as recorder:
            yield recorder

    def _reading(self) -> AbstractContextManager[Log]:
        return self._host.reading(self._header)

    def _writing(self) -> AbstractContextManager[Log]:
        return self._host.writing(self._header)


def _check_not_lent(log: Log, is_meant: Callable[[Entry], bool]) -> None:
    """What `history` goes on returning would come back as new, and could be shared."""
    if log.lent and any(map(is_meant, outline.shown(log))):
        raise InvalidInput("`history` still returns these messages. Remove them there first.")
