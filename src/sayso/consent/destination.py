"""The name of a recipient: its endpoint's URL, with no credential in it."""

import hmac
import re
from urllib.parse import unquote, urlsplit, urlunsplit

_CREDENTIALS = frozenset(
    (
        *("key", "apikey", "xapikey", "ddapikey", "accesskey", "secretkey", "subscriptionkey"),
        *("token", "accesstoken", "apitoken", "authtoken", "auth", "authorization"),
        *("password", "passwd", "secret", "clientsecret", "sig", "signature"),
    )
)
_MAY_BE_CREDENTIAL = re.compile(
    r"key(?!space)|token|secret|pass|pwd|auth|sig|credential|bearer|jwt|^code$"
)
_DIGEST = re.compile(r"sayso-[0-9a-f]{16}")


def destination_of(endpoint: str, secret: str) -> str:
    """Changing a well-known credential keeps the destination, and so the waiting grants.

    A parameter that is only named like one may choose a tenant. Its value becomes a keyed digest,
    which keeps two recipients apart and is safe to store and to show.
    """
    parts = urlsplit(endpoint)
    kept = []
    for parameter in parts.query.split("&"):
        name, _, value = parameter.partition("=")
        bare_name = re.sub("[-_]", "", unquote(name).lower())
        if bare_name in _CREDENTIALS:
            continue
        if _MAY_BE_CREDENTIAL.search(bare_name) and not _DIGEST.fullmatch(value):
            digest = hmac.new(secret.encode(), f"destination:{parameter}".encode(), "sha256")
            parameter = f"{name if value else 'unnamed'}=sayso-{digest.hexdigest()[:16]}"
        kept.append(parameter)
    host = parts.netloc.rpartition("@")[2].lower()
    return urlunsplit((parts.scheme, host, parts.path, "&".join(kept), ""))
