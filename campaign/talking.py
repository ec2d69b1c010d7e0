"""What people and apps do to a conversation. Each move is one `sync` of the whole history.

Every text is made of a token, and a summary also holds the tokens of all that it retells.
"""

import re
from dataclasses import dataclass

TOKEN = re.compile(r"t\d+n\d+z")


@dataclass
class Chat:
    """The history as the app shows it. A turn is the texts of a question and its answer."""

    summary: str | None
    turns: list

    @classmethod
    def of(cls, session):
        messages = session.messages()
        texts = [message.text for message in messages if message.role != "system"]
        summary = next((message.text for message in messages if message.role == "system"), None)
        return cls(summary, list(zip(texts[::2], texts[1::2], strict=True)))

    def history(self):
        items = [("system", self.summary)] if self.summary else []
        for turn in self.turns:
            items += zip(("user", "assistant"), turn, strict=True)
        return [{"role": role, "content": text} for role, text in items]


class Move:
    """Changes a `Chat`. `meant` is what the checker is told of it."""

    def __init__(self, chat, chance, tokens, fallen):
        self.chat, self._chance, self._tokens = chat, chance, tokens
        self.meant = {"texts": {}, "taken_back": []}
        self.fallen = fallen  # the turn that last fell off the window

    def ask(self):
        question = self._text()
        self.chat.turns.append((question, self._text(question)))

    def regenerate(self):
        """Answer a question again. The turns after it are abandoned."""
        at = self._chance.choice([self._any_turn(), len(self.chat.turns) - 1])
        self._take_back(slice(at + 1, None))
        self._answer_again(at)

    def edit_answer(self):
        """Keep what follows, which Sayso then stores a second time."""
        self._answer_again(self._any_turn())

    def edit_question(self):
        """Never the first, without which a chat would look like a new one."""
        self._take_back(slice(self._any_turn(first=1), None))
        self.ask()

    def delete_exchange(self):
        at = self._any_turn()
        self._take_back(slice(at, at + 1))

    def slide_window(self):
        count = self._any_turn(first=1)
        self.fallen, self.chat.turns = self.chat.turns[count - 1], self.chat.turns[count:]
        self.ask()

    def widen_window(self):
        self.chat.turns.insert(0, self.fallen)

    def summarise(self):
        chat, count = self.chat, self._any_turn(first=1)
        retold = sorted(set(TOKEN.findall(f"{chat.summary} {chat.turns[:count]}")))
        token = next(self._tokens)
        self.meant["texts"][token] = {"retells": retold}
        chat.summary, chat.turns = " ".join([token, "In short:", *retold]), chat.turns[count:]

    def _any_turn(self, first=0):
        return self._chance.randrange(first, len(self.chat.turns))

    def _answer_again(self, at):
        question = self.chat.turns[at][0]
        self.chat.turns[at] = (question, self._text(question))

    def _take_back(self, which):
        self.meant["taken_back"] += [own_token(question) for question, _ in self.chat.turns[which]]
        del self.chat.turns[which]

    def _text(self, question=None):
        token, repeats = next(self._tokens), self._chance.choice([1, 10, 10, 1000])
        self.meant["texts"][token] = {"turn": own_token(question or token), "repeats": repeats}
        return text_of(token, repeats)


def text_of(token, repeats):
    return f"{token} was said. " * repeats


def own_token(text):
    return TOKEN.search(text)[0]
