"""`sayso inbox export`."""

import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from sayso.cli.inbox_options import InboxDatabase, open_inbox, with_filters
from sayso.cli.terminal import count, fail, say
from sayso.inbox import Filters


@with_filters
def export(
    format: Annotated[str, typer.Option(help="jsonl, kto, dpo, sft or csv.")] = "jsonl",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: standard output.")
    ] = None,
    *,
    filters: Filters,
    database: InboxDatabase = None,
) -> None:
    """Write current feedback as a dataset or a spreadsheet."""
    with open_inbox(database) as inbox:
        dataset = inbox.export(format.lower(), filters)  # type: ignore[arg-type]
        if output is None or str(output) == "-":
            dataset.write(sys.stdout.buffer)
            sys.stdout.buffer.flush()
        else:
            _save(dataset, output)
    skipped = (
        f" Skipped {count(dataset.skipped, 'rating')} with missing context or a withheld edit."
    )
    say(f"Wrote {count(dataset.rows, 'row')}.{skipped if dataset.skipped else ''}", stderr=True)


def _save(chunks: Iterable[bytes], path: Path) -> None:
    """A file is replaced only by a finished export, which only its owner can read."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device
            with path.open("wb") as stream:
                stream.writelines(chunks)
            return
        path = path.resolve()
        if path.exists() and _is_database(path):
            fail(f"{path} is a SQLite database. Choose another file for the export.")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".sayso-export-") as folder:
            draft = Path(folder) / "draft"
            draft.touch(0o600)
            with draft.open("wb") as file:
                file.writelines(chunks)
            os.replace(draft, path)
    except OSError as error:
        fail(f"Cannot write {path}: {error.strerror}.")


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
