"""A feedback dialog for a program that runs in a terminal, such as an agent's `/feedback`."""

import asyncio
import threading
from collections.abc import Callable
from typing import Any

from sayso.aio import AsyncSession
from sayso.cli import prompts
from sayso.cli.dialog import Dialog
from sayso.cli.draft import Draft
from sayso.errors import InvalidInput
from sayso.feedback.items import FeedbackItem
from sayso.log.model import Event
from sayso.session.handle import Session
from sayso.session.lender import callers_loop

__all__ = ["ask_feedback", "ask_feedback_async"]


def ask_feedback(
    session: Session,
    *,
    message_id: str | None = None,
    note: str | None = None,
    rater: str | None = None,
) -> FeedbackItem | Event | None:
    """Ask for feedback on an answer, by default the last, show what would leave, and send it.

    Reads standard input and writes to standard error. With a `note`, it asks for none. Returns the
    rating, or the event of a remark. After a no, Ctrl-C or the end of input it returns None, and
    nothing was saved or sent. Raises `TargetNotFound` if `message_id` cannot be rated.
    """
    if not isinstance(session, Session):
        raise InvalidInput("This takes a Session. For an AsyncSession, use ask_feedback_async.")
    dialog = Dialog(session, Draft(message_id=message_id, note=note, rater=rater))
    outcome = dialog.run()
    if outcome is None:
        return None
    dialog.tell(outcome)
    return outcome.saved


async def ask_feedback_async(
    session: AsyncSession,
    *,
    message_id: str | None = None,
    note: str | None = None,
    rater: str | None = None,
) -> FeedbackItem | Event | None:
    """`ask_feedback`, with `await`. As `input` does, each question holds up the event loop."""
    if not isinstance(session, AsyncSession):
        raise InvalidInput("This takes an AsyncSession. For a Session, use ask_feedback.")
    loop, is_over = asyncio.get_running_loop(), threading.Event()

    async def wait_for_person(wait: Callable[[], Any]) -> Any:
        if is_over.is_set():
            raise prompts.Cancelled
        return wait()

    def run() -> FeedbackItem | Event | None:
        # Ctrl-C reaches only the loop's thread, and an async `history` needs the loop to be free.
        callers_loop.set(loop)
        prompts.foreground.set(
            lambda wait: asyncio.run_coroutine_threadsafe(wait_for_person(wait), loop).result()
        )
        return ask_feedback(session._sync, message_id=message_id, note=note, rater=rater)

    try:
        return await asyncio.to_thread(run)
    finally:
        is_over.set()
