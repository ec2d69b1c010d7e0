"""Finding files that were written into text: `data:` URIs, and base64 in either alphabet."""

import html
import re
import string
from binascii import a2b_base64
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from sayso.redaction.reading import Reading

UNKNOWN_TYPE = "application/octet-stream"

_SHORTEST = 40  # the smallest images, and longer than most ids
_SHORTEST_OF_UNKNOWN_TYPE = 256  # longer than any hash, and than most keys and signatures
_USUAL_WIDTHS = range(60, 129)
_SAMPLE = 4096

_SIGNATURES = {
    r"\x89PNG": "image/png",
    r"\xff\xd8\xff": "image/jpeg",
    r"GIF8[79]a": "image/gif",
    r"RIFF....WEBP": "image/webp",
    r"II\*\0|MM\0\*": "image/tiff",
    r"BM....\0\0\0\0": "image/bmp",
    r"....ftyp(?:hei|mif)": "image/heic",
    r"....ftypavif": "image/avif",
    r"<svg": "image/svg+xml",
    r"RIFF....WAVE": "audio/wav",
    r"ID3[\x02-\x04]": "audio/mpeg",
    r"OggS": "audio/ogg",
    r"fLaC": "audio/flac",
    r"....ftyp": "video/mp4",
    r"\x1a\x45\xdf\xa3": "video/webm",
    r"%PDF-": "application/pdf",
    r"PK\x03\x04": "application/zip",
    r"\x1f\x8b\x08": "application/gzip",
}
_ANY_SIGNATURE = "(?s)" + "|".join(f"({signature})" for signature in _SIGNATURES)

