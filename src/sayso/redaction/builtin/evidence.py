"""Whether a value beside a telling name is a secret, or code, a word or a remark."""

from sayso.redaction.builtin.detector import compiled
from sayso.redaction.builtin.names import Evidence, Meaning
from sayso.redaction.builtin.values import COMMON_WORDS, is_random, is_stand_in

_CALL = (
    r"[&*!(\[]*+(?:[A-Za-z_$]\w*+(?:\.|\?\.|::|->))++[A-Za-z_]\w*+[(\[]"
    r"""|[&*!(\[]*+(?:[A-Za-z_$][A-Za-z_]++(?:\d{1,3}[A-Za-z_]*+)?+|[a-z]\d++(?:_|\B)[a-z_]{4,}+)"""
    r"""(?:!?\((?!\d++[A-Za-z])(?:[\w.,=*$"'()\[\]-]*+$|[a-z]?["'{])|[\[<](?:(?:\w++\[)?["']|[\w.:\[\]>-]*+$))"""
    r"""|[\[({](?:["'\[({]|[a-z_]*$)|[)\]}]++[.,;)]|\*\)|\$[A-Za-z_:]++(?:->|\[)"""
)
_ATTRIBUTE = (
    r"(?:self|this|os|process|var|local|env|config|settings|args|req|data|secrets)\.[\w.!?]+"
    r"|(?:[A-Za-z_]+\d{0,3}(?:\.|\?\.|::|->))+[A-Za-z_]+!?"
)
SAYS_SECRET = r"(?i)pass|pwd|secret|token|key|cred|auth"
_SENTENCE = (
    r"(?i)\b(?:password|passphrase|secret|token|key|the|your|must|is|are|not|please|enter|to|of)\b"
)
DESCRIBES = r"(?i).*(?:ed|ing|ble|ive|less|ful|ous|[rsc]ent|tant|ary|[int]al)"
_CAMEL_CASE = r"[a-z]{3,12}+(?:[A-Z]{1,4}+[a-z]{2,12}+)++|[A-Z]++|\w+(?:Private|Public)Key"
_METHOD = (
    r"(?i)(?<![a-z0-9])(?:oauth|saml|sha|md5|ntlm|kerberos|x\.?509|[2m]fa|m?tls|wpa|802|fido|[hre]s256"
    r"|sigv4|auth0|ed25519)v?[\d.]*x?(?![a-z0-9])"
)
_MADE_UP = (
    r"[A-Za-z][a-z]{2,}+(?:[A-Z][a-z]{2,}+){2,}+|[a-z]{4,}+(?:-[a-z]{4,}+){2,}+"
    r"|(?=.*[a-z][A-Z])(?=.*(?i:[^aeiouy]{5})(?![a-z]))[A-Z]?[a-z]++[A-Z][a-z]{4,}+"
)
_HINT = "密码|密碼|请|必须"
_HASH = (
    r"(?i)[0-9a-f-]+|.*[:/].*|.*-[0-9a-f]{32,}|(?:call|toolu|msg|req|run|resp|chatcmpl|user)[_-].*"
)


def is_secret(value: str, meaning: Meaning, *, after_scheme: bool, is_string: bool) -> bool:
    """Whether this value would be a secret under that name, were it known to be a literal.

    `is_string` says that it cannot be the name of a variable or a type.
    """
    if len(value) < 3 or is_stand_in(value):
        return False
    if meaning.evidence is Evidence.DIGITS:
        return value.isdigit() and len(value) <= 8
    if compiled(r"[A-Z]+(?:_[A-Z]+)+").fullmatch(value) and compiled(SAYS_SECRET).search(value):
        return False  # the name of an environment variable
    if (" " in value and compiled(_SENTENCE).search(value)) or compiled(_HINT).search(value):
        return False
    if meaning.evidence is Evidence.ANY_LITERAL:
        shortest = 3 + value.isdigit() if meaning.kind == "password" else 6
        return len(value) >= shortest
    if after_scheme:
        return len(value) >= 8 and not compiled(r"[a-z]{,15}|.* .*").fullmatch(value)
    if meaning.evidence is Evidence.NOT_WORDS:
        return _is_more_than_words(value, meaning) or (is_string and _is_made_up(value))
    if meaning.evidence is Evidence.RANDOM_NOT_HASH:
        return is_random(value, 20) and not compiled(_HASH).fullmatch(value)
    if meaning.evidence is Evidence.JUMBLED and is_string and _is_made_up(value):
        return value.isalpha()
    shortest = 10 if meaning.evidence is Evidence.JUMBLED else 16
    is_login = compiled(r"\w+:(?=\S*\d)[^\s:/]{6,}").fullmatch(value)
    return bool(is_login) or (is_random(value, shortest) and not _names_a_method(value))


