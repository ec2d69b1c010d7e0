"""A file that was written into text leaves as its type and size, like a blob."""

import base64
import json
import random
import re
import textwrap
from urllib.parse import quote

import pytest

from benchmarks.corpora.first import packagings
from benchmarks.redaction_recall import redact
from sayso import Rule

NOISE = random.Random(1).randbytes(3000)
PNG = b"\x89PNG\r\n\x1a\n" + NOISE[:992]
FILES = {
    "image/png": PNG,
    "application/pdf": b"%PDF-1.7\n" + NOISE[:60],
    "text/plain": "name,town\nZoë Lind,Malmö\nKim Roy,Leeds\n".encode() * 9,
    "application/octet-stream": NOISE[1000:1700] + bytes(2000) + NOISE[:2],
}


def encoded(content):
    return base64.b64encode(content).decode()


def wrapped(width, joint):
    return lambda text: joint.join(text[at : at + width] for at in range(0, len(text), width))


SPELLINGS = {
    "standard": str,
    "URL-safe": lambda text: text.translate(str.maketrans("+/", "-_")),
    "URL-safe, unpadded": lambda text: text.translate(str.maketrans("+/", "-_", "=")),
    "mail": wrapped(76, "\r\n"),
    "indented": wrapped(64, "\n    "),
    "lines run together": wrapped(60, " "),
    "string literals": wrapped(72, '" +\n  "'),
    "numbered lines": wrapped(76, "\n    12\t"),
    "HTML": wrapped(76, "<br>"),
    "narrow": wrapped(32, "\n"),
    "printed": wrapped(76, "\\n"),
    "percent-encoded": lambda text: quote(wrapped(76, "\n")(text), safe=""),
    "percent-encoded twice": lambda text: quote(quote(text, safe="")),
    "escaped slashes": lambda text: text.replace("/", "\\/").replace("+", "\\u002B"),
    "entities": lambda text: text.replace("/", "&#x2F;").replace("+", "&#43;"),
}


def stub(media_type, content):
    return f"[REDACTED:file {media_type}, {len(content)} bytes]"


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("media_type", FILES)
def test_base64_in_prose_leaves_as_its_type_and_size(media_type, spelling):
    file, around = SPELLINGS[spelling](encoded(FILES[media_type])), "Here: {}\nThanks a lot"
    expected = packagings(around.format(stub(media_type, FILES[media_type])))

    for name, text in packagings(around.format(file)).items():
        assert redact(text) == expected[name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("![a](data:image/webp;base64,BYTES) is it", "![a](«image/webp, 1000») is it"),
        ("<img src='DATA:image/png;name=a.png;BASE64,BYTES'>", "<img src='«image/png, 1000»'>"),
        ("data:;base64,\nBYTES", "«image/png, 1000»"),
        ("?u=data%3Aimage%2Fpng%3Bbase64%2CAAECAwQF&v=1", "?u=«image/png, 6»&v=1"),
        ("See data:text/plain;base64,SGk= now", "See «text/plain, 2» now"),
        ("See data:text/csv;charset=utf-8,a%2Cb%0A1%202 now", "See «text/csv, 7» now"),
        ("url(\"data:image/svg+xml,<svg a='1'/>\");", 'url("«image/svg+xml, 12»");'),
        ('{"encoding": "base64", "content": "AAECAwQF"}', None),
        ('{"b64_json": "AAECAwQF"}', None),
    ],
)
def test_what_is_announced_as_a_file_goes_however_short(text, expected):
    expected = expected or text.replace("AAECAwQF", "«application/octet-stream, 6»")

    assert redact(text.replace("BYTES", encoded(PNG))) == (
        expected.replace("«", "[REDACTED:file ").replace("»", " bytes]")
    )


def test_no_piece_of_a_broken_file_is_left_beside_its_placeholder():
    file = encoded(PNG)
    lines = json.loads(redact(json.dumps(textwrap.wrap(file, 76))))

    assert redact(file.replace("+", " ") + " is mine") == stub("image/png", PNG) + " is mine"
    assert redact(f"{file[:400]}...[9 KB cut]...{file[-100:]}") == stub("image/png", PNG[:373])
    assert all(line.startswith("[REDACTED:file ") for line in lines)


