"""A real host and a real inbox in a scratch folder, apart from all that the user has set up."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sayso.app import Sayso
from sayso.demo.samples import SAMPLES_AS_JSON_LINES
from sayso.errors import InvalidInput
from sayso.importers import Problem, import_path
from sayso.inbox import Inbox, create_app
from sayso.log.spans import SPAN, Span, read_span
from sayso.session.handle import Session
from sayso.web.login import new_token
from sayso.web.serving import serve_in_thread

SHARING_IS_OFF = (
    "DO_NOT_TRACK is set, so Sayso shares nothing, not even with the demo's inbox on this machine."
)
TO_SEE_A_TRACE = "To see a trace arrive as well, install sayso[otel]."
TO_TURN_IT_ON = "DO_NOT_TRACK=0 sayso demo"


@dataclass(frozen=True)
class Stage:
    """`titles` has each session's id, in order. `token` logs in to both servers."""

    host: Sayso
    inbox: Inbox
    inbox_url: str
    token: str
    titles: dict[str, str | None]
    has_samples: bool
    is_traced: bool  # the samples came as spans

    @property
    def is_sharing(self) -> bool:
        return self.host.status().mode != "DISABLED"

    def spans_at_home(self, session: Session) -> dict[int, Span]:
        """By seq, as the host keeps them."""
        events = session.events() if self.is_traced else ()
        return {e.seq: span for e in events if e.type == SPAN and (span := read_span(e.data))}


@contextmanager
def open_stage(files: Sequence[str], on_problem: Callable[[Problem], object]) -> Iterator[Stage]:
    """Imports `files`, or else plays the samples. Everything is deleted at the end of the block."""
    with ExitStack() as stack:
        stack.enter_context(_own_environment())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayso-demo-")))
        token = new_token()
        inbox = stack.enter_context(Inbox(folder / "inbox.db"))
        inbox_url = stack.enter_context(serve_in_thread(create_app(inbox, token=token)))
        endpoint = f"{inbox_url}/v1/logs"
        host = stack.enter_context(
            Sayso(folder / "host.db", endpoint=endpoint, service_name="sayso-demo")
        )
        if is_traced := not files and _has_otel():
            from sayso.demo.traced_app import play_samples

            titles = play_samples(host)
        else:
            samples = folder / "samples.jsonl"
            samples.write_text(SAMPLES_AS_JSON_LINES, "utf-8")
            titles = {
                imported.session_id: imported.title
                for path in files or [str(samples)]
                for imported in import_path(host, path, on_problem=on_problem)
            }
        if not titles:
            raise InvalidInput("No conversation could be read from those files.")
        yield Stage(
            host, inbox, inbox_url, token, titles, has_samples=not files, is_traced=is_traced
        )


def _has_otel() -> bool:
    try:
        import opentelemetry.sdk.trace  # noqa: F401
    except ImportError:
        return False
    return True


@contextmanager
def _own_environment() -> Iterator[None]:
    """No `SAYSO_*` or `OTEL_*` setting applies, and no proxy is used. DO_NOT_TRACK stays."""
    prefixes = ("SAYSO_", "OTEL_")
    names = [name for name in os.environ if name.upper().startswith(prefixes) or name == "no_proxy"]
    set_aside = {name: os.environ.pop(name) for name in names}
    os.environ["no_proxy"] = "*"
    try:
        yield
    finally:
        del os.environ["no_proxy"]
        os.environ.update(set_aside)
