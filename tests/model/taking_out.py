"""The oracle's picture of leaving a message out, and of masking a word of one."""

import json
import re
from dataclasses import dataclass, field

_OWN_MARK = re.compile(r"\bown(\d+)x\b")


@dataclass
class Choice:
    options: dict = field(default_factory=dict)  # for the preview and the feedback
    omitted: set = field(default_factory=set)  # marks
    masked: set = field(default_factory=set)

    @classmethod
    def among(cls, preview, chance):
        """What a person might pick from a preview. Mostly it is nothing."""
        choice = cls()
        messages = [record for record in preview.records if record.message_id]
        if messages and chance.random() < 0.12:
            record = chance.choice(messages)
            if marks := _marks_in(record):
                choice.options["omit"], choice.omitted = [record.message_id], marks
        if messages and chance.random() < 0.12:
            choice.masked = _marks_in(chance.choice(messages))
            choice.options["mask"] = [f"OWN{mark}X" for mark in choice.masked]
        return choice

    def hold_in(self, life):
        """It reaches forks, imported copies, and the shares that have not left yet."""
        if not self.options:
            return
        for other in (life, *_forks_of(life), *life.kin):
            chat = other.chat
            chat.omitted |= self.omitted
            chat.masked |= self.masked
            if other in life.kin:
                chat.is_bookkeeping_doubtful |= bool(life.chat.omitted)
            if self.masked:
                other.left_unmasked |= {seq for _, seq in other.world.offered(other)}
            retelling = {text.mark for text in chat.texts if text.carries & self.omitted}
            retelling |= {t.mark for t in chat.texts if self.omitted & {a.mark for a in t.about}}
            unsure = {t.mark for t in chat.texts if chat.is_home(t) or chat.is_doubtful(t)}
            for grant in other.grants:
                grant.may -= self.omitted | retelling
                grant.must -= unsure if life.chat.omitted else set()
                grant.is_exact = False


def _marks_in(record):
    return set(map(int, _OWN_MARK.findall(json.dumps(record.data))))


def _forks_of(life):
    return [each for fork in life.forks for each in (fork, *_forks_of(fork))]