def test_two_files_and_the_words_between_them_stay_apart():
    file, left = encoded(PNG[:600]), stub("image/png", PNG[:600])

    assert (
        redact(f"Is {file} like {file} or {'0a' * 20}?") == f"Is {left} like {left} or {'0a' * 20}?"
    )


def test_a_file_of_any_length_goes_whole_when_it_is_wrapped_with_the_prose():
    for size in range(300, 360):
        text = textwrap.fill(f"Look: data:image/png;base64,{encoded(PNG[:size])} is mine", 70)

        # A last line that reads as a word is left, since it may be one.
        left = re.fullmatch(
            r"Look:\s\[REDACTED:file .*\]\s([A-Za-z]{1,4}\s)?is\smine", redact(text)
        )
        assert left, size


@pytest.mark.parametrize(
    "template",
    [
        "«h40» «h64» «h128» «h512»",
        "\n".join(["«h64»"] * 9),
        "\n".join(["«a32»"] * 20),
        "integrity sha512-«b86»==\nsha384-«b64»",
        "toolu_01«a22» https://docs.example.com/d/«w44»/edit?cursor=«w120»",
        "ssh-rsa AAAAB3NzaC1yc2E«b356»",
        "-----BEGIN PUBLIC KEY-----\n" + "«b64»\n" * 6 + "-----END PUBLIC KEY-----",
        "AbstractSingletonProxyFactoryBeanDefinitionReader" * 8,
        "src/main/java/com/Example/HTTPClient/v2/" * 9,
        "Donaudampfschifffahrtsgesellschaft" * 9 + " " + "GATTACAgattaca" * 30,
        "A" * 400 + " " + "-" * 400 + " " + "«d400»",
        "!function(e,t){var n={data:e,b64:t};return n.data?aB(n):cD(t)}(xY,zW);" * 9,
        'src = "data:image/png;base64," + x; f"data:image/png;base64,{x}"',
        "url = `data:image/svg+xml,${encodeURIComponent(svg)}`",
        "data:image/png;base64,YOUR_IMAGE or data:image/png;base64,... or data:text/html,",
        'data: {"a":1}\ndata:[1,2]\nmetadata:text/plain,hello',
        '{"encoding": "base64", "content": "truncated"}',
        '{"lib64": "/usr/lib64/x11", "md5Base64": "«b22»=="}',
    ],
)
def test_hashes_ids_code_and_long_words_are_not_files(fake, template):
    text = fake(template)

    assert redact(text) == text


def test_a_long_key_goes_whole_and_keeps_its_kind(fake):
    key = "-----BEGIN RSA " + fake("PRIVATE KEY-----\n" + "«b64»\n" * 9 + "«b30»")

    assert redact(key) == "[REDACTED:private-key]"
    assert redact(fake("Use eyJ«w20».eyJ«w400».«w43» now")) == "Use [REDACTED:jwt] now"


@pytest.mark.parametrize("rules", [["default"], [Rule.regex("figures", r"\d{5}")]])
def test_no_file_leaves_from_any_part_of_a_session_and_the_log_keeps_them(
    open_sayso, receiver, rules
):
    file = base64.urlsafe_b64encode(PNG).decode()
    sayso = open_sayso(redact=rules)
    session = sayso.sessions.create("s1")
    session.add_message("user", f"What is data:image/png;base64,{file} of?")
    call = {"type": "tool_call", "id": "c1", "name": "see", "arguments": json.dumps({"a": file})}
    session.add_message("assistant", [call])
    session.add_message("tool", [{"type": "tool_call_response", "id": "c1", "response": [file]}])
    session.append("app/trace", {file: json.dumps([json.dumps({"a": file})])})
    reply = session.add_message("assistant", "A beach.")
    session.feedback.put(reply.id, "negative", note=file, correction=file)
    session.feedback.record(file)
    preview = session.sharing.preview()

    assert sayso.flush(timeout=10)
    assert receiver.raw.count(stub("image/png", PNG).encode()) == 8
    assert not any(piece.encode() in receiver.raw for piece in re.findall(".{12}", file))
    assert preview.redactions["file"] == 8
    assert [record.data for record in preview.records] == [r.data for r in receiver.records]
    assert file in session.messages()[0].text


def test_a_file_leaves_whole_with_no_rules_at_all(deliver):
    assert deliver({"a": encoded(PNG)}, redact=[]) == [{"a": encoded(PNG)}]
