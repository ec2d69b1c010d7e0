"""The facts that go with a piece of feedback."""

from typing import Any

from sayso.consent import outline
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
    return _stamped_now(log, facts)


def of_remark(log: Log, last_seq: int) -> dict[str, Any]:
    """The session's metadata, and the app that gave the latest answer."""
    latest = outline.last_answer(log, at=last_seq)
    app = None if latest is None else log.facts_at(latest).get("app")
    return _stamped_now(log, {}) | ({"app": app} if app else {})


def _stamped_now(log: Log, facts: dict[str, Any]) -> dict[str, Any]:
    return facts if log.app is None else stamped(facts, log.app, log.metadata)
