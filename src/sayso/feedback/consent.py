"""Write a feedback event together with the grant that it makes. Nothing else makes a grant."""

from dataclasses import dataclass
from typing import Any

from sayso.consent import grants
from sayso.consent.policy import Policy
from sayso.feedback import items
from sayso.feedback.items import FeedbackItem
from sayso.log.catalog import Header
from sayso.log.drafts import Draft
from sayso.log.model import DELETE, PUT, REMARK, REVOKE, Event
from sayso.log.store import Log
from sayso.log.values import to_json
from sayso.ranges import Ranges
from sayso.settings import SHARE_LEVELS, Share


def is_narrower(share: Share, than: Share) -> bool:
    return SHARE_LEVELS.index(share) < SHARE_LEVELS.index(than)


@dataclass
class Consent:
    """Works on a locked log, inside the caller's transaction."""

    log: Log
    header: Header
    policy: Policy
    through_seq: int | None = None

    def put(
        self, item: FeedbackItem, previous: FeedbackItem | None, turn: tuple[int, int]
    ) -> Event | None:
        event = None
        if item.share == "none":
            if previous is not None:
                event = self._withdraw(previous, "feedback")
            self.log.touch()
        else:
            key = items.key_of(item.message_id, item.rater)
            if previous is not None and is_narrower(item.share, previous.share):
                grants.cancel_for_item(self.log, key)
            data = {"sessionId": self.header.id, "item": items.as_json(item)}
            event, shared = self._append(PUT, data, item.share, turn, key)
            grants.grant(self.log, self.header, self.policy, event.seq, shared, key)
        logged_at = event.seq if event and event.type == PUT else None
        items.save(self.log, item, logged_at, is_new=previous is None)
        return event

    def delete(self, item: FeedbackItem, share: Share | None) -> Event | None:
        items.remove(self.log, items.key_of(item.message_id, item.rater))
        return self._withdraw(
            item, share if share and is_narrower(share, item.share) else item.share
        )

    def remark(self, data: dict[str, str], share: Share) -> Event:
        event, shared = self._append(REMARK, data, share)
        grants.grant(self.log, self.header, self.policy, event.seq, shared, None)
        return event

    def revoke(self) -> tuple[Event, list[str]]:
        """Returns the event, and the destinations that are owed it."""
        for item in items.all_of(self.log):
            if item.share != "none":
                items.save(self.log, items.revised(item, share="none"), None, is_new=False)
        self.log.share_from = self.log.next_seq
        event, _ = self._append(REVOKE, {}, "feedback")
        return event, grants.retract_session(self.log, event.seq)

    def _withdraw(self, item: FeedbackItem, share: Share) -> Event | None:
        if item.share == "none":
            return None
        key = items.key_of(item.message_id, item.rater)
        grants.cancel_for_item(self.log, key)
        data = {"sessionId": self.header.id, "messageId": item.message_id}
        if item.rater is not None:
            data["rater"] = item.rater
        turn = self.log.find_rateable(item.message_id)
        event, shared = self._append(DELETE, data, share, turn, key)
        owed = grants.retract_item(self.log, key, event.seq)
        if shared.count > 1 or self.policy.live_destination not in owed:
            grants.grant(self.log, self.header, self.policy, event.seq, shared, key)
        return event

    def _append(
        self,
        event_type: str,
        data: dict[str, Any],
        share: Share,
        turn: tuple[int, int] | None = None,
        item_key: str | None = None,
    ) -> tuple[Event, Ranges]:
        context = grants.context(self.log, share, turn, self.through_seq)
        shared = context | Ranges.of([self.log.next_seq])
        draft = Draft(event_type, *to_json(data), item_key=item_key, shares=shared.dumps())
        return self.log.append([draft])[0], shared
