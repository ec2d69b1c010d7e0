"""What a rating said of its answer on the wire."""

import json


def rate(sayso, session, message_id, receiver):
    """Rates without the conversation. Returns the `ownId` and the facts that arrived."""
    session.feedback.put(message_id, "negative", share="feedback")
    assert sayso.flush()
    put = receiver.records[-1]
    return put.data["item"].get("ownId"), json.loads(put.attributes["sayso.facts"])


def tokens(input=0, output=0, read=0, written=0, reasoning=0):
    counts = {"input": input, "output": output, "cache_read": read, "cache_write": written}
    return {f"{name}_tokens": n for name, n in (counts | {"reasoning": reasoning}).items() if n}
