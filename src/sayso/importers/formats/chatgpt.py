"""`conversations.json` from ChatGPT's data export. Each conversation is a tree of messages."""

from collections.abc import Iterator
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats.media import with_blobs
from sayso.formats.parts import call_part, read_content, reasoning_parts, response_part, text_of
from sayso.formats.turn import Turn
from sayso.importers.branches import path_to
from sayso.importers.coercion import elements, fields, identifier, label, milliseconds, text
from sayso.importers.conversation import Conversation
from sayso.importers.results import PlacedValue, Report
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
_CONTEXT = ("user_editable_context", "model_editable_context")


def recognises(value: Any) -> bool:
    about = fields(value)
    is_tree = any("message" in fields(node) for node in fields(about.get("mapping")).values())
    return is_tree or ("mapping" in about and ("current_node" in about or "create_time" in about))


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    for placed in values:
        conversation = Conversation(NAME, placed)
        if report.attempt(placed, _read_tree, conversation, fields(placed.value)):
            yield conversation
        else:
            conversation.close()


def _read_tree(conversation: Conversation, tree: dict[str, Any]) -> None:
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
        elif turn.parts:
            conversation.add_message(turn, id=node_id, time=time)
        _note_origin(conversation, fields(message.get("metadata")))


def _note_origin(conversation: Conversation, metadata: dict[str, Any]) -> None:
    """A chat that was branched from another marks the last message that it copied."""
    if origin := identifier(metadata.get("branching_from_conversation_id")):
        conversation.parent_id, conversation.seed_length = origin, conversation.length


def _current_branch(nodes: dict[str, dict[str, Any]], current: Any) -> list[str]:
    """From the root to the node on show or, failing that, to the newest leaf."""
    parents = {
        child: node_id
        for node_id, node in nodes.items()
        for child in filter(text, elements(node.get("children")))
    }
    parents |= {node_id: n["parent"] for node_id, n in nodes.items() if text(n.get("parent"))}
    if not nodes:
        return []
    if text(current) not in nodes:
        inner = set(parents.values())
        leaves = [node_id for node_id in reversed(nodes) if node_id not in inner] or list(nodes)
        current = max(leaves, key=lambda node_id: _time(nodes[node_id]))
    return path_to(current, parents, nodes)


def _time(node: dict[str, Any]) -> int:
    return milliseconds(fields(node.get("message")).get("create_time")) or 0


def _read_message(node_id: str, message: dict[str, Any], calls: dict[str, str]) -> Turn | None:
    """None for a message that is no part of the dialogue, or of an unknown kind."""
    author, metadata = fields(message.get("author")), fields(message.get("metadata"))
    role = text(author.get("role") or message.get("role"))
    if role is None:
        raise InvalidInput("A message needs an 'author' with a 'role'.")
    role, content = role.strip().lower(), message.get("content")
    kind = fields(content).get("content_type")
    parts = None if kind == "reasoning_recap" else _read_parts(content)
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


def _attached_files(metadata: dict[str, Any]) -> list[Part]:
    """Images are among the parts already."""
    return [
        {"type": "uri", "modality": "document", "uri": file["id"], "filename": file.get("name")}
        for file in map(fields, elements(metadata.get("attachments")))
        if text(file.get("id")) and not str(file.get("mime_type")).startswith("image/")
    ]
