import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso import InvalidInput, Sayso
from sayso.importers import import_path
from sayso.importers.reading import json_values
from sayso.importers.reading.files import zstd
from sayso.importers.results import Report
from tests.support import transcripts as t
from tests.support.transcripts import chat, lines

GOOD = lines([chat("Q", "A")])
FILES = {
    "openai": [chat("Grüß", "A")],
    "sharegpt": [
        {"conversations": [{"from": "human", "value": "Grüß"}, {"from": "gpt", "value": "A"}]}
    ],
    "chatgpt": [t.tree({"q": t.node("root", "user", "Grüß"), "a": t.node("q", "assistant", "A")})],
    "claude-code": [t.claude("u", None, "user", "Grüß"), t.claude("a", "u", "assistant", "A")],
    "codex": [t.codex("session_meta", id="cx"), *t.codex_turn("Grüß", "A")],
    "dsh": t.dsh(t.dsh_said("user", "Grüß"), t.dsh_said("assistant", "A")),
}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(content):
    buffer, member = io.BytesIO(), tarfile.TarInfo("../outside.jsonl")
    member.size = len(content)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize("format", FILES)
def test_each_format_reads_the_same_however_it_was_saved(load, format):
    values = FILES[format]
    plain = lines(values)
    assert load(plain).texts == [["Grüß", "A"]]
    for saved in (
        plain.encode("utf-8-sig"),
        plain.encode("utf-16"),
        ("\ufeff" + json.dumps(values, indent=2).replace("\n", "\r\n")).encode("utf-16-be"),
        "\r\n" + plain.replace("\n", "\r\n \r\n"),
        plain.rstrip(),
        json.dumps(values),
        json.dumps(values, indent=2),
        "\n".join(json.dumps(value, indent="\t") for value in values),
        plain.replace('"role": "user"', '"role": "USER"').replace('"human"', '"Human"'),
        *(pack(plain.encode()) for pack in (gzip.compress, bz2.compress, lzma.compress, tarred)),
        b"".join(zstd.compress(bytes([byte])) for byte in plain.encode()),
        zipped({"inner.zip": zipped({"a/log.jsonl.gz": gzip.compress(plain.encode())})}),
    ):
        run = load(saved)
        assert (run.problems, run.outcomes) == ([], ["unchanged"]), saved
        assert run.results[0].format == format


def test_an_export_with_several_files_is_read_and_its_others_passed_over(load):
    trees = [json.dumps([FILES["chatgpt"][0] | {"id": name}]) for name in "ab"]
    others = {"user.json": "{}", "chat.html": "<p>", "__MACOSX/._a.json": "\0", "odd.json": "[1]"}
    run = load(
        zipped({"conversations-0.json": trees[0], "conversations-1.json": trees[1]} | others)
    )
    assert [session.id for session in run.sessions] == ["a", "b"]
    assert [(p.level, p.file.rpartition("/")[2]) for p in run.problems] == [("warning", "odd.json")]


