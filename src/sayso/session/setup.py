"""How an open `Sayso` is set up, for the servers and commands that stand in front of it."""

from dataclasses import dataclass, field

from sayso.feedback.calls import MAX_CORRECTION_BYTES
from sayso.session.collection import Sessions
from sayso.session.handle import Session
from sayso.settings import Mode, Share
from sayso.storage.versions import read_meta


@dataclass(frozen=True)
class Setup:
    mode: Mode
    destination: str | None  # None when sharing is off
    share: Share
    max_note_bytes: int
    max_correction_bytes: int
    secret: str = field(repr=False)  # the database's, so that every process has the same


def setup_of(owner: Sessions | Session) -> Setup:
    """Reads nothing."""
    host = owner._host
    return Setup(
        host.policy.mode,
        host.policy.live_destination,
        host.policy.share,
        host.max_note_bytes,
        MAX_CORRECTION_BYTES,
        host.gate.database.meta["secret"],
    )


def start_courier(sessions: Sessions) -> None:
    """Look for other processes' grants as often as a process does that has just had feedback."""
    sessions._host.wake_courier()


def flush(session: Session, timeout: float) -> bool:
    """As `Sayso.flush`, for a caller that holds only a session."""
    courier = session._host.courier
    return courier is None or courier.flush(timeout)


def open_chat(sessions: Sessions, session_id: str) -> Session:
    """With `history`, a chat outlives its deleted or pruned session, and gets a new one."""
    if sessions._host.lender is None:
        return sessions.get(session_id)
    return sessions.get_or_create(session_id)


def has_history(session: Session) -> bool:
    return session._host.lender is not None


def lacks_history(session: Session) -> bool:
    """Whether an app keeps this conversation's text, and this process cannot ask for it."""
    if has_history(session):
        return False
    with session._reading() as log:
        return bool(log.borrows)


def check_database(sessions: Sessions) -> None:
    """Raises unless the database answers."""
    with sessions._host.gate.read() as connection:
        read_meta(connection)
