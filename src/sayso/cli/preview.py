"""What would leave, in a terminal."""

from collections.abc import Mapping
from typing import Any

from rich.filesize import decimal

from sayso.cli.spans import plain_span, print_span
from sayso.cli.terminal import count, say
from sayso.cli.transcript import as_pairs, as_text, print_indented, print_message, print_sources
from sayso.log.model import ROLES, is_empty
from sayso.log.spans import SPAN
from sayso.outbound.preview import Preview, PreviewRecord
from sayso.session.words import STAYS_HOME, marks

_MESSAGE_KEYS = {"id", "ownId", "role", "parts", "model", "before", "sources", "toolsSeq"}
_SHOWN_KEYS = {
    "text": {"type", "content"},
    "reasoning": {"type", "content"},
    "tool_call": {"type", "id", "name", "arguments"},
    "tool_call_response": {"type", "id", "response"},
}


def print_records(preview: Preview) -> None:
    """The facts, every record that would leave, and then what stays home."""
    if preview.facts:
        say("facts that go with the feedback", "bold")
        _print_facts(preview.facts)
    if preview.records and (cwd := preview.records[0].cwd):
        say("working directory", "bold")
        print_indented(cwd)
    for record in preview.records:
        _print_record(record)
        _print_facts(record.facts or {})
    if preview.kept_home:
        say("\nStays home:", "bold")
    for reason, records in preview.kept_home.items():
        say(f"  {count(records, 'record')}: {STAYS_HOME[reason]}")


def print_summary(preview: Preview) -> None:
    say(f"\n{preview.sentence}", "bold")
    if preview.records:
        say(_totals(preview))


def _print_facts(facts: Mapping[str, Any]) -> None:
    for name, value in facts.items():
        print_indented(f"{name}: {as_pairs(value) if isinstance(value, dict) else as_text(value)}")


def _print_record(record: PreviewRecord) -> None:
    notes = [f"seq {record.seq}", *marks(record.hidden, record.summary)]
    if record.sent:
        notes.append("already sent")
    if record.withheld:
        print_message(record.type, ", ".join([*notes, "withheld by a rule"]), [])
    elif record.type == SPAN and (span := plain_span(record.data)):
        print_span(span, notes)
    elif record.type not in ROLES or not _is_plain_message(record.data):
        print_message(record.type, ", ".join(notes), [])
        print_indented(as_text(record.data), "dim")
    elif record.replaces and is_empty(record.data["parts"]):
        notes.append("says that seqs {} to {} were hidden".format(*record.replaces))
        print_message("marker", ", ".join(notes), [])
    else:
        if "ownId" in record.data:
            notes.insert(1, f"id {as_text(record.data['ownId'])}")
        if "toolsSeq" in record.data:
            notes.append(f"its tools are seq {as_text(record.data['toolsSeq'])}")
        label = f"{', '.join(notes)}  {record.data.get('model') or ''}"
        print_message(ROLES[record.type], label, record.data["parts"])
        print_sources(record.data.get("sources"))


def _is_plain_message(data: Any) -> bool:
    """Whether a transcript shows all of it. Anything else is shown as JSON, to hide nothing."""
    try:
        return (
            set(data) <= _MESSAGE_KEYS
            and all(set(part) <= _SHOWN_KEYS[part["type"]] for part in data["parts"])
            and all(isinstance(source, dict) for source in data.get("sources", ()))
        )
    except (KeyError, TypeError):
        return False


def _totals(preview: Preview) -> str:
    kinds = ", ".join(f"{number} {kind}" for kind, number in sorted(preview.redactions.items()))
    facts = [
        f"{count(len(preview.records), 'record')}, {decimal(preview.size_bytes)}",
        f"redacted: {kinds}" if kinds else "nothing redacted",
        preview.withheld and f"{preview.withheld:,} withheld by a rule",
        preview.already_sent and f"{preview.already_sent:,} already sent",
    ]
    return "; ".join(str(fact) for fact in facts if fact) + "."
