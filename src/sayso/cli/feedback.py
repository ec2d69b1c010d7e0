"""Commands that give or withdraw feedback, and so may share."""

import sys
from contextlib import suppress
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from sayso.cli import reports
from sayso.cli.options import (
    HISTORY_HINT,
    AppHistory,
    HostDatabase,
    Mask,
    Omit,
    Rater,
    SessionId,
    ShareLevel,
    open_chat,
    open_host,
    share_of,
)
from sayso.cli.terminal import AsJson, fail, message_name, say
from sayso.errors import HistoryFailed, ShareNotAllowed

if TYPE_CHECKING:
    from sayso import Receipt, Session
    from sayso.cli.draft import Draft
    from sayso.feedback.items import Rating

commands = typer.Typer()


class Thumb(StrEnum):
    up = "up"
    down = "down"


_RATINGS: dict[Thumb, "Rating"] = {Thumb.up: "positive", Thumb.down: "negative"}
_Message = Annotated[
    str | None,
    typer.Option(
        "--message", metavar="ID", help="Sayso's id or the app's. Default: the last answer."
    ),
]
_Category = Annotated[str | None, typer.Option(help="Such as task-result or other.")]
_Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before sharing.")]


@commands.command()
def rate(
    session_id: SessionId,
    thumb: Annotated[
        Thumb | None,
        typer.Argument(case_sensitive=False, help="Your verdict. Without it, a dialog asks."),
    ] = None,
    message_id: _Message = None,
    note: Annotated[str | None, typer.Option(help="Why.")] = None,
    category: _Category = None,
    correction: Annotated[str | None, typer.Option(help="What it should have said.")] = None,
    rater: Rater = None,
    share: ShareLevel = None,
    omit: Omit = None,
    mask: Mask = None,
    yes: _Yes = False,
    history: AppHistory = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Rate an answer, replacing your earlier rating and note, and share it."""
    from sayso.cli.draft import Draft

    if thumb is None and not _can_ask(yes):
        raise typer.BadParameter("say up or down. The dialog needs a terminal, and no --yes.")
    with open_host(database, history) as sayso:
        session = open_chat(sayso, session_id)
        draft = Draft(
            _answer_id(session, message_id),
            _RATINGS[thumb] if thumb else None,
            cast(Any, category and category.lower()),
            note,
            correction,
            rater,
            share_of(share),
            omit or [],
            mask or [],
        )
        _give(session, draft, yes=yes, as_json=as_json, asks_all=thumb is None)


@commands.command()
def unrate(
    session_id: SessionId,
    message_id: _Message = None,
    rater: Rater = None,
    history: AppHistory = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Withdraw a rating. Only the withdrawal is sent, with no more of the conversation."""
    from sayso.cli.draft import latest_act

    with open_host(database, history) as sayso:
        session = sayso.sessions.get(session_id)
        message_id = _answer_id(session, message_id)
        current = session.feedback.get(message_id, rater=rater)
        version = current.version if current else None
        session.feedback.delete(message_id, rater=rater, if_version=version)
        if not as_json:
            if current:
                say(f"Withdrew the rating of {message_name(current.message_id, current.own_id)}.")
            else:
                say(f"There is no rating of {message_name(message_id, None)}.")
        result = {"messageId": message_id, "absent": True} if as_json else None
        reports.report(session, latest_act(session, current), result)


@commands.command()
def feedback(
    session_id: SessionId,
    text: Annotated[str, typer.Argument(help="Your remark.")],
    category: _Category = None,
    rater: Rater = None,
    share: ShareLevel = None,
    omit: Omit = None,
    mask: Mask = None,
    yes: _Yes = False,
    history: AppHistory = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Leave a remark on the whole session, and share it."""
    from sayso.cli.draft import Draft

    lowered = cast(Any, category and category.lower())
    draft = Draft(
        category=lowered,
        note=text,
        rater=rater,
        share=share_of(share),
        omit=omit or [],
        mask=mask or [],
    )
    with open_host(database, history) as sayso:
        _give(open_chat(sayso, session_id), draft, yes=yes, as_json=as_json)


@commands.command()
def resend(
    session_id: SessionId,
    seq: Annotated[
        int | None,
        typer.Argument(min=0, help="From `sayso receipts`. Default: your latest that needs it."),
    ] = None,
    rater: Rater = None,
    yes: _Yes = False,
    history: AppHistory = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Send your failed, partial or saved feedback again. It shares no more than it did then."""
    from sayso.session import asking

    with open_host(database, history) as sayso:
        session = sayso.sessions.get(session_id)
        receipt = _to_resend(session, seq, rater)
        if asking.is_retraction(receipt) or not asking.is_undelivered(receipt):
            session.sharing.resend(receipt.seq, rater=receipt.rater)
        elif _can_ask(yes):
            _resend_if_agreed(session, receipt)
        else:
            through_seq = asking.last_shared(session, receipt.seq)
            session.sharing.resend(receipt.seq, rater=receipt.rater, through_seq=through_seq)
        reports.report(session, receipt.seq, {"seq": receipt.seq} if as_json else None)


def _can_ask(yes: bool) -> bool:
    return not yes and sys.stdin.isatty()


def _give(
    session: "Session", draft: "Draft", *, yes: bool, as_json: bool, asks_all: bool = False
) -> None:
    from sayso.cli.dialog import Dialog
    from sayso.cli.steps import QUESTIONS
    from sayso.session.documents import to_document

    is_private = draft.rating is not None and draft.share == "none"
    if _can_ask(yes) and not is_private:
        outcome = Dialog(session, draft, QUESTIONS if asks_all else ()).run()
        if outcome is None:
            raise typer.Exit(1)
    else:
        outcome = draft.save(session, draft.current(session))
    if not as_json:
        reports.print_saved(session, outcome)
    reports.report(session, outcome.seq, to_document(outcome.saved) if as_json else None)


def _answer_id(session: "Session", given: str | None) -> str:
    from sayso.cli.draft import last_answer
    from sayso.session.setup import has_history, lacks_history

    if given is not None:
        if has_history(session):
            # The app's id may mean a newer answer by now. A withdrawal must work regardless.
            with suppress(HistoryFailed):
                session.messages()
        return given
    if lacks_history(session):
        fail(f"Only the app knows its last answer, so name one with --message. {HISTORY_HINT}")
    answer = last_answer(session.messages())
    if answer is None:
        fail("The session has no answer to rate.")
    return answer.id


def _resend_if_agreed(session: "Session", receipt: "Receipt") -> None:
    """Show what will leave and ask, and again if the policy changes meanwhile."""
    from sayso.cli.dialog import is_agreed
    from sayso.session import asking

    while True:
        policy = session.sharing.policy()
        preview = session.sharing.preview(
            share=policy.rating_level(None, receipt.share),
            message_id=receipt.message_id,
            rater=receipt.rater,
            through_seq=asking.last_shared(session, receipt.seq),
        )
        if not is_agreed(preview):
            raise typer.Exit(1)
        held = asking.held_to(session, preview.destination)
        held = asking.held_to_level(held, receipt, preview.share)
        try:
            held.sharing.resend(receipt.seq, rater=receipt.rater, through_seq=preview.through_seq)
            return
        except ShareNotAllowed:
            if session.sharing.policy() == policy:
                raise
            say("The session's policy has changed, so nothing was sent.\n", "yellow", stderr=True)


def _to_resend(session: "Session", seq: int | None, rater: str | None) -> "Receipt":
    from sayso.session.asking import is_undelivered

    receipts = session.sharing.receipts(rater=rater)
    if seq is None:
        latest = {receipt.message_id: receipt.seq for receipt in receipts}
        current = (r for r in receipts if r.message_id is None or r.seq == latest[r.message_id])
        found = [r for r in current if is_undelivered(r) and r.share != "none"]
        if not found:
            fail("None of this rater's feedback needs sending again. See `sayso receipts`.")
    elif not (found := [receipt for receipt in receipts if receipt.seq == seq]):
        fail("The session has no feedback of this rater at that seq. See `sayso receipts`.")
    return found[-1]
