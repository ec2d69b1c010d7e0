"""The built-in rules: secrets by shape and by context, and personal data."""

from sayso.redaction.builtin.scanner import findings, may_match, redact_text

__all__ = ["findings", "may_match", "redact_text"]
