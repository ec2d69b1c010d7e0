"""Fuzzes the inbox's OTLP decoders and its ingest with atheris.

    pip install atheris
    python -m fuzz.otlp -max_total_time=60

A request may be refused, but only with a status. Whatever is stored must be readable, printable and
exportable, storing it again must change nothing, and erasing must leave none of it. Set
FUZZ_DATABASE to the URL of an empty PostgreSQL database to fuzz that instead of SQLite.
"""

import io
import json
import os
import random
import sys
import tempfile
import zlib
from contextlib import redirect_stdout, suppress
from pathlib import Path

from fuzz.importers import _mutate_structure

SEEDS = Path(__file__).with_name("seeds") / "otlp"

_STORE_ONE_IN = 25  # storing takes far longer than decoding
_EDGES = (b"1", b"%d" % 2**62, b"%d" % (2**63 - 1), b"%d" % 2**70, b"1e999")


def request(events: bytes, *, binary: bool) -> bytes:
    """Seeds are lines of attributes with a `body`, so that changes reach inside the JSON text."""
    from tests.inbox import sending

    records = []
    for line in events.splitlines():
        attributes = json.loads(line)
        body = attributes.pop("body", None)
        if "content" in attributes:
            attributes["content"] = _text(attributes["content"])
        if "sayso.facts" in attributes:
            attributes["sayso.facts"] = _text(attributes["sayso.facts"])
        value = sending.any_value(body if attributes.pop("structured", None) else _text(body))
        records.append({"body": value, "attributes": sending.pairs(attributes)})
    document = sending.request(records)
    return sending.as_protobuf(document) if binary else json.dumps(document).encode()


def _text(value) -> str:
    return json.dumps(value).replace("Infinity", "1e999")


def bodies(data: bytes):
    """The input as it is, and if it is still a list of events, as a request in either encoding."""
    from google.protobuf.json_format import ParseError

    yield data
    with suppress(ValueError, TypeError, AttributeError, RecursionError, ParseError):
        yield request(data, binary=False)
        if zlib.adler32(data) % 4 == 0:
            yield request(data, binary=True)


def batches(body: bytes):
    from sayso.inbox.ingest import limits, otlp_json, protobuf
    from sayso.inbox.ingest.records import read_batch
    from sayso.web.guards import Refusal

    with suppress(Refusal):
        body = limits.gunzip(body)
    for decode in (otlp_json.decode, protobuf.decode):
        with suppress(Refusal):
            yield read_batch(decode(body), "")


def check(inbox, batch) -> None:
    from sayso.cli import inbox_transcript
    from sayso.inbox import Filters, schema
    from sayso.inbox.ingest.store import store
    from sayso.inbox.model import FORMATS
    from sayso.inbox.pages.conversation import render_conversation

    database = inbox._database
    store(database, batch)
    assert store(database, batch).stored == 0
    for session in inbox.sessions():
        windows = list(inbox_transcript.windows(inbox, session))
        json.dumps(inbox_transcript.document(windows), allow_nan=False, ensure_ascii=False).encode()
        json.dumps([event.data for event in inbox.events(session)], allow_nan=False)
        with redirect_stdout(io.StringIO()):
            inbox_transcript.print_conversation(windows)
        render_conversation(windows[0], feedback_link=lambda item: "/").encode()
    inbox.queue(Filters(search="city 北京"))
    inbox.queue()
    inbox.overview()
    for key, values in inbox.metadata_choices().items():
        assert inbox.queue(Filters(metadata={key: values[0]})).items
        assert inbox.overview(group_by=key).by_metadata
    for name in FORMATS:
        exported = b"".join(inbox.export(name))
        for line in () if name == "csv" else exported.splitlines():
            json.dumps(json.loads(line), allow_nan=False)
    for session in inbox.sessions():
        inbox.erase(session)
    assert store(database, batch).stored == 0
    with database.write() as connection:
        for table in (
            schema.events,
            schema.search_words,
            schema.search_backlog,
            schema.metadata_values,
        ):
            left = connection.execute(table.select()).all()
            assert all(getattr(row, "type", None) == "feedback/revoke" for row in left)
        for row in connection.execute(schema.feedback.select()).all():
            assert {row.kind, row.message_id, row.note, row.correction, row.metadata} == {None}
        for table in (schema.events, schema.erased_events, schema.feedback, schema.sessions):
            connection.execute(table.delete())


def main() -> None:
    import atheris

    with atheris.instrument_imports(include=["sayso.inbox", "sayso.formats"]):
        import sayso.inbox.ingest.otlp_json
        import sayso.inbox.ingest.protobuf
        import sayso.inbox.ingest.store

    def mutate(data: bytes, max_size: int, seed: int) -> bytes:
        chance = random.Random(seed)
        if chance.random() < 0.8:
            with suppress(ValueError, IndexError, RecursionError):
                changed = _mutate_structure(data, chance)
                return changed.replace(b"%d" % 2**70, chance.choice(_EDGES))[:max_size]
        return atheris.Mutate(data, max_size)

    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        for seed in SEEDS.iterdir():
            binary = request(seed.read_bytes(), binary=True)
            (corpus / f"{seed.stem}.pb").write_bytes(binary)
            (corpus / f"{seed.stem}.gz").write_bytes(zlib.compress(binary, wbits=31))
            (corpus / f"{seed.stem}.json").write_bytes(request(seed.read_bytes(), binary=False))
        inbox = sayso.inbox.Inbox(os.environ.get("FUZZ_DATABASE") or Path(scratch, "inbox.db"))
        arguments = [sys.argv[0], "-max_len=8192", *sys.argv[1:], str(corpus), str(SEEDS)]

        def try_one(data: bytes) -> None:
            for body in bodies(data):
                for batch in batches(body):
                    if batch.sessions and zlib.crc32(body) % _STORE_ONE_IN == 0:
                        check(inbox, batch)

        atheris.Setup(arguments, try_one, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
