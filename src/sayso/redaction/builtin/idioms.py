"""Secrets known by their place: in a URL, a header, or the arguments of a well-known program."""

import re
from base64 import b64decode
from collections.abc import Iterator

from sayso.redaction.builtin.detector import (
    BLANK,
    END,
    QUOTE,
    SPACE,
    START,
    Detector,
    by_pattern,
    compiled,
    trigger_for,
)
from sayso.redaction.builtin.values import is_literal, is_random, is_wordy
from sayso.redaction.placeholders import Finding

_QUOTED = r"""(?:"([^"\n]{1,200}+)"|'([^'\n]{1,200}+)')"""
_ARGUMENT = rf"""(?:{_QUOTED}|(?!-)([!#-&(-_a-~]{{3,200}}+))"""
_LATER = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?[ \t]"
_USER = r"""[^\s:/@"'`]{0,128}+"""

# A program, and the option after which it takes a password.
_PASSWORD_OPTIONS = (
    (r"mysql(?:dump|admin|import|sh)?|mariadb(?:-dump)?|7za?|unrar", "-p"),
    (r"sshpass", "-p ?"),
    (r"(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore|export)?", "-p +"),
    (r"redis-cli|valkey-cli", "-a +"),
    (r"sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool", "-P +"),
    (r"ldap(?:search|add|modify|whoami)", "-w +"),
    (r"openssl", "-k +"),
    (r"smbclient|rpcclient", r"-U +[\w./\\-]{1,64}+%"),
    (r"lftp", r"-u +[\w.@-]{1,64}+,"),
    (r"rabbitmqctl", r"(?:add_user|change_password) [\w.-]{1,64}+ "),
    (r"htpasswd", r"-[A-Za-z]{0,3}b[A-Za-z]{0,3} (?:[^\s]*[./][^\s]* )?[\w.-]+ "),
)
_QUERY_NAMES = (
    r"(?i:sig|(?:x-amz-|x-goog-|oauth_)?signature|sign|code|key|appid|ticket|hmac"
    r"|sid|session|j?session_?id|phpsessid)"
)
_ONE_TIME_PATH = (
    r"/(?:password[_/-]?reset|reset(?:[_-]?password)?|(?:verify|confirm)(?:[_-]email)?"
    r"|activate|invite|magic(?:[_-]?link)?)/"
)
_COOKIE_HEADER = (
    rf"(?:(?i:cookies?){QUOTE}?\]?{BLANK}*+[:=,]|--cookie|{BLANK}-b){BLANK}*+(?:b?{QUOTE})?"
    r"(?=[\w.%-]{1,100}=)"
)
_COOKIE = r"""[ \t]*+([\w.%-]{1,100}+)(?:="?([!#-&(-+\--:<-\[\]-_a-~]*+)"?)?(;)?"""
_COOKIE_ATTRIBUTES = frozenset({"path", "domain", "expires", "max-age", "samesite", "priority"})
_LONE_COOKIE = r"(?:(?:JSESSIONID|PHPSESSID|sessionid|connect\.sid|_session)=|[Cc]ookie: )"
COOKIE_LABEL = r"(?i:cookies?)"


