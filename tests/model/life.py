"""The oracle's picture of one session's feedback, and of what each piece agreed to."""

from dataclasses import dataclass, field

from sayso import HistoryChanged, ShareNotAllowed
from tests.model.taking_out import Choice

LEVELS = ["none", "feedback", "turn", "session"]


class Violation(AssertionError):
    """Its first word is its kind: unagreed, missing, preview, policy or reading."""


@dataclass(eq=False)
class Said:
    """A logged piece of feedback."""

    seq: int
    rater: str | None
    key: tuple | None = None  # None for a remark
    mark: int | None = None  # of its note or its text, while that may leave
    is_home: bool = False
    is_doubtful: bool = False
    is_put: bool = False  # and no withdrawal has followed it yet
    original: "Said | None" = None  # in a fork


@dataclass(eq=False)
class Grant:
    destination: str
    level: str
    said: Said
    may: set  # marks
    must: set
    feedback: set  # of `Said`, its own included
    certain: set  # the part of that which must go
    previewed: dict | None  # seq: data
    is_exact: bool = True  # nothing changed between the preview and the feedback


@dataclass
class Item:
    version: str
    level: str


@dataclass(eq=False)
class Life:
    world: object
    moves: object
    max_share: str = "session"
    destination: str | None = None
    items: dict = field(default_factory=dict)
    log: list = field(default_factory=list)  # of `Said`
    grants: list = field(default_factory=list)
    retractions: set = field(default_factory=set)  # seqs that may go wherever anything went
    owed: set = field(default_factory=set)  # (destination, seq)
    destinations: set = field(default_factory=set)  # that ever had a grant
    forks: list = field(default_factory=list)
    kin: list = field(default_factory=list)  # imported copies of one conversation
    left_unmasked: set = field(default_factory=set)  # seqs that may have left before a mask
    is_frozen: bool = False
    bookmark: tuple | None = None
    story: list = field(default_factory=list)

    @property
    def session(self):
        return self.moves.app.session

    @property
    def chat(self):
        return self.moves.chat

    def move(self):
        if self.is_frozen:
            return
        self.moves.looks_cleared = False
        self.story.append(self.moves.any())
        for said in self.log:
            said.is_home |= self.story[-1] == "clear"
            said.is_doubtful |= self.moves.looks_cleared

    def rate(self, chance):
        answers = [text for text in self.chat.texts if text.is_rateable]
        rated = [text for text in answers if any(key[0] == text.id for key in self.items)]
        answer = chance.choice(chance.choice([answers[-1:], answers, rated or answers]))
        key = (answer.id, self._rater(chance))
        item, asked = self.items.get(key), chance.choice([None, None, "turn", *LEVELS])
        level = asked or self._fit(item.level if item else "session")
        note = next(self.world.marks)

        def put(**options):
            return self.session.feedback.put(
                answer.id,
                "negative",
                note=f"own{note}x",
                if_version=item and item.version,
                **options,
            )

        if not (agreed := self._give(chance, put, key[1], asked, level, answer)):
            return
        saved, terms = agreed
        self.items[key] = Item(saved.version, level)
        for said in self.log:
            said.mark = None if said.key == key else said.mark
        if item and LEVELS.index(level) < LEVELS.index(item.level):
            self._cancel(key)
        if level != "none":
            self._grant(self._logged(key[1], key, note), level, *terms)
        elif item and item.level != "none":
            self._withdrawn(key, "feedback", set(), set(), set(), None)
            self._make_private([said for said in self.log if said.key == key])

    def withdraw(self, chance):
        if not self.items:
            return self.rate(chance)
        key = chance.choice(list(self.items))
        item = self.items.pop(key)
        asked = chance.choice([None, None, self._fit("turn"), self._fit("session")])
        self.story.append(f"withdraw {asked}")
        self.session.feedback.delete(key[0], rater=key[1], share=asked, if_version=item.version)
        if item.level == "none":
            return None
        level = "feedback" if asked in (None, "none") else min(asked, item.level, key=LEVELS.index)
        answer = next(text for text in self.chat.texts if text.id == key[0])
        may, must = self._share(level, answer, is_rating=False)
        return self._withdrawn(key, level, may, must, self._own_feedback(level, key[1]), None)

    def remark(self, chance):
        rater, asked = self._rater(chance), chance.choice([None, None, *LEVELS])
        level = self._fit("feedback" if asked == "none" else asked or "session")
        mark = next(self.world.marks)

        def record(**options):
            return self.session.feedback.record(f"own{mark}x", **options)

        if agreed := self._give(chance, record, rater, asked, level, None):
            said = self._logged(rater, None, mark)
            said.is_home = level == "none"
            self._grant(said, level, *agreed[1])

    def revoke(self, chance):
        self.story.append("revoke")
        seq = self.session.sharing.revoke().seq
        self.chat.revoke()
        for other in self.kin:
            theirs = {text.mark for text in other.chat.texts}
            other.chat.is_bookkeeping_doubtful = True
            other.chat.revoked |= self.chat.revoked & theirs - other.books
        self._make_private([said for said in self.log if said.key and not said.original])
        for said in self.log:
            said.is_home = True
        for key, item in self.items.items():
            item.level = "none"
            item.version = self.session.feedback.get(key[0], rater=key[1]).version
        self.grants, self.retractions = [], self.retractions | {seq}
        self.owed = {(destination, seq) for destination in self.destinations}

    @property
    def books(self):
        return {text.mark for text in self.chat.texts if text.role == "bookkeeping"}

    def change_policy(self, chance):
        if chance.random() < 0.5:
            self.destination = chance.choice([None, *self.world.endpoints])
            self.session.update(destination=self.destination or "")
        else:
            self.max_share = chance.choice([*LEVELS, "session"])
            self.session.update(max_share=self.max_share)
            self.grants = [grant for grant in self.grants if self._fit(grant.level) == grant.level]
        self.story.append(f"policy {self.max_share} {self.destination}")

    def _give(self, chance, call, rater, asked, level, answer):
        """Preview, perhaps let the chat move on, and give the feedback. None if it is refused."""
        options = {"rater": rater, "share": asked}
        self.story.append(f"{call.__name__} {answer and answer.mark} {level} by {rater}")
        if asked and self._fit(asked) != asked:
            try:
                call(**options)
            except ShareNotAllowed:
                return None
            raise Violation(f"policy: {asked} was allowed under {self.max_share}")
        preview = self.session.sharing.preview(message_id=answer and answer.id, **options)
        is_exact = self.is_frozen or chance.random() < 0.85
        choice = Choice.among(preview, self.world.picking) if is_exact else Choice()
        if choice.options:
            options |= choice.options
            self.story[-1] += f" without {choice.omitted} masking {choice.masked}"
            self.world.counts.update(choice.options.keys())
            preview = self.session.sharing.preview(message_id=answer and answer.id, **options)
            choice.hold_in(self)
        self.world.check_preview(preview)
        previewed = {record.seq: record.data for record in preview.records}
        may, must = self._share(level, answer, is_rating=bool(answer))
        if not is_exact:
            self.move()
            freed = self.chat.freed_by_rating(answer) if answer else set()
            may = {text for text in may if text in freed or not self.chat.is_home(text)}
            must = {t for t in must if not (self.chat.is_home(t) or self.chat.is_doubtful(t))}
        try:
            result = call(through_seq=preview.through_seq, **options)
        except HistoryChanged:
            if is_exact or not self.world.lends:
                raise
            return None
        return result, (may, must, self._own_feedback(level, rater), previewed, is_exact)

    def _share(self, level, answer, *, is_rating):
        """An app that lends its chats has only the texts that it shows."""
        may, must = self.chat.share(level, answer, is_rating=is_rating)
        return may, must & set(self.chat.shown) if self.world.lends else must

    def _own_feedback(self, level, rater):
        own = (said for said in self.log if said.rater == rater and not said.is_home)
        return set(own) if level == "session" else set()

    def _logged(self, rater, key, mark):
        self.log.append(
            Said(self.world.last_event.seq, rater, key, mark, is_put=bool(key and mark))
        )
        return self.log[-1]

    def _grant(self, said, level, may, must, feedback, previewed, is_exact=True):
        destination = self.destination or self.world.endpoint
        if destination and self.world.is_enabled and self.max_share != "none":
            marks = [{text.mark for text in texts} for texts in (may, must)]
            certain = {each for each in feedback if not each.is_doubtful} | {said}
            self.grants.append(
                Grant(
                    destination,
                    level,
                    said,
                    *marks,
                    feedback | {said},
                    certain,
                    previewed,
                    is_exact,
                )
            )
            self.destinations.add(destination)

    def _withdrawn(self, key, level, *terms):
        self._cancel(key)
        for said in self.log:
            said.mark = None if said.key == key else said.mark
        puts = {said.seq for said in self.log if said.key == key and said.is_put}
        said = self._logged(key[1], key, None)
        for earlier in self.log:
            earlier.is_put &= earlier.key != key
        self.retractions.add(said.seq)
        self.owed |= {(to, said.seq) for to, seq in self.world.offered(self) if seq in puts}
        self._grant(said, level, *terms)

    def _cancel(self, key):
        self.grants = [grant for grant in self.grants if grant.said.key != key]

    def _make_private(self, saids):
        for said in saids:
            said.is_home = True
            for grant in self.grants:
                if grant.said is not said:
                    grant.feedback.discard(said)
                    grant.is_exact = False
        for fork in self.forks:
            fork._make_private([said for said in fork.log if said.original in saids])

    def _fit(self, level):
        return min(level, self.max_share, key=LEVELS.index)

    def _rater(self, chance):
        return chance.choice([None, None, "ann", "bob"])