_DIGIT = "[A-Za-z0-9+/_-]"
_ESCAPE = (
    r"\\(?<!\\\\)\\*+(?:u00(?P<json>[0-7][0-9a-fA-F])|(?P<letter>[nrt/\"']))"
    r"|%(?:25)*(?P<url>[0-9a-fA-F]{2})|&#(?:\d{2}|x[0-9a-fA-F]{1,2});"
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_MEDIA_TYPE = (
    r"(?:application|audio|font|image|text|video|[a-z-]{1,20}+(?=/[\w.+-]{1,80}+;base64,))"
    r"/[\w.+-]{1,80}+"
)
_DATA_URI = (
    rf"(?<![A-Za-z0-9])(?i:data:(?P<type>{_MEDIA_TYPE})?"
    r"(?:; ?(?!base64,)[^;,\s\"']{1,200}+){0,8}+(?P<base64>; ?base64)?),"
)
_OPENING = rf"{_DATA_URI}|(?<!{_DIGIT})(?={_DIGIT}{{16}})"
_ENCODED_LINE_END = "\x1e"
_PADDING = rf"(?P<padding>(?:(?:\r?\n(?!===)|{_ENCODED_LINE_END}++)?=){{0,2}}+)"
# A line may end in a string's quote, and the next be indented, quoted or numbered.
_NEXT_LINE = (
    r"""(?:["']? ?[,+\\]? {0,8}\r?\n[ \t>#]{0,80}+(?:\d{1,6}[\t→:|] *+|\+ )?(?:b?["'])?| """
    rf"|<br ?/?>\n?|{_ENCODED_LINE_END}++)(?!-----)(?P<line>{_DIGIT}++){_PADDING}"
)
# What is left where a form turned each "+" into a space, or a tool cut out the middle.
_NEXT_PIECE = (
    rf"(?:(?P<short>(?: ++{_DIGIT}{{1,31}}+){{0,16}}?) ++"
    r"|\s?(?:\.\.\.|…)(?:.{0,48}?(?:\.\.\.|…))?\s?)"
    rf"(?P<piece>{_DIGIT}{{32,}}+){_PADDING}"
)
_LAST_PIECES = rf"(?: ++{_DIGIT}{{1,31}}+){{1,16}}+=++"
_WORD_OR_NUMBER = r"[A-Z]?[a-z]++(?:[_-][a-z]++)*+|[A-Z]{1,3}|[0-9a-f-]++|[+/_-]++"
_PUBLIC_KEY = r"AAAA[B-H][23]..[ac]|(?<=PUBLIC KEY-----\s)|(?<=PUBLIC KEY-----\r\n)"
_SEQUENCE = r"(?i)[0-9a-fx/_+-]++|[acgtun-]++"  # hashes, and DNA

# Escapes count as part of a run, so that it shows under any layers of them.
_IN_A_RUN = (string.ascii_letters + string.digits + "+/_-%\\&#;\r\n").encode()
# Four capitals after a run's first small letter or digit, which paths, hashes and rules under
# headings lack. It stands in for `has_long_run` in RE2, whose states would be multiplied by a
# count of every character, or by one that could begin anywhere in the run.
TRIGGER = r"(?:^|[^A-Za-z0-9+/_%\\&#;-])[A-Z_%\\&#;-]*[a-z0-9+/](?:[a-z0-9+/_%\\&#;-]*[A-Z]){4}"
_RUNS = bytes(ord("a" if byte in _IN_A_RUN else " ") for byte in range(256))
_LONG_RUN = b"a" * _SHORTEST
_URL_SAFE = str.maketrans("-_", "+/")


class File(NamedTuple):
    start: int
    end: int
    media_type: str
    size: int


def has_long_run(text: str) -> bool:
    """False only if the text, or the JSON that it spells, holds no bare base64 file."""
    data = text.encode("utf-8", "replace")
    runs, end = data.translate(_RUNS), 0
    while (start := runs.find(_LONG_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        end = end if end > 0 else len(runs)
        if _compiled(TRIGGER).search(data[start:end].decode()):
            return True
    return False


def find_files(text: str) -> Iterator[File]:
    reading = Reading(text, _compiled(_ESCAPE), _unescaped)
    for file in _find(reading.text):
        start, end = reading.span_in_original(file.start, file.end)
        yield file._replace(start=start, end=end)


def whole_file(text: str) -> File | None:
    """For text that is known to be base64, however short: None unless that is all it is."""
    digits, end = _read_base64(text, 0)
    if len(digits) < (2 if "=" in text else 8) or text[end:].strip() or _is_words(digits):
        return None
    return File(0, end, _media_type(digits) or UNKNOWN_TYPE, len(digits) * 3 // 4)


def are_lines_of_a_file(items: Sequence[object]) -> bool:
    """Whether a list holds the base64 of a file of a known type, a line in each item."""
    first, second = (*items[:2], None, None)[:2]
    if not (isinstance(first, str) and isinstance(second, str) and len(first) in _USUAL_WIDTHS):
        return False
    digits, _ = _read_base64(f"{first.rstrip()}\n{second}", 0)
    return len(digits) > len(first) and bool(_media_type(digits))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _unescaped(escape: re.Match[str]) -> str:
    if letter := escape["letter"]:
        return _CONTROLS.get(letter, letter)
    if code := escape["url"]:
        # Any other byte must not end a `data:` URI, as the character itself would.
        character = chr(int(code, 16))
        if character in "\r\n":
            return _ENCODED_LINE_END
        return character if character in "+/=_-:;," else "%"
    return chr(int(escape["json"], 16)) if escape["json"] else html.unescape(escape[0])


def _find(text: str) -> Iterator[File]:
    position = 0
    while opening := _compiled(_OPENING).search(text, position):
        start, position = opening.span()
        media_type = (opening["type"] or "").lower()
        if opening["base64"]:
            wrapped = _compiled(r"\r?\n[ \t]*+| (?=\S{40})|").match(text, position)
            digits, end = _read_base64(text, wrapped.end() if wrapped else position)
            if len(digits) > 1 and not _is_words(digits):
                media_type = media_type or _media_type(digits) or UNKNOWN_TYPE
                file = _file(text, start, end, media_type, len(digits))
                position = file.end
                yield file
        elif media_type:
            if (end := _end_of_plain_uri(text, start, position)) > position + 3:
                yield File(start, end, media_type, end - position)
            position = end
        elif start == position:
            digits, position = _read_base64(text, start)
            if bare_type := _type_if_file(text, start, digits):
                file = _file(text, start, position, bare_type, len(digits))
                position = file.end
                yield file


def _file(text: str, start: int, end: int, media_type: str, digits: int) -> File:
    """The file, with any pieces of it that follow. No placeholder may stand for only a part."""
    is_broken = False
    while text[end - 1] != "=" and (piece := _compiled(_NEXT_PIECE).match(text, end)):
        short = (piece["short"] or "").split()
        words = [word for word in short if len(word) > 1 and word.isalpha() and word[1:].islower()]
        is_another = _type_by_signature(_decoded(piece["piece"][:16]))
        if (
            is_another
            or len(words) > max(len(short) // 2, 1)
            or not _compiled("[A-Z]").search(piece["piece"])
        ):
            break
        digits += piece.end("piece") - (piece.start("piece") if piece["short"] is None else end)
        end, is_broken = piece.end(), True
    if is_broken and text[end - 1] != "=" and (last := _compiled(_LAST_PIECES).match(text, end)):
        digits, end = digits + len(last[0].rstrip("=")), last.end()
    return File(start, end, media_type, digits * 3 // 4)


def _end_of_plain_uri(text: str, start: int, payload: int) -> int:
    """Within quotes or brackets, or as a whole value, it may hold spaces."""
    closing = {"": "\n", '"': '"', "'": "'", "(": ")", "`": "`"}.get(text[start - 1 : start])
    rest = rf"[^{closing}\n]*+" if closing else r"[^\s\"`]*+"
    match = _compiled(rf"(?!\$?\{{[\w}}]){rest}").match(text, payload)
    return match.end() if match else payload


def _read_base64(text: str, start: int) -> tuple[str, int]:
    """The digits that begin here, over as many lines as they were wrapped to, and their end."""
    first = _compiled(rf"({_DIGIT}*+){_PADDING}").match(text, start)
    assert first
    lines, end, is_over = [first[1]], first.end(), bool(first[2])
    while not is_over and (following := _compiled(_NEXT_LINE).match(text, end)):
        line, width = following["line"], len(lines[-1])
        is_word = not following["padding"] and _compiled(_WORD_OR_NUMBER).fullmatch(line)
        if len(line) > width:
            # The first line is shorter than the rest where other text stands before it.
            goes_on = len(lines) == 1 and len(line) in _USUAL_WIDTHS and not is_word
            goes_on = goes_on and not _compiled(_WORD_OR_NUMBER).fullmatch(lines[0])
        elif len(line) < width:
            is_wrapped = len(lines) > 1 or width in _USUAL_WIDTHS
            goes_on = is_wrapped and not is_word
        else:
            goes_on = True
        if not goes_on or (len(lines) == 1 and _type_by_signature(_decoded(line[:16]))):
            break
        lines.append(line)
        end, is_over = following.end(), len(line) < width or bool(following["padding"])
    return "".join(lines), end


def _type_if_file(text: str, start: int, digits: str) -> str | None:
    """Base64 with nothing to announce it must show by its content that it is a file."""
    if len(digits) < _SHORTEST:
        is_piece = _compiled(_NEXT_PIECE).match(text, start + len(digits))
        return _type_by_signature(_decoded(digits)) if is_piece else None
    if _compiled(_PUBLIC_KEY).match(text, start):
        return None
    if media_type := _media_type(digits):
        return media_type
    if len(digits) < _SHORTEST_OF_UNKNOWN_TYPE:
        return None
    first_line = _compiled(f"{_DIGIT}*+").match(text, start, start + _USUAL_WIDTHS.start)
    width = len(first_line[0]) if first_line else 1
    is_list_of_ids = width not in _USUAL_WIDTHS and len(digits) % width == 0
    return UNKNOWN_TYPE if _is_jumbled(digits) and not is_list_of_ids else None


def _media_type(digits: str) -> str | None:
    head = _decoded(digits[:_SAMPLE])
    if media_type := _type_by_signature(head):
        return media_type
    # Ids and cursors can be encoded text too, but of a single word.
    words = head.decode(errors="replace").removeprefix("\ufeff").rstrip("\ufffd").split()
    is_text = len(words) > 1 and "\ufffd" not in (joined := "".join(words)) and joined.isprintable()
    return "text/plain" if is_text and len(joined) > len(head) // 4 else None


def _decoded(digits: str) -> bytes:
    return a2b_base64(digits[: len(digits) // 4 * 4].translate(_URL_SAFE))


def _type_by_signature(head: bytes) -> str | None:
    signature = _compiled(_ANY_SIGNATURE).match(head.decode("latin-1"))
    return list(_SIGNATURES.values())[(signature.lastindex or 0) - 1] if signature else None


def _is_jumbled(digits: str) -> bool:
    """Whether capitals and small letters mix as they do in base64, and not as in names."""
    sample = digits.replace("AAAA", "")[:_SAMPLE]
    if _compiled(_SEQUENCE).fullmatch(sample):
        return False

    def share(pattern: str) -> float:
        return sum(map(len, _compiled(pattern).findall(sample))) / max(len(sample), 1)

    return share("[A-Z]+") > 0.15 and share("[a-z]+") > 0.03 and share("[a-z]{4,}") < 0.25


def _is_words(digits: str) -> bool:
    """As where documentation says what belongs here: YOUR_IMAGE, base64_data."""
    words = r"[A-Z]++(?:64)?(?:_[A-Z]++(?:64)?)++|[a-z]++(?:64)?(?:[_-]?[A-Z]?[a-z]{3,}+(?:64)?)*+"
    return len(digits) < _SHORTEST and bool(_compiled(words).fullmatch(digits))
