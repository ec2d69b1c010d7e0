"""A conversation in a terminal, for the host's commands and the inbox's."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from rich.text import Text

from sayso.cli.terminal import one_line, safe, say
from sayso.redaction import PLACEHOLDER

_ROLE_STYLES = {"user": "bold cyan", "assistant": "bold green"}


def print_message(role: str, label: str, parts: Sequence[Mapping[str, Any]]) -> None:
    heading = Text(one_line(role), _ROLE_STYLES.get(role, "bold"))
    say(heading.append(f"  {one_line(label)}", "not bold dim default"))
    for part in parts:
        print_indented(_part_text(part), "" if part["type"] == "text" else "dim")


def print_sources(sources: Sequence[Mapping[str, Any]] | None) -> None:
    for source in sources or ():
        print_indented(f"source: {as_pairs(source)}", "dim")


def print_rating(item: Mapping[str, Any], state: str = "") -> None:
    """`item` has a rating's JSON keys."""
    is_positive = item["rating"] == "positive"
    details = (item.get("category"), item.get("rater") and f"by {item['rater']}", state)
    heading = ", ".join(filter(None, (f"rated {item['rating']}", *details)))
    say(f"{'▲' if is_positive else '▼'} {one_line(heading)}", "green" if is_positive else "red")
    for field in ("note", "correction"):
        if item.get(field):
            print_indented(f"{field}: {item[field]}")


def print_remark(remark: Mapping[str, Any]) -> None:
    details = ("remark", remark.get("category"), remark.get("rater") and f"by {remark['rater']}")
    say(f"● {one_line(', '.join(filter(None, details)))}", "magenta")
    print_indented(remark.get("text") or "")


def print_indented(text: str, style: str = "") -> None:
    """Indented, so that no line of it can pass for a heading of ours."""
    block = Text("  " + safe(text).replace("\n", "\n  "), style)
    block.highlight_regex(PLACEHOLDER, "not dim black on yellow")
    say(block)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_pairs(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={as_text(value)}" for key, value in values.items())


def _part_text(part: Mapping[str, Any]) -> str:
    match part["type"]:
        case "text":
            return as_text(part.get("content"))
        case "reasoning":
            return f"(reasoning) {as_text(part.get('content'))}"
        case "tool_call":
            return f"→ {part.get('name')}({as_text(part.get('arguments', ''))})"
        case "tool_call_response":
            return f"← {as_text(part.get('response'))}"
        case "blob":
            return f"(attachment: {part.get('mime_type') or part.get('modality') or 'data'})"
    return as_text(part)
