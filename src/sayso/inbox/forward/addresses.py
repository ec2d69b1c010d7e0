"""Where a target is and what lets us in. No credential leaves the environment for the database."""

import base64
import os
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from sayso.errors import InvalidInput, InvalidSettings
from sayso.settings import check_headers, is_endpoint_url, read_headers

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
_LONG_WORD = re.compile(r"[\w%=+~-]{16,}")
_PLAIN_WORD = re.compile(r"[a-z]{0,15}|v[0-9]{1,2}")
_MIN_KEY_BYTES = 24  # as Standard Webhooks has it


@dataclass(frozen=True)
class Access:
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    signing_keys: tuple[bytes, ...] = field(default=(), repr=False)


def variables_of(name: str) -> str:
    """How the names of a target's environment variables begin."""
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise InvalidInput(
            "A target's name is a letter, and then up to 39 letters, digits, - or _."
        )
    return f"SAYSO_FORWARD_{name.upper().replace('-', '_')}"


def storable(kind: str, url: str | None, variables: str) -> tuple[str, bool]:
    """What may be stored of a URL, and whether the rest must come from the environment."""
    from sayso.web.guards import is_loopback  # not above, since it loads the web framework

    given = _variable(variables, "URL") if url is None else url
    if url is None and not given:
        raise InvalidInput(f"Give the target's URL, or set {variables}_URL if it is a secret.")
    if not (isinstance(given, str) and is_endpoint_url(given := given.strip())):
        raise InvalidInput("A target's URL starts with http:// or https://, and names a host.")
    parts = urlsplit(given)
    if kind == "slack":  # whose URL is its credential, unless it is plainly a local relay's
        has_token = not (is_loopback(parts.hostname or "") and _is_plain(parts.path))
    else:
        has_token = not all(map(_is_plain, _LONG_WORD.findall(parts.path)))
    if url is None or "@" in parts.netloc or parts.query or has_token:
        return _origin(given), True
    return parts._replace(fragment="").geturl(), False


def access_to(target: Any) -> Access:
    """`target` is its row. Raises `InvalidSettings`, which names variables and never values."""
    variables = target.variables
    url = _variable(variables, "URL")
    if not url and target.has_secret_url:
        raise InvalidSettings(f"set {variables}_URL to the whole URL")
    if url and not (is_endpoint_url(url) and _origin(url) == _origin(target.url)):
        raise InvalidSettings(f"set {variables}_URL to a URL at {_origin(target.url)}")
    secret = _variable(variables, "SECRET")
    if target.kind == "webhook":
        return Access(url or target.url, _headers(variables), _signing_keys(secret, variables))
    headers = _headers(variables)
    if target.kind == "langfuse" and ":" not in secret and "authorization" not in headers:
        raise InvalidSettings(f"set {variables}_SECRET to PUBLIC_KEY:SECRET_KEY")
    if not (secret.isascii() and secret.isprintable()):
        raise InvalidSettings(f"keep {variables}_SECRET to characters that HTTP allows")
    if ":" in secret and target.kind in ("langfuse", "mlflow"):
        headers.setdefault("authorization", f"Basic {base64.b64encode(secret.encode()).decode()}")
    elif secret:
        headers.setdefault("authorization", f"Bearer {secret}")
    return Access(url or target.url, headers)


def variables_set(variables: str) -> list[str]:
    """The names of those that this process has."""
    endings = ("URL", "SECRET", "HEADERS")
    return [f"{variables}_{ending}" for ending in endings if _variable(variables, ending)]


def _is_plain(path: str) -> bool:
    return all(map(_PLAIN_WORD.fullmatch, re.split("[/_-]", path)))


def _headers(variables: str) -> dict[str, str]:
    try:
        headers = check_headers(read_headers(_variable(variables, "HEADERS")))
    except ValueError as error:
        raise InvalidSettings(f"correct {variables}_HEADERS ({error})") from None
    return {name.lower(): value for name, value in headers.items()}


def _signing_keys(secrets: str, variables: str) -> tuple[bytes, ...]:
    """Several, with spaces between them, while one takes over from another."""
    try:
        written = (one.removeprefix("whsec_").rstrip("=") for one in secrets.split())
        keys = tuple(base64.b64decode(w + "=" * (-len(w) % 4), validate=True) for w in written)
    except ValueError:
        keys = ()
    if not keys or min(map(len, keys)) < _MIN_KEY_BYTES:
        raise InvalidSettings(
            f"set {variables}_SECRET to whsec_ and at least {_MIN_KEY_BYTES} random bytes in base64"
        )
    return keys


def _variable(variables: str, ending: str) -> str:
    return os.environ.get(f"{variables}_{ending}", "").strip()


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"
