"""Slack's incoming webhook, which can neither change a message nor recognise a repeat."""

from html import escape
from typing import Any

from sayso.inbox.forward.client import Client, Failure
from sayso.inbox.forward.notices import Notice
from sayso.inbox.ingest.records import digest

_MAX_FACTS = 2900  # characters; a section holds 3,000
_FACTS = {"category": "Category", "model": "Model", "app": "App", "appVersion": "Version"}


class Slack:
    ignores_repeats = False

    def __init__(self, client: Client) -> None:
        self._client = client

    def version_of(self, feedback: Any) -> str:
        """Most people add their note a moment after the thumb, which is no news."""
        return digest(feedback.rating)

    def cares_for(self, happened: str, *, was_told: bool) -> bool:
        """One prune erases thousands."""
        return happened == "arrived" or (was_told and happened != "erased")

    def tell(self, notice: Notice) -> None:
        try:
            self._client.request("POST", self._client.url, document=_message(notice), is_api=False)
        except Failure as failure:
            # A doubtful message gets no second chance, and only a gateway's timeout leaves doubt.
            failure.may_have_arrived &= failure.status not in (500, 502)
            raise


def _message(notice: Notice) -> dict[str, Any]:
    """Only our own words are markup. What a sender chose is in a block of plain text."""
    data = notice.data
    rating = "positive" if data.get("rating") == "positive" else "negative"
    if notice.happened == "withdrawn":
        headline = "A rating was withdrawn"
    elif notice.happened == "edited":
        headline = f"A rating was changed to {rating}"
    else:
        headline = "New remark" if data["kind"] == "remark" else f"New {rating} rating"
    text = f"{headline} ({data['id'][:8]})."
    if url := data.get("url"):
        text += f" <{escape(url, quote=False)}|Open in the inbox>"
    blocks: list[Any] = [{"type": "section", "text": {"type": "mrkdwn", "text": text}}]
    facts = [(label, data[key]) for key, label in _FACTS.items() if key in data]
    facts += [*data.get("usage", {}).items(), *data.get("metadata", {}).items()]
    lines = (" ".join(f"{label}: {value}".split()) for label, value in facts)
    if shown := escape("\n".join(lines), quote=False):
        shown = shown if len(shown) <= _MAX_FACTS else f"{shown[:_MAX_FACTS]}…"
        plain = {"type": "plain_text", "text": shown, "emoji": False}
        blocks.append({"type": "section", "text": plain})
    return {"text": text, "blocks": blocks, "unfurl_links": False, "unfurl_media": False}
