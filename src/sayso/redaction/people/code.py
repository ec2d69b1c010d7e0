"""Telling code from prose. The model would take `django` or `Parser` for a person."""

import re
from collections.abc import Iterator

_STATEMENT = re.compile(
    r"""(?mx) ^[ \t]*+ (?:[-+]|>>>|\.\.\.)? [ \t]*+ (?:
        (?:from\ [\w.]++\ import|import)\ [\w.{*(]++ (?:$|[,; ]*+(?:$|\#|as\ |from\ |[\w., ]*+\}))
      | from\ [\w.]++\ import\ | import\ [\w.]++,
      | (?:(?:async|export|default|public|private|static|pub|final|abstract)\ )*+
        (?:def|class|function|func|fn|interface|struct|enum|trait|impl)\ \w++
        \ ?(?:[(:{<]|extends\ |implements\ )
      | (?:export\ )?(?:const|let|var|val)\ (?:mut\ )?\w++\ ?[=:;]
      | (?:if|elif|while|for|with|except|return|raise|assert|yield|await)[ ]
        (?=[^\n]{0,200}?(?:\w[(\[]|[=!<>]=|\w_\w|[a-z]\.[a-z]{2}))
      | [A-Za-z_][\w.\[\]]*+(?:,\ \w++)*+(?::\ [\w\[\], |.]{1,60}?)?\ [-+*|:]?=[ ]
        (?![A-Z][a-z]++\r?$)
      | [A-Za-z_][\w.]*+\((?!s\))
      | (?:\$\ )?(?:sudo\ )?(?:pip3?|npm|yarn|brew|apt|apt-get|cargo|gem|conda|uv)
        \ (?:install|add|run|remove)[ ]
      | (?:elif[ ]|\#include\ ?[<"]|```\w|@\w++[.(])
    )[^\n]*+"""
)
_STRING_OR_COMMENT = re.compile(
    r"""(?:\#|//|/\*)\ (.*)|"++([^"\n]*+)"*+|(?<![A-Za-z]{2})'++([^'\n]*+)'*+|`([^`\n]*+)`?"""
)
_JOINED_BEFORE = re.compile(r"(?:[\\$`]|[a-z0-9_)\]]\.|::|->|(?<![\w-])--?|</)\Z")
_JOINED_AFTER = re.compile(
    r"\((?![A-Z][a-z]+ |(?:[A-Z]\w*+|\d\d?)\)[ .,])|\[(?!REDACTED:|\d+\])|::|=|-\d|://"
    r"|\.(?!(?:i|s?he|we|they|and|but|please|thanks) )[a-z_]"
)
# Signs that a line only starts like code: a full name, or four plain words in a row.
_PROSE = re.compile(
    r"\b[A-Z][a-z]++ [A-Z][a-z]++\b"
    r"|(?: (?!(?:and|or|not|is|in|if|else|for|as|import|install)\b)[A-Za-z]{2,}+(?![\w(])){4}"
)
_CAMEL_CASE = re.compile(
    r"[a-z]{3,}[A-Z]|(?!Mac|Van|Del|Fitz)[A-Z][a-z]{2,}[A-Z]|[A-Z]{3,}[a-z]{2}"
)
_PATH = re.compile(r"(?<![^\s\"'(=:])(?:[~.]{0,2}/|[a-z][\w.-]*+/[\w.-]++[/.]\w)\S*+\Z")


def prose_in(text: str) -> Iterator[tuple[int, int]]:
    """The spans to read: all of the text, but of a line of code only its strings and comments."""
    done = 0
    for line in _STATEMENT.finditer(text):
        if _PROSE.search(_STRING_OR_COMMENT.sub("", line[0])):
            continue
        yield done, line.start()
        for found in _STRING_OR_COMMENT.finditer(text, *line.span()):
            yield found.span(found.lastindex or 0)
        done = line.end()
    yield done, len(text)


def is_identifier(text: str, start: int, end: int) -> bool:
    """Whether the word is spelled, or joined to its neighbours, as only code is."""
    word = text[start:end]
    if _CAMEL_CASE.match(word) or _JOINED_AFTER.match(text, end):
        return True
    if text[start - 1 : start] in ("", " ", "\n"):
        return False
    if word.istitle() and text[start - 1] in ".-`" and text[end : end + 1] == " ":
        # A signature after a dash, a sentence without its space, or a full name in backticks.
        return False
    if _JOINED_BEFORE.search(text, max(start - 3, 0), start):
        return True
    return not word.istitle() and bool(_PATH.search(text, max(start - 100, 0), end))
