"""Feedback events, each written together with its receipt and the grant that it makes."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import bindparam, select

from sayso import clock
from sayso.consent import grants, inheritance, receipts, state
from sayso.consent.keeper import Keeper
from sayso.consent.levels import is_narrower
from sayso.consent.policy import Policy, SessionPolicy
from sayso.consent.receipts import Given
from sayso.consent.sentences import revocation_sentence, sentence
from sayso.consent.terms import Terms
from sayso.errors import SessionNotFound
from sayso.log import catalog
from sayso.log.catalog import Header
from sayso.log.drafts import Draft
from sayso.log.model import DELETE, PUT, REMARK, REVOKE, Event
from sayso.log.store import Log
from sayso.log.values import to_json
from sayso.ranges import Ranges
from sayso.storage.schema.log import events

_OF_ITEM = select(events.c.seq).where(
    events.c.lifecycle_id == bindparam("lifecycle"), events.c.item_key == bindparam("item")
)
_OF_ANY_ITEM = select(events.c.seq).where(
    events.c.lifecycle_id == bindparam("lifecycle"), events.c.item_key.is_not(None)
)


class Acts:
    """Works on a locked log, inside the caller's transaction. `key` names a rating."""

    def __init__(self, log: Log, header: Header, process: Policy) -> None:
        self._log = log
        self._header = header
        self._process = process

    def rate(
        self,
        key: str,
        rater: str | None,
        item: dict[str, Any],
        facts: dict[str, Any],
        terms: Terms,
        *,
        narrows: bool,
    ) -> Event:
        if narrows:
            grants.cancel_for_item(self._log, key, "the rating was narrowed")
        data = {"sessionId": self._header.id, "item": item}
        event, shared = self._append(PUT, data, rater, terms, key, facts)
        self._grant(
            Given(event.seq, "rating", terms.share, item["messageId"], rater), terms, shared, key
        )
        return event

    def withdraw(self, key: str, rater: str | None, message_id: str, terms: Terms) -> Event:
        grants.cancel_for_item(self._log, key, "the rating was withdrawn")
        data = {"sessionId": self._header.id, "messageId": message_id}
        if rater is not None:
            data["rater"] = rater
        event, shared = self._append(DELETE, data, rater, terms, key)
        owed = grants.retract_item(self._log, key, event.seq)
        given = Given(event.seq, "withdrawal", terms.share, message_id, rater)
        is_only_owed = not terms.seqs if terms.destination in owed else terms.destination is None
        if not (owed and is_only_owed):
            self._grant(given, terms, shared, key)
            owed -= {terms.destination}
        for destination in sorted(owed):
            bare = given._replace(share="feedback")
            receipts.issue(self._log, bare, sentence("feedback", destination), destination)
        return event

    def make_private(self, key: str, rater: str | None, message_id: str, terms: Terms) -> Event:
        """Withdraw a shared rating, and take it out of every other share, made or to come."""
        of_item = {"lifecycle": self._log.lifecycle_id, "item": key}
        logged = Ranges.of(self._log.connection.scalars(_OF_ITEM, of_item))
        grants.cancel_for_item(self._log, key, "the rating was made private")
        keep_private(self._log, logged, and_next_event=True)
        self._keep_private_in_forks(logged)
        return self.withdraw(key, rater, message_id, replace(terms, share="feedback"))

    def remark(
        self,
        data: dict[str, str],
        rater: str | None,
        facts: dict[str, Any],
        terms: Terms,
        idempotency_key: str | None,
    ) -> Event:
        if terms.share == "none":
            keep_private(self._log, Ranges(), and_next_event=True)
        event, shared = self._append(REMARK, data, rater, terms, None, facts)
        given = Given(event.seq, "remark", terms.share, None, rater, idempotency_key)
        self._grant(given, terms, shared, None)
        return event

    def revoke(
        self, *, misses_messages: bool = False, tells_kin: bool = True
    ) -> tuple[Event, list[str]]:
        """Returns the event, and the destinations that are owed it.

        With `misses_messages`, the app may hold more of the conversation than the log does.
        Without `tells_kin`, the caller has told the session's imported copies.
        """
        log, key = self._log, {"lifecycle": self._log.lifecycle_id}
        keeper = Keeper(log)
        keeper.revoke(log.next_seq)
        keeper.progress.revoked_unseen_at = clock.now() if misses_messages else None
        keeper.save()
        self._keep_private_in_forks(Ranges.of(log.connection.scalars(_OF_ANY_ITEM, key)))
        if tells_kin and catalog.is_imported(log.connection, log.lifecycle_id):
            inheritance.tell_imported_kin(log)
        [event] = log.append([revocation_draft(log.next_seq)])
        destinations = grants.retract_session(log, event.seq)
        given = Given(event.seq, "revocation", "feedback")
        owed: list[str | None] = [*destinations] or [None]
        for destination in owed:
            receipts.issue(log, given, revocation_sentence(destination), destination)
        return event, destinations

    def change_policy(self, policy: SessionPolicy) -> None:
        """Lowering `max_share` cancels the unsent grants that are wider."""
        if is_narrower(policy.max_share, state.standing(self._log).policy.max_share):
            grants.cancel_wider(self._log, policy.max_share)
        state.save_policy(self._log, policy)

    def _append(
        self,
        event_type: str,
        data: dict[str, Any],
        rater: str | None,
        terms: Terms,
        key: str | None,
        facts: dict[str, Any] | None = None,
    ) -> tuple[Event, Ranges]:
        shared = terms.seqs | Ranges.of([self._log.next_seq])
        draft = Draft(
            event_type,
            *to_json(data),
            item_key=key,
            rater=rater or "",
            share=terms.share,
            shares=shared.dumps(),
            facts=facts,
        )
        return self._log.append([draft])[0], shared

    def _grant(self, given: Given, terms: Terms, shared: Ranges, key: str | None) -> None:
        """With no destination there is no grant, and the receipt says so."""
        log, to = self._log, terms.destination
        if to is not None:
            grants.grant(log, self._header, self._process, to, given.seq, shared, key)
        receipts.issue(log, given, terms.sentence, to, shared, self._process.rule_names)

    def _keep_private_in_forks(self, seqs: Ranges) -> None:
        """A fork holds a copy of each event that was logged before it."""
        for header, inherited in catalog.descendants(self._log) if seqs else []:
            with suppress(SessionNotFound):  # another process has just deleted it
                fork = Log.lock(self._log.connection, header.lifecycle_id)
                copies = inheritance.copies(self._log, fork, seqs.between(0, inherited - 1))
                keep_private(fork, copies)


def revocation_draft(seq: int) -> Draft:
    return Draft(REVOKE, *to_json({}), share="feedback", shares=Ranges.of([seq]).dumps())


def keep_private(log: Log, seqs: Ranges, *, and_next_event: bool = False) -> None:
    """These feedback events go with no share, not even with one that is already granted."""
    grants.exclude(log, seqs)
    keeper = Keeper(log)
    keeper.home.add("private", seqs | Ranges.of([log.next_seq] if and_next_event else []))
    keeper.save()
