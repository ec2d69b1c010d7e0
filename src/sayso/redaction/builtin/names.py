"""What a name such as DB_PASSWORD or pageToken says about its value."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from sayso.redaction.builtin.detector import START, compiled
from sayso.redaction.builtin.values import is_random


class Words(NamedTuple):
    """Words that make a name worth a look, as lower-case alternatives."""

    anywhere: str
    alone: str = ""

    @property
    def stems(self) -> list[str]:
        """The plain letters with which each alternative begins."""
        alternatives = compiled(r"\(.*?\)").sub("(", f"{self.anywhere}|{self.alone}").split("|")
        return [compiled(r"[(\[].*|.\?.*").sub("", word) for word in alternatives if word]

    @property
    def name(self) -> str:
        """A pattern for a name from the word on, such as `Key_prod` in `apiKey_prod`."""
        if not self.alone:
            return f"(?:{self.anywhere})"
        return rf"(?i:{self.anywhere}|{START}(?:{self.alone}))(?:[A-Z0-9_-][\w-]{{0,24}})?"


PASSWORDS = Words("pass(?:words?|wd|phrase|code|wort)?|secrets?|pwd?|psw|psk|cv[vc]", "pin|otp")
NOT_A_BARE_PASS = Words(r"pass[\w-]+|[\w.-]pass|secrets?|pwd?|psw|psk|cv[vc]", PASSWORDS.alone).name
KEYS = Words(
    "keys?|token|auth(?:ori[sz]ation|entication|n)?|credentials?|creds|jwt|bearer", "pat|ak|sk"
)
# Those of them under which a plain word can be a secret.
CERTAIN_KEY = r"(?i:(?:api|access|secret|private|encryption)[_. 0-9-]*key|token)[\w-]*"
CHINESE = Words("密码|密碼|口令|密钥|秘钥|密鑰|金鑰|私钥|令牌|授权码|凭证")
ANY_NAME = f"(?:{PASSWORDS.name}|{KEYS.name}|{CHINESE.name})"


class Evidence(Enum):
    """How much the value itself has to show before it counts as a secret."""

    ANY_LITERAL = auto()
    DIGITS = auto()
    NOT_WORDS = auto()
    JUMBLED = auto()
    RANDOM = auto()
    RANDOM_NOT_HASH = auto()


class Meaning(NamedTuple):
    kind: str
    evidence: Evidence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CHINESE = {
    **dict.fromkeys(("密码", "密碼", "口令"), Meaning("password", Evidence.ANY_LITERAL)),
    **dict.fromkeys(
        ("密钥", "秘钥", "密鑰", "金鑰", "私钥"), Meaning("secret", Evidence.NOT_WORDS)
    ),
    **dict.fromkeys(("令牌", "授权码", "凭证"), Meaning("token", Evidence.NOT_WORDS)),
}
_PASSWORD = (
    r"[a-z]*pass(?:words?|wd|phrase|code|wort)"
    r"|(?:db|pg|ssh|store|key|require|root|user)(?:pass|pwd)"
)
_SHORT_FOR_PASSWORD = _words("pass pwd pw psw psk")
_ACCOUNTS = _words("""
    admin auth basic database db email ftp keystore ldap login mail mongo mq mysql pg postgres proxy
    rabbitmq redis root sftp smtp sql ssh sudo user vpn wifi wpa default become
""")
_SECRET_KEYS = _words("""
    account admin aes app application auth client consumer crypto decryption deploy
    encrypt functions hmac jwt licence license master priv role security
    server service session shared sign signing subscription unseal webhook write
""")
_SECRET_TOKENS = _words("access api auth bearer bot oauth refresh secret security session")
# Before the telling word: public_key, next_page_token, has_password.
_HARMLESS_BEFORE = _words("""
    bos cache cancel cancellation cls column composite continuation dedup dedupe eos existing
    foreign gpg group has hash host idempotency index is lookup map mask next object pad page
    pagination partition project pub public publishable query range routing row s3 sep shard site
    sort special stop sync translation unique unk use hashed
