"""The facts that go with a piece of feedback."""

from typing import Any

from sayso.consent import outline, state
from sayso.log.details import stamped
from sayso.log.store import Found, Log
from sayso.log.values import from_json


def of_rating(log: Log, answer: Found) -> dict[str, Any]:
    """An answer that was never stamped, such as an imported one, is stamped as it is rated."""
    if answer.stored_facts is not None:
        facts = from_json(answer.stored_facts)
    else:
        [message] = log.messages_at([answer.seq])
        facts = {"model": message.model} if message.model else {}
    return facts if log.app is None else stamped(facts, log.app, log.metadata)


def of_remark(log: Log, last_seq: int) -> dict[str, Any]:
    """The app and the metadata of the latest answer, which no later change can alter."""
    latest = outline.last_answer(log, at=last_seq)
    facts = {} if latest is None else log.facts_at(latest)
    if latest is not None and latest not in state.standing(log).shareable:
        facts.pop("metadata", None)
    kept: dict[str, Any] = {name: facts[name] for name in ("app", "metadata") if name in facts}
    return kept if log.app is None else stamped(kept, log.app, {})
