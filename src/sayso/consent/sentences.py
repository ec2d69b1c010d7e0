"""The plain words for a share."""

from collections.abc import Collection
from urllib.parse import urlsplit

from sayso.consent.home import Reason
from sayso.settings import Share

_WHAT_GOES: dict[Share, str] = {
    "feedback": "Only this feedback will be sent to {}, without the conversation.",
    "turn": "This feedback and this exchange will be sent to {}.",
    "session": "This feedback and the whole conversation so far will be sent to {}.",
}
_HIDDEN_GOES = "That includes hidden messages, such as earlier answers or summarised turns."
_SPANS_GO = (
    "The app's trace goes too: the steps that it took, with their timings and technical details."
)
_MAY_SEEM_EDITED = (
    "Earlier turns can count as edited away if the app did not pass them to the model."
)
_STAYS_HOME: dict[tuple[Reason, ...], str] = {
    ("revoked", "cleared"): "What was revoked or cleared is left out.",
    ("taken-back", "unanswered"): "What was edited away or deleted is left out.",
    ("omitted",): "Messages that were left out stay home.",
    ("not-kept",): "Messages that are no longer shown are left out.",
    ("retold",): "Summaries of what stays home are left out.",
}
_RATED_GOES = "The rated exchange is sent even though it was taken back."
_TOO_LATE = "What was sent earlier cannot be left out or masked. Revoke it to have it erased."
SENT_EARLIER = "More of the conversation was sent earlier."


def sentence(
    share: Share,
    destination: str | None,
    *,
    shares_hidden: bool = False,
    shares_spans: bool = False,
    reasons: Collection[Reason] = (),
    frees_rated: bool = False,
    is_rating: bool = True,
    is_too_late: bool = False,
) -> str:
    """Says what goes, to which host, and what stays home."""
    late = f" {_TOO_LATE}" if is_too_late else ""
    if share == "none":
        kind = "rating" if is_rating else "remark"
        return f"This {kind} stays private. Nothing will be sent.{late}"
    if destination is None:
        return f"Sharing is off, so this feedback is saved here and not sent.{late}"
    said = [_WHAT_GOES[share].format(_host(destination))]
    if shares_hidden:
        said.append(_HIDDEN_GOES)
    if shares_spans and share != "feedback":
        said.append(_SPANS_GO)
    said += (words for those, words in _STAYS_HOME.items() if any(r in reasons for r in those))
    if shares_spans and (frees_rated or "taken-back" in reasons):  # spans do not say who dropped it
        said.append(_MAY_SEEM_EDITED)
    if frees_rated:
        said.append(_RATED_GOES)
    return " ".join(said) + late


def revocation_sentence(destination: str | None) -> str:
    if destination is None:
        return "Nothing had been shared, so nothing will be sent."
    return f"A request to erase what was shared will be sent to {_host(destination)}."


def erasure_sentence(destination: str) -> str:
    return f"A request to erase this rater's feedback will be sent to {_host(destination)}."


def _host(destination: str) -> str:
    """An exporter's destination is only a name."""
    return urlsplit(destination).netloc if "://" in destination else destination
