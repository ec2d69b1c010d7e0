"""The optional rule set on Kingfisher's scanner.

Only the scanner is used. Kingfisher's validator and revoker send what they find to its vendor.
"""

import re
import threading
from functools import cache
from typing import TYPE_CHECKING

from sayso import runtime
from sayso.redaction.placeholders import Finding, replace_findings

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# Its rules want a key to end at a space or a quote, and it reads text with NULs as UTF-16.
_BLANKED = re.compile(r"[^\x01-\x7f]|(?<!\\)\\++[nrt]|[.,](?![!-~])")
_compiling = threading.Lock()


def redact_text(text: str, label: str = "") -> str:
    """The text with a placeholder, named after the Kingfisher rule, over each finding."""
    # Many rules need the name beside the value.
    lead = f"{label[-64:]}=" if label else ""
    copy = _BLANKED.sub(lambda blanked: " " * len(blanked[0]), lead + text)
    with _compiling:
        scanner = _scanner()
    findings = []
    # "Invisible" findings are the other halves of credentials, such as an access key's id.
    for found in scanner.scan(copy):
        start, end = (found.location[edge] - len(lead) for edge in ("start_offset", "end_offset"))
        if end > 0:
            kind = found.rule_id.partition(".")[2].removeprefix("secrets/").partition(".")[0]
            findings.append(Finding(max(start, 0), end, kind))
    return replace_findings(text, findings)


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(confidence="low"))


def _forget_lock() -> None:
    global _compiling
    _compiling = threading.Lock()


runtime.after_fork(_forget_lock)
