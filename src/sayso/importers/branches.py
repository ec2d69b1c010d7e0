"""The branch on show, in a conversation that is a tree of edits and regenerations."""

from collections.abc import Callable, Mapping
from typing import Any

from sayso.errors import InvalidInput
from sayso.importers.coercion import fields, milliseconds, text


def path_to(
    leaf: Any, parents: Mapping[str, Any], time_of: Callable[[str], Any] = lambda _: None
) -> list[str]:
    """The ids from the root to `leaf` or, if that is no node, to the newest leaf."""
    if text(leaf) not in parents:
        inner = set(parents.values())
        leaves = [node for node in reversed(list(parents)) if node not in inner] or list(parents)
        leaf = max(leaves, key=lambda node: milliseconds(time_of(node)) or 0, default=None)
    branch: dict[str, None] = {}
    while leaf in parents:
        if leaf in branch:
            raise InvalidInput("The conversation's nodes are each other's parents.")
        branch[leaf] = None
        leaf = parents[leaf]
    return list(reversed(branch))


def on_show(messages: list[Any], leaf: Any) -> tuple[list[Any], set[str]]:
    """The messages of one branch, and the ids of the rest. claude.ai lists all that it has."""
    if not messages or "parent_message_uuid" not in fields(messages[-1]):
        return messages, set()
    nodes = {uuid: message for message in messages if (uuid := text(fields(message).get("uuid")))}
    parents = {uuid: text(message.get("parent_message_uuid")) for uuid, message in nodes.items()}
    named = set(parents.values())
    if len(nodes) < len(messages) or len(named) == 1 or len(named - nodes.keys()) > 1:
        return messages, set()  # the links make no one tree, so nothing is dropped on their word
    branch = path_to(leaf if text(leaf) in nodes else next(reversed(nodes)), parents)
    return [nodes[uuid] for uuid in branch], nodes.keys() - branch
