"""Characters that only look like ASCII hide nothing, and are themselves never changed."""

import html
from urllib.parse import quote

import pytest

from benchmarks.corpora.first import packagings, survives
from benchmarks.redaction_recall import redact, written_corpora


def wide(text):
    return "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in text)


def digits_from(zero):
    return lambda text: text.translate({ord("0") + n: zero + n for n in range(10)})


def swap(plain, other):
    return lambda text: text.replace(plain, other)


DISGUISES = [
    *(swap(" ", space) for space in "\u00a0\u2002\u2007\u2009\u202f\u205f\u3000"),
    *(swap("-", hyphen) for hyphen in "\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d"),
    *(mark.join for mark in "\u00ad\u200b\u200c\u200d\u200e\u2060\ufeff"),
    *map(digits_from, (0x660, 0x6F0, 0x966, 0xE50, 0xFF10, 0x1D7CE)),
    wide,
    lambda text: wide("\u200b".join(text)).replace(" ", "\u00a0"),
]


@pytest.mark.parametrize(
    ("template", "kind"),
    [
        ("523-41-7788", "national-id"),
        ("4111 1111 1111 1111", "card"),
        ("4111-1111-1111-1111", "card"),
        ("DE89 3704 0044 0532 0130 00", "iban"),
        ("+44 20 7946 0321", "phone"),
        ("(617) 555-0123", "phone"),
        ("138 1234 5678", "phone"),
        ("kim-77@example.com", "email"),
        ("sk-proj-«a48»", "openai-key"),
        ("93.184.216.34", "ip-address"),
    ],
)
def test_a_disguised_value_goes_whole_and_its_neighbours_stay(fake, template, kind):
    value = fake(template)
    for disguise in DISGUISES:
        around = "Caf\u00e9\u00a0\u2013 {} \u200b\uff21."
        planted, expected = around.format(disguise(value)), around.format(f"[REDACTED:{kind}]")

        assert redact(planted) == expected
        assert all(f"[REDACTED:{kind}]" in redact(t) for t in packagings(planted).values())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My\u00a0password\u00a0is\u00a0Tiger2049.", "My\u00a0password\u00a0is\u00a0{password}."),
        ("pass\u200bword=Tiger2049", "pass\u200bword={password}"),
        (
            "\u201cpassword\u201d: \u201csunflower\u201d",
            "\u201cpassword\u201d: \u201c{password}\u201d",
        ),
        ('{"pass\u00adword": "sunflower"}', '{{"pass\u00adword": "{password}"}}'),
        ('{"tel": "07700\u00a0900123"}', '{{"tel": "{phone}"}}'),
        ("617\u2014555\u20140123", "{phone}"),
        ("617-555-0123\u2014call me", "{phone}\u2014call me"),
        ("It was 617-555-0123\u200band more", "It was {phone}\u200band more"),
        ("密码是Tiger2049\uff0cuser是kim", "密码是{password}\uff0cuser是kim"),
        (repr("+44\u00a020\u00a07946\u00a00321"), "'{phone}'"),
        ("+44&nbsp;20&nbsp;7946&#160;0321", "{phone}"),
        ("?to=" + quote("(617) 555-0123", safe="()"), "?to={phone}"),
        ("?to=" + quote("617\u2011555\u20110123"), "?to={phone}"),
    ],
)
def test_names_quotes_and_escaped_forms_are_read_too(text, expected):
    assert redact(text) == expected.format(password="[REDACTED:password]", phone="[REDACTED:phone]")


def test_other_spaces_and_hyphens_lose_nothing_that_a_corpus_plants():
    caught = [
        case
        for case in written_corpora(seed=4, rounds=1)["second corpus"]
        if case.planted and not survives(case.planted, redact(case.text))
    ]
    disguise = str.maketrans(" -", "\u00a0\u2011")
    plain = str.maketrans("\u00a0\u2011", " -")

    left = [(case, redact(case.text.translate(disguise)).translate(plain)) for case in caught]

    assert len(caught) > 200
    assert [text for case, text in left if survives(case.planted, text)] == []


@pytest.mark.parametrize(
    "text",
    [
        "1\u202f234\u202f567,89\u00a0\u20ac in 2019\u20132024, pages 110\u2013125",
        "\U0001f469\u200d\U0001f4bb says \u201cthe key\u2014as ever\u2014is patience\u201d",
        wide("Version 2.0 (2024-05-01)") + "\u3000\u0662\u0660\u0662\u0664",
        html.escape("a\u00a0b") + "&nbsp;c",
    ],
)
def test_text_with_nothing_in_it_keeps_every_character(text):
    assert redact(text) == text
