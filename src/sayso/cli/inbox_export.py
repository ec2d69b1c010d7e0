"""`sayso inbox export` and `sayso inbox stale`."""

import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayso.cli.inbox_options import InboxDatabase, open_inbox, with_filters
from sayso.cli.terminal import AsJson, count, fail, one_line, print_json, say
from sayso.inbox import Filters

if TYPE_CHECKING:
    from sayso.inbox import Export
    from sayso.inbox.export.skips import Skip

_OPTIONS: "dict[Skip, str]" = {
    "turn": "Add --turns to get them, marked with lacksContext.",
    "ignored": "Add --state ignored to get them.",
}


@with_filters
def export(
    format: Annotated[str, typer.Option(help="jsonl, csv, kto, dpo, sft or eval.")] = "jsonl",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: standard output.")
    ] = None,
    turns: Annotated[
        bool,
        typer.Option("--turns", help="Also use shares of one turn, marked as lacking context."),
    ] = False,
    *,
    filters: Filters,
    database: InboxDatabase = None,
) -> None:
    """Write current feedback as a dataset or a spreadsheet."""
    with open_inbox(database) as inbox:
        dataset = inbox.export(format.lower(), filters, turns=turns)  # type: ignore[arg-type]
        if output is None or str(output) == "-":
            dataset.write(sys.stdout.buffer)
            sys.stdout.buffer.flush()
        else:
            _save(dataset, output)
    _report(dataset)


def stale(
    file: Annotated[
        Path, typer.Argument(help="An earlier export, or its ids, one a line. - is standard input.")
    ],
    database: InboxDatabase = None,
    as_json: AsJson = False,
) -> None:
    """List an earlier export's rows that were withdrawn, erased or replaced since."""
    try:
        stream = sys.stdin.buffer if str(file) == "-" else file.open("rb")
    except OSError as error:
        fail(f"Cannot read {file}: {error.strerror}.")
    reasons: Counter[str] = Counter()
    with stream, open_inbox(database) as inbox:
        rows = inbox.stale(stream)
        for row in rows:
            reasons[row.reason] += 1
            if as_json:
                print_json(asdict(row))
            else:
                print(f"{one_line(row.id)}\t{row.reason}\tline {row.line}")
    why = ", ".join(f"{number:,} {reason}" for reason, number in reasons.most_common())
    found = f"{reasons.total():,} stale in {count(rows.checked, 'row')}{why and ': '}{why}"
    say(f"Found {found}." if rows.checked else "There were no rows to check.", stderr=True)
    if "unknown" in reasons:
        say("An unknown id is from another inbox, or newer than its restored backup.", stderr=True)


def _report(dataset: "Export") -> None:
    from sayso.inbox.export.skips import REASONS, REMEDIES

    skipped = f" Skipped {count(dataset.skipped, 'rating')}:" if dataset.skipped else ""
    say(f"Wrote {count(dataset.rows, 'row')}.{skipped}", stderr=True)
    for skip, number in dataset.skips.most_common():
        say(f"  {number:,} {REASONS[skip]}. {(REMEDIES | _OPTIONS)[skip]}", stderr=True)
    if dataset.needs_chunksize:
        say(
            "Some rows are very large. Give load_dataset a chunksize above the file's size.",
            stderr=True,
        )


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
