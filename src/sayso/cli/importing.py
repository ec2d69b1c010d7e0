"""`sayso import`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from sayso.cli.options import HostDatabase, open_host
from sayso.cli.terminal import AsJson, count, one_line, print_json, say

if TYPE_CHECKING:
    from sayso.importers import Imported, Problem

commands = typer.Typer()

_FORMAT_HELP = (
    "openai, anthropic, sharegpt, chatgpt, open-webui, librechat, claude-code, codex, gemini-cli, "
    "qwen-code or dsh. Default: recognise it."
)
_EXPANDED_HELP = "What one archive may expand to. Default: 256 plus 200 times its size."


@commands.command("import")
def import_(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="Files, folders, archives, or - for standard input."),
    ] = None,
    format: Annotated[str | None, typer.Option(metavar="NAME", help=_FORMAT_HELP)] = None,
    max_expanded: Annotated[
        int | None, typer.Option(min=1, metavar="MIB", help=_EXPANDED_HELP)
    ] = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Import conversations from files, and print each session's id. Nothing is sent."""
    from sayso.importers import import_path

    if not paths and sys.stdin.isatty():
        raise typer.BadParameter("name a file or folder, or pipe one in", param_hint="PATH")
    paths = paths or ["-"]
    tally: Counter[str] = Counter()

    def tell(problem: "Problem") -> None:
        tally[problem.level] += 1
        # Unlike `say`, a plain print lands above the progress bar.
        print(f"{problem.level.capitalize()}: {one_line(str(problem))}", file=sys.stderr)

    with open_host(database) as sayso, _progress_bar(paths) as advance:
        for path in paths:
            for result in import_path(
                sayso,
                path,
                format=format,
                on_problem=tell,
                on_progress=advance,
                max_expanded=max_expanded and max_expanded << 20,
            ):
                tally[result.outcome] += 1
                _print_result(result, as_json)
    if not as_json:
        sys.stdout.flush()
        say(_summary(tally), stderr=True)
    if tally["error"]:
        raise typer.Exit(1)


def _print_result(result: "Imported", as_json: bool) -> None:
    if as_json:
        found = {"format": result.format, "file": result.file, "line": result.line}
        title = {"title": result.title} if result.title else {}
        outcome = {"outcome": result.outcome, "events": result.events}
        print_json({"sessionId": result.session_id} | outcome | title | found)
    else:
        title_text = one_line(result.title or "", 60)
        print(f"{one_line(result.session_id)}  {result.outcome}  {title_text}".rstrip())


def _summary(tally: Counter[str]) -> str:
    outcomes = [name for name in ("created", "appended", "unchanged") if tally[name]]
    total = count(sum(tally[name] for name in outcomes), "session")
    details = ", ".join(f"{tally[name]:,} {name}" for name in outcomes)
    problems = "".join(
        f" {count(tally[name], name)}." for name in ("error", "warning") if tally[name]
    )
    return f"{total}{': ' if details else ''}{details}.{problems} Nothing was sent."


@contextmanager
def _progress_bar(paths: list[str]) -> Iterator[Callable[[int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    from sayso.importers.reading.files import size_of

    sizes = [size_of(path) for path in paths]
    with progress.Progress(
        "Importing",
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("", total=None if None in sizes else sum(filter(None, sizes)))
        yield lambda size: bar.advance(task, size)
