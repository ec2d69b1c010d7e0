"""`sayso inbox queue` and `sayso inbox review`."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayso.cli.inbox_options import InboxDatabase, open_inbox, with_filters
from sayso.cli.terminal import AsJson, local_time, one_line, print_json, print_table, say
from sayso.inbox import Feedback, Filters

if TYPE_CHECKING:
    from sayso.inbox import Inbox

_NOTE_WIDTH = 60


@with_filters
def queue(
    *,
    limit: Annotated[int, typer.Option(min=0, help="How many to list. 0 lists all.")] = 50,
    filters: Filters,
    database: InboxDatabase = None,
    as_json: AsJson = False,
) -> None:
    """List current feedback, newest first."""
    from sayso.session.documents import to_document

    with open_inbox(database) as inbox:
        found = _newest_first(inbox, filters)
        items = islice(found, limit or None)
        if as_json:
            for item in items:
                print_json(to_document(item))
        elif rows := [_row(item) for item in items]:
            print_table(("ID", "TIME", "RATING", "STATE", "ASSIGNEE", "LABELS", "NOTE"), rows)
        else:
            say("No feedback matches.", stderr=True)
        if next(found, None):
            say("There is more. Add --limit 0 to list it all.", stderr=True)


@partial(with_filters, takes_blanks=False)
def review(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="In place of filters.")
    ] = None,
    *,
    set_state: Annotated[str | None, typer.Option(help="open, resolved or ignored.")] = None,
    assign: Annotated[str | None, typer.Option(help="A reviewer. Empty is nobody.")] = None,
    add_label: Annotated[list[str] | None, typer.Option(help="Repeat it for more.")] = None,
    remove_label: Annotated[list[str] | None, typer.Option(help="Repeat it for more.")] = None,
    comment: Annotated[str | None, typer.Option(help="It is added to the thread.")] = None,
    by: Annotated[str, typer.Option(help="In whose name.")] = "owner",
    everything: Annotated[bool, typer.Option("--all", help="All feedback, unfiltered.")] = False,
    filters: Filters,
    database: InboxDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Make one change to the feedback with these ids, or to all that the filters match."""
    change: dict[str, Any] = {
        "state": set_state and set_state.strip().lower(),
        "assignee": assign,
        "add_labels": add_label,
        "remove_labels": remove_label,
        "comment": comment,
    }
    if all(value is None for value in change.values()):
        raise typer.BadParameter("say what to change, such as --set-state resolved")
    if bool(ids) == (everything or filters != Filters()):
        raise typer.BadParameter("give either ids, or filters, or --all")
    with open_inbox(database) as inbox:
        if unknown := [key for key in ids or () if inbox.get(key) is None]:
            raise typer.BadParameter(f"no current feedback has the id {one_line(unknown[0], 40)}")
        changed = inbox.review_all(ids or filters, by=by, **change)
    if as_json:
        print_json({"changed": changed})
    else:
        say(f"Changed {changed:,}.")


def _newest_first(inbox: "Inbox", filters: Filters) -> Iterator[Feedback]:
    yield from (page := inbox.queue(filters)).items
    while page.older:
        yield from (page := inbox.queue(filters, after=page.older)).items


def _row(item: Feedback) -> tuple[str, ...]:
    state = f"{item.state}, changed since" if item.changed_since_state else item.state
    verdict = (item.id, local_time(item.time), item.rating or "remark", state)
    work = (item.assignee or "", ", ".join(item.labels))
    return *verdict, *work, one_line(item.note or "", _NOTE_WIDTH)
