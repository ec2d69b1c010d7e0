"""Signed, expiring tokens that let one browser give feedback on one session."""

import json
from dataclasses import astuple, dataclass
from functools import lru_cache
from hashlib import sha256

from itsdangerous import BadData, Signer, base64_decode, base64_encode

from sayso import clock
from sayso.aio import AsyncSession
from sayso.errors import InvalidInput
from sayso.feedback.calls import check_options
from sayso.session.handle import Session
from sayso.session.setup import setup_of
from sayso.settings import Share
from sayso.web.guards import Refusal

DEFAULT_TTL_SECONDS = 3600
MAX_TTL_SECONDS = 30 * 86400


@dataclass(frozen=True)
class Claims:
    """What a browser token allows. Its holder can read these, and cannot change them."""

    session_id: str
    lifecycle_id: str
    rater: str | None
    max_share: Share
    can_revoke: bool
    full_preview: bool


def issue_token(
    session: Session | AsyncSession,
    *,
    rater: str | None = None,
    ttl_seconds: float = DEFAULT_TTL_SECONDS,
    max_share: Share | None = None,
    can_revoke: bool | None = None,
    full_preview: bool = False,
) -> str:
    """A token with which a browser can rate, remark, preview and see status, as one rater.

    It ends with this session, even if the id is reused. `max_share` defaults to the `share`
    setting. Revoking affects every rater, so `can_revoke` defaults to true only without a `rater`.
    `full_preview` adds system prompts and tool traffic to previews. Reads and writes nothing.
    """
    if isinstance(session, AsyncSession):
        session = session._sync
    if not isinstance(session, Session):
        raise InvalidInput("Give issue_token a session, such as sayso.sessions.get(id).")
    check_options(rater, max_share, None)
    if not isinstance(ttl_seconds, int | float) or not 0 < ttl_seconds <= MAX_TTL_SECONDS:
        raise InvalidInput(f"A token lasts more than 0 and at most {MAX_TTL_SECONDS} seconds.")
    if not isinstance(can_revoke, bool | None) or not isinstance(full_preview, bool):
        raise InvalidInput("can_revoke and full_preview must be true or false.")
    setup = setup_of(session)
    claims = Claims(
        session.id,
        session.lifecycle_id,
        rater,
        max_share or setup.share,
        rater is None if can_revoke is None else can_revoke,
        full_preview,
    )
    expires_at = clock.now() + round(ttl_seconds * 1000)
    # The expiry stands apart, so that the widget can tell a renewed token from a different one.
    body = base64_encode(json.dumps(astuple(claims), ensure_ascii=False)) + b".%d" % expires_at
    return _signer(setup.secret).sign(body).decode()


def read_token(secret: str, token: str) -> Claims:
    """Raises a 401 `Refusal` unless the token is this database's and still in date."""
    claims, expires_at = _verified(secret, token)
    if expires_at <= clock.now():
        raise Refusal(401, "token-expired", "The token has expired. Get a new one.")
    return claims


@lru_cache(maxsize=1024)
def _verified(secret: str, token: str) -> tuple[Claims, int]:
    try:
        claims, expires_at = _signer(secret).unsign(token).split(b".")
    except BadData:
        raise Refusal(401, "unauthorized", "Send a valid token: Authorization: Bearer …") from None
    return Claims(*json.loads(base64_decode(claims))), int(expires_at)


def _signer(secret: str) -> Signer:
    return Signer(secret, salt="sayso.token.1", key_derivation="hmac", digest_method=sha256)
