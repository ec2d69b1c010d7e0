"""Taking every attachment out of a record, before any rule sees it."""

import re
from bisect import bisect_right
from typing import Any

from sayso.redaction import builtin
from sayso.redaction.blobs import without_blobs
from sayso.redaction.files import File, find_files, has_long_run, whole_file
from sayso.redaction.placeholders import Finding, file_kind, replace_findings
from sayso.redaction.record import Record
from sayso.redaction.strings import Rewriter

_SAYS_BASE64 = re.compile(r"(?i)b(?:ase)?_?64")
_DATA_SCHEME = re.compile(r"data[:%&\\]")
_LARGEST_KEY = 16384


def without_attachments(type: str, data: Any, body: str) -> Any:
    """The data, which is stored as `body`, with the type and size of each blob and file alone."""
    if '"blob' in body or '"uri' in body:
        data = without_blobs(data)
    if "64" in body or _may_hold_file(body):
        return _EVERY_STRING(Record(0, type, 0, data, "")).data
    return data


def _may_hold_file(text: str) -> bool:
    return bool(_DATA_SCHEME.search(text.lower())) or has_long_run(text)


def _without_files(text: str, label: str) -> str:
    if _SAYS_BASE64.search(label) and (file := whole_file(text)):
        files = [file]
    elif _may_hold_file(text):
        files = list(find_files(text))
    else:
        return text
    found = [Finding(file.start, file.end, file_kind(file.media_type, file.size)) for file in files]
    return replace_findings(text, [*_keys_around(files, text, label), *found])


def _keys_around(files: list[File], text: str, label: str) -> list[Finding]:
    """A long key is base64 too, in part. Without that part, no rule would know the rest of it."""
    if all(file.size > _LARGEST_KEY for file in files):
        return []
    starts = [file.start for file in files]
    keys = []
    for finding in builtin.findings(text, label):
        last = bisect_right(starts, finding.end - 1) - 1
        if last >= 0 and finding.start < files[last].end:
            keys.append(finding)
    return keys


_EVERY_STRING = Rewriter(_without_files)
