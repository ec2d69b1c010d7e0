"""Values that a key or a form's label calls a name or an address, whatever the model thinks."""

import re
from collections.abc import Iterator

from sayso.redaction.people.words import CAPITALISED
from sayso.redaction.placeholders import PLACEHOLDER, Finding

_WHOSE = "customer|patient|client|contact|recipient|sender|guest|employee|passenger|holder|author"
_NAME = (
    "(?:first|last|middle|given|family|maiden|legal|sur|fore|nick)[ _-]?name"
    f"|(?:{_WHOSE}|cardholder)[ _-]?name"
)
_STREET = (
    r"street(?:[ _-]?(?:address|name|line))?(?:[ _-]?\d)?|addr(?:ess)?[ _-]?(?:line[ _-]?\d?|\d)"
    "|(?:home|postal|mailing|billing|shipping|delivery)[ _-]?address"
)
# The label may say whose it is, as in billing_first_name or billingFirstName.
_START = r"(?:^|(?<=[\W_])|(?-i:(?<=[a-z])(?=[A-Z])))"
_NAME_KEY = re.compile(rf"(?i){_START}(?:{_NAME})s?$|姓名$|收件人$")
_FULL_NAME_KEY = re.compile(rf"(?i){_START}full[ _-]?name$")
_STREET_KEY = re.compile(rf"(?i){_START}(?:{_STREET})$|住址$|收货地址$")
_ADDRESS_KEY = re.compile(rf"(?i){_START}addr(?:ess)?(?:es)?$")
_TECHNICAL_KEY = re.compile(
    rf"(?i){_START}(?:id|uuid|model|type|role|kind|status|language|lang|package|library|framework"
    "|tool|function|module|class|method|service|provider|brand|product|city|country|state|region)s?$"
)

_LETTERS = r"[^\W\d_]++"
_A_NAME = re.compile(rf"{_LETTERS}(?:[ ,.'’·\u0300-\u036f-]{{1,2}}{_LETTERS}){{0,7}}\.?")
_NOTHING = re.compile("(?i)none|null|nil|unknown|n/a|string|str|text|required|optional|true|false")
_NUMBER_AND_WORDS = re.compile(r"(?=[^\d]*+\d)(?=.*?[^\W\d_]{3})[\w,.'/#-]++(?:\s++[\w,.'/#-]++)++")
_IN_TEXT = re.compile(
    rf"""(?i:{_NAME})["']?[ ]?[:=][ ]*+["']?"""
    rf"(?P<value>{CAPITALISED}(?: {CAPITALISED}){{0,3}})(?![\w(\[:])"
)
_IN_CHINESE = re.compile(
    r"(?:(?:姓名|收件人|联系人)[:：] ?|我叫|我的名字[是叫])"
    r"(?P<value>(?![你他她了我什])[一-鿿]{2,4})(?![一-鿿])"
)


def holds_no_person(label: str, text: str) -> bool:
    """One word under a key such as `model` or `city`, as in {"city": "Charlotte"}."""
    return bool(label) and " " not in text and bool(_TECHNICAL_KEY.search(label[-64:]))


def find_under(label: str, text: str) -> Iterator[Finding]:
    label = label[-64:]
    if not label or len(text) > 200 or _NOTHING.fullmatch(text) or PLACEHOLDER.search(text):
        return
    is_name = _NAME_KEY.search(label) or (" " in text and _FULL_NAME_KEY.search(label))
    if is_name and _A_NAME.fullmatch(text):
        yield Finding(0, len(text), "name")
    elif (_STREET_KEY.search(label) and text.strip()) or (
        _ADDRESS_KEY.search(label) and _NUMBER_AND_WORDS.fullmatch(text)
    ):
        yield Finding(0, len(text), "address")


def find(text: str) -> Iterator[Finding]:
    for pattern in (_IN_TEXT, _IN_CHINESE):
        for match in pattern.finditer(text):
            if not _NOTHING.fullmatch(match["value"]):
                yield Finding(*match.span("value"), "name")
