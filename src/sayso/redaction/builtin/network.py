"""Public IP addresses, and the logins in SSH commands."""

import re
from collections.abc import Iterator
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from sayso.redaction.builtin.detector import (
    END,
    START,
    Detector,
    by_pattern,
    compiled,
    text_before,
    trigger_for,
)
from sayso.redaction.labels import SSH_PROGRAM
from sayso.redaction.placeholders import Finding

# Addresses that mean nothing outside their own network, multicast, and net masks. Python's own
# `is_private` differs between its releases.
_NOT_PUBLIC_RANGES = """
    0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16
    198.18.0.0/15 224.0.0.0/3 ::/16 fc00::/6
"""
_NOT_PUBLIC = tuple(map(ip_network, _NOT_PUBLIC_RANGES.split()))

_FOUR_NUMBERS = r"\d{1,3}+\.\d{1,3}+\.\d{1,3}+\.\d{1,3}+"
# A fifth number is a port only as tcpdump writes it.
_V4 = (
    r"\d(?<![A-Za-z0-9].)(?<!\d\..)\d{0,2}+(?:\.\d{1,3}+){3}"
    rf"{END}(?!\.\d++(?! >|: ))"
)
_GROUP = "[0-9a-fA-F]"
_V6_OPENING = rf"{_GROUP}{{3,4}}:{_GROUP}{{1,4}}:(?::|{_GROUP}{{1,4}}:)"
_V6 = rf"{START}{_V6_OPENING}[0-9a-fA-F:]*+(?:(?:\.\d{{1,3}}){{3}})?"

_SAYS_ADDRESS = (
    r"(?<![a-z])(?:ip(?:v4|s)?|inet|addr(?:ess(?:es)?)?|host(?:name)?|nameserver|dns|ping|ssh|curl"
    r"|dig|nslookup|telnet|traceroute|forwarded|connect\w*|resolve\w*|(?:log|sign)\w{0,3} ?in"
    r"|requests? from|traffic|block\w*|allow|deny"
    # These also end the names of products, which have versions.
    r"""|(?:server|client|gateway|proxy|peer|remote)(?=["']? ?[:=]| at | is |\Z))(?![a-z])"""
    r"|://|地址|服务器"
)
_SAYS_VERSION = (
    r"(?:version(?:s|ed)?|(?<![a-z])(?:ver|rev|release|build|firmware|driver|patch|section|clause"
    r"|chapter|oid)|(?:up|down)grad\w+(?: \S+){0,3} (?:from|to)|版本号?)"
    r"""(?:[\s"'`:=.(>*]|is|was|to|number|：|是|为){0,8}\Z|[a-z](?:[=~<>!]=|\^)\Z"""
)
_PRODUCT = r"(?<![\w/.])[A-Z][A-Za-z]+/\Z"  # as in a user agent
_VERSION_GOES_ON = r"(?i)[-+.~_](?:alpha|beta|rc|dev|post|final|release|snapshot|jar|tar)(?![a-z])"
_RESOLVERS = frozenset({"1.1.1.1", "1.0.0.1", "8.8.8.8", "8.8.4.4", "9.9.9.9"})

_SSH = rf"{START}(?:{SSH_PROGRAM}|(?i:proxyjump)|git (?:clone|remote|push|pull|fetch)){END}"
_LOGIN = (
    r"(?<![\w.$+-])(?P<user>(?:(?u:[\w$][\w.${}+-]{0,63}+)[@\\]){0,1}(?u:[\w$][\w.${}+-]{0,63}+))"
    r"(?::[^\s@/]{1,128}+)?@(?P<host>\[[\w:.%]{2,64}+\]|[0-9a-fA-F]{0,4}:[0-9a-fA-F]*+:[0-9a-fA-F:]++"
    r"|[\w$][\w${}-]*+(?:\.[\w-]++)*+)"
)
_ARGUMENTS = r"(?:[^\n;|&\\]++|\\\r?\n?)*+"  # a backslash continues a line
_NOT_A_LOGIN = (
    r"(?:git|hg)@.*|\$\S*@\$[\w{}]*|.*@(?:openssh\.com|libssh\.org|latest|next|sha256"
    r"|v?\d+(?:\.\d+){0,2}|.*\.(?:service|socket|timer|png|jpe?g))"
)
_ENDS_AS_EMAIL = r"@[a-z0-9.-]+\.[a-z]{2,24}\Z"
_SSH_SAYS = r"'s password|: Permission denied \("


