"""A name tells on its value wherever the two stand side by side."""

import json

import pytest

from benchmarks.corpora.first import packagings
from benchmarks.redaction_recall import redact

SHAPES = r"""
[["NAME", "VALUE"]]
["NAME", "VALUE"]
[["accept", "*/*"], ["NAME", "VALUE"]]
["Host", "shop", "NAME", "VALUE", "Accept", "*/*"]
got [["NAME","VALUE"]] back
[('NAME', 'VALUE')]
headers=[(b'host', b'shop'), (b'NAME', b'VALUE')]
dict_items([(u'NAME', u'VALUE')])
('NAME', 'VALUE', 'a remark')
request.set("NAME", "VALUE")
{{"NAME", "VALUE"}}
{b'NAME': b'VALUE'}
['NAME' => 'VALUE']
{'NAME': 'VALUE'}
"NAME" = "VALUE"
NAME: VALUE
{"header": "NAME", "val": "VALUE"}
{"key": "NAME", "value": {"stringValue": "VALUE"}}
{'name': 'NAME', 'value': 'VALUE'}
{'value': 'VALUE', 'name': 'NAME'}
Header(name=b'NAME', value=b'VALUE')
<input name="NAME" type="hidden" value="VALUE">
<property name="NAME">VALUE</property>
<name>NAME</name> <value>VALUE</value>
""".strip().splitlines()


@pytest.mark.parametrize(
    ("name", "template", "expected"),
    [
        ("password", "Tiger«d4»x", "[REDACTED:password]"),
        ("api_key", "k7«l6»", "[REDACTED:secret]"),
        ("x-auth-token", "Qz7«a11»", "[REDACTED:token]"),
        ("Authentication", "Qz7«a11»", "[REDACTED:token]"),
        ("auth", "Qz7wX2«a8»", "[REDACTED:token]"),
        ("authorization", "Bearer 4«a20»", "Bearer [REDACTED:token]"),
        ("cookie", "sid=«l14»", "sid=[REDACTED:cookie]"),
        ("phone", "07700 900123", "[REDACTED:phone]"),
    ],
)
def test_the_value_goes_in_every_shape_of_pair(fake, name, template, expected):
    value = fake(template)
    for shape in SHAPES:
        text = shape.replace("NAME", name).replace("VALUE", value)

        assert redact(text) == text.replace(value, expected)
        assert not any(value in redact(packed) for packed in packagings(text).values()), text


@pytest.mark.parametrize(
    "text",
    [
        '[["password", "sunflower"]]',
        "[('user', 'kim'), ('password', 'sunflower')]",
        "It sent ('password', 'Sunflower') again",
        "[[user, kim], [password, Sunflower2049]]",
        "Barn__Token: MapleOtterSunflower",
        '"Barn__Token" = "SunflowerXkcdq"',
        '"Barn__Token" = "MapleOtterSunflower"',
        "Barn__Token=MapleOtterSunflower",
        '{"barnToken": "maple-otter-sunflower"}',
        '{"passwords": ["Maple2049", "Sunflower2050"]}',
    ],
)
def test_plain_words_go_where_they_can_only_be_the_value(text):
    assert "unflower" not in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        '{"required": ["password", "email"]}',
        "fields = ('username', 'password', 'first_name', 'address2')",
        '["token", "expiresAt"]',
        '__all__ = ["APIKeys", "AsyncAPIKeys", "RSAPrivateKey", "Ed25519PublicKey"]',
        '[["password_file", "/run/db"], ["max_tokens", "4096"], ["key", "Enter"]]',
        "request.form.get('password', '')",
        "settings.get('password', 'fallback'); check(password, salt12345)",
        "Authentication: required",
        "Authentication: OAuth2",
        '{"authentication": "SCRAM-SHA-256", "auth": "oauth2_pkce_v2"}',
        "token: AbstractSyntaxNode",
        "parse(token=firstOpenBracket)",
        '{"token": "NumericLiteral"}',
    ],
)
def test_lists_of_names_and_settings_stay(text):
    assert redact(text) == text


def test_a_number_goes_from_a_printed_pair():
    assert (
        redact("[('pin', 4821), ('port', 5432)]")
        == "[('pin', [REDACTED:password]), ('port', 5432)]"
    )


def test_pairs_in_structured_data_arrive_without_their_values(deliver):
    data = {"headers": [["host", "shop"], ["cookie", "sid=a81k2"]], "form": [["pin", 4821]]}
    expected = {
        "headers": [["host", "shop"], ["cookie", "sid=[REDACTED:cookie]"]],
        "form": [["pin", "[REDACTED:password]"]],
    }

    assert deliver(data, {"a": json.dumps(data)}) == [expected, {"a": json.dumps(expected)}]
