"""Markdown from a conversation as HTML that runs nothing, loads nothing and hides nothing."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name

from sayso.redaction import PLACEHOLDER
from sayso.web.text import marked

_SYNTAX = re.compile(r"[\n*_`\[\]<>~&\\!#$%:=@^{}+-]")
_WORD = re.compile(r"[^\W\d_]+")
_ENCODED = re.compile(r"&#?\w{1,32};")
_LINKABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
# Lexers are regular expressions, some of them slow on crafted input: few are used, on little text.
_MAX_COLOURED = 3000
_COLOURED = frozenset(
    ("bash", "diff", "go", "javascript", "js", "json", "py", "python", "sh", "shell", "sql")
)
_FORMATTER = HtmlFormatter(nowrap=True)


def effort(text: str) -> int:
    """Roughly what rendering costs, in units of one piece of syntax."""
    # Each `[` has the parser look ahead, and a table's short rows are padded to its width.
    cells = sum(map(_cells, text.split("\n\n"))) if "|" in text else 0
    fenced = min(len(text), text.count("```") * _MAX_COLOURED) // 8
    return len(_SYNTAX.findall(text)) + 4 * text.count("[") + cells + fenced + len(text) // 50


def _cells(block: str) -> int:
    lines = block.split("\n")
    return max(line.count("|") for line in lines) * len(lines)


def to_html(text: str) -> Markup:
    """Rendered, unless that would lose words, as deep nesting and a table's spare cells do."""
    html = _parser().render(text)
    is_whole = _words(text) <= _words(html)
    return Markup(html) if is_whole else verbatim(text)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(_ENCODED.sub(" ", unquote(text))))


def verbatim(text: str) -> Markup:
    return Markup('<p class="verbatim">{}</p>').format(marked(text))


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False)


def _code(text: str, language: str) -> str:
    # Colouring would cut a placeholder into pieces, and its mark matters more.
    if language in _COLOURED and len(text) <= _MAX_COLOURED and not PLACEHOLDER.search(text):
        return highlight(text, _lexer(language), _FORMATTER)
    return marked(text)


class _Renderer(RendererHTML):
    """Each public method renders the token of that name."""

    def text(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return str(marked(tokens[idx].content))

    def code_inline(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return f"<code>{marked(tokens[idx].content)}</code>"

    def fence(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        info = tokens[idx].info.strip()
        label = f"<figcaption>{marked(info)}</figcaption>" if info else ""
        code = _code(tokens[idx].content, info.lower())
        return f'<figure class="code">{label}<pre><code>{code}</code></pre></figure>'

    def code_block(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return self.fence(tokens, idx)

    def image(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        described = f"{tokens[idx].content} {tokens[idx].attrs['src']}".strip()
        return f'<span class="attachment">Image, not loaded: {marked(described)}</span>'

    def link_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        address = escape(tokens[idx].attrs["href"])
        title = f"{address} {escape(tokens[idx].attrs.get('title', ''))}".strip()
        return f'<a href="{address}" title="{title}" rel="noopener noreferrer nofollow">'

    def heading_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        # A message's headings stay out of the page's own outline.
        return f'<p class="heading {tokens[idx].tag}">'

    def heading_close(self, *_: Any) -> str:
        return "</p>"

    def table_open(self, *_: Any) -> str:
        return '<div class="scroll" tabindex="0"><table>'

    def table_close(self, *_: Any) -> str:
        return "</table></div>"

    def td_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        # The CSP forbids the inline style that carries a column's alignment.
        side = str(tokens[idx].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[idx].tag} class="{side}">' if side else f"<{tokens[idx].tag}>"

    th_open = td_open


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return is_linkable(url)


def is_linkable(url: str) -> bool:
    """Anything else stays text: scripts, our own pages, and an address with a redaction."""
    return bool(_LINKABLE.match(url)) and "REDACTED:" not in url


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "breaks": True}, renderer_cls=_Renderer)
    # A reference definition is never shown, and `[REDACTED:name]: hello` would read as one.
    parser.enable(["table", "strikethrough"]).disable("reference")
    # The first use builds the lists of rules, which another thread must not see half built.
    parser.render("ready")
    return parser
