"""The feedback dialog: questions, the preview, a yes, and the receipt."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeVar

from rich.console import Console

from sayso.cli import prompts, reports
from sayso.cli.draft import Draft, Outcome, last_answer, latest_act
from sayso.cli.preview import print_records, print_summary
from sayso.cli.steps import CHANGES, QUESTIONS, Step
from sayso.cli.terminal import message_name, one_line, printing_to, say
from sayso.cli.transcript import print_indented, print_rating, print_remark
from sayso.errors import HistoryChanged, HistoryFailed, ShareNotAllowed, VersionConflict
from sayso.feedback.calls import check_options
from sayso.feedback.items import FeedbackItem
from sayso.log.model import Message
from sayso.outbound.preview import Preview
from sayso.session.asking import held_to
from sayso.session.handle import Session
from sayso.session.setup import lacks_history

_Result = TypeVar("_Result")
_EXCERPT = 200


class Dialog:
    """Saves the draft only after a yes to its preview, and keeps it while it can be tried again."""

    def __init__(
        self, session: Session, draft: Draft, questions: Sequence[Step] = QUESTIONS
    ) -> None:
        check_options(draft.rater, draft.share, None)
        self._session = session
        self._draft = draft
        self._questions = questions
        self._answer: Message | None = None
        self._has_revoked = False

    def run(self) -> Outcome | None:
        """None if the person gave up."""
        with _on_stderr():
            try:
                with prompts.interruptible():
                    self._retrying(self._find_answer)
                    if self._questions:
                        self._introduce()
                    for question in self._questions:
                        question(self._session, self._draft)
                    return self._retrying(self._agree)
            except prompts.Cancelled:
                say("No feedback was saved." if self._has_revoked else "Nothing was saved or sent.")
                return None

    def tell(self, outcome: Outcome) -> None:
        with _on_stderr():
            reports.print_saved(self._session, outcome)
            reports.report(self._session, outcome.seq, None)

    def _retrying(self, attempt: Callable[[], _Result]) -> _Result:
        while True:
            try:
                return attempt()
            except HistoryFailed as error:
                if lacks_history(self._session):
                    raise
                say(f"The app could not load this conversation. {error}", "red")
                say("Nothing was saved or sent, and what you typed is kept.")
                _confirm("Try again?", is_default=True)

    def _find_answer(self) -> None:
        """From here on by Sayso's id, since the app's own may come to mean another answer."""
        session, draft = self._session, self._draft
        if draft.message_id is None:
            if self._questions and not lacks_history(session):
                self._answer = last_answer(session.messages())
                draft.message_id = self._answer.id if self._answer else None
            return
        session.sharing.preview(share="none", message_id=draft.message_id, rater=draft.rater)
        draft.message_id = self._id_of(draft.message_id)
        self._answer = self._shown(draft.message_id)

    def _introduce(self) -> None:
        if self._draft.message_id is not None:
            own_id = self._answer.own_id if self._answer else None
            name = message_name(self._draft.message_id, own_id)
            say(f"Feedback on the answer {name}", "bold")
        if self._answer and self._answer.text:
            print_indented(one_line(self._answer.text, _EXCERPT), "dim")

    def _agree(self) -> Outcome:
        session, draft = self._session, self._draft
        while True:
            policy, previous = session.sharing.policy(), draft.current(session)
            if self._questions and draft.share is not None:  # the policy may have changed
                draft.share = policy.rating_level(None, draft.share)
            preview = session.sharing.preview(message_id=draft.rated_id, **draft.scope())
            if _leaves(preview):
                prompts.page(partial(self._print, preview, previous))
                print_summary(preview)
                revoke = {"r": ("revoke it all", self._revoke)} if preview.too_late else {}
                if change := _confirm("Send it?", changes=CHANGES | revoke):
                    change(session, draft)
                    continue
            try:
                return self._save(preview, previous)
            except ShareNotAllowed:
                if session.sharing.policy() == policy:
                    raise
                say("The session's policy has changed, so nothing was saved.", "yellow")
                draft.share = session.sharing.policy().rating_level(None, preview.share)
            except HistoryChanged:
                say("The conversation has changed, so nothing was saved.", "yellow")
                self._follow_answer()
            except VersionConflict:
                say("Your rating was changed elsewhere, so nothing was saved.", "yellow")
            say("What you typed is kept.\n")

    def _revoke(self, session: Session, _draft: Draft) -> None:
        say("\nThis asks for all that the session has shared to be erased, for every rater.")
        say("The conversation so far can then never be shared again.")
        if prompts.choose("Revoke? [y/N]: ", {"y": True, "yes": True, "n": False, "": False}):
            self._has_revoked = True
            reports.report(session, session.sharing.revoke().seq, None)

    def _print(self, preview: Preview, previous: FeedbackItem | None) -> None:
        draft = self._draft
        say("\nYour feedback, before redaction", "bold")
        if draft.rating is None:
            print_remark(vars(draft) | {"text": draft.note})
        else:
            print_rating(vars(draft))
        if previous is not None:
            print_indented(f"It replaces your {previous.rating} rating and all its text.", "dim")
        print_records(preview)

    def _save(self, preview: Preview, previous: FeedbackItem | None) -> Outcome:
        session, draft = self._session, self._draft
        held = held_to(session, preview.destination)
        known = {receipt.seq for receipt in session.sharing.receipts(rater=draft.rater)}
        try:
            return draft.save(held, previous, share=preview.share, through_seq=preview.through_seq)
        except KeyboardInterrupt:
            # It may have come after the commit, and then "nothing was saved" would be untrue.
            if (item := draft.current(session)) is not None and item != previous:
                return Outcome(item, previous, latest_act(session, item, previous))
            for receipt in session.sharing.receipts(rater=draft.rater):
                if draft.rating is None and receipt.kind == "remark" and receipt.seq not in known:
                    [event] = session.events(after_seq=receipt.seq - 1, limit=1)
                    return Outcome(event, None, event.seq)
            raise

    def _follow_answer(self) -> None:
        """A change further up records the same answer anew. Other words are another answer."""
        rated = self._answer
        if rated is None or self._draft.rating is None or self._shown(rated.id):
            return
        now = self._shown(self._id_of(rated.own_id)) if rated.own_id else None
        if now is not None and now.parts == rated.parts:
            self._answer, self._draft.message_id = now, now.id
        else:
            say("The answer that you rated is no longer shown. Your rating is still of that one.")

    def _id_of(self, name: str) -> str:
        return self._session.message_ids([name]).get(name, name)

    def _shown(self, message_id: str) -> Message | None:
        return next((m for m in self._session.messages() if m.id == message_id), None)


def is_agreed(preview: Preview) -> bool:
    """The preview and its question alone, for feedback that is saved already."""
    with _on_stderr():
        try:
            if _leaves(preview):
                prompts.page(partial(print_records, preview))
                print_summary(preview)
                _confirm("Send it?")
        except prompts.Cancelled:
            say("Nothing was sent.")
            return False
    return True


def _leaves(preview: Preview) -> bool:
    return preview.destination is not None and preview.share != "none"


def _confirm(
    question: str,
    *,
    is_default: bool = False,
    changes: Mapping[str, tuple[str, Step]] | None = None,
) -> Step | None:
    """None for a yes, or the change that was chosen. A no raises `Cancelled`."""
    changes = changes or {}
    if changes:
        say(f"Type {', '.join(f'{key} to {words}' for key, (words, _) in changes.items())}.", "dim")
    answers = {"y": "y", "yes": "y", "n": "n", "no": "n", "": "y" if is_default else "n"}
    keys = "/".join(["Y/n" if is_default else "y/N", *changes])
    key = prompts.choose(f"{question} [{keys}]: ", answers | {key: key for key in changes})
    if key == "n":
        raise prompts.Cancelled
    return None if key == "y" else changes[key][1]


def _on_stderr() -> AbstractContextManager[None]:
    return printing_to(Console(stderr=True, highlight=False))
