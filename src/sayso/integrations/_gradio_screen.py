"""What one page's chatbot has shown, report by report. It stores nothing.

The server sees a chat only in the reports that the browser sends, and each is a moment old when it
arrives. So an answer counts as whole only when nothing was writing at one report, and the browser
still shows the same after it had the reply to that report.
"""

from dataclasses import dataclass

from sayso.formats.turn import Turn
from sayso.integrations._gradio_history import (
    History,
    answers_by_bubble,
    end_of_replies,
    exchanges,
    questions,
    through_last_question,
    turn_of,
)


@dataclass(frozen=True)
class Report:
    """A browser's chat, and its count of reports, of times emptied, and of replies received."""

    history: History
    number: int
    emptied: int
    view: int
    offer: int | None  # the number of the one whose sentence it shows
    chats: dict[str, str]  # the marks of the chats that it rated, by token
    is_writing: bool


class Screen:
    def __init__(self, *, is_grouped: bool) -> None:
        self._is_grouped = is_grouped
        self.history: History = []
        self.bubbles: dict[int, int] = {}
        self.turns: list[Turn] = []  # one for each message; empty where a cleared chat came back
        self.is_whole = False
        self._idle_since: int | None = None  # the first reply that found nothing writing
        self._interrupted: list[Turn] = []  # a cleared chat that a stream may still bring back
        self._leftovers: list[Turn] = []

    @property
    def finished(self) -> list[Turn]:
        """Without an answer that may be half written."""
        return self.turns if self.is_whole else through_last_question(self.turns)

    @property
    def has_leftovers(self) -> bool:
        return bool(self.history) and self.turns[0] != turn_of(self.history[0])

    def empty(self, *, is_writing: bool) -> None:
        if self.history:
            shown = through_last_question([turn_of(message) for message in self.history])
            self._interrupted = shown if is_writing or not self.is_whole else []
        self.history, self.turns, self._leftovers = [], [], []
        self.is_whole, self._idle_since = False, None

    def show(self, report: Report, reply_number: int) -> None:
        self._note_leftovers([turn_of(message) for message in report.history])
        turns = self.read(report.history)
        if turns != self.turns:
            # Undo and delete leave an answer last that was already known to be whole.
            is_known = bool(turns) and exchanges(turns)[-1] in exchanges(self.finished)
            self.is_whole, self._idle_since = is_known, None
        self.history, self.turns = report.history, turns
        self.bubbles = answers_by_bubble(report.history, is_grouped=self._is_grouped)
        if report.is_writing:
            self._idle_since = None
        elif self._idle_since is None:
            self._idle_since = reply_number
        elif report.view >= self._idle_since:
            self.is_whole = True

    def _note_leftovers(self, turns: list[Turn]) -> None:
        """A stream that nothing stopped puts the emptied chat back, now or with the next answer."""
        cleared = self._interrupted
        if not cleared or turns[: len(cleared)] != cleared:
            return
        if len(turns) > len(cleared):  # or else the person only asked the same again
            if questions(self.turns):
                self._leftovers = cleared
            elif not self.is_whole:  # or else the stream had ended, and the chat was reopened
                self._leftovers = through_last_question(turns)
        self._interrupted = []

    def read(self, history: History) -> list[Turn]:
        turns = [turn_of(message) for message in history]
        same = 0
        while same < min(len(turns), len(self._leftovers)) and turns[same] == self._leftovers[same]:
            same += 1
        end = end_of_replies(turns, same) if same else 0
        return [Turn(turn.role, []) for turn in turns[:end]] + turns[end:]
