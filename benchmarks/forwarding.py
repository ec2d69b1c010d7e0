"""Forwarding to a local `otlp` target: whether it keeps up with ingest, and how fast it can go."""

import gzip
import multiprocessing
import statistics
import tempfile
import time
from contextlib import contextmanager

from benchmarks.inbox import prose, served
from sayso.inbox import Inbox
from tests.forward.stubs import PROTOBUF, Stub, spans_in
from tests.inbox import sending
from tests.support.ports import wait_until
from tests.support.postgres import Postgres, find_programs

RATE, SECONDS, A_REQUEST = 100, 30, 10


def _receive(pipe):
    arrived = {}

    def keep(request):
        for span in spans_in(request):
            if span.name == "sayso.feedback":
                arrived.setdefault(span.attributes["session.id"], time.monotonic())
        stub.requests.clear()
        return 200, b"", PROTOBUF

    with Stub() as stub:
        stub.interfere = keep
        pipe.send(stub.url)
        while pipe.recv():
            pipe.send(dict(arrived))


@contextmanager
def target():
    """In a process of its own. Gives its URL, and a function for when each rating arrived."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_receive, args=(theirs,), daemon=True)
    process.start()
    try:
        yield ours.recv(), lambda: ours.send(True) or ours.recv()
    finally:
        process.kill()


def requests():
    """Each rating is of a new session: four messages of 1 KB, and a note."""
    texts = prose(101, 1000)
    for first in range(0, RATE * SECONDS, A_REQUEST):
        names, records = [f"s{number}" for number in range(first, first + A_REQUEST)], []
        for number, name in enumerate(names, first):
            for seq, role in enumerate(["user", "assistant"] * 2):
                records.append(
                    sending.message(seq, role, texts[(number + seq) % 101], session=name)
                )
            records.append(sending.put(4, 3, session=name, note="Not what I asked for."))
        yield names, gzip.compress(sending.as_protobuf(sending.request(records)))


def measure(name, database, prepared):
    total = RATE * SECONDS
    with Inbox(database) as inbox, served(database) as client:
        del client.headers["Authorization"]
        with target() as (url, arrivals):
            inbox.forwarding.add("live", to="otlp", url=url)
            wait_until(lambda: inbox.forwarding.list()[0].state == "ok")
            due, start = {}, time.monotonic()
            for number, (names, body) in enumerate(prepared):
                # Delays count from the schedule, so a slow ingest cannot hide them.
                moment = start + number * A_REQUEST / RATE
                time.sleep(max(moment - time.monotonic(), 0))
                headers = sending.PROTOBUF | sending.GZIP
                client.post("/v1/logs", content=body, headers=headers).raise_for_status()
                due |= dict.fromkeys(names, moment)
            behind = time.monotonic() - moment
            arrived = _all_of(arrivals, total)
            delays = [arrived[key] - due[key] for key in due]
            inbox.forwarding.remove("live")
        with target() as (url, arrivals):
            start = time.monotonic()
            inbox.forwarding.add("backlog", to="otlp", url=url)
            took = max(_all_of(arrivals, total).values()) - start
    early, late = (statistics.median(part) for part in (delays[: 5 * RATE], delays[-5 * RATE :]))
    measured = f"median {early:.2f} s at first, {late:.2f} s at last; at most {max(delays):.2f} s"
    yield f"{name}: delay at {RATE} ratings a second for {SECONDS} s", measured, "does not grow"
    yield f"{name}: the part of the last delay that was ingest's", f"{behind:.2f} s", ""
    yield f"{name}: a backlog of {total:,} ratings", f"{total / took:,.0f} a second", f"{RATE}"


def _all_of(arrivals, total):
    while len(arrived := arrivals()) < total:
        time.sleep(0.5)
    return arrived


def run():
    prepared = list(requests())
    with tempfile.TemporaryDirectory() as folder:
        yield from measure("SQLite", f"{folder}/inbox.db", prepared)
    if find_programs():
        with Postgres() as server:
            yield from measure("PostgreSQL", server.create_database(), prepared)
