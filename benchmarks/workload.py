"""What the host's benchmarks share: text to store, a collector to send to, and fair timing."""

import multiprocessing
import random
import re
import statistics
import time
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from pydoc_data.topics import topics

from tests.support.receiver import Receiver

QUIET = {"background": False, "shutdown_timeout": 0}
_PROSE = " ".join(topics.values())  # Python's language reference: English with code in it


def messages(count):
    """Message events of about 1 KB, the same in every run."""
    chance = random.Random(1)
    for number in range(count):
        role = ("user", "assistant")[number % 2]
        start = chance.randrange(len(_PROSE) - 930)
        parts = [{"type": "text", "content": _PROSE[start : start + 930]}]
        yield f"{role}/message", {"id": f"m{number}", "role": role, "parts": parts}


def fill(session, count):
    events = messages(count)
    while batch := list(islice(events, 2000)):
        session.extend(batch)
    return session


def rate_small_sessions(sayso, count):
    """Sessions of five records of about 1 KB: four messages, and a rating with a note."""
    events = messages(5 * count)
    for _ in range(count):
        *conversation, (_, fifth) = islice(events, 5)
        session = sayso.sessions.create()
        session.extend(conversation)
        answer = [data["id"] for _, data in conversation if data["role"] == "assistant"][-1]
        session.feedback.put(answer, "negative", note=fifth["parts"][0]["content"][:750])


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(rounds, *works):
    """Takes turns, so that whatever else the machine does falls on each alike."""
    samples = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def megabytes(field, pid="self"):
    """`VmRSS` for memory now, or `VmHWM` for its peak, from Linux's /proc."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024 / 1e6


def in_a_fresh_process(work, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as fresh:
        return fresh.apply(work, arguments)


@contextmanager
def collector():
    """A receiver in its own process. Gives its URL, and a function that counts new records."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_collect, args=(theirs,), daemon=True)
    process.start()
    try:
        yield ours.recv(), lambda: ours.send("count") or ours.recv()
    finally:
        process.kill()


def _collect(pipe):
    with Receiver() as receiver:
        pipe.send(receiver.url)
        while pipe.recv():
            count = 0
            while receiver.requests:
                count += len(receiver.requests.pop().records)
            pipe.send(count)
