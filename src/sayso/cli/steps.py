"""The dialog's questions. Each changes the draft, and saves nothing."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from sayso.cli import prompts
from sayso.cli.draft import Draft
from sayso.cli.terminal import say
from sayso.errors import InvalidInput
from sayso.feedback.items import CATEGORIES, Category, Rating
from sayso.log.values import check_choice
from sayso.session import asking
from sayso.session.handle import Session
from sayso.session.setup import lacks_history, setup_of
from sayso.settings import Share

Step = Callable[[Session, Draft], None]
_Value = TypeVar("_Value")

_RATINGS: dict[Rating | None, str] = {
    "positive": "Good",
    "negative": "Bad",
    None: "No rating, but a remark on the whole session",
}
_RATING_WORDS: dict[str, Rating | None] = {
    **dict.fromkeys(("good", "up"), "positive"),
    **dict.fromkeys(("bad", "down"), "negative"),
}
_CATEGORIES: dict[Category, str] = {
    "task-result": "Result",
    "instruction-following": "Following instructions",
    "product-interaction": "Ease of use",
    "service-stability": "Reliability",
    "resource-cost": "Speed or cost",
    "security-privacy-permission": "Security or privacy",
    "other": "Other",
}


def ask_rating(session: Session, draft: Draft) -> None:
    if draft.message_id is None:
        say("\nThere is no answer to rate, so this is a remark on the session.")
        return
    answers = _menu("How was this answer?", list(_RATINGS.items()))
    draft.rating = prompts.choose("Rating: ", answers | _RATING_WORDS)


def ask_category(session: Session, draft: Draft) -> None:
    if draft.category is None:
        answers = _menu("What is it about?", list(_CATEGORIES.items()))
        draft.category = prompts.choose("Category (Enter skips): ", {"": None, **answers})
    else:  # refused now, before a note is typed in vain
        check_choice(draft.category, CATEGORIES, "The category")


def ask_note(session: Session, draft: Draft) -> None:
    """Only while the draft lacks a note that can be saved."""
    limit = setup_of(session).max_note_bytes
    if draft.note is None or not draft.note.strip():
        rewrite_note(session, draft)
    while True:
        size = len((draft.note or "").encode(errors="replace"))
        if size > limit:
            say(f"That takes {size:,} bytes, and the limit is {limit:,}. Shorten it.", "yellow")
        elif draft.note is None and draft.rating is None:
            say("A remark needs some text.", "yellow")
        else:
            return
        rewrite_note(session, draft)


def rewrite_note(session: Session, draft: Draft) -> None:
    what = "Add a note, if you like" if draft.rating else "Write your remark"
    say(f"\n{what}. An empty line ends it.", "bold")
    draft.note = prompts.read_text() or None


def change_note(session: Session, draft: Draft) -> None:
    rewrite_note(session, draft)
    if draft.note is not None or draft.rating is None:
        ask_note(session, draft)


def ask_share(session: Session, draft: Draft) -> None:
    if draft.share is None:
        change_share(session, draft)


def change_share(session: Session, draft: Draft) -> None:
    """Offers what the session allows, each level in the sentence that names its destination."""
    standing = asking.standing(session)
    if standing.recipient is None:
        return
    widest: Share = "feedback" if lacks_history(session) else "session"
    offered = asking.choices(
        session,
        message_id=draft.rated_id,
        rater=draft.rater,
        through_seq=None,
        widest=widest,
        omit=draft.omit,
        mask=draft.mask,
    )
    if len(offered) == 1:
        draft.share = offered[0].share
        return
    answers = _menu("What do you want to share?", [(c.share, c.sentence) for c in offered])
    usual = draft.share or (draft.current(session) or setup_of(session)).share
    policy = session.sharing.policy()
    usual = (policy.rating_level if draft.rating else policy.remark_level)(None, usual)
    default = next((key for key, level in answers.items() if level == usual), str(len(offered)))
    draft.share = prompts.choose(f"Share [{default}]: ", answers | {"": answers[default]})


def leave_out(session: Session, draft: Draft) -> None:
    """The preview names each message by its seq."""
    preview = session.sharing.preview(message_id=draft.rated_id, **draft.scope())
    ids = {str(record.seq): record.message_id for record in preview.records if record.message_id}
    while True:
        seqs = prompts.read_line("Seqs to leave out (Enter for none): ").replace(",", " ").split()
        if ids.keys() >= set(seqs):
            draft.omit += (ids[seq] for seq in seqs)
            return
        say("Give the seqs of messages in the preview, such as: 2 5", "yellow")


def hide_words(session: Session, draft: Draft) -> None:
    say("\nType the words to hide, one phrase a line. An empty line ends the list.", "bold")
    for phrase in filter(str.strip, prompts.read_text().splitlines()):
        try:
            session.sharing.preview(share="feedback", mask=[*draft.mask, phrase])
        except InvalidInput as error:
            say(f"{error} That one is not hidden.", "yellow")
        else:
            draft.mask.append(phrase)


def put_back(_session: Session, draft: Draft) -> None:
    draft.omit, draft.mask = [], []


def _menu(question: str, options: Sequence[tuple[_Value, str]]) -> dict[str, _Value]:
    say(f"\n{question}", "bold")
    for number, (_, words) in enumerate(options, 1):
        say(f"  {number}  {words}")
    return {str(number): value for number, (value, _) in enumerate(options, 1)}


# Asked in this order. What the draft already has is not asked again.
QUESTIONS: tuple[Step, ...] = (ask_rating, ask_category, ask_note, ask_share)
# Offered under the preview, by key. After any of them, the preview is shown again.
CHANGES: dict[str, tuple[str, Step]] = {
    "s": ("share more or less", change_share),
    "o": ("leave messages out", leave_out),
    "h": ("hide words", hide_words),
    "u": ("undo those two", put_back),
    "e": ("rewrite the note", change_note),
    "v": ("view it again", lambda session, draft: None),
}
