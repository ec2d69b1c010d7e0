"""Showing what would leave, and asking before it does."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any, TypeVar

import typer
from rich.filesize import decimal

from sayso.cli.terminal import count, say
from sayso.errors import ShareNotAllowed

if TYPE_CHECKING:
    from sayso import Preview, Session
    from sayso.outbound.preview import PreviewRecord
    from sayso.settings import Share

_Result = TypeVar("_Result")

_SHOWN_KEYS = {
    "text": {"type", "content"},
    "reasoning": {"type", "content"},
    "tool_call": {"type", "id", "name", "arguments"},
    "tool_call_response": {"type", "id", "response"},
}


def with_agreement(
    session: "Session",
    act: Callable[["Session", dict[str, Any]], _Result],
    *,
    yes: bool,
    share: "Share | None",
    rater: str | None,
    message_id: str | None = None,
    through_seq: int | None = None,
) -> _Result:
    """On a terminal, show what will leave and ask, and again if the policy changes meanwhile.

    `act` gets a handle, and the `share` and `through_seq` that hold it to what was shown.
    """
    from sayso.session.asking import held_to

    if yes or not sys.stdin.isatty():
        return act(session, {"share": share, "through_seq": through_seq})
    while True:
        policy = session.sharing.policy()
        preview = session.sharing.preview(
            share=share, message_id=message_id, rater=rater, through_seq=through_seq
        )
        if preview.destination is not None and preview.share != "none":
            with redirect_stdout(sys.stderr):
                print_preview(preview)
            if not typer.confirm("Send it?", err=True):
                say("Nothing was saved or sent.", stderr=True)
                raise typer.Exit(1)
        agreed = {"share": preview.share, "through_seq": preview.through_seq}
        try:
            return act(held_to(session, preview.destination), agreed)
        except ShareNotAllowed:
            if session.sharing.policy() == policy:
                raise
            say("The session's policy has changed, so nothing was saved.\n", "yellow", stderr=True)


def print_preview(preview: "Preview") -> None:
    """Every record that would leave, then what stays home, then the sentence."""
    from sayso.cli.transcript import print_indented
    from sayso.session.words import STAYS_HOME

    if preview.records and (cwd := preview.records[0].cwd):
        say("working directory", "bold")
        print_indented(cwd)
    for record in preview.records:
        _print_record(record)
    if preview.kept_home:
        say("\nStays home:", "bold")
    for reason, records in preview.kept_home.items():
        say(f"  {count(records, 'record')}: {STAYS_HOME[reason]}")
    say(f"\n{preview.sentence}", "bold")
    if preview.records:
        say(_totals(preview))


def _print_record(record: "PreviewRecord") -> None:
    from sayso.cli.transcript import as_text, print_indented, print_message
    from sayso.log.model import ROLES, is_empty
    from sayso.session.words import marks

    notes = [f"seq {record.seq}", *marks(record.hidden, record.summary)]
    if record.sent:
        notes.append("already sent")
    if record.withheld:
        print_message(record.type, ", ".join([*notes, "withheld by a rule"]), [])
    elif record.type not in ROLES or not _is_plain_message(record.data):
        print_message(record.type, ", ".join(notes), [])
        print_indented(as_text(record.data), "dim")
    elif record.replaces and is_empty(record.data["parts"]):
        notes.append("says that seqs {} to {} were hidden".format(*record.replaces))
        print_message("marker", ", ".join(notes), [])
    else:
        label = f"{', '.join(notes)}  {record.data.get('model') or ''}"
        print_message(ROLES[record.type], label, record.data["parts"])


def _is_plain_message(data: Any) -> bool:
    """Whether a transcript shows all of it. Anything else is shown as JSON, to hide nothing."""
    try:
        return set(data) <= {"id", "role", "parts", "model", "before"} and all(
            set(part) <= _SHOWN_KEYS[part["type"]] for part in data["parts"]
        )
    except (KeyError, TypeError):
        return False


def _totals(preview: "Preview") -> str:
    kinds = ", ".join(f"{number} {kind}" for kind, number in sorted(preview.redactions.items()))
    facts = [
        f"{count(len(preview.records), 'record')}, {decimal(preview.size_bytes)}",
        f"redacted: {kinds}" if kinds else "nothing redacted",
        preview.withheld and f"{preview.withheld:,} withheld by a rule",
        preview.already_sent and f"{preview.already_sent:,} already sent",
    ]
    return "; ".join(str(fact) for fact in facts if fact) + "."
