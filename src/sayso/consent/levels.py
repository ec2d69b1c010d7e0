"""The four levels of sharing, from `none` to `session`."""

from sayso.settings import SHARE_LEVELS, Share


def is_narrower(share: Share, than: Share) -> bool:
    return SHARE_LEVELS.index(share) < SHARE_LEVELS.index(than)


def narrowest(share: Share, other: Share) -> Share:
    return share if is_narrower(share, other) else other


def remark_level(share: Share) -> Share:
    """A remark is addressed to the team, so it is never private."""
    return "feedback" if share == "none" else share
