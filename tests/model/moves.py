"""What people and apps do to a conversation. Each move tells the oracle, and then Sayso."""

from tests.model.apps import AppendingApp, ImportedLog, LendingApp, SyncingApp
from tests.model.chat import Text, Turn
from tests.model.life import Violation


class Moves:
    def __init__(self, chat, app, chance, marks):
        self.chat, self.app, self.chance, self.marks = chat, app, chance, marks
        self.looks_cleared = False

    def any(self):
        """Make one move that this app can, and return its name."""
        move = self.chance.choice(self._possible() if self.chat.turns else [Moves.ask])
        move(self)
        self.store()
        return move.__name__

    def _possible(self):
        return next(_MOVES[kind] for kind in type(self.app).__mro__ if kind in _MOVES)

    def store(self):
        """Learn the ids, and which texts Sayso has stored a second time."""
        chat = self.chat
        stored = self.app.stored(chat)
        pairs = list(zip(chat.shown, stored, strict=False))
        if len(stored) != len(chat.shown) or any(t.words not in str(m.parts) for t, m in pairs):
            raise Violation("reading: Sayso shows another conversation")
        for text, message in pairs:
            if text.id not in (None, message.id):
                text = self._stored_again(text)
            text.id, text.seq, text.replaces = message.id, message.seq, message.replaces or ()
            is_appended = message.replaces is None and message.before is None
            text.is_rateable = is_appended and text.role in ("assistant", "call")

    # The person

    def ask(self):
        self._answer(self._question())

    def regenerate(self):
        """Answer any question on show again. The turns after it are abandoned."""
        turn = self.chance.choice(self.chat.turns)
        shown = self.chat.shown
        self._leave_branch(turn)
        if self.chance.random() < 0.3:
            self.change_prompt()
            if self.chat.prompt:  # a summary that goes as the prompt changes may have moved into it
                gone = (t for t in shown if t.role == "compaction" and t not in self.chat.shown)
                self.chat.prompt.might_retell += tuple(gone)
        self._answer(turn)

    def flip_back(self):
        if not (self.chat.branch and self.chat.branch[0] in self.chat.turns):
            return self.regenerate()
        turn, replies, later = self.chat.branch
        self._leave_branch(turn)
        self._add(turn, [text.copy() for text in replies])
        for shown in later:
            self._add(self._new_turn(), [text.copy() for text in shown])
        return None

    def edit_question(self):
        """Ask it another way, which abandons it and all that follows."""
        chat = self.chat
        at = self.chance.randrange(len(chat.turns))
        if at == 0:
            self._doubt_all()
        self._drop(chat.turns[at:])
        self.ask()

    def reword_question(self):
        """Change an earlier question, and keep what follows it."""
        chat = self.chat
        if len(chat.turns) < 2:
            return self.ask()
        at = self.chance.randrange(len(chat.turns) - 1)
        old, (question, *replies) = chat.turns[at], chat.turns[at].shown
        new = self._text("user", might_retell=(question,))
        kept = [text for text in replies if text.role != "compaction"]
        old.members = [text for text in old.members if text not in kept]
        chat.take_back([old])
        chat.turns[at] = Turn([new, *replies], [new, *kept], tuple(kept))
        chat.every_turn.append(chat.turns[at])
        chat.texts.append(new)
        chat.let_go = [turn for turn in chat.let_go if turn is not old]
        return self.app.replace([question], new)

    def edit_answer(self):
        """Change an earlier answer, and keep what follows it."""
        turn = self.chance.choice(self.chat.turns)
        self.chat.branch = None
        self._lose_replies(turn, turn.shown[-1:])
        turn.shown.pop()
        self._add(turn, [self._text("assistant")])

    def delete_exchange(self):
        if len(self.chat.turns) < 2:
            return self.ask()
        return self._drop([self.chance.choice(self.chat.turns)])

    def delete_outright(self):
        """The app says so, of a turn that the model may no longer see."""
        chat = self.chat
        turn = self.chance.choice([*chat.let_go, *chat.turns[1:]] or [None])
        if turn is None:
            return self.ask()
        chat.take_back([turn])
        deleted = turn.shown if turn in chat.turns else turn.shown[:1]
        for turns in (chat.turns, chat.let_go, chat.fallen):
            turns[:] = [each for each in turns if each is not turn]
        for text in deleted:
            text.is_taken_back = True
            self.app.session.delete_message(text.id)
        return None

    def clear(self):
        """Start a new chat, which may open as the old one did."""
        chat = self.chat
        opening = chat.turns[0].shown[0]
        is_prompt_doubtful = chat.prompt and chat.is_doubtful(chat.prompt)
        chat.clear()
        self.app.session.clear()
        if chat.prompt:
            chat.prompt = chat.prompt.copy()
            chat.prompt.might_retell, chat.prompt.is_doubtful = (), is_prompt_doubtful
            chat.texts.append(chat.prompt)
            self.app.add([chat.prompt])
        self._answer(self._question(opening.copy() if self.chance.random() < 0.5 else None))

    # The app

    def log_event(self):
        text = self._text("event")
        self.chat.texts.append(text)
        self.chat.turns[-1].members.append(text)
        self.app.session.append("app/trace", {"about": text.words})

    def slide_window(self):
        chat = self.chat
        count = self.chance.randrange(len(chat.turns))
        turn = self._question()
        falling, chat.turns = chat.turns[:count], chat.turns[count:]
        texts = [text for each in falling for text in each.shown]
        chat.fallen += falling
        chat.let_go += [each for each in falling if each not in chat.let_go]
        chat.windowed += texts
        self.app.hide(texts)
        if self.chance.random() < 0.3:
            self.store()  # some apps record the question before they have its answer
        self._answer(turn)

    def widen_window(self):
        chat = self.chat
        if not chat.fallen:
            return self.slide_window()
        turn = chat.fallen.pop()
        chat.turns.insert(0, turn)
        chat.let_go.remove(turn)
        returning, turn.shown, turn.returned_at = turn.shown, [], len(turn.members)
        return self._add(turn, [text.copy() for text in returning])

    def summarise(self):
        chat = self.chat
        if len(chat.turns) < 2:
            return self.ask()
        count = self.chance.randrange(1, len(chat.turns))
        old = [text for text in [chat.summary] if text]
        old += (text for turn in chat.turns[:count] for text in turn.shown)
        if isinstance(self.app, AppendingApp) and not _is_one_range(old, chat.shown):
            return self.ask()
        role = self.chance.choice(["system", "user"])
        if role == "user" and count == 1 and isinstance(self.app, SyncingApp):
            role = "system"  # one user message in place of one turn could be an edit
        chat.summary = self._summary(role, old)
        # It stands for a range of the log, in which a rearranged chat has other texts too.
        span = range(min(text.seq for text in old), max(text.seq for text in old))
        chat.summary.might_retell += tuple(t for t in chat.texts if t.seq and t.seq in span)
        chat.let_go += chat.turns[:count]
        chat.turns, chat.fallen = chat.turns[count:], []
        chat.texts.append(chat.summary)
        turn = self._question() if self.chance.random() < 0.5 else None
        self.app.replace(old, chat.summary)
        return turn and self._answer(turn)

    def change_prompt(self):
        """A new date in the system prompt, or a first one in a chat that had none."""
        chat, old = self.chat, self.chat.prompt
        if old is None and isinstance(self.app, AppendingApp):
            return
        doubts = (*([old] if old else []), *chat.windowed, *(t for t in chat.texts if t.id))
        chat.prompt = self._text("system", might_retell=doubts if chat.revoked else doubts[:1])
        chat.prompt.might_retell += tuple(chat.windowed)
        chat.texts.append(chat.prompt)
        if old:
            self.app.replace([old], chat.prompt)

    def keep_books(self):
        """A title, or a prompt typed ahead, between a question and its answer."""
        turn = self._question()
        quoted = self.chance.choice([text for text in self.chat.texts if text.role == "user"])
        text = self._text("bookkeeping", carries=frozenset([quoted.mark]))
        self.chat.texts.append(text)
        self.app.note(self.chance.choice(["ai-title", "last-prompt", "queue-operation"]), text)
        self._answer(turn)

    def start(self):
        if not isinstance(self.app, ImportedLog) and self.chance.random() < 0.6:
            self.chat.prompt = self._text("system")
            self.chat.texts.append(self.chat.prompt)
            self.app.add([self.chat.prompt])
        for _ in range(self.chance.randint(1, 3)):
            self.ask()
        self.store()

    def _text(self, role, **more):
        return Text(next(self.marks), role, **more)

    def _summary(self, role, sources):
        marks = frozenset(mark for text in sources for mark in (text.mark, *text.carries))
        doubts = tuple(self.chat.windowed)
        return self._text(role, carries=marks, sources=tuple(sources), might_retell=doubts)

    def _new_turn(self):
        turn = Turn()
        self.chat.turns.append(turn)
        self.chat.every_turn.append(turn)
        return turn

    def _question(self, text=None):
        turn = self._new_turn()
        self._add(turn, [text or self._text("user")])
        return turn

    def _answer(self, turn):
        extra = 1 if isinstance(self.app, ImportedLog) else self.chance.random()
        replies = []
        if extra < 0.15:
            replies += [self._text("call"), self._text("tool")]
        elif extra < 0.25 and len(turn.members) == 1:
            replies.append(self._text("system", might_retell=tuple(self.chat.windowed)))
        elif 0.25 <= extra < 0.35:
            replies.append(self._summary("compaction", self.chat.shown))
            replies[-1].is_doubtful = self.looks_cleared and bool(self.chat.revoked)
        self._add(turn, [*replies, self._text("assistant")])

    def _add(self, turn, texts):
        turn.shown += texts
        turn.members += [text for text in texts if text.role != "compaction"]
        self.chat.texts += texts
        self.app.add(texts)

    def _drop(self, turns):
        self.chat.take_back(turns)
        self.chat.turns = [turn for turn in self.chat.turns if turn not in turns]
        self.app.hide([text for turn in turns for text in turn.shown])

    def _leave_branch(self, turn):
        later = self.chat.turns[self.chat.turns.index(turn) + 1 :]
        self.chat.branch = (turn, turn.shown[1:], [list(each.shown) for each in later])
        self._drop(later)
        self._lose_replies(turn, turn.shown[1:])
        self.app.hide(turn.shown[1:])
        del turn.shown[1:]

    def _lose_replies(self, turn, replies):
        """A reply to a question's old wording is taken back with it, once it is no longer shown."""
        if lost := [t for t in replies if t in turn.kept_replies and t.role != "system"]:
            for text in turn.members:
                text.is_doubtful |= text in replies or text not in turn.shown
            for text in lost:
                text.is_taken_back = True

    def _doubt_all(self):
        """With its first question gone, a chat looks like a new one."""
        for text in self.chat.texts:
            text.is_doubtful = True
        self.looks_cleared = True

    def _stored_again(self, text):
        chat, copy = self.chat, text.copy()
        chat.texts.append(copy)
        if text is chat.prompt:
            chat.prompt = copy
        elif text is chat.summary:
            chat.summary = copy
        else:
            turn = next(turn for turn in chat.turns if text in turn.shown)
            turn.shown[turn.shown.index(text)] = copy
            if text.role != "compaction":
                turn.members.append(copy)
        return copy


def _is_one_range(texts, shown):
    seqs = [text.seq for text in texts]
    others = (seq for text in shown if text not in texts for seq in (text.seq, *text.replaces))
    return not any(min(seqs) <= seq <= max(seqs) for seq in others)


_ANY_APP = [
    *[Moves.ask] * 2,
    *[Moves.regenerate, Moves.flip_back, Moves.edit_question, Moves.reword_question],
    *[Moves.delete_exchange, Moves.delete_outright, Moves.clear, Moves.log_event],
    *[Moves.slide_window, Moves.summarise] * 2,
    Moves.change_prompt,
]
_WHOLE_HISTORY = [*_ANY_APP, Moves.edit_answer, *[Moves.widen_window] * 2]
_MOVES = {
    SyncingApp: _WHOLE_HISTORY,
    LendingApp: [move for move in _WHOLE_HISTORY if move is not Moves.log_event],
    AppendingApp: _ANY_APP,
    ImportedLog: [Moves.ask, Moves.edit_question, Moves.keep_books, Moves.keep_books],
}
