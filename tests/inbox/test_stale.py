"""Finding the rows of an earlier export that should go."""

import io
import json

import pytest

from sayso import InvalidInput
from sayso.inbox import Filters, StaleRow
from sayso.inbox.model import FORMATS
from tests.inbox.sending import bare, exchange, ingest, message, put, record

sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
SINCE = {
    "withdrawn": "withdrawn",
    "edited": "replaced",
    "again": "replaced",
    "revoked": "erased",
    "erased": "erased",
    "erased-and-rated": "erased",
    "rater": "erased",
}


def withdrawal(seq, rated, **options):
    return bare(seq, "message-delete", {"messageId": f"m{rated}"}, **options)


def found(inbox, data):
    return {row.id: row.reason for row in inbox.stale(io.BytesIO(data))}


@pytest.fixture
def earlier(inbox):
    """Each format's bytes and each session's feedback id, from before things were taken back."""
    for time, name in enumerate(["kept", *SINCE], 1):
        rater = {"rater": "ann"} if name == "rater" else {}
        ingest(inbox, *exchange(name, note='a,"b"\nc é', correction="B", time=time, **rater))
    files = {kind: b"".join(inbox.export(kind)) for kind in FORMATS}
    ids = {item.session_id: item.id for item in inbox.feedback()}
    inbox.review(ids["kept"], state="resolved", comment="No change to the row.")
    ingest(inbox, withdrawal(3, 1, session="withdrawn"), withdrawal(3, 1, session="again"))
    ingest(inbox, put(3, 1, session="edited"), put(4, 1, session="again"))
    ingest(inbox, bare(3, "revoke", {}, session="revoked"))
    ingest(inbox, bare(3, "erase-rater", {"rater": "ann"}, session="rater"))
    inbox.erase("erased")
    inbox.erase("erased-and-rated")
    ingest(inbox, put(3, 1, session="erased-and-rated"))
    return files, ids


def test_every_format_tells_what_became_of_its_rows(inbox, earlier):
    files, ids = earlier
    for data in files.values():
        assert found(inbox, data) == {ids[name]: reason for name, reason in SINCE.items()}
    assert all(found(inbox, b"".join(inbox.export(kind))) == {} for kind in FORMATS)

    by_id = {row.id: row.reason for row in inbox.stale([*ids.values(), "0" * 32])}
    doubtful = dict.fromkeys(("again", "erased-and-rated"), "maybe-replaced")
    expected = {ids[name]: why for name, why in (SINCE | doubtful).items() if name != "edited"}
    assert by_id == expected | {"0" * 32: "unknown"}


@sqlite_only
def test_files_work_as_people_save_them(inbox, earlier, tmp_path):
    files, ids = earlier
    gone, kept = ids["withdrawn"], ids["kept"]
    for text, line in {
        f"\n{kept}\r\n\r\n {gone.upper()} ": 4,
        f'"{kept}",\r"{gone}",\r': 2,
        f'Our list\n\nNote;ID;Version\n\n"two\nlines";{kept};v2\n;;\nx;{gone};v2\n': 8,
        f'["{kept}", "{gone}"]': 1,
        f'{{"id": "{kept}"}}\r\n\r\n{{"id": "{gone}"}}': 3,
    }.items():
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            (tmp_path / "ids").write_bytes(text.encode(encoding))
            assert list(inbox.stale(tmp_path / "ids")) == [StaleRow(gone, "withdrawn", line)]
    in_excel = files["csv"].decode("utf-8-sig").encode("cp1252")
    assert found(inbox, in_excel) == found(inbox, files["csv"])
    for nothing in (b"", b"\r\n", b"[]", b",,\n", files["csv"].splitlines()[0]):
        rows = inbox.stale(io.BytesIO(nothing))
        assert (list(rows), rows.checked) == ([], 0)
    total = files["csv"] + b"Total" + b"," * 24
    for broken in (
        files["kto"][:-20],
        files["csv"][:-60],
        b'{"prompt": []}',
        total,
        b"secret words",
        f"{gone}\nid\n{kept}\n".encode(),
    ):
        with pytest.raises(InvalidInput, match=r"Line \d+") as refusal:
            found(inbox, broken)
        assert "secret" not in str(refusal.value)


@sqlite_only
def test_an_earlier_releases_jsonl_is_known_by_its_sessions(inbox, earlier):
    files, ids = earlier
    ingest(inbox, bare(3, "record", {"text": "Slow."}, session="kept"))
    remark = b"".join(inbox.export("jsonl", Filters(rating="remark")))
    rows = [json.loads(line) for line in (files["jsonl"] + remark).splitlines()]
    old = [{key: row[key] for key in row.keys() - {"id", "version"}} for row in rows]
    assert {row.id for row in inbox.stale(old)} == {ids[name] for name in SINCE}
    resaved = [row | {"time": "1/1/1970 0:00"} for row in old if row["sessionId"] == "kept"]
    assert [row.reason for row in inbox.stale(resaved)] == ["maybe-replaced"] * 2
    inbox.erase("kept")
    assert [row.line for row in inbox.stale(old)] == list(range(1, len(old) + 1))


@sqlite_only
@pytest.mark.parametrize("rated", [1, 4])
def test_a_pair_goes_with_either_of_its_ratings(inbox, rated):
    hide = record(3, "system/message", {"id": "h", "parts": []}, extra={"sayso.replaces": [1, 1]})
    ingest(inbox, *exchange("s"), hide, message(4, "assistant", "Good"), put(5, 4, "positive"))
    data = b"".join(inbox.export("dpo"))
    assert found(inbox, data) == {}
    ingest(inbox, withdrawal(6, rated))
    assert found(inbox, data) == {json.loads(data)["id"]: "withdrawn"}


def test_a_rating_that_stands_is_listed_once_part_of_its_conversation_is_erased(inbox):
    said = [message(seq, "user", f"t{seq}") for seq in (0, 2)]
    ingest(inbox, *said, message(3, "assistant", "A"), put(4, 3))
    data = b"".join(inbox.export("jsonl"))
    assert b'"t0"' in data or b'"t2"' in data
    ingest(inbox, bare(1, "revoke", {}))
    [item] = inbox.feedback()
    assert found(inbox, data) == {item.id: "erased"}


@sqlite_only
def test_the_command_lists_them(earlier, cli, database, tmp_path):
    files, ids = earlier
    (tmp_path / "f.csv").write_bytes(files["csv"])
    done = cli("inbox", "stale", "f.csv", "--database", database)
    assert done.stdout.splitlines()[0] == f"{ids['withdrawn']}\twithdrawn\tline 4"
    assert "Found 7 stale in 8 rows: 4 erased, 2 replaced, 1 withdrawn." in done.stderr
    piped = cli("inbox", "stale", "-", "--json", "--database", database, input=ids["revoked"])
    assert json.loads(piped.stdout) == {"id": ids["revoked"], "reason": "erased", "line": 1}
    empty = cli("inbox", "stale", "-", "--database", database, input="")
    assert empty.stderr.strip() == "There were no rows to check."
