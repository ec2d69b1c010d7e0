"""Running rules over a stored event. Whatever goes wrong, the content stays home."""

import json
import logging
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from sayso import runtime
from sayso.redaction import builtin
from sayso.redaction.attachments import may_hold_attachments, without_attachments
from sayso.redaction.record import Record, read_ids, with_ids
from sayso.redaction.rule import Rule
from sayso.redaction.sets import DEFAULT_RULES

_log = logging.getLogger("sayso.redaction")
_MAX_DEPTH = 128
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


class Redacted(NamedTuple):
    """What may leave. `withheld` is the reason when that is nothing: "rule" or "rule-error"."""

    body: str
    cwd: str | None
    withheld: str | None


class Redactor:
    """Applies rules, in order, to outbound copies. Safe to share between threads."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules = tuple(rules)
        self._steps = (Rule("attachments", without_attachments), *self._rules)
        self.names = frozenset(rule.name for rule in self._rules)
        # Users' functions may keep state or look at anything, so only ours can be skipped.
        self._only_builtin = self._rules == DEFAULT_RULES
        self._builtin_cwd = lru_cache(maxsize=256)(builtin.redact_text)

    def redact(
        self,
        seq: int,
        type: str,
        time: int,
        body: str,
        session_id: str,
        cwd: str | None,
        mask: Rule | None = None,
    ) -> Redacted:
        """Redact one event, whose `body` is its data as the log stores it: compact JSON text.

        `mask` runs last, even where there is no other rule.
        """
        if mask is None and not self._rules:
            return Redacted(body, cwd, None)
        if mask is None and self._only_builtin and not builtin.may_match(body):
            return Redacted(body, cwd and self._builtin_cwd(cwd), None)

        data = stored = json.loads(body)
        ids = read_ids(type, data)
        rules = self._steps if may_hold_attachments(body) else self._rules
        for rule in rules if mask is None else (*rules, mask):
            try:
                record = rule.function(Record(seq, type, time, data, session_id, cwd))
                if record is None:
                    return Redacted("{}", None, "rule")
                if not isinstance(record, Record):
                    raise TypeError("A rule must return a record or None.")
                data, cwd = with_ids(record.data, ids), record.cwd
                # Checked after each rule, so that the warning names the one at fault.
                if not (self._only_builtin and data == stored):
                    body = _encode(data, cwd)
            except BaseException as error:
                if runtime.is_call_to_stop(error):
                    raise
                # The exception's message and traceback may quote the conversation.
                _log.warning(
                    "The redaction rule %r failed with %s, so a record was withheld.",
                    rule.name,
                    error.__class__.__name__,
                )
                return Redacted("{}", None, "rule-error")
        return Redacted(body, cwd, None)


def _encode(data: Any, cwd: str | None) -> str:
    """The data as JSON text. Raises if it or `cwd` is something that the wire cannot carry."""
    body = _ENCODER.encode(data)
    body.encode()
    if cwd is not None:
        str.encode(cwd)
    if body.count("[") + body.count("{") > _MAX_DEPTH and _depth(data) > _MAX_DEPTH:
        raise ValueError("The data is nested too deeply.")
    return body


def _depth(value: Any) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list | tuple) else 0
