"""Messages as HTML. A sender may put anything in a part, so no shape is taken for granted."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeVar

from markupsafe import Markup

from sayso.log.model import is_failure
from sayso.redaction import PLACEHOLDER
from sayso.web import markdown
from sayso.web.look import environment
from sayso.web.text import marked

MAX_PART_CHARACTERS = 100_000
MAX_PARTS = 200
_PAGE_CHARACTERS = 1_500_000
_PAGE_PARTS = 2_000
_SHORT_CHARACTERS = 1_000
_SHORT_PARTS = 5
_PART_EFFORT = 8_000
_PAGE_EFFORT = 30_000
_GLIMPSE = 120
_MAX_URI = 1_000

_TEMPLATE = environment().get_template("message.html")
_JSON = json.JSONEncoder(ensure_ascii=False, indent=2, default=str)


class Shown(Protocol):
    """What is needed of a message. `sayso.Message` fits."""

    @property
    def seq(self) -> int: ...
    @property
    def role(self) -> str: ...
    @property
    def parts(self) -> Sequence[Any]: ...
    @property
    def model(self) -> str | None: ...


M = TypeVar("M", bound=Shown)


@dataclass(frozen=True)
class _Block:
    kind: Literal["prose", "fold", "attachment"]
    html: Markup
    title: str = ""
    name: str = ""
    glimpse: str = ""
    redactions: int = 0
    failed: bool = False
    is_cut: bool = False


def render_transcript(
    messages: Iterable[M],
    *,
    slot: Callable[[M], Markup | None] = lambda message: None,
    labels: Callable[[M], Sequence[str]] = lambda message: (),
    sources: Callable[[M], Sequence[Mapping[str, Any]]] = lambda message: (),
) -> Markup:
    """The messages in order, each with `slot(message)` under it and `labels` beside its role."""
    page = Transcript()
    shown = Markup().join(
        page.message(m, slot=slot(m), labels=labels(m), sources=sources(m)) for m in messages
    )
    return Markup('<div class="transcript">{}</div>').format(shown)


class Transcript:
    """Renders the messages of one page, to go inside an element of class `transcript`.

    They share one allowance, so a page stays quick whatever it holds: past it, Markdown is shown
    as plain text, and long parts are cut and say so.
    """

    def __init__(self) -> None:
        self._characters = _PAGE_CHARACTERS
        self._parts = _PAGE_PARTS
        self._effort = _PAGE_EFFORT

    def message(
        self,
        message: Shown,
        *,
        slot: Markup | None = None,
        labels: Sequence[str] = (),
        whole: str | None = None,
        sources: Sequence[Mapping[str, Any]] = (),
        opens_sources: bool = False,
    ) -> Markup:
        """One message, with the id `seq-N`. If it has to be cut, it links to the URL `whole`."""
        parts = self._some(message.parts)
        blocks = [block for part in parts if (block := self._block(part, message.role))]
        html = _TEMPLATE.render(
            message=message,
            blocks=blocks,
            parts_left_out=len(message.parts) - len(parts),
            sources=[self._source(n, one) for n, one in enumerate(self._some(sources), 1)],
            source_count=len(sources),
            opens_sources=opens_sources,
            slot=slot,
            labels=labels,
            whole=whole,
        )
        return Markup(html)

    def _some(self, parts: Sequence[Any]) -> Sequence[Any]:
        shown = parts[: MAX_PARTS if self._parts > 0 else _SHORT_PARTS]
        self._parts -= len(shown)
        return shown

    def _source(self, number: int, source: Mapping[str, Any]) -> _Block:
        """A passage is shown as it was retrieved, and not as Markdown."""
        rest = {key: value for key, value in source.items() if value not in (None, "")}
        title, uri = rest.pop("title", ""), rest.pop("uri", "")
        text, is_cut = self._take(rest.pop("text", ""))
        more, is_more_cut = self._take(rest or "")
        html = Markup().join(
            (
                _address(_short(uri, _MAX_URI)) if uri else "",
                markdown.verbatim(text) if text else "",
                Markup("<pre>{}</pre>").format(marked(more)) if more else "",
            )
        )
        return _Block(
            "fold",
            html,
            f"{number}.",
            _short(title or uri),
            glimpse=_glimpse(text or more),
            redactions=len(PLACEHOLDER.findall(text + more)),
            is_cut=is_cut or is_more_cut,
        )

    def _block(self, part: Any, role: str) -> _Block | None:
        fields = part if isinstance(part, dict) else {}
        content = fields.get("content")
        match fields.get("type"):
            case "text" | "reasoning" if not content:
                return None
            case "text" if role == "system":
                return self._fold("Instructions", content, is_prose=True)
            case "text" if role == "tool":
                return self._fold("Tool result", content)
            case "text":
                text, is_cut = self._take(content)
                return _Block("prose", self._prose(text), is_cut=is_cut)
            case "reasoning":
                return self._fold("Reasoning", content, is_prose=True)
            case "compaction":
                summary = content or "The provider's summary cannot be read."
                return self._fold("Summary of earlier messages", summary, is_prose=True)
            case "tool_call":
                return self._fold("Tool call", fields.get("arguments"), name=fields.get("name"))
            case "tool_call_response":
                failed = is_failure({"parts": [fields]})
                title = "Tool failed" if failed else "Tool result"
                return self._fold(title, fields.get("response"), failed=failed)
            case "blob" | "uri":
                return _Block("attachment", marked(_describe(fields)))
            case "document" if content:
                return self._fold("Document", content, name=fields.get("title"))
        return self._fold("Other content", part, name=fields.get("type"))

    def _fold(
        self,
        title: str,
        value: Any,
        *,
        name: Any = None,
        is_prose: bool = False,
        failed: bool = False,
    ) -> _Block:
        text, is_cut = self._take(value)
        return _Block(
            "fold",
            self._prose(text) if is_prose else Markup("<pre>{}</pre>").format(marked(text)),
            title,
            _short(name or ""),
            glimpse=_glimpse(text),
            redactions=len(PLACEHOLDER.findall(text)),
            failed=failed,
            is_cut=is_cut,
        )

    def _take(self, value: Any) -> tuple[str, bool]:
        limit = max(_SHORT_CHARACTERS, min(MAX_PART_CHARACTERS, self._characters))
        text = _text_of(value, limit)
        self._characters -= min(len(text), limit)
        return text[:limit], len(text) > limit

    def _prose(self, text: str) -> Markup:
        effort = markdown.effort(text)
        if effort > min(_PART_EFFORT, self._effort):
            return markdown.verbatim(text)
        self._effort -= effort
        return markdown.to_html(text)


def _text_of(value: Any, limit: int) -> str:
    """A string as it is, and other data as JSON, which is written only until it passes `limit`."""
    if isinstance(value, str):
        return value
    pieces: list[str] = []
    length = 0
    for piece in _JSON.iterencode(value):
        pieces.append(piece)
        if (length := length + len(piece)) > limit:
            break
    return "".join(pieces)


def _glimpse(text: str) -> str:
    return " ".join(text[: 4 * _GLIMPSE].split())[:_GLIMPSE]


def _address(uri: str) -> Markup:
    shown = Markup("<code>{}</code>").format(marked(uri))
    if markdown.is_linkable(uri) and len(uri) <= _MAX_URI:
        shown = Markup('<a href="{}" rel="noopener noreferrer nofollow">{}</a>').format(uri, shown)
    return Markup('<p class="address">{}</p>').format(shown)


def _short(value: Any, limit: int = 200) -> str:
    text = _text_of(value, limit)
    return text if len(text) <= limit else text[:limit] + "…"


def _describe(part: Mapping[str, Any]) -> str:
    what = _short(part.get("modality") or "attachment").capitalize()
    details = [_short(part[key]) for key in ("filename", "mime_type", "uri") if part.get(key)]
    if isinstance(size := part.get("size"), int):
        details.append(f"{size:,} bytes")
    has_stayed_home = not (part.get("content") or part.get("uri"))
    state = "not shared" if has_stayed_home else "not loaded"
    return f"{what}, {state}: {', '.join(details)}" if details else f"{what}, {state}"
