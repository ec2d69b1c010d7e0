"""Turn stored events into the records that leave. The courier and the preview both come here."""

import hmac
from collections.abc import Collection, Iterator

from sayso.log import raters
from sayso.log.model import MESSAGE_TYPES, PUT, REMARK, RETRACTIONS, is_failure
from sayso.log.values import from_json, to_json
from sayso.otlp import wire
from sayso.outbound.pages import Page, read_page
from sayso.ranges import Ranges
from sayso.redaction import Redacted, Redactor
from sayso.redaction.masks import Masker

__all__ = ["Page", "RecordBuilder", "read_page", "stub", "utf8_length"]

_FACTS_TYPE = "feedback/facts"  # as redaction rules see them
_CONTENT = (wire.CWD, wire.FACTS)
_TOOL_RESULT = MESSAGE_TYPES["tool"]
_NO_PLACE_FOR_SUMMARIES = frozenset(MESSAGE_TYPES.values()) - {MESSAGE_TYPES["system"]}


def utf8_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def stub(record: wire.WireRecord, reason: str) -> wire.WireRecord:
    """A content-free stand-in, so that the receiver knows that something is missing."""
    extra = {name: value for name, value in record.extra.items() if name not in _CONTENT}
    extra[wire.WITHHELD] = reason
    if record.type == PUT:
        # No rule can alter these ids. Without them, the rating that this replaces would stand.
        item = from_json(record.body)["item"]
        extra[wire.MESSAGE_ID] = item["messageId"]
        if "rater" in item:
            extra[wire.RATER] = item["rater"]
    return record._replace(body="{}", failed=False, extra=extra)


class RecordBuilder:
    def __init__(self, redactor: Redactor, secret: str) -> None:
        self._redactor = redactor
        self._secret = secret.encode()
        self.masker = Masker(secret)

    def build(
        self,
        page: Page,
        session_id: str,
        cwd: str | None,
        *,
        with_cwd: Ranges,
        going: Ranges,
        sent: Ranges | None = None,
    ) -> Iterator[wire.WireRecord]:
        """Build the page's records. Runs users' rules, so call it outside any transaction.

        `going` is all that the destination has or will get. Those that were `sent` before a phrase
        was masked are built as they left.
        """
        masks: list[str] = []
        for row in page.rows:
            _, seq, event_type, time, body, first, last, _, shares, item_key, facts, _, _ = row
            extra: wire.Attributes = {}
            if page.masks:
                has_left = sent is not None and seq in sent
                masks = [m.digest for m in page.masks if not (has_left and seq in m.missed)]
            if first is not None and last is not None:
                extra[wire.REPLACES] = [first, last]
            if shares is not None:
                agreed = Ranges.loads(shares)
                # Feedback that goes with a later share must not claim what has stayed home since.
                claimed = agreed & going
                extra |= _share_attributes(claimed.flat())
                is_current = item_key is not None and page.current_puts[item_key] == seq
                body = self._feedback_body(event_type, body, is_current)
                if event_type in RETRACTIONS:
                    # These hold only ids, and no rule may stand in a retraction's way.
                    yield wire.WireRecord(seq, event_type, time, body, False, extra)
                    continue
                if item_key is not None and page.latest_events[item_key] not in going:
                    extra[wire.SUPERSEDED] = True
                stands = is_current or event_type == REMARK
                if stands and facts and (facts := self.facts(facts, seq, time, session_id, masks)):
                    extra[wire.FACTS] = facts
                if seq in page.whole_prompts or (is_current and claimed != agreed):
                    extra[wire.WHOLE_PROMPT] = claimed == agreed and page.whole_prompts[seq]
            elif event_type in _NO_PLACE_FOR_SUMMARIES and '"compaction"' in body:
                body = _without_summaries(body)
            failed = event_type == _TOOL_RESULT and 'rror":' in body and is_failure(from_json(body))
            shared_cwd = cwd if cwd is not None and seq in with_cwd else None
            redacted, redacted_cwd, withheld = self._redact(
                seq, event_type, time, body, session_id, shared_cwd, masks
            )
            if shared_cwd is not None and redacted_cwd is not None:
                extra[wire.CWD] = redacted_cwd
            if withheld:
                yield stub(wire.WireRecord(seq, event_type, time, body, failed, extra), withheld)
            else:
                yield wire.WireRecord(seq, event_type, time, redacted, failed, extra)

    def facts(
        self, stored: str, seq: int, time: int, session_id: str, masks: Collection[str]
    ) -> str | None:
        """The facts of the feedback at `seq` as they leave, or None if a rule keeps them home."""
        redacted = self._redact(seq, _FACTS_TYPE, time, stored, session_id, None, masks)
        return None if redacted.withheld else redacted.body

    def keyed_hash(self, kind: str, name: str) -> str:
        """Stands for a name, and means nothing without this database's secret."""
        return hmac.digest(self._secret, f"{kind}:{name}".encode(), "sha256").hex()[:32]

    def _redact(
        self,
        seq: int,
        type: str,
        time: int,
        body: str,
        session_id: str,
        cwd: str | None,
        masks: Collection[str],
    ) -> Redacted:
        mask = self.masker.rule(masks, body) if masks else None
        return self._redactor.redact(seq, type, time, body, session_id, cwd, mask)

    def _feedback_body(self, event_type: str, body: str, is_current: bool) -> str:
        loses_its_text = event_type == PUT and not is_current
        if not loses_its_text and '"rater"' not in body:
            return body
        data = from_json(body)
        holder = data["item"] if event_type == PUT else data
        if loses_its_text:
            holder.pop("note", None)
            holder.pop("correction", None)
        if "rater" in holder:
            # Hashed whatever the rules are, so that a withdrawal always matches its rating.
            holder["rater"] = raters.hashed(holder["rater"], self.keyed_hash)
        return to_json(data)[0]


def _share_attributes(bounds: list[int]) -> wire.Attributes:
    if len(bounds) <= 2 * wire.MAX_SHARE_PAIRS:
        return {wire.SHARES: bounds}
    latest = bounds[-2 * (wire.MAX_SHARE_PAIRS - 1) :]
    return {wire.SHARES: bounds[:2] + latest, wire.ALL_SHARES: to_json(bounds)[0]}


def _without_summaries(body: str) -> str:
    """A provider's summary retells other turns, and is no part of the message that holds it."""
    data = from_json(body)
    parts = [part for part in data["parts"] if part.get("type") != "compaction"]
    return body if len(parts) == len(data["parts"]) else to_json(data | {"parts": parts})[0]
