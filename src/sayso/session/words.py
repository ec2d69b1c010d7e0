"""Short English names for why a message is hidden, and for why a record stays home."""

from sayso.consent.entries import Fate
from sayso.consent.home import Reason

_FATES: dict[Fate, str] = {
    "earlier-answer": "earlier answer",
    "summarised": "since summarised",
    "out-of-window": "left the window",
    "replaced": "replaced",
    "taken-back": "edited away or deleted",
    "unfinished": "unfinished",
    "cleared": "cleared",
}
STAYS_HOME: dict[Reason, str] = {
    "revoked": "revoked earlier",
    "cleared": "from before the chat was cleared",
    "taken-back": "edited away or deleted",
    "omitted": "left out",
    "unanswered": "removed, with no new answer since",
    "unfinished": "drafts of an answer that was still being written",
    "retold": "summaries that may retell what stays home",
    "not-kept": "no longer shown by the app",
    "private": "private feedback",
    "other-raters": "other people's feedback",
}


def marks(hidden: Fate | None, summary: bool) -> list[str]:
    """What to write beside a message that is a summary, or is no longer shown."""
    return (["summary"] if summary else []) + ([_FATES[hidden]] if hidden else [])