def detectors() -> Iterator[Detector]:
    yield Detector(trigger_for(_SSH), _find_in_commands)
    yield Detector(_SSH_SAYS.replace("'", "['\u2019]"), _find_in_replies)
    yield by_pattern(
        "username",
        rf"{START}ssh (?:-\w++ (?:[^\s-]\S{{0,100}}+ )?|\w[\w.-]{{0,100}}+ (?=-l)){{0,8}}?"
        r"-l ([A-Za-z_][\w.-]{0,63}+)",
        trigger=f"{START}ssh ",
    )
    yield Detector(trigger_for(START + _FOUR_NUMBERS), _find_v4)
    yield Detector(trigger_for(START + _V6_OPENING), _find_v6)


def find_under(label: str, text: str) -> Iterator[Finding]:
    """The logins among the arguments of an SSH program, and an address under a key such as "ip"."""
    if "@" in text and compiled(_SSH).search(label):
        yield from _find_logins(text, 0, len(text))
    elif compiled(_FOUR_NUMBERS).fullmatch(text) and _is_public(text) and _names_an_address(label):
        yield Finding(0, len(text), "ip-address")


def _names_an_address(label: str) -> bool:
    return bool(compiled(_SAYS_ADDRESS).search(_as_words(label))) and not names_a_version(label)


def names_a_version(label: str) -> bool:
    return bool(compiled(_SAYS_VERSION).search(_as_words(label)))


def _as_words(text: str) -> str:
    return compiled("(?<=[a-z])(?=[A-Z])").sub(" ", text[-64:]).lower()


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(text)
    except ValueError:
        return None


def _is_public(text: str) -> bool:
    address = _address(text)
    return address is not None and not any(address in network for network in _NOT_PUBLIC)


def _find_v4(text: str) -> Iterator[Finding]:
    for match in compiled(_V4).finditer(text):
        if _is_public(match[0]) and not _is_version(text, match):
            yield Finding(*match.span(), "ip-address")


def _is_version(text: str, match: re.Match[str]) -> bool:
    """What stands beside the numbers decides. Failing that, a version's numbers are small."""
    before = text_before(text, match.start(), 40).rpartition("\n")[2]
    words = _as_words(before)
    if compiled(r":\d|/\d\d?\b").match(text, match.end()):
        return False
    if compiled(_SAYS_VERSION).search(words):
        return not (words.endswith("=") and compiled(r"\b(?:ip|addr|src|dst)\b").search(words))
    if compiled(_PRODUCT).search(before) or compiled(_VERSION_GOES_ON).match(text, match.end()):
        return True
    if match[0] in _RESOLVERS or compiled(_SAYS_ADDRESS).search(words):
        return False
    if words.endswith("from ") and not text.startswith(" to ", match.end()):
        return False
    numbers = [int(number) for number in match[0].split(".")]
    return max(numbers) < 32 or max(numbers[:3]) < 13 or not any(numbers[1:])


def _find_v6(text: str) -> Iterator[Finding]:
    for match in compiled(_V6).finditer(text):
        # A colon may follow it, with or without a port or a word.
        whole = match[0]
        written = whole if _address(whole) else whole.rpartition(":")[0]
        # All addresses in use begin with a 2 or a 3. Others may be names in C++ or Rust.
        if _is_public(written) and (written[0] in "23" or written.count(":") > 4):
            yield Finding(match.start(), match.start() + len(written), "ip-address")


def _find_in_commands(text: str) -> Iterator[Finding]:
    position = 0
    while program := compiled(_SSH).search(text, position):
        arguments = compiled(_ARGUMENTS).match(text, program.end())
        position = arguments.end() if arguments else program.end()
        is_git = program[0].startswith("git") and "ssh://" not in text[program.end() : position]
        clause_end = compiled(r"\w[,.!?] |。").search(text, program.end(), position)
        for login in _find_logins(text, program.end(), position):
            # Git's other addresses are URLs, whose host is worth keeping.
            is_url = is_git and text_before(text, login.start, 3) == "://"
            is_prose = clause_end and clause_end.end() <= login.start
            is_email = is_prose and compiled(_ENDS_AS_EMAIL).search(text, login.start, login.end)
            if not (is_url or is_email):
                yield login


def _find_in_replies(text: str) -> Iterator[Finding]:
    for reply in compiled(_SSH_SAYS).finditer(text):
        logins = _find_logins(text, max(reply.start() - 128, 0), reply.start())
        yield from (login for login in logins if login.end == reply.start())


def _find_logins(text: str, start: int, end: int) -> Iterator[Finding]:
    if text.find("@", start, end) < 0:
        return
    for login in compiled(_LOGIN).finditer(text, start, end):
        if compiled(_NOT_A_LOGIN).fullmatch(login[0][:256]):
            continue
        host = login["host"].strip("[]")
        if host == "localhost" or (_address(host) and not _is_public(host)):
            yield Finding(*login.span("user"), "username")
        else:
            yield Finding(*login.span(), "ssh-login")
