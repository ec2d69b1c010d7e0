"""One session: what its people do, and the shares that the oracle records for that."""

from collections import defaultdict
from contextlib import suppress

from sayso import InvalidInput, SessionNotFound, ShareNotAllowed
from tests.model.life import LEVELS
from tests.model.receipts.oracle import Account, Share, marks_in

_LARGE = "padding " * 9000  # over 64 KiB, so that a collector's refusal of it makes a stub


class Life:
    def __init__(self, world, moves):
        self.world, self.moves = world, moves
        self.id, self.lifecycle_id = self.session.id, self.session.lifecycle_id
        self.shares = {}  # by (seq, destination)
        self.accounts = defaultdict(Account)  # by destination
        self.times = {}  # by seq: with its seq, this tells an event from a lost timeline's
        self.marks = {}  # by seq, of the conversation as it was previewed
        self.notes = {}  # by seq, the marks of the remarks and of the ratings that are current
        self.max_share = "session"
        self.revoked_at = -1
        self.is_deleted = False
        self.story = []

    @property
    def session(self):
        return self.moves.app.session

    def receipts(self):
        with suppress(SessionNotFound):
            return self.world.sayso.sessions.receipts(self.id)
        return []

    def share_of(self, receipt):
        """A later share can bring what was only saved to a destination."""
        return self.shares.get((receipt.seq, receipt.destination)) or self.shares.get(
            (receipt.seq, None)
        )

    def move(self, _chance):
        return self.moves.any()

    def log_large_event(self, _chance):
        self.session.append("app/trace", {"text": _LARGE})

    def rate(self, chance):
        answers = [text for text in self.moves.chat.texts if text.is_rateable]
        rated = [share.answer for share in self.shares.values() if share.answer]
        answer = chance.choice(chance.choice([answers[-1:], rated or answers]))
        rater, level = _rater(chance), self._fit(chance.choice([*LEVELS, "turn", "session"]))
        item = self.session.feedback.get(answer.id, rater=rater)
        terms, mark = self._terms(level, rater, answer, is_rating=True), next(self.world.marks)
        self.session.feedback.put(
            answer.id,
            "negative",
            note=f"own{mark}x",
            rater=rater,
            share=level,
            if_version=item and item.version,
        )
        key = answer.id, rater
        self._replace(key, cancels=bool(item) and _is_narrower(level, item.share))
        if level != "none":
            self.notes[self._give("rating", *terms, level, rater, answer)] = mark
        elif item and item.share != "none":
            self._make_private(key)
            self._withdrawn(set(), set(), "feedback", rater, answer)
        return f"rate {level}"

    def withdraw(self, chance):
        ratings = [s for s in self.shares.values() if s.kind == "rating" and s.seq in self.notes]
        if not ratings:
            return self.rate(chance)
        rating = chance.choice(ratings)
        answer, rater = rating.answer, rating.rater
        item = self.session.feedback.get(answer.id, rater=rater)
        # A preview is of a rating, which shares more of an answer that was taken back.
        is_bare = chance.random() < 0.7 or not _is_plain(self.moves.chat, answer)
        level = "feedback" if is_bare else self._fit(item.share).replace("none", "feedback")
        terms = self._terms(level, rater, answer, is_rating=False)
        asked = None if level == "feedback" else level
        self.session.feedback.delete(answer.id, rater=rater, share=asked, if_version=item.version)
        self._replace(rating.key, cancels=True)
        self._withdrawn(*terms, level, rater, answer)
        return f"withdraw {level}"

    def remark(self, chance):
        rater, level = _rater(chance), self._fit(chance.choice(LEVELS[1:]))
        terms, mark = self._terms(level, rater, None, is_rating=False), next(self.world.marks)
        self.session.feedback.record(f"own{mark}x", rater=rater, share=level)
        self.notes[self._give("remark", *terms, level, rater, None)] = mark
        return f"remark {level}"

    def resend(self, chance):
        unsent = [r for r in self.receipts() if r.state in ("failed", "partial", "saved")]
        if not unsent:
            return self.remark(chance)
        old = self.share_of(receipt := chance.choice(unsent))
        if old.kind == "withdrawal" and not _is_plain(self.moves.chat, old.answer):
            return self.remark(chance)
        before = {(r.seq, r.destination): r.state for r in self.receipts()}
        try:
            new = self.session.sharing.resend(receipt.seq, rater=receipt.rater)
        except (InvalidInput, ShareNotAllowed):
            if old.seq in self.notes and self.world.endpoint:
                self.world.fail(self, f"refused: the feedback at {old.seq} cannot be sent again")
            return "refusal"
        for each in self.receipts():
            place = each.seq, each.destination
            if each.seq == new.seq and each.state == "waiting" and before.get(place) != "waiting":
                self._sent_again(self.share_of(each) or old, each.destination)
        return f"resend {receipt.seq}"

    def limit(self, chance):
        self.max_share = chance.choice(LEVELS[1:] if self.max_share == "session" else ["session"])
        self.session.update(max_share=self.max_share)
        wider = [share for share in self.shares.values() if self._fit(share.level) != share.level]
        for share in wider:
            share.is_over_limit |= not share.is_cancelled
        self._cancel(wider)
        return f"limit {self.max_share}"

    def delete(self, _chance):
        self.world.sayso.sessions.delete(self.id)
        self._cancel(self.shares.values())
        self.is_deleted = True
        if not self.receipts():
            self.shares = {}

    def revoke(self, _chance):
        holders = {to for to, account in self.accounts.items() if account.offered}
        try:
            revocation = self.world.sayso.sessions.revoke(self.id)
        except SessionNotFound:
            if holders:
                self.world.fail(self, "unrevoked: something left, and it cannot be revoked")
            return None
        if holders - set(revocation.destinations):
            self.world.fail(self, "unrevoked: a destination is not asked to erase")
        seq = revocation.seq
        if not self.is_deleted:
            self.moves.chat.revoke()
            self._cancel(self.shares.values())
            for share in self.shares.values():
                share.is_overtaken = True
        self.notes, self.revoked_at = {}, seq
        for receipt in self.receipts():
            if receipt.seq == seq and (seq, receipt.destination) not in self.shares:
                share = Share(seq, "revocation", receipt.destination, {seq}, is_owed=True)
                self._add(share)
                share.time = receipt.given_at
        return "revoke_deleted" if self.is_deleted else None

    def _terms(self, level, rater, answer, *, is_rating, through_seq=None):
        """The seqs that the person is shown, and the marks that the oracle knows must go."""
        if level in ("none", "feedback"):
            return set(), set()
        records = self.session.sharing.preview(
            share=level, rater=rater, message_id=answer and answer.id, through_seq=through_seq
        ).records
        for record in records:
            self.times[record.seq] = record.time
            if not record.type.startswith("feedback/"):
                self.marks[record.seq] = marks_in(record.data)
        _, must = self.moves.chat.share(level, answer, is_rating=is_rating)
        return {record.seq for record in records}, {text.mark for text in must}

    def _give(self, kind, seqs, must, level, rater, answer):
        event = self.world.last_event
        self.times[event.seq] = event.time
        covers = seqs | {event.seq}
        self._add(Share(event.seq, kind, self.world.endpoint, covers, level, rater, answer, must))
        return event.seq

    def _add(self, share):
        share.hour, share.timeline = self.world.hour, self.world.timeline
        self.shares[share.seq, share.destination] = share

    def _withdrawn(self, seqs, must, level, rater, answer):
        """It is owed wherever the rating has been offered, or another share may still bring it."""
        earlier = [share for share in self.shares.values() if share.key == (answer.id, rater)]
        since = max((share.seq for share in earlier if share.kind == "withdrawal"), default=-1)
        puts = {share.seq for share in earlier if share.seq > max(since, self.revoked_at)}
        owed = {to for to, account in self.accounts.items() if account.offered & puts}
        seq = self._give("withdrawal", seqs, must, level, rater, answer)
        listed = {receipt.destination for receipt in self.receipts() if receipt.seq == seq}
        if owed - listed:
            self.world.fail(self, f"unreceipted: the withdrawal at {seq} is owed elsewhere too")
        if self.world.endpoint not in listed:
            del self.shares[seq, self.world.endpoint]
        for to in listed - {self.world.endpoint}:
            self._add(Share(seq, "withdrawal", to, {seq}, "feedback", rater, answer))
        for to in listed:
            self.shares[seq, to].is_owed = to in owed or to != self.world.endpoint
            self.shares[seq, to].may_be_owed = True

    def _sent_again(self, old, destination):
        level = self._fit(old.level)
        is_rating = old.kind == "rating"
        seqs, _ = self._terms(
            level, old.rater, old.answer, is_rating=is_rating, through_seq=old.seq - 1
        )
        latest = [share for share in self.shares.values() if share.seq == old.seq][-1]
        covers = (seqs & latest.covers) | {old.seq}
        self.shares.pop((old.seq, destination), None)
        new = Share(old.seq, old.kind, destination, covers, level, old.rater, old.answer)
        new.is_owed = old.kind in ("withdrawal", "revocation") and old.is_owed
        new.may_be_owed, new.time = old.may_be_owed, old.time
        self._add(new)

    def _replace(self, key, *, cancels):
        its_shares = [share for share in self.shares.values() if share.key == key]
        for share in its_shares:
            self.notes.pop(share.seq, None)
        self._cancel(its_shares if cancels else [])

    def _cancel(self, shares):
        for share in shares:
            if share.destination is not None and not share.is_cancelled:
                share.is_cancelled = True
                share.had_left = share.seq in self.accounts[share.destination].offered

    def _make_private(self, key):
        private = {share.seq for share in self.shares.values() if share.key == key}
        for share in self.shares.values():
            share.excused |= private - {share.seq}

    def _fit(self, level):
        return min(level, self.max_share, key=LEVELS.index)


def _is_narrower(level, other):
    return LEVELS.index(level) < LEVELS.index(other)


def _is_plain(chat, answer):
    return not (chat.is_home(answer) or chat.is_doubtful(answer))


def _rater(chance):
    return chance.choice([None, None, "ann"])
