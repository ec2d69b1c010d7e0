"""Rules that rewrite the outbound copy of a record. Nothing here sends one anywhere."""

from sayso.redaction.placeholders import PLACEHOLDER, count_placeholders
from sayso.redaction.record import Record
from sayso.redaction.redactor import Redacted, Redactor
from sayso.redaction.rule import Rule
from sayso.redaction.sets import DEFAULT_RULES, load_rules

__all__ = [
    "DEFAULT_RULES",
    "PLACEHOLDER",
    "Record",
    "Redacted",
    "Redactor",
    "Rule",
    "count_placeholders",
    "load_rules",
]
