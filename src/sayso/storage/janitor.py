"""Who waits for a host's scrubs: the caller where they are quick, and otherwise a thread."""

import logging
from contextlib import suppress

from sayso.errors import StorageError
from sayso.storage.database import Database
from sayso.storage.scrubbing import Scrubber

AWAITED_BYTES = 256 * 1024 * 1024

logger = logging.getLogger("sayso")


class Janitor:
    """Without `background` it starts no thread, and closing does what is left."""

    def __init__(self, database: Database, *, background: bool) -> None:
        self._database = database
        self._background = background
        self._scrubber = Scrubber(database)
        self.reset_after_fork = self._scrubber.reset_after_fork
        if background:
            database.after_deleting_text = self._scrubber.scrub_soon
            if self._scrubber.is_pending():
                self._scrubber.scrub_soon()

    def scrub(self, *, however_large: bool = False) -> None:
        """After a deletion. The rows are gone whatever happens here, so a failure only warns."""
        try:
            if self._background and not however_large and self._database.size() > AWAITED_BYTES:
                return
            if self._scrubber.scrub():
                return
            cause = "Another program is using the database."
        except StorageError as error:
            cause = str(error)
        logger.warning("Deleted text is still in SQLite's files, and will go later. %s", cause)

    def is_done(self) -> bool:
        """Whether no deleted text is left in the files."""
        return not self._scrubber.is_pending()

    def scrub_if_quick(self) -> None:
        """After a delivery, which is too common to make its caller wait."""
        with suppress(StorageError):
            if self._scrubber.is_pending() and self._database.size() <= AWAITED_BYTES:
                self._scrubber.scrub_if_rested()

    def close(self) -> None:
        self._scrubber.stop()
        self.scrub(however_large=True)
