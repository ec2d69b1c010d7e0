"""Four ways in which an app tells Sayso of a conversation."""

import json
from copy import deepcopy

from sayso.importers import import_path


class SyncingApp:
    """Hands over its whole history after each change."""

    def __init__(self, session):
        self.session = session

    def add(self, texts):
        pass

    def hide(self, texts):
        pass

    def replace(self, old, new):
        pass

    def stored(self, chat):
        """The messages that Sayso now shows, one for each text."""
        history = history_of(chat)
        messages = self.session.sync(history)
        return messages if len(history) == len(chat.shown) else self.session.messages()


class LendingApp(SyncingApp):
    """Records nothing. Sayso asks its `history` function."""

    def stored(self, chat):
        return self.session.messages()


class AppendingApp:
    """Says what it adds, hides and replaces, with `add_message`."""

    def __init__(self, session):
        self.session = session

    def add(self, texts):
        inside = []
        for text in texts:
            if text.role == "compaction":
                inside = [{"type": "compaction", "content": text.words}]
                continue
            role = "assistant" if text.role == "call" else text.role
            self.session.add_message(role, [*inside, _part(text)])
            inside = []

    def hide(self, texts):
        for text in texts:
            self.session.add_message("system", "", replaces=(text.seq, text.seq))

    def replace(self, old, new):
        seqs = [text.seq for text in old]
        self.session.add_message(new.role, new.words, replaces=(min(seqs), max(seqs)))

    def stored(self, chat):
        return self.session.messages()


class ImportedLog:
    """A Claude Code transcript that grows, and is imported again after each change."""

    def __init__(self, sayso, path, name):
        self.sayso, self.path, self.name = sayso, path, name
        self.lines = [{"type": "system", "uuid": "root", "parentUuid": None}]
        self.session = None
        self._last = "root"

    def add(self, texts):
        for text in texts:
            uuid = f"u{text.mark}"
            line = {"uuid": uuid, "parentUuid": self._last, "type": text.role}
            self.lines.append(line | {"message": {"id": uuid, "content": text.words}})
            self._last = uuid

    def hide(self, texts):
        """The next prompt follows the parent of an earlier one."""
        if texts:
            first = next(line for line in self.lines if line.get("uuid") == f"u{texts[0].mark}")
            self._last = first["parentUuid"]

    def note(self, kind, text):
        key = {"ai-title": "aiTitle", "last-prompt": "lastPrompt"}.get(kind, "content")
        self.lines.append({"type": kind, key: text.words})

    def copy_of(self, other, *, keeps_name):
        self.lines, self._last = deepcopy(other.lines), other._last
        self.name = other.name if keeps_name else self.name

    def reword(self, old_mark, text):
        self.lines[1]["message"]["content"] = text.words
        self.lines = json.loads(json.dumps(self.lines).replace(f'"u{old_mark}"', f'"u{text.mark}"'))

    def requote(self, old_words, text):
        self.lines = json.loads(json.dumps(self.lines).replace(old_words, text.words))

    def stored(self, chat):
        lines = (json.dumps(line | {"sessionId": self.name}) for line in self.lines)
        self.path.write_text("\n".join(lines))
        [result] = import_path(self.sayso, self.path, format="claude-code")
        self.session = self.sayso.sessions.get(result.session_id)
        return self.session.messages()


def history_of(chat):
    history, inside = [], []
    for text in chat.shown:
        if text.role == "compaction":
            inside = [{"type": "compaction", "content": text.words}]
            continue
        history.append(_item(text, inside))
        inside = []
    return history


def _item(text, inside):
    if text.role == "call":
        function = {"name": "look", "arguments": json.dumps({"for": text.words})}
        call = {"id": f"c{text.mark}", "type": "function", "function": function}
        return {"role": "assistant", "content": None, "tool_calls": [call]}
    if text.role == "tool":
        return {"role": "tool", "tool_call_id": f"c{text.mark - 1}", "content": text.words}
    if inside:
        return {"role": text.role, "content": [*inside, {"type": "text", "text": text.words}]}
    return {"role": text.role, "content": text.words}


def _part(text):
    if text.role == "call":
        arguments = {"for": text.words}
        return {"type": "tool_call", "id": f"c{text.mark}", "name": "look", "arguments": arguments}
    if text.role == "tool":
        return {"type": "tool_call_response", "id": f"c{text.mark - 1}", "response": text.words}
    return {"type": "text", "content": text.words}
