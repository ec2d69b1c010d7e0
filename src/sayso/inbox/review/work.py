"""The team's work on one piece of feedback as it stands, and what a change makes of it."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from sayso.errors import InvalidInput
from sayso.inbox.model import Label
from sayso.inbox.review.request import MAX_LABELS, Request
from sayso.log.values import from_json, to_json

MAX_COMMENTS = 1000


class Signed(NamedTuple):
    """A value, with who set it and when. The first releases recorded neither."""

    value: Any = None
    by: str | None = None
    time: int | None = None


_UNSET = Signed()
_SIGNED = ("state", "assignee", "better_answer")


@dataclass(frozen=True)
class Work:
    state: Signed = _UNSET
    state_seq: int | None = None  # the version of the feedback that the state was given to
    assignee: Signed = _UNSET
    labels: tuple[Signed, ...] = ()
    better_answer: Signed = _UNSET
    better_answers: int = 0  # how often it was set, which is its version
    comment: str | None = None  # the latest
    comments: int = 0

    @classmethod
    def loads(cls, text: str | None) -> Self:
        if text is None:
            return cls()
        values = from_json(text)
        values |= {name: Signed(*values[name]) for name in _SIGNED if name in values}
        return cls(**values | {"labels": tuple(Signed(*one) for one in values.get("labels", ()))})

    def dumps(self) -> str:
        return to_json({k: v for k, v in vars(self).items() if v != getattr(NO_WORK, k)})[0]

    @property
    def label_names(self) -> tuple[str, ...]:
        return tuple(label.value for label in self.labels)

    @property
    def state_name(self) -> str:
        return str(self.state.value or "open")

    def is_changed_since_state(self, seq: int) -> bool:
        """It was an earlier version that the team resolved or ignored. What is open gets read."""
        return self.state_name != "open" and self.state_seq != seq

    def indexed(self, seq: int) -> dict[str, Any]:
        """The columns of `feedback` that filters read, for its version at `seq`."""
        is_changed = self.is_changed_since_state(seq)
        # A correction that nobody has read must not get into a dataset of reviewed rows.
        is_judged = self.state_name != "open" and not is_changed
        return {
            "state": self.state_name,
            "assignee": self.assignee.value or "",
            "reviewed": is_judged or self.better_answer.value is not None,
            "changed_since_state": is_changed or None,
        }

    def shown(self, seq: int) -> dict[str, Any]:
        """The fields of `Feedback`."""
        return self.indexed(seq) | {
            "state_by": self.state.by,
            "state_at": self.state.time,
            "changed_since_state": self.is_changed_since_state(seq),
            "assignee": self.assignee.value,
            "assignee_by": self.assignee.by,
            "assignee_at": self.assignee.time,
            "labels": self.label_names,
            "labelled": tuple(Label(one.value, one.by, one.time or 0) for one in self.labels),
            "better_answer": self.better_answer.value,
            "better_answer_by": self.better_answer.by,
            "better_answer_at": self.better_answer.time,
            "better_answer_version": self.better_answers,
            "comment": self.comment,
            "comment_count": self.comments,
        }

    def without_texts(self) -> Self:
        """The version stays, so that a writer who saw the erased answer still conflicts."""
        return replace(self, better_answer=_UNSET, comment=None, comments=0)

    def after(self, request: Request, seq: int, now: int) -> Self:
        """Setting a value that is there already changes nothing, not even who set it."""
        changed: dict[str, Any] = {}

        def signed(value: str) -> Signed:
            return Signed(value or None, request.by, now)

        def differs(wanted: str | None, held: Signed) -> bool:
            return wanted is not None and wanted != (held.value or "")

        is_confirmed = self.is_changed_since_state(seq)  # for this version, it is not there yet
        if request.state and (request.state != self.state_name or is_confirmed):
            changed |= {"state": signed(request.state), "state_seq": seq}
        if differs(request.assignee, self.assignee):
            changed["assignee"] = signed(request.assignee or "")
        if differs(request.better_answer, self.better_answer):
            changed["better_answer"] = signed(request.better_answer or "")
            changed["better_answers"] = self.better_answers + 1
        if request.comment:
            if self.comments >= MAX_COMMENTS:
                raise InvalidInput(f"A piece of feedback takes at most {MAX_COMMENTS} comments.")
            changed |= {"comment": request.comment, "comments": self.comments + 1}
        held = {label.value: label for label in self.labels}
        wanted = (*(held if request.labels is None else request.labels), *request.add_labels)
        names = [name for name in dict.fromkeys(wanted) if name not in request.remove_labels]
        if len(names) > MAX_LABELS:
            raise InvalidInput(f"A piece of feedback takes at most {MAX_LABELS} labels.")
        if set(names) != held.keys():
            changed["labels"] = tuple(held.get(name) or signed(name) for name in names)
        return replace(self, **changed)


NO_WORK = Work()
