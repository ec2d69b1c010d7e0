"""Taking every attachment out of a record, before any rule sees it."""

import re
from bisect import bisect_right

from sayso.redaction import builtin
from sayso.redaction.blobs import without_blobs
from sayso.redaction.files import UNKNOWN_TYPE, File, find_files, has_long_run, whole_file
from sayso.redaction.labels import Beside
from sayso.redaction.placeholders import Finding, file_kind, replace_findings
from sayso.redaction.record import Record
from sayso.redaction.strings import Rewriter

_SAYS_BASE64 = re.compile(
    r"(?i)(?!.*(?:hash|sha\d|md5|crc|digest|checksum))(?:.*base_?64|(?:.*[_.-])?b64)(?![0-9])"
)
_ENDS_AS_BASE64 = re.compile("64(?<=[bBeE_]64)")
_DATA_SCHEME = re.compile(r"data[:%&\\]")
_MAY_BE_KEYS = (UNKNOWN_TYPE, "text/plain")
_LARGEST_KEY = 16384


def may_hold_attachments(body: str) -> bool:
    """False only if `without_attachments` would leave this stored JSON text as it is."""
    says_base64 = "64" in body and _ENDS_AS_BASE64.search(body)
    return '"blob' in body or bool(says_base64) or _may_hold_file(body)


def without_attachments(record: Record) -> Record:
    """The record with the type and size alone of each blob, and of each file in its strings."""
    record.data = without_blobs(record.data)
    return _EVERY_STRING(record)


def _may_hold_file(text: str) -> bool:
    return bool(_DATA_SCHEME.search(text.lower())) or has_long_run(text)


def _without_files(text: str, label: str) -> str:
    outer = label.outer if isinstance(label, Beside) else label
    if _SAYS_BASE64.match(outer[-64:]) and (file := whole_file(text)):
        files = [file]
    elif _may_hold_file(text):
        files = list(find_files(text))
    else:
        return text
    found = [Finding(file.start, file.end, file_kind(file.media_type, file.size)) for file in files]
    return replace_findings(text, [*_keys_around(files, text, label), *found])


def _keys_around(files: list[File], text: str, label: str) -> list[Finding]:
    """A long key is base64 too, in part. Without that part, no rule would know the rest of it."""
    if not any(file.size < _LARGEST_KEY and file.media_type in _MAY_BE_KEYS for file in files):
        return []
    starts = [file.start for file in files]
    keys = []
    for finding in builtin.findings(text, label):
        last = bisect_right(starts, finding.end - 1) - 1
        if last >= 0 and finding.start < files[last].end:
            keys.append(finding)
    return keys


_EVERY_STRING = Rewriter(_without_files)
