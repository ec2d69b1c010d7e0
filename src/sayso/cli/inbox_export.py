"""`sayso inbox export`."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from sayso.cli.inbox_options import InboxDatabase, open_inbox
from sayso.cli.terminal import count, fail, say

_DAY = re.compile(r"\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)\s*")
_RATINGS = {"up": "positive", "down": "negative"}


def _parse_day(text: str) -> date:
    try:
        match = _DAY.fullmatch(text)
        return date(*map(int, match.groups())) if match else date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter("write a day with the year first, such as 2025-01-31") from None


def _parse_metadata(pairs: list[str]) -> dict[str, str]:
    wanted: dict[str, str] = {}
    for pair in pairs:
        key, _, value = (text.strip() for text in pair.partition("="))
        if not (key and value):
            raise typer.BadParameter("write KEY=VALUE, such as arm=B", param_hint="--metadata")
        if wanted.setdefault(key, value) != value:
            raise typer.BadParameter("give each key one value", param_hint="--metadata")
    return wanted


def _only(what: str, **options: Any) -> Any:
    return typer.Option(help=what, rich_help_panel="Filters", **options)


def export(
    format: Annotated[str, typer.Option(help="jsonl, kto, dpo, sft or csv.")] = "jsonl",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: standard output.")
    ] = None,
    rating: Annotated[str, _only("positive, negative or remark.")] = "",
    category: Annotated[str, _only("Such as task-result.")] = "",
    model: Annotated[str, _only("The model that gave the rated answer.")] = "",
    app: Annotated[str, _only("The app's service name.")] = "",
    app_version: Annotated[str, _only("The app's version.")] = "",
    state: Annotated[str, _only("open, resolved or ignored.")] = "",
    since: Annotated[
        date | None, _only("First day, UTC.", parser=_parse_day, metavar="DAY")
    ] = None,
    until: Annotated[date | None, _only("Last day, UTC.", parser=_parse_day, metavar="DAY")] = None,
    search: Annotated[str, _only("Words in the note or the conversation.")] = "",
    session: Annotated[str, _only("A session id or a lifecycle id.")] = "",
    own_id: Annotated[str, _only("The app's own id for the rated message.")] = "",
    metadata: Annotated[
        list[str] | None, _only("Such as arm=B. Repeat it for more keys.", metavar="KEY=VALUE")
    ] = None,
    database: InboxDatabase = None,
) -> None:
    """Write current feedback as a dataset or a spreadsheet."""
    from sayso.inbox import Filters

    filters = Filters(
        rating=_RATINGS.get(rating.lower(), rating.lower()),
        category=category,
        model=model,
        app=app,
        app_version=app_version,
        state=state.lower(),
        since=since,
        until=until,
        search=search,
        session=session,
        own_id=own_id,
        metadata=_parse_metadata(metadata or []),
    )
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
