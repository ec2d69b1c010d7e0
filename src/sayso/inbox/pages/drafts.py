"""The review form as it was posted, and the change that it asks for.

The form says what it showed, so a field that the reviewer left alone undoes nobody's work.
"""

from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Self

from starlette.datastructures import FormData

from sayso.errors import InvalidInput
from sayso.inbox.model import Feedback


@dataclass(frozen=True)
class Draft:
    """`assignee` and `better_answer` are None where the reviewer did not change them."""

    comment: str = ""
    comments_seen: int | None = None
    labels: str = ""  # to add, as typed
    assignee: str | None = None
    better_answer: str | None = None
    answer_version: int | None = None

    @classmethod
    def posted(cls, form: FormData) -> Self:
        assignee, answer = field(form, "assignee"), field(form, "better_answer")
        is_assigned = "assignee" in form and assignee != field(form, "assignee_was")
        is_answered = "better_answer" in form and fingerprint(answer) != field(form, "answer_was")
        return cls(
            comment=field(form, "comment"),
            comments_seen=number(field(form, "comments_seen")),
            labels=field(form, "add_labels"),
            assignee=assignee if is_assigned else None,
            better_answer=answer if is_answered else None,
            answer_version=number(field(form, "answer_version")),
        )

    @property
    def has_work(self) -> bool:
        return bool(self.comment or self.labels) or {self.assignee, self.better_answer} != {None}

    def change(self, form: FormData, me: str, known_labels: Collection[str]) -> dict[str, Any]:
        """The arguments of `Inbox.review`. The button that was pressed is in `form`."""
        return {
            "by": me,
            "state": field(form, "state") or None,
            "assignee": me if "take" in form else self.assignee,
            "add_labels": typed_labels(self.labels, known_labels),
            "remove_labels": form.getlist("remove_label"),
            "comment": self.comment,
            "comments_seen": self.comments_seen,
            "better_answer": self.better_answer,
            "if_better_answer_version": self.answer_version,
            "if_seq": number(field(form, "seq")),
        }

    def would_overwrite(self, item: Feedback) -> bool:
        """Whether someone else has changed the better answer since the form was shown."""
        is_stale = self.answer_version not in (None, item.better_answer_version)
        return is_stale and self.better_answer not in (None, item.better_answer or "")


def field(form: FormData, name: str) -> str:
    return str(form.get(name, "")).replace("\r\n", "\n")


def number(text: str) -> int | None:
    if text and not (text.isascii() and text.isdigit() and len(text) < 20):
        raise InvalidInput("That form is damaged. Reload the page and try again.")
    return int(text) if text else None


def typed_labels(text: str, known: Collection[str]) -> list[str]:
    """Commas part them, unless the whole is a label in use."""
    parts = [text.strip()] if text.strip() in known else text.split(",")
    return [part for part in parts if part.strip()]


def fingerprint(text: str | None) -> str:
    """Of a text as a `<textarea>` gives it back."""
    shown = (text or "").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    return sha256(shown.encode(errors="replace")).hexdigest()[:32]
