"""A webhook, signed as in Standard Webhooks."""

import base64
import hmac
import json
from collections.abc import Sequence
from typing import Any

from sayso import clock
from sayso.inbox.forward.client import Client
from sayso.inbox.forward.notices import Notice
from sayso.inbox.forward.times import iso


class Webhook:
    ignores_repeats = True  # by its webhook-id

    def __init__(self, client: Client, keys: Sequence[bytes]) -> None:
        self._client, self._keys = client, keys

    def version_of(self, feedback: Any) -> str:
        return str(feedback.seq)

    def cares_for(self, happened: str, *, was_told: bool) -> bool:
        return True

    def tell(self, notice: Notice) -> None:
        event = {"type": f"feedback.{notice.happened}", "timestamp": iso(notice.time)}
        body = json.dumps(event | {"data": notice.data}, separators=(",", ":")).encode()
        id, timestamp = f"msg_{notice.id}", str(clock.now() // 1000)
        headers = {
            "Content-Type": "application/json",
            "webhook-id": id,
            "webhook-timestamp": timestamp,
            "webhook-signature": " ".join(sign(key, id, timestamp, body) for key in self._keys),
        }
        self._client.request("POST", self._client.url, content=body, headers=headers, is_api=False)


def sign(key: bytes, id: str, timestamp: str, body: bytes) -> str:
    signature = hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(signature).decode()}"