""")
# After it: token_count, password_file, secret_name.
_HARMLESS_AFTER = _words("""
    algorithm arn at attempts changed column count date days digest dir enabled encoding endpoint
    env error expiration expires expiry field file filename fingerprint format hash hint id ids
    index input label len length limit location manager max message method min mode name names pair
    path pattern placeholder policy prefix prompt provider rate ref regex required reset rules
    scheme sha size source status stdin strength time timeout ttl type uri url usage user username
    var version address age cost encoder encryption hasher iterations policies rounds seconds
""")
_NEUTRAL_AFTER = _words("""
    again b base code confirm confirmation data dev hex live local new old plain prod production raw
    stage staging str string test text val value
""")


@lru_cache(maxsize=2048)
def meaning_of(name: str) -> Meaning | None:
    """None when the name promises no secret."""
    if name[-2:] in _CHINESE or name[-3:] in _CHINESE:
        return _CHINESE.get(name[-2:]) or _CHINESE[name[-3:]]
    words = [word.lower() for word in compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]
    qualified = False
    while words:
        word = words.pop()
        before = words[-1] if words else ""
        if meaning := _meaning_of_word(word, before, shouted=name.isupper()):
            if before in _HARMLESS_BEFORE and (
                meaning.kind != "password" or before in ("has", "is")
            ):
                return None
            if len(word) <= 3 and word != "key" and is_random(name.rpartition("_")[2], 18):
                return None  # an id that happens to end in "pw"
            return _qualified(meaning, shouted=name.isupper()) if qualified else meaning
        if word in _HARMLESS_AFTER and (word, before) != ("id", "secret"):
            return None
        qualified = qualified or word not in _NEUTRAL_AFTER
    return None


def _qualified(meaning: Meaning, *, shouted: bool) -> Meaning:
    """A further word may name the owner (TOKEN_GITHUB) or a setting, so the value needs more."""
    if shouted and meaning == ("password", Evidence.ANY_LITERAL):
        return meaning._replace(evidence=Evidence.NOT_WORDS)
    is_telling = meaning.evidence is Evidence.ANY_LITERAL or (
        shouted and meaning.evidence is Evidence.NOT_WORDS
    )
    return meaning._replace(evidence=Evidence.RANDOM if is_telling else Evidence.RANDOM_NOT_HASH)


def _meaning_of_word(word: str, before: str, *, shouted: bool) -> Meaning | None:
    if compiled(_PASSWORD).fullmatch(word):
        return Meaning("password", Evidence.ANY_LITERAL)
    if word in _SHORT_FOR_PASSWORD:
        certain = before in _ACCOUNTS or word in ("pwd", "psk")
        return Meaning("password", Evidence.ANY_LITERAL if certain else Evidence.NOT_WORDS)
    if word in ("pin", "otp", "cvv", "cvc"):
        return Meaning("password", Evidence.DIGITS)
    if word.endswith(("secret", "secrets")):
        return Meaning("secret", Evidence.NOT_WORDS if word == "secrets" else Evidence.ANY_LITERAL)
    if word.endswith(("key", "keys")):
        glued = word.rpartition("key")[0]
        if (glued or before).endswith(("api", "access", "secret", "private", "encryption")):
            return Meaning("secret", Evidence.ANY_LITERAL)
        if (glued or before) in _SECRET_KEYS:
            return Meaning("secret", Evidence.NOT_WORDS)
        evidence = Evidence.RANDOM if before or shouted else Evidence.RANDOM_NOT_HASH
        return None if glued else Meaning("secret", evidence)
    if word.endswith("token"):
        certain = (word.removesuffix("token") or before) in _SECRET_TOKENS
        return Meaning("token", Evidence.ANY_LITERAL if certain else Evidence.NOT_WORDS)
    if word in ("authorization", "authorisation", "authentication"):
        return Meaning("token", Evidence.NOT_WORDS)
    if word in ("auth", "authn", "oauth", "bearer", "credential", "credentials", "creds"):
        return Meaning("token", Evidence.JUMBLED)
    if word in ("jwt", "pat", "ak", "sk"):
        return Meaning("token", Evidence.RANDOM)
    return None
