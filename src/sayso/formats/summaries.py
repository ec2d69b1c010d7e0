"""Retellings of earlier messages. One can quote any turn, so it is never part of another."""

from dataclasses import replace
from typing import Any

from sayso.formats.turn import Turn
from sayso.log.model import Part


def compaction_part(summary: Any) -> Part:
    """A provider's summary. Its content is empty where only the provider can read it."""
    return {"type": "compaction", "content": summary if isinstance(summary, str) else ""}


def split_summaries(turn: Turn) -> list[Turn]:
    """`turn` without its `compaction` parts, after a turn of its own for each of them."""
    summaries = [
        Turn("system", [compaction_part(part.get("content"))], summary=True)
        for part in turn.parts
        if part["type"] == "compaction"
    ]
    if not summaries:
        return [turn]
    rest = [part for part in turn.parts if part["type"] != "compaction"]
    return [*summaries, replace(turn, parts=rest)] if rest else summaries
