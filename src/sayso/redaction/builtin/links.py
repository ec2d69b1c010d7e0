"""What can stand between a name and its value."""

from enum import Enum, auto

from sayso.redaction.builtin.detector import BLANK, QUOTE, SPACE


class Link(Enum):
    """How a name is joined to what follows it."""

    ASSIGNED = auto()
    SPOKEN = auto()
    ADJACENT = auto()


_DASH = "\N{EN DASH}"
_CLOSE = rf"(?:{QUOTE}|[\]*]|\[\d*\]){{0,3}}"
_TYPE = rf"(?::{BLANK}?+&?[A-Za-z][\w\[\]| ]{{1,24}}?{BLANK}| string )"
_CLAUSE = (
    r"(?: (?:for|to|of|on|at|in|I|we|you|that|they)(?: [\w.@'’\\-]{1,40}+){1,7}?"
    r"| \([\w -]{1,30}+\)|, [a-z ]{1,30}+,)"
)
# A few characters of a Chinese clause, with no end of a sentence among them.
CHINESE_CLAUSE = "[一-龥（）]{0,10}?"
_WRAPPER = r"(?:(?:Secret(?:Str|Bytes)|(?:aws\.|new )?String(?:::from)?|Some)\((?=[\"']))?"
LINKS = {
    Link.ASSIGNED: (
        rf"{_CLOSE}(?:"
        rf"(?:/>|,)?{SPACE}*+{QUOTE}?(?i:value){QUOTE}?{BLANK}?[:=]{BLANK}*+"
        rf"|{_TYPE}={BLANK}|{BLANK}\{{{SPACE}++default{BLANK}*+={BLANK}|</key>{SPACE}*+<string>"
        rf"|{BLANK}*+(?:=>|<-|[:?!=]?==?|:|：|＝)(?:\*\* )?{BLANK}*+"
        rf"(?:(?:[|>]-?|\(){SPACE}{SPACE}++)?{_WRAPPER}"
        rf"|{BLANK}\[[\w*]{{0,24}}\]:{BLANK}*+"  # a prompt that shows its default
        r"|>(?:<!\[CDATA\[)?)"
    ),
    Link.SPOKEN: (
        rf"{_CLOSE}(?:"
        rf"(?:(?: is generated)?{_CLAUSE}:"
        rf"|(?:{_CLAUSE})?(?i: (?:is|was|to|as|be|should be|will be|has been)|{QUOTE}s)"
        rf"(?: (?:now|still|just|currently|actually|set to|changed to|reset to))?[ :]){SPACE}*+"
        rf"|{BLANK}?(?:应该|已经|已|被|就|还|也|都|默认)?(?:是|为|為|如下|用|填"
        rf"|(?:修改|更改|改|设置|設置|设定|设|重置|换|更新)(?:成|为|為)?了?)(?:这个|這個)?(?:：|:|，)?{SPACE}*+)"
    ),
    Link.ADJACENT: (
        rf"(?:{_CLOSE}(?:,|\(|{BLANK}*+(?:\||-|{_DASH}|->|→){BLANK}"
        rf"|\){BLANK}?(?:or|:)|\)?{BLANK}?(?:\|\||\?\?)"
        rf"|{BLANK}|(?::|：){SPACE}++(?:```[a-z]*+{SPACE}++)?){BLANK}*+(?!=))"
    ),
}
