"""Commands that give or withdraw feedback, and so may share."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from sayso.cli import reports
from sayso.cli.agreement import with_agreement
from sayso.cli.options import HostDatabase, Rater, SessionId, ShareLevel, open_host, share_of
from sayso.cli.terminal import AsJson, fail, one_line, say

if TYPE_CHECKING:
    from sayso import FeedbackItem, Receipt, Session

commands = typer.Typer()


class Thumb(StrEnum):
    up = "up"
    down = "down"


_Message = Annotated[
    str | None, typer.Option("--message", metavar="ID", help="Default: the last answer.")
]
_Category = Annotated[str | None, typer.Option(help="Such as task-result or other.")]
_Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before sharing.")]


@commands.command()
def rate(
    session_id: SessionId,
    thumb: Annotated[Thumb, typer.Argument(case_sensitive=False, help="Your verdict.")],
    message_id: _Message = None,
    note: Annotated[str | None, typer.Option(help="Why.")] = None,
    category: _Category = None,
    correction: Annotated[str | None, typer.Option(help="What it should have said.")] = None,
    rater: Rater = None,
    share: ShareLevel = None,
    yes: _Yes = False,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Rate an answer, replacing your earlier rating and note, and share it."""
    from sayso.session.documents import to_document

    with open_host(database) as sayso:
        session = sayso.sessions.get(session_id)
        message_id = message_id or last_answer(session)
        current = session.feedback.get(message_id, rater=rater)
        item = with_agreement(
            session,
            lambda held, agreed: held.feedback.put(
                message_id,
                "positive" if thumb is Thumb.up else "negative",
                note=note,
                category=cast(Any, category and category.lower()),
                correction=correction,
                rater=rater,
                if_version=current.version if current else None,
                **agreed,
            ),
            yes=yes,
            share=share_of(share),
            message_id=message_id,
            rater=rater,
        )
        if not as_json:
            verb = "Already rated" if item == current else "Rated"
            privately = ", privately" if item.share == "none" else ""
            say(f"{verb} {one_line(message_id)} {item.rating}{privately}.")
            if item == current and not privately:
                say("An unchanged rating shares nothing new. An edit or a remark does.")
        seq = _latest_act(session, item, current)
        reports.report(sayso, session, seq, to_document(item) if as_json else None)


@commands.command()
def unrate(
    session_id: SessionId,
    message_id: Annotated[
        str | None, typer.Option("--message", metavar="ID", help="Default: the last answer.")
    ] = None,
    rater: Rater = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Withdraw a rating. Only the withdrawal is sent, with no more of the conversation."""
    with open_host(database) as sayso:
        session = sayso.sessions.get(session_id)
        message_id = message_id or last_answer(session)
        current = session.feedback.get(message_id, rater=rater)
        version = current.version if current else None
        session.feedback.delete(message_id, rater=rater, if_version=version)
        if not as_json:
            done = "Withdrew the rating of" if current else "There is no rating of"
            say(f"{done} {one_line(message_id)}.")
        result = {"messageId": message_id, "absent": True} if as_json else None
        reports.report(sayso, session, _latest_act(session, current), result)


@commands.command()
def feedback(
    session_id: SessionId,
    text: Annotated[str, typer.Argument(help="Your remark.")],
    category: _Category = None,
    rater: Rater = None,
    share: ShareLevel = None,
    yes: _Yes = False,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Leave a remark on the whole session, and share it."""
    from sayso.session.documents import to_document

    with open_host(database) as sayso:
        session = sayso.sessions.get(session_id)
        lowered = cast(Any, category and category.lower())
        event = with_agreement(
            session,
            lambda held, agreed: held.feedback.record(
                text, category=lowered, rater=rater, **agreed
            ),
            yes=yes,
            share=share_of(share),
            rater=rater,
        )
        if not as_json:
            say(f"Saved your remark on {one_line(session.id)}.")
        reports.report(sayso, session, event.seq, to_document(event) if as_json else None)


@commands.command()
def resend(
    session_id: SessionId,
    seq: Annotated[
        int | None,
        typer.Argument(min=0, help="From `sayso receipts`. Default: your latest that needs it."),
    ] = None,
    rater: Rater = None,
    yes: _Yes = False,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Send your failed, partial or saved feedback again. It shares no more than it did then."""
    from sayso.session import asking

    with open_host(database) as sayso:
        session = sayso.sessions.get(session_id)
        receipt = _to_resend(session, seq, rater)

        def send(held: "Session", agreed: dict[str, Any]) -> None:
            if share := agreed.get("share"):
                held = asking.held_to_level(held, receipt, share)
            held.sharing.resend(receipt.seq, rater=receipt.rater, through_seq=agreed["through_seq"])

        if asking.is_retraction(receipt) or not asking.is_undelivered(receipt):
            send(session, {"through_seq": None})
        else:
            with_agreement(
                session,
                send,
                yes=yes,
                share=session.sharing.policy().rating_level(None, receipt.share),
                message_id=receipt.message_id,
                rater=rater,
                through_seq=asking.last_shared(session, receipt.seq),
            )
        reports.report(sayso, session, receipt.seq, {"seq": receipt.seq} if as_json else None)


def last_answer(session: "Session") -> str:
    answers = [m for m in session.messages() if m.role == "assistant" and m.replaces is None]
    if not answers:
        fail("The session has no answer to rate.")
    return next((m for m in reversed(answers) if m.text), answers[-1]).id


def _latest_act(session: "Session", *versions: "FeedbackItem | None") -> int | None:
    """The seq of a rating's latest receipt. One that was private all along has none."""
    for item in versions:
        if item and item.share != "none":
            receipts = session.sharing.receipts(rater=item.rater)
            return max((r.seq for r in receipts if r.message_id == item.message_id), default=None)
    return None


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
