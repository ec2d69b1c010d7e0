"""Reading through escapes in text that is not whole JSON: logs, code, URLs, cut-off output."""

import html
import re
from urllib.parse import unquote

from sayso.redaction.builtin.detector import compiled
from sayso.redaction.reading import Reading

# Escapes that the other triggers do not allow for, so that none can be trusted beside them.
TRIGGER = r"\\(?:u[0-9a-fA-F]{4}|xa[0d]|/|(?:x1[bB]|033)\[)|\x1b"
_ENTITY = r"&(?:quot|nbsp|ndash|shy|thinsp|#160|#8\d\d\d|#x[aA]0|#x20\w\w);"
_ENCODED_SEPARATOR = r"%C2%A[0D]|%E2%8[0-8]%[89AB][0-9A-F]"
# Signs that a URL, a path or some JSON was itself put into a URL or a page.
WEB_TRIGGER = rf"%(?:3[ADad]|2[02Ff]|5[Cc])|{_ENTITY}|{_ENCODED_SEPARATOR}"

_COLOUR = r"\[[0-9;]{0,20}[mK]"
_ESCAPE = (
    rf"\x1b{_COLOUR}|\\\\*+(?:(?:u001[bB]|x1[bB]|033){_COLOUR}"
    r"|u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\++u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})"
    r"""|[ux](?P<code>(?<=u)[0-9a-fA-F]{4}|(?<=x)a[0d])|(?P<letter>[nrt"'/])|(?P<nothing>))"""
)
_WEB_ESCAPE = rf"%[2-7][0-9a-fA-F]|{_ENTITY}|{_ENCODED_SEPARATOR}"
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def without_backslashes(text: str) -> Reading:
    """With a character for each escape, and a space for each terminal colour code."""
    return Reading(text, compiled(_ESCAPE), _character)


def without_web_escapes(text: str) -> Reading:
    """With a character for each escape of URLs and HTML."""
    return Reading(text, compiled(_WEB_ESCAPE), lambda escape: unquote(html.unescape(escape[0])))


def _character(escape: re.Match[str]) -> str:
    if escape.lastgroup == "nothing":
        return escape[0]
    if escape["high"]:
        return bytes.fromhex(escape["high"] + escape["low"]).decode("utf-16-be")
    if code := escape["code"]:
        return chr(int(code, 16))
    letter = escape["letter"] or " "
    return _CONTROLS.get(letter, letter)
