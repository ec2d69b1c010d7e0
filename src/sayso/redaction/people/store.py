"""The model's files: which they are, where they are kept, and the one way to download them."""

import hashlib
import tempfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sayso.errors import InvalidSettings


class File(NamedTuple):
    name: str
    size: int
    sha256: str


HUB = "https://huggingface.co"
REPOSITORY = "dslim/bert-base-NER-uncased"
REVISION = "301540b48433e31000058882c971ddd7bc726547"
WEIGHTS = File(
    "model.safetensors",
    437_980_176,
    "cb4581a5ae49cdb280c0cc111dd4f5ecb282526a3fe20fa2572827fc223a6e93",
)
VOCABULARY = File(
    "vocab.txt", 231_508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"
)
FILES = (VOCABULARY, WEIGHTS)


def lacking(folder: Path) -> list[File]:
    """The files that are absent or not as pinned. Damaged weights would miss names in silence."""
    return [file for file in FILES if not _is_whole(folder / file.name, file)]


def download(file: File, folder: Path, hub: str, advance: Callable[[int], object]) -> None:
    """Put the file in the folder, whole or not at all. Only `sayso people fetch` calls this.

    The request carries no token and no telemetry. Raises InvalidSettings if it fails.
    """
    import httpx

    url = f"{hub.rstrip('/')}/{REPOSITORY}/resolve/{REVISION}/{file.name}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix="partial-") as scratch:
            partial = Path(scratch, file.name)
            with (
                httpx.stream("GET", url, follow_redirects=True, timeout=300) as response,
                partial.open("wb") as output,
            ):
                if not response.is_success:
                    raise _failure(file, f"the server answered {response.status_code}")
                for chunk in response.iter_bytes():
                    advance(output.write(chunk))
                    if output.tell() > file.size:
                        break
            if not _is_whole(partial, file):
                raise _failure(file, "what came does not have the pinned checksum")
            partial.replace(folder / file.name)
    except (httpx.HTTPError, httpx.InvalidURL, ImportError, ValueError) as error:
        # Their messages may quote the address of a mirror or a proxy, with its password.
        raise _failure(file, f"the request failed with {type(error).__name__}") from None
    except OSError as error:
        raise _failure(file, f"{folder} cannot be written: {error.strerror}") from None


def _failure(file: File, reason: str) -> InvalidSettings:
    return InvalidSettings(f"Cannot fetch {file.name}: {reason}.")


def _is_whole(path: Path, file: File) -> bool:
    try:
        status = path.stat()
        return status.st_size == file.size and file.sha256 == _sha256(
            path, status.st_ino, status.st_ctime_ns
        )
    except OSError:
        return False


@lru_cache(maxsize=16)
def _sha256(path: Path, *_version: int) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