def detectors() -> Iterator[Detector]:
    yield by_pattern(
        "password",
        rf"""://{_USER}(?:@[\w.-]{{1,64}}+)?:(?!\d{{1,5}}[/?#,])"""
        r"""(?:([^\s/"`]{1,256})|([^\s@"`]{1,128}+))@(?=[\w\[${<%/-])""",
        _is_url_password,
        trigger=r"://[^ /:]*:[^ @]*@",
    )
    yield by_pattern(  # an address of a database or a broker has no "@" after its host
        "password",
        rf"""(?<!http)(?<!https)://{_USER}:(?!\d{{1,5}}[/?#,])([^\s"`:=]{{1,128}})@(?=\w)""",
        _is_url_password,
        trigger=r"://[^ /:]*:[^ @]*@",
    )
    yield by_pattern("token", r"(?<!ssh)://([\w.~%-]{16,256}+):?@", is_random)
    yield by_pattern(
        "password", r":([^\s:]{3,128}?)@(?:tcp|unix)\(", is_literal, trigger=r"@(?:tcp|unix)\("
    )
    yield by_pattern(
        "password",
        r"(?:oracle:thin:|sqlplus )\w{1,64}+/([^\s@]{1,128}+)@",
        is_literal,
        trigger="oracle:thin:|sqlplus ",
    )
    yield by_pattern(
        "token", rf"[?&;]{_QUERY_NAMES}=([\w%.~+/=-]++)", lambda value: is_random(value, 12)
    )
    yield by_pattern(
        "token", rf"{_ONE_TIME_PATH}(?:\w{{1,8}}+/)?([\w-]{{20,}}+)(?!\.\w)", is_random
    )
    yield by_pattern(
        "token", r", ?(?:Signature=|response=\\*\"|oauth_signature=\\*\")([\w%+/=]{20,}+)"
    )
    yield by_pattern(
        "token", rf"{START}(?i:bearer) ++([\w.~+/=|:%-]{{11,}}[\w=])", _is_bearer_token
    )
    yield by_pattern(  # under a scheme of the vendor's own
        "token",
        rf"(?i:authorization){QUOTE}?: ?{QUOTE}?[A-Za-z-]{{2,30}}+ "
        rf"([\w.~+/:-]{{16,}}+=*+)(?![\w=])",
        is_random,
    )
    yield by_pattern(
        "token",
        rf"{START}Basic ++([A-Za-z0-9+/]{{8,}}+=*+)",
        _is_user_and_password,
        trigger=rf"{START}Basic +[a-z]*[A-Z0-9+/]",  # not "Basic customization"
    )
    yield by_pattern(
        "aws-secret-key",
        r"A[KS]IA[A-Z0-9]{16}(?s:.){1,80}?(?<![\w/+])([A-Za-z0-9/+]{40})(?![\w/+])",
        is_random,
        trigger="A[KS]IA[A-Z0-9]{16}",
    )
    yield by_pattern(  # it looks like a hash, but follows its account's id
        "twilio-key", rf"{START}AC[0-9a-f]{{32}}{QUOTE}?[,:]{SPACE}*+{QUOTE}?([0-9a-f]{{32}}){END}"
    )
    yield Detector(trigger_for(_COOKIE_HEADER + r"[\w.%-]+="), _find_cookie_headers)
    yield by_pattern("cookie", rf"{_LONE_COOKIE}([\w%.:+/-]{{16,}}+=*+)", is_random)
    yield from _commands()


