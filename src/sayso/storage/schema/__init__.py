"""The host's tables. Everything hangs on a session's lifecycle id.

Whatever a person typed is held as JSON text, because PostgreSQL's text refuses NUL.
"""

from sayso.storage.schema import consent, delivery, log
from sayso.storage.schema.common import tables
from sayso.storage.versions import Schema

__all__ = ["HOST", "consent", "delivery", "log"]

HOST = Schema("host", tables, revisions=tuple(f"host_{n:04}" for n in range(1, 10)))
