"""A pair of thumbs, which knows nothing of versions."""

from contextlib import suppress

from sayso.consent.levels import is_narrower
from sayso.errors import VersionConflict
from sayso.feedback.items import FeedbackItem, Rating
from sayso.session.handle import Session
from sayso.settings import Share


def level_of_click(session: Session, item: FeedbackItem | None, share: Share | None) -> Share:
    """The level on offer, unless the rating was already kept narrower."""
    offered = share or session._host.policy.share
    return item.share if item and is_narrower(item.share, offered) else offered


def set_thumb(
    session: Session,
    message_id: str,
    rating: Rating | None,
    *,
    rater: str | None,
    share: Share | None,
) -> None:
    """Make the stored rating what the person now sees. None withdraws it."""
    while True:
        item = session.feedback.get(message_id, rater=rater)
        if rating == (item and item.rating):
            return
        version = item.version if item else None
        with suppress(VersionConflict):
            if rating is None:
                session.feedback.delete(
                    message_id, rater=rater, share="feedback", if_version=version
                )
            else:
                level = level_of_click(session, item, share)
                session.feedback.put(
                    message_id, rating, rater=rater, share=level, if_version=version
                )
            return
