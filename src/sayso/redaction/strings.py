"""Reaching every string in a record, at any depth, without touching Sayso's envelope."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sayso.redaction import nested
from sayso.redaction.labels import label_of, labels_in
from sayso.redaction.record import ENVELOPES, Envelope, Field, Record, is_code

# Ordinary escaping doubles at each layer, so no event within the size limit has this many.
_MAX_LAYERS = 32


@dataclass(frozen=True)
class Rewriter:
    """A rule's function that applies `rewrite(text, label)` to all of a record's content.

    The label is the name that the data gives the text, such as its key, or else "".
    """

    rewrite: Callable[[str, str], str]
    numbers: tuple[type, ...] = ()  # the kinds that are read as text

    def __call__(self, record: Record) -> Record:
        envelope = ENVELOPES.get(record.type)
        record.data = self._enveloped(record.data, envelope or {})
        if record.cwd is not None:
            record.cwd = self.rewrite(record.cwd, "")
        return record

    def across_json(self, original: str, rewritten: str) -> str:
        """A last look at JSON text as a whole, after its strings were rewritten one by one."""
        return rewritten

    def rewrite_key(self, key: str, layer: int) -> str:
        return self._string(key, "", layer)

    def _enveloped(self, value: Any, envelope: Envelope) -> Any:
        if envelope and isinstance(value, list | tuple):
            return [self._enveloped(item, envelope) for item in value]
        if isinstance(value, dict):
            return self._object(value, "", 0, envelope)
        return self._value(value, "", 0)

    def _value(self, value: Any, label: str, layer: int, *, is_row: bool = False) -> Any:
        if isinstance(value, str):
            return self._string(value, label, layer)
        if isinstance(value, dict):
            return self._object(value, label, layer, {})
        if isinstance(value, list | tuple):
            labels = labels_in(value, label, is_row=is_row)
            return [
                self._value(item, its_label, layer, is_row=True)
                for item, its_label in zip(value, labels, strict=True)
            ]
        if type(value) in self.numbers:
            rewritten = self.rewrite(digits := nested.Number(value), label)
            return value if rewritten == digits else rewritten
        return value

    def _object(self, members: dict[Any, Any], label: str, layer: int, envelope: Envelope) -> Any:
        rewritten = {}
        copies: dict[str, int] = {}
        for key, value in members.items():
            field = envelope.get(key)
            if field is None:
                name = str(key)
                value = self._value(value, label_of(members, name, label), layer)
                if (changed := self.rewrite_key(name, layer)) != name:
                    key = changed
                    while key in rewritten or key in members or key in envelope:
                        copies[changed] = copies.get(changed, 1) + 1
                        key = f"{changed} ({copies[changed]})"
            elif field is Field.CONTENT or (field is Field.CODE and not is_code(value)):
                value = self._value(value, "", layer)
            elif not isinstance(field, Field):
                value = self._enveloped(value, field)
            rewritten[key] = value
        return rewritten

    def _string(self, text: str, label: str, layer: int) -> str:
        before = nested.decode(text) if layer < _MAX_LAYERS else None
        if before is None:
            return self._checked(text, label)
        try:
            after = self._value(before, label, layer + 1)
        except RecursionError:
            return self._checked(text, label)
        rewritten = text if after == before else nested.respell(text, before, after)
        return self.across_json(text, rewritten)

    def _checked(self, text: str, label: str) -> str:
        rewritten = self.rewrite(text, label)
        if not isinstance(rewritten, str):
            raise TypeError("A text rule must return a string.")
        return rewritten


@dataclass(frozen=True)
class TextRewriter(Rewriter):
    """For users' functions, which may look for something that spans a key and its value."""

    repeatable: bool = False

    def across_json(self, original: str, rewritten: str) -> str:
        if rewritten != original and not self.repeatable:
            return rewritten
        whole = self._checked(rewritten, "")
        if whole == rewritten or nested.decode(whole) is not None:
            return whole
        # The match took some of the syntax with it. As one JSON string, the rest still parses.
        return json.dumps(whole, ensure_ascii=False)
