"""Named reviewers, their roles and their tokens."""

import builtins
import hashlib
import secrets
import unicodedata
from dataclasses import dataclass
from typing import Literal, get_args

from sqlalchemy import bindparam, select

from sayso import clock
from sayso.errors import InvalidInput
from sayso.inbox.review.request import MAX_NAME, tidy
from sayso.inbox.schema import reviewers
from sayso.log.values import check_choice, check_id
from sayso.storage.database import Database

Role = Literal["reviewer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
TOKEN_PREFIX = "sayso_reviewer_"
_JOINERS = dict.fromkeys((0x200C, 0x200D))  # part of the spelling of many names

_ALL = select(*reviewers.c["name", "role", "created_at"])
_BY_ID = _ALL.where(reviewers.c.id == bindparam("id"))
_ID_BY_DIGEST = select(reviewers.c.id).where(reviewers.c.digest == bindparam("digest"))


@dataclass(frozen=True)
class Reviewer:
    """A `reviewer` reads and reviews. An `admin` may also erase, export and configure."""

    name: str
    role: Role
    created_at: int | None = None

    @property
    def may_manage(self) -> bool:
        return self.role == "admin"


OWNER = Reviewer("owner", "admin")


class Reviewers:
    """`inbox.reviewers`. The owner, who logs in with `SAYSO_INBOX_TOKEN`, is not among them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, *, role: Role = "reviewer") -> str:
        """Returns the reviewer's token, which cannot be shown again."""
        name = tidy(check_id(name, "A reviewer's name"))
        if not 0 < len(name) <= MAX_NAME or not name.translate(_JOINERS).isprintable():
            raise InvalidInput(f"A reviewer's name is 1 to {MAX_NAME} visible characters.")
        if folded(name) == OWNER.name:
            raise InvalidInput("The name 'owner' stands for whoever has SAYSO_INBOX_TOKEN.")
        token = TOKEN_PREFIX + secrets.token_hex(24)
        row = {
            "id": secrets.token_hex(16),
            "name": name,
            "folded_name": folded(name),
            "role": check_choice(role, ROLES, "The role"),
            "digest": _digest(token),
            "created_at": clock.now(),
        }
        insert = self._database.insert(reviewers).on_conflict_do_nothing()
        with self._database.write() as connection:
            if connection.scalar(insert.returning(reviewers.c.id), row) is None:
                raise InvalidInput("A reviewer has that name. Remove them, or choose another.")
        return token

    def list(self) -> builtins.list[Reviewer]:
        """In alphabetical order."""
        with self._database.read() as connection:
            found = [Reviewer(*row) for row in connection.execute(_ALL)]
        return sorted(found, key=lambda reviewer: folded(reviewer.name))

    def remove(self, name: str) -> None:
        """End the reviewer's token and logins at once. Their work stays, under their name."""
        key = folded(tidy(check_id(name, "A reviewer's name")))
        with self._database.write() as connection:
            if not connection.execute(reviewers.delete().filter_by(folded_name=key)).rowcount:
                raise InvalidInput("No reviewer has that name.")


def id_of_token(database: Database, token: str) -> str | None:
    """The id is random, so a login that holds it cannot pass to a later reviewer of that name."""
    with database.read() as connection:
        found: str | None = connection.scalar(_ID_BY_DIGEST, {"digest": _digest(token)})
    return found


def find(database: Database, reviewer_id: str) -> Reviewer | None:
    with database.read() as connection:
        row = connection.execute(_BY_ID, {"id": reviewer_id}).first()
    return None if row is None else Reviewer(*row)


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