def _commands() -> Iterator[Detector]:
    def password(opening: str, rest: str, trigger: str = "") -> Detector:
        return by_pattern("password", opening + rest, is_literal, trigger=trigger or opening)

    for programs, option in _PASSWORD_OPTIONS:
        program = f"{START}(?:{programs})"
        yield password(program, f"(?={BLANK}){_LATER}{option}{_ARGUMENT}", program + BLANK)
    yield password(
        rf"{BLANK}(?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?{QUOTE}?[\w.@+$-]{{1,128}}+:",
        r"""(?!\d{1,5}\s|//)([!#-&(-_a-~]{3,200}+)""",
    )
    yield password(
        r"(?i:identified (?:with \w{1,40}+ )?by) ",
        _QUOTED,
        rf"(?i:identified (?:with \w+ )?by) {QUOTE}",
    )
    yield password(r"IDENTIFIED BY ", r"(?!PASSWORD|RANDOM|VALUES)(\w[\w$#]{3,64}+)")
    yield password(r"(?i:SET PASSWORD FOR) ", rf"\S{{1,100}}+ ?= ?(?:PASSWORD\()?{_QUOTED}")
    yield password(r"net user ", r"[\w.-]{1,64}+ (?![/*])([!-~]{3,200}+) /")
    yield password(r"> (?:AUTH|auth) ", r"(?:\w{1,64}+ )?([!-~]{3,200}+)(?![^\r\n])")
    yield password(r"getConnection\(", rf"[^,()\n]{{1,200}}+, ?[^,()\n]{{1,64}}+, ?{_QUOTED}")
    yield password(r"jwt\.(?:sign|verify|encode|decode)\(", rf"\w{{1,64}}+, ?{_QUOTED}")
    yield password(r"(?i:ConvertTo-SecureString (?:-String )?)", _QUOTED)
    yield password(rf"{START}(?:requirepass|masterauth) ", _ARGUMENT + r"(?=[ \t]*(?:[\r\n\"]|$))")
    yield password(
        rf"machine \S{{1,100}}+{SPACE}++login \S{{1,100}}+{SPACE}++password ",
        _ARGUMENT,
        rf"login \S+{SPACE}+password ",
    )
    yield password(
        r"""echo (?:-n )?["']?(?:\w{1,32}+:)?([^\s"']{3,200}+)["']? ?\| ?""",
        r"(?:sudo -S|(?:sudo )?chpasswd|passwd --stdin|docker login)",
        "sudo -S|passwd|docker login",
    )
    yield password(
        rf"(?:auth ?= ?|Auth|\.login|Credentials?)\({QUOTE}",
        rf"""[^"'\n]{{1,128}}+["'], ?{_QUOTED}""",
    )
    yield password(r"secret set \w{1,100}+ (?:-b|--body)[ =]", _ARGUMENT)
    yield by_pattern(
        "token", r"(?:wandb|cargo|vault) login (?:--relogin )?([\w.-]{16,}+)", is_random
    )
    yield password(  # a line of .pgpass
        r":(?:5432|6432|\*):[\w*-]{1,64}+:[\w*.-]{1,64}+:", r"(?!\*)([!-~]{3,200}+)"
    )


def find_under(label: str, text: str) -> Iterator[Finding]:
    """The cookies in the value of a Cookie or Set-Cookie key."""
    if label[-7:].lower().endswith(("cookie", "cookies")):
        if "=" in text.rstrip("="):
            yield from _find_cookies(text, 0)
        elif is_random(text):
            yield Finding(0, len(text), "cookie")


def _find_cookie_headers(text: str) -> Iterator[Finding]:
    position = 0
    while header := compiled(_COOKIE_HEADER).search(text, position):
        position = header.end()
        for cookie in _cookies(text, position):
            position = cookie.end()
            if _is_private_cookie(cookie):
                yield Finding(*cookie.span(2), "cookie")


def _find_cookies(text: str, position: int) -> Iterator[Finding]:
    private = filter(_is_private_cookie, _cookies(text, position))
    return (Finding(*cookie.span(2), "cookie") for cookie in private)


def _cookies(text: str, position: int) -> Iterator[re.Match[str]]:
    while cookie := compiled(_COOKIE).match(text, position):
        yield cookie
        if not cookie[3]:
            return
        position = cookie.end()


def _is_private_cookie(cookie: re.Match[str]) -> bool:
    """Preferences such as theme=dark stay."""
    name, value = cookie[1].lower(), cookie[2]
    if not value or name in _COOKIE_ATTRIBUTES or not is_literal(value):
        return False
    return bool(compiled("sess|sid|token|auth").search(name)) or (
        len(value) >= 8 and not compiled("[A-Z]?[a-z_./-]+(?:[A-Z][a-z_]+)?").fullmatch(value)
    )


def _is_url_password(value: str) -> bool:
    return is_literal(value) and not compiled(rf"(?:PASSWORD|PASS){END}").fullmatch(value)


def _is_bearer_token(value: str) -> bool:
    return is_literal(value) and not is_wordy(value[:256])


def _is_user_and_password(value: str) -> bool:
    try:
        decoded = b64decode(value + "==").decode()
    except ValueError:
        return False
    return ":" in decoded and decoded.isprintable()
