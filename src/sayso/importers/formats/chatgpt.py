"""`conversations.json` from ChatGPT's data export. Each conversation is a tree of messages."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats.media import with_blobs
from sayso.formats.parts import call_part, read_content, reasoning_parts, response_part, text_of
from sayso.formats.turn import Turn
from sayso.importers.branches import path_to
from sayso.importers.citation_marks import Source, without_marks
from sayso.importers.coercion import elements, fields, identifier, label, milliseconds, text
from sayso.importers.conversation import Conversation, read_each
from sayso.importers.results import UNKNOWN_MESSAGE, PlacedValue, Report
from sayso.log.model import Part

NAME = "chatgpt"
# The export's other files. One holds thumbs, which are nobody's say-so here.
COMPANIONS = (
    *("user.json", "user_settings.json", "message_feedback.json", "model_comparisons.json"),
    *("shared_conversations.json", "export_manifest.json"),
)

_TEXT_FIELDS = (
    *("text", "result", "content", "user_profile", "user_instructions", "model_set_context"),
)
# A citation or a widget, perhaps cut off; a lone mark around a cited passage; an earlier citation.
_MARKS = re.compile(
    r"\ue200(?P<kind>\w*+)\ue202?(?P<body>[^\ue200\ue201]*+(?=\ue201)|\S*+)\ue201?"
    r"|[\ue201-\ue206]|【\d+(?::\d+)?†[^【】]*】"
)
_CONTEXT = ("user_editable_context", "model_editable_context")


def recognises(value: Any) -> bool:
    about = fields(value)
    is_tree = any("message" in fields(node) for node in fields(about.get("mapping")).values())
    return is_tree or ("mapping" in about and ("current_node" in about or "create_time" in about))


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    return read_each(NAME, values, report, partial(_read_tree, report))


def _read_tree(report: Report, conversation: Conversation, tree: dict[str, Any]) -> None:
    nodes = tree.get("mapping")
    if not isinstance(nodes, dict) or not all(isinstance(n, dict | None) for n in nodes.values()):
        raise InvalidInput("A ChatGPT conversation needs a 'mapping' of ids to nodes.")
    conversation.id = identifier(tree.get("conversation_id") or tree.get("id"))
    conversation.title = label(tree.get("title"))
    conversation.created_at = milliseconds(tree.get("create_time"))
    nodes = {node_id: fields(node) for node_id, node in nodes.items()}
    branch = _current_branch(nodes, tree.get("current_node"))
    conversation.abandoned = nodes.keys() - branch
    calls: dict[str, str] = {}  # the latest call to each tool
    for node_id in branch:
        message = nodes[node_id].get("message")
        if message is None:
            continue
        if not isinstance(message, dict):
            raise InvalidInput("A node's 'message' must be an object or null.")
        time, turn = message.get("create_time"), _read_message(node_id, message, calls)
        if turn is None:
            kind = fields(message.get("content")).get("content_type")
            kept = {name: message.get(name) for name in ("id", "author", "content")}
            conversation.add_record(kind, kept, time=time)
            if kind != "reasoning_recap" and _is_spoken(message):
                report.warn(UNKNOWN_MESSAGE, conversation.line, conversation.item)
                if _role(message) == "user":
                    conversation.add_message(Turn("user", []), id=node_id, time=time)
        elif turn.parts or turn.role == "user":
            conversation.add_message(turn, id=node_id, time=time)
        _note_origin(conversation, fields(message.get("metadata")))


def _note_origin(conversation: Conversation, metadata: dict[str, Any]) -> None:
    """A chat that was branched from another marks the last message that it copied."""
    if origin := identifier(metadata.get("branching_from_conversation_id")):
        conversation.parent_id, conversation.seed_length = origin, conversation.length


def _current_branch(nodes: dict[str, dict[str, Any]], current: Any) -> list[str]:
    listed_by = {
        child: node_id
        for node_id, node in nodes.items()
        for child in filter(text, elements(node.get("children")))
    }
    parents = {key: text(node.get("parent")) or listed_by.get(key) for key, node in nodes.items()}
    return path_to(current, parents, lambda at: fields(nodes[at].get("message")).get("create_time"))


def _role(message: dict[str, Any]) -> str:
    role = text(fields(message.get("author")).get("role") or message.get("role"))
    if role is None:
        raise InvalidInput("A message needs an 'author' with a 'role'.")
    return role.strip().lower()


def _is_spoken(message: dict[str, Any]) -> bool:
    is_hidden = fields(message.get("metadata")).get("is_visually_hidden_from_conversation")
    return _role(message) in ("user", "assistant") and not is_hidden


def _read_message(node_id: str, message: dict[str, Any], calls: dict[str, str]) -> Turn | None:
    """None for a message that is no part of the dialogue, or of an unknown kind."""
    author, metadata = fields(message.get("author")), fields(message.get("metadata"))
    role, content = _role(message), message.get("content")
    kind = fields(content).get("content_type")
    parts = None if kind == "reasoning_recap" else _read_parts(content)
    if parts and role != "user":
        parts = [without_marks(part, _MARKS, partial(_resolve, metadata)) for part in parts]
    hidden = metadata.get("is_visually_hidden_from_conversation")
    model, recipient = text(metadata.get("model_slug")), text(message.get("recipient")) or "all"
    if role == "tool":
        name = text(author.get("name")) or ""
        result = response_part(calls.get(name, calls.get("")), content)
        if parts is not None:
            only_text = all(part["type"] == "text" for part in parts)
            result["response"] = text_of(parts) if only_text else parts
        failed = {"isError": True} if kind == "system_error" else {}
        return Turn("tool", [result | {"name": name} | failed])
    if parts is None or role not in ("system", "user", "assistant"):
        return None
    if role == "assistant" and recipient != "all":
        calls[recipient] = calls[""] = node_id
        return Turn("assistant", [call_part(node_id, recipient, text_of(parts))], model)
    if role == "system" or hidden or kind in _CONTEXT or metadata.get("is_user_system_message"):
        return Turn("system", parts)
    if role == "user":
        return Turn("user", parts + _attached_files(metadata))
    return Turn("assistant", parts, model)


def _read_parts(content: Any) -> list[Part] | None:
    if not isinstance(content, dict):
        return read_content(content)
    if content.get("content_type") == "thoughts":
        thoughts = map(fields, elements(content.get("thoughts")))
        return reasoning_parts([text(t.get("content")) or text(t.get("summary")) for t in thoughts])
    if "parts" in content:
        if not isinstance(content["parts"], list | None):
            raise InvalidInput("A message's 'parts' must be a list.")
        return [part for piece in content["parts"] or [] for part in _read_piece(piece)]
    texts = [content[name] for name in _TEXT_FIELDS if isinstance(content.get(name), str)]
    source = [text(content.get("title")), text(content.get("url"))]  # of a quoted page
    return read_content(source + texts) if texts else None


def _read_piece(piece: Any) -> list[Part]:
    if not isinstance(piece, dict):
        return read_content(piece)
    kind = text(piece.get("content_type")) or "unknown"
    if address := text(piece.get("asset_pointer")):
        modality = next((name for name in ("image", "audio", "video") if name in kind), "document")
        return [{"type": "uri", "modality": modality, "uri": address}]
    return read_content(text(piece.get("text"))) or [with_blobs(piece) | {"type": "unknown"}]


def _resolve(metadata: dict[str, Any], mark: re.Match[str]) -> tuple[str, list[Source]]:
    """The words that ChatGPT gives for copying a mark, or else those within it."""
    references = map(fields, elements(metadata.get("content_references")))
    reference = next((found for found in references if found.get("matched_text") == mark[0]), {})
    if not reference and mark[0].startswith("【"):  # earlier exports give only its place
        cited = map(fields, elements(metadata.get("citations")))
        placed = (one.get("metadata") for one in cited if one.get("start_ix") == mark.start())
        reference = fields(next(placed, None))
    pages = [reference, *map(fields, elements(reference.get("items")))]
    pages += [fields(more) for page in pages for more in elements(page.get("supporting_websites"))]
    pages += [{"url": url} for url in elements(reference.get("safe_urls")) if len(pages) == 1]
    by_url = {url: page.get("title") for page in reversed(pages) if (url := text(page.get("url")))}
    sources = [{"url": url, "title": title} for url, title in reversed(by_url.items())]
    return text(reference.get("alt")) or _words_within(mark["kind"], mark["body"]), sources


def _words_within(kind: str | None, body: str | None) -> str:
    first, _, second = (body or "").partition("\ue202")
    if kind in ("url", "link_title", "video"):
        return f"[{first}]({second})" if second.startswith("http") else first
    if kind not in ("entity", "product_entity"):
        return ""
    try:
        return text(json.loads(first)[1]) or ""
    except (ValueError, LookupError, TypeError):
        return first


def _attached_files(metadata: dict[str, Any]) -> list[Part]:
    """Images are among the parts already."""
    return [
        {"type": "uri", "modality": "document", "uri": file["id"], "filename": file.get("name")}
        for file in map(fields, elements(metadata.get("attachments")))
        if text(file.get("id")) and not str(file.get("mime_type")).startswith("image/")
    ]