@pytest.mark.parametrize(
    "bad",
    [
        b'{"messages": [{"role": "user", "content": "secret"',
        b'{"messages": [{"role": "secret", "content": "secret"}]}',
        b'{"messages": [{"role": "user", "content": "secret caf\xe9"}]}',
        b'{"secret": 1}',
        b'{"messages": ' + b"[" * 5000 + b"]" * 5000 + b"}",
        b'{"messages": [], "n": ' + b"9" * 5000 + b"}",
    ],
    ids=["json", "role", "encoding", "shape", "depth", "number"],
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_bad_line_is_placed_without_its_text_and_spoils_no_other(load, bad, place):
    rows = [GOOD.encode()] * 2
    rows.insert(place, bad + b"\n")
    run = load(b"".join(rows))
    assert (len(run.results), [error.line for error in run.errors]) == (2, [place + 1])
    assert "secret" not in str(run.errors[0]).partition("input.jsonl")[2]


@pytest.mark.parametrize("tail", [b'{"type": "us', b'{"a": tr', b'{"a": "caf\xc3', b'{"a": "\\u00'])
def test_a_half_written_last_line_is_a_warning(load, tail):
    run = load(lines(FILES["claude-code"]).encode() + tail)
    assert (len(run.said), [(p.level, p.line) for p in run.problems]) == (2, [("warning", 3)])


def test_a_whole_but_bad_last_line_is_an_error(load):
    assert load(GOOD + '{"messages": [],}').errors[0].line == 2


def test_compressed_data_that_breaks_off_is_a_warning_only_for_a_log(load):
    for values, level in ((FILES["dsh"], "warning"), (FILES["openai"], "error")):
        run = load(zstd.compress(lines(values).encode()) + zstd.compress(GOOD.encode())[:9])
        assert (len(run.results), [problem.level for problem in run.problems]) == (1, [level])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (" \r\n", "empty"),
        ("[]", "empty"),
        ("a,b\n1,2\n", "not valid"),
        ({"instruction": "x"}, "no known format"),
        ({"messages": []}, "no conversation"),
        ('{\n"messages": [\n{"role": "user",', "breaks off"),
        ("[\n" + "9" * 5000 + "]", "too long"),
        ("[\n" + "[" * 100_000 + "]" * 100_001, "nested"),
        (zipped({"a.json": GOOD})[:-9], "damaged"),
        (zipped({"a.txt": GOOD}), "no conversation"),
        (gzip.compress(GOOD.encode())[:10] + b"\xff" * 30, "damaged"),
        (gzip.compress(b"\n" * 1_100_000), "empty"),
        (None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_unusable_file_gets_one_error_that_names_the_cause(load, content, cause):
    (error,) = load(content).errors
    assert cause in error.message


@pytest.mark.parametrize(
    "pack", [gzip.compress, zstd.compress, tarred, lambda b: zipped({"a.json": b})]
)
def test_an_archive_cannot_expand_past_the_cap(load, pack):
    archive = pack(b" " * 3_000_000 + GOOD.encode())
    assert "--max-expanded" in load(archive, max_expanded=2**20).errors[0].message
    assert load(archive).outcomes == ["created"]


def test_the_default_cap_stops_a_bomb_and_nesting_has_an_end(load):
    assert "expands" in load(zstd.compress(b" " * 2**24) * 1000).errors[0].message
    packed = GOOD.encode()
    for _ in range(5):
        packed = gzip.compress(packed)
    assert "layers" in load(packed).errors[0].message


@pytest.mark.parametrize("save", [lines, lambda rows: json.dumps(rows, indent=1)])
def test_one_value_has_a_size_limit(load, monkeypatch, save):
    monkeypatch.setattr(json_values, "MAX_VALUE_CHARACTERS", 200_000)
    run = load(save([chat("Q"), chat("x" * 400_000)]))
    assert (len(run.results), "takes more than" in run.errors[0].message) == (1, True)


@pytest.mark.parametrize("layout", ["{}\n", "[\n{}]"])
def test_what_the_log_cannot_hold_is_replaced_with_a_warning(load, layout):
    said = "cut \ud83d, \udc00, whole \U0001f600, \\ud83d, NaN, \0"
    run = load(layout.format(json.dumps(chat(said, score=float("nan"), big=10**30))))
    assert run.texts == [["cut \ufffd, \ufffd, whole \U0001f600, \\ud83d, NaN, \0"]]
    assert run.session.events()[0].data == {"score": "NaN", "big": 10**30}
    assert [problem.level for problem in run.problems] == ["warning"] * 2


def read(saved):
    stream, report = io.BufferedReader(io.BytesIO(saved)), Report("", pytest.fail)
    return list(json_values.read_values(stream, report))


def read_in_pieces(patch, size):
    patch.setattr(json_values, "_CHUNK", size)
    patch.setattr(json_values, "_HEAD", 2)


_TEXT = st.text('"\\ \n,]}[{NaN\U0001f600é', max_size=30)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | _TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(_TEXT, inner, max_size=4),
)


@given(st.lists(_JSON, min_size=1), st.integers(5, 40), st.sampled_from([None, 1]), st.booleans())
def test_an_array_reads_the_same_wherever_it_is_cut(values, piece, indent, escaped):
    saved = json.dumps(values, indent=indent, ensure_ascii=escaped).encode()
    with pytest.MonkeyPatch.context() as patch:
        read_in_pieces(patch, piece)
        assert [record.value for record in read(saved)] == values


BREAKS = [
    lambda text: text[:-1],
    lambda text: text[:-1].rstrip()[:-1],
    lambda text: text[: text.index("broken") + 3],
    lambda text: text.replace("broken", 'un"escaped'),
    lambda text: text.replace('"broken"', "None"),
    lambda text: text.replace('"broken"', "9" * 5000),
    lambda text: text[:-1] + ",}",
    lambda text: "{oops}",
    lambda text: "oops",
]


@given(
    st.lists(_TEXT, min_size=1, max_size=4),
    st.integers(0, 4),
    st.sampled_from(BREAKS),
    st.sampled_from([7, 50, 65536]),
    st.sampled_from([None, 1]),
)
def test_broken_json_ends_an_array_and_keeps_what_came_before(texts, place, spoil, piece, indent):
    good = [chat(text, "A") for text in texts]
    saved = [json.dumps(value, indent=indent) for value in good]
    saved.insert(place, spoil(json.dumps(chat("Q", "broken", "more"), indent=indent)))
    content = "[" + ("\n" if indent else "") + (",\n" if indent else ",").join(saved) + "]"
    with pytest.MonkeyPatch.context() as patch:
        read_in_pieces(patch, piece)
        *found, last = read(content.encode())
    assert [placed.value for placed in found] == good[:place]
    assert (last.item, bool(last.fault)) == (len(found) + 1, True)


@pytest.mark.parametrize(
    ("between", "place"), [(",\n\n", (3, 43)), (", ", (1, 94)), ("\n,", (2, 44))]
)
def test_broken_json_is_reported_at_its_line_and_column(load, between, place):
    rows = [json.dumps(chat(text)) for text in "abc"]
    run = load("[" + between.join(rows).replace('"b"', "b") + "]")
    (error,) = run.errors
    assert (run.texts, error.line, error.item) == ([["a"]], place[0], 2)
    assert f"column {place[1]}:" in error.message
    assert "Nothing after this was read" in error.message


def test_what_came_before_damage_is_kept(load):
    for saved in (GOOD.encode("utf-16") + b"{", gzip.compress(GOOD.encode() * 9)[:-8] + b"x" * 8):
        run = load(saved)
        assert (run.texts[0], "damaged" in run.errors[-1].message) == (["Q", "A"], True)


def test_a_bad_byte_costs_an_array_only_that_conversation(load):
    saved = json.dumps([chat("a"), chat("café"), chat("c")], ensure_ascii=False)
    run = load(saved.encode("cp1252"))
    assert (run.texts, [error.item for error in run.errors]) == ([["a"], ["c"]], [2])


@pytest.mark.parametrize("first", ["[INFO] started", '{"messages": [', "{", '{"a": 1,\n{"b'])
def test_json_lines_are_known_whatever_the_first_line_holds(load, first):
    assert len(load(f"{first}\n{GOOD}{GOOD}").results) == 2


def test_a_line_over_the_limit_costs_only_that_line(load, monkeypatch):
    monkeypatch.setattr(json_values, "MAX_VALUE_CHARACTERS", 200_000)
    run = load([chat("Q"), chat("x" * 900_000), chat("R")])
    assert (run.texts, [error.line for error in run.errors]) == ([["Q"], ["R"]], [2])


def test_without_a_handler_errors_are_raised_after_the_rest_is_imported(tmp_path):
    (tmp_path / "a.jsonl").write_text("oops\n" + GOOD)
    read = []
    with Sayso(tmp_path / "host.db") as sayso:
        with pytest.raises(InvalidInput, match=r"a\.jsonl, line 1"):
            list(import_path(sayso, tmp_path / "a.jsonl", on_progress=read.append))
        assert (len(list(sayso.sessions.list())), sum(read)) == (1, len(GOOD) + 5)
        with pytest.raises(InvalidInput, match="one of"):
            import_path(sayso, tmp_path / "a.jsonl", format="csv")
