"""Which of an app's events write to a chatbot. The only code that looks inside Gradio."""

from collections.abc import Iterable
from typing import Any

import gradio as gr
from gradio.context import LocalContext, get_blocks_context


def queued_writers(chatbot: gr.Chatbot) -> list[dict[str, Any]]:
    """The events wired so far that can be cancelled, in the form that `cancels` takes."""
    blocks = get_blocks_context()
    wired: Iterable[Any] = blocks.fns.values() if blocks else ()
    return [fn.get_config() for fn in wired if fn.fn and fn.queue and _writes(fn, chatbot)]


def is_being_written(chatbot: Any, request: gr.Request) -> bool:
    """Whether an event of this page that writes to the chatbot runs, or waits to.

    Gradio tells no listener when a stream starts or ends, so this reads its queue.
    """
    blocks = LocalContext.blocks.get(None)
    if blocks is None:
        return False
    queue = blocks._queue
    # The waiting ones first, so that an event that starts meanwhile is not missed.
    lines = list(queue.event_queue_per_concurrency_id.values())
    events = [event for line in lines for event in list(line.queue)]
    events += [event for job in list(queue.active_jobs) for event in job or ()]
    return any(
        event.session_hash == request.session_hash and event.alive and _writes(event.fn, chatbot)
        for event in events
    )


def _writes(fn: Any, chatbot: Any) -> bool:
    return any(output._id == chatbot._id for output in fn.outputs)