def _names_a_method(value: str) -> bool:
    return len(value) < 32 and bool(compiled(_METHOD).search(value))


def _is_made_up(value: str) -> bool:
    """Three or more words run together, or two of which one has no vowel."""
    is_name = compiled(SAYS_SECRET).search(value)
    return len(value) >= 10 and not is_name and bool(compiled(_MADE_UP).fullmatch(value))


def _is_more_than_words(value: str, meaning: Meaning) -> bool:
    if len(value) < 6 or " " in value or not value.isascii():
        return False
    if meaning.kind == "token" and _names_a_method(value):
        return False
    if compiled(r"[\d.,%/:-]+").fullmatch(value):
        return value.isdigit() and (meaning.kind == "password" or len(value) >= 12)
    odd = r"\d|[a-z]{14}|[A-Z]{14}" + ("|[@#$%^&*!]" if meaning.kind == "password" else "")
    return bool(compiled(odd).search(value)) or is_random(value, 8)


def is_key_beside(value: str, meaning: Meaning, *, quoted: bool) -> bool:
    """With no sign between them, a name is weak evidence: the value must look like a key."""
    if not value.isascii() or "=" in value.rstrip("=") or compiled(_CAMEL_CASE).fullmatch(value):
        return False
    is_certain = quoted and meaning.evidence is Evidence.ANY_LITERAL
    return is_random(value, 12) or bool(
        is_certain and compiled(r"(?=.*\d)\w{16,}").fullmatch(value)
    )


def repeats_name(name: str, value: str) -> bool:
    """As in GRANT_REFRESH_TOKEN = "refresh_token"."""
    return len(value) > 6 and value.lower().replace("-", "_") in name.lower().replace("-", "_")


def is_code(value: str) -> bool:
    if compiled(_CALL).match(value):
        return True
    return bool(compiled(_ATTRIBUTE).fullmatch(value)) and not is_random(value, 24)


def stands_out(value: str, meaning: Meaning | None = None) -> bool:
    """Whether this could not be a word, a quantity or a term in a sentence."""
    if value.isdigit():
        return len(value) >= 6 or (meaning is not None and meaning.kind == "password")
    term = (
        r"\d+[\d.+-]*(?:[a-z-]*|[A-Za-z]{1,3})"
        r"|(?i:(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|tls|[hre]s)-?\d+[a-z-]*)"
    )
    if len(value) < 6 or " " in value or compiled(term).fullmatch(value):
        return False
    return bool(compiled(r"\d|[@#$%^&*!+=].").search(value)) or is_random(value, 10)


def is_last_word(value: str, after: str) -> bool:
    """Tells "my password is sunshine." from "my password is stored in a vault"."""
    describes = compiled(DESCRIBES).fullmatch(value)
    ends = compiled(
        r"[.,;]?(?:[\r\n\"]|\Z)|[.,;] | (?:and|but|so|if|please|can|could|btw)\b|[^ -~]"
    ).match(after)
    return len(value) >= 5 and bool(ends) and not describes


def is_literal_word(name: str, joint: str, value: str, after: str) -> bool:
    """Tells PASSWORD=sunshine, in a file of settings, from password=given, in code."""
    is_member = name.startswith(("self.", "this.")) or name == value
    if is_member or after.startswith((",", ")", "(", "[", ":", "}")):
        return False
    if name.startswith("--") and joint.isspace():
        return (
            value not in COMMON_WORDS and value not in ("flag", "instead") and not value.isupper()
        )
    if joint == ">" or joint.endswith("<string>") or (joint == "=" and name.isupper()):
        return True
    if compiled(SAYS_SECRET).search(value) and not compiled("[a-z-]+").fullmatch(value):
        return False
    if joint == "=":
        return True
    is_identifier = compiled(r"_|[a-z][A-Z]|ed$").search(value) and "=" in joint
    ends_line = compiled(r"[ \t]*(?:[\r\n#\"]|\Z)|[^ -~]").match(after)
    return len(value) >= 5 and bool(ends_line) and not is_identifier
