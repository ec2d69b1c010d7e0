"""`import_path`: files to conversations to sessions."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import closing

from sayso.app import Sayso
from sayso.errors import InvalidInput
from sayso.host import Host
from sayso.importers.conversation import Conversation
from sayso.importers.reading.files import STDIN, File, Finder
from sayso.importers.recognition import FORMATS, read_conversations
from sayso.importers.results import Imported, Problem, Report
from sayso.importers.storing import sessions
from sayso.log.catalog import take_turn_with_imports
from sayso.log.values import check_choice

_BATCH_CONVERSATIONS = 200
_BATCH_BYTES = 2 * 1024 * 1024

logger = logging.getLogger("sayso")

_Found = tuple[Conversation, sessions.Keys, str]  # and the name of its file


def import_path(
    sayso: Sayso,
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    on_problem: Callable[[Problem], object] | None = None,
    on_progress: Callable[[int], object] | None = None,
    max_expanded: int | None = None,
) -> Iterator[Imported]:
    """Import a file, a folder, an archive, or `"-"` for standard input, as you iterate.

    Yields each conversation once it is on disk. A bad one does not stop the others: it goes to
    `on_problem` or, without that, ends the iteration with `InvalidInput`. `on_progress` gets the
    count of bytes just read, and `max_expanded` caps the bytes that one archive expands to.
    Nothing leaves the machine, and no rating or grant is made.
    """
    if format is not None:
        format = check_choice(format.strip().lower().replace("_", "-"), list(FORMATS), "The format")
    name = os.fspath(path)
    problems = _Problems(on_problem)
    finder = Finder(problems.take, on_progress or (lambda _: None), max_expanded)
    return _import(sayso._host, name, finder.files(name), format, problems)


class _Problems:
    def __init__(self, on_problem: Callable[[Problem], object] | None) -> None:
        self._on_problem = on_problem
        self.first_error: Problem | None = None
        self._errors = 0

    def take(self, problem: Problem) -> None:
        if problem.level == "error":
            self.first_error = self.first_error or problem
            self._errors += 1
        if self._on_problem is not None:
            self._on_problem(problem)
        elif problem.level == "warning":
            logger.warning("%s", problem)

    def raise_unheard(self) -> None:
        if self.first_error and self._on_problem is None:
            more = f" ({self._errors - 1:,} more errors followed.)" if self._errors > 1 else ""
            raise InvalidInput(f"{self.first_error}{more}")


def _import(
    host: Host, path: str, files: Iterator[File], format: str | None, problems: _Problems
) -> Iterator[Imported]:
    batch: list[_Found] = []
    size, found_any = 0, False
    for found in _conversations(files, format):
        found_any = True
        batch.append(found)
        size += found[0].size
        if len(batch) == _BATCH_CONVERSATIONS or size > _BATCH_BYTES:
            yield from _commit(host, batch)
            batch, size = [], 0
    if batch:
        yield from _commit(host, batch)
    if not found_any and problems.first_error is None:
        report = Report("standard input" if path == STDIN else path, problems.take)
        report.error("It holds no conversation.")
    problems.raise_unheard()


def _conversations(files: Iterator[File], format: str | None) -> Iterator[_Found]:
    for file in files:
        with closing(sessions.KeyMaker(file.place)) as maker:
            for conversation in read_conversations(file, format):
                yield conversation, maker.keys(conversation), file.report.file


def _commit(host: Host, batch: list[_Found]) -> list[Imported]:
    """Several conversations share a transaction, since each commit waits for the disk."""
    results = []
    with host.gate.write() as connection:
        take_turn_with_imports(connection)
        for conversation, keys, file in batch:
            with closing(conversation):
                session_id, outcome, events = sessions.save(
                    connection, host.digester, conversation, keys
                )
            about = (conversation.format, conversation.title, file, conversation.line)
            results.append(Imported(session_id, outcome, events, *about))
    return results
