"""What the model makes of each word, worked out once in a process."""

import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from sayso import runtime
from sayso.redaction.people.words import Window

_MAX_WINDOWS = 50_000
# Enough to keep the processor busy, and few enough that another thread soon has its turn.
_BATCH_WORDS = 256


class Score(NamedTuple):
    """The chances, in percent, that a word belongs to a person's name, a place's, or any name."""

    person: int
    place: int
    name: int


Tag = Callable[[Sequence[Window]], list[list[Score]]]


class Scorer:
    """Loads the model when it is first needed. Safe to share between threads, and to fork.

    It remembers numbers under a keyed hash of their words, so no text outlives its session here.
    """

    def __init__(self, load: Callable[[], Tag], max_windows: int = _MAX_WINDOWS) -> None:
        self._load = load
        self._tag: Tag | None = None
        self._max_windows = max_windows
        self._secret = os.urandom(32)
        self._known: OrderedDict[bytes, bytes] = OrderedDict()
        self._remembering = threading.Lock()
        self._running = threading.Lock()
        runtime.guard_from_forks(self)

    def __call__(self, windows: Iterable[Window]) -> dict[Window, list[Score]]:
        scores: dict[Window, list[Score]] = {}
        for batch in _batches(self._unknown(dict.fromkeys(windows), scores)):
            with self._running:
                # Another thread may have read them while this one waited.
                if unread := self._unknown(batch, scores):
                    self._tag = self._tag or self._load()
                    for window, its_scores in zip(unread, self._tag(unread), strict=True):
                        scores[window] = its_scores
                        self._remember(window, its_scores)
        return scores

    def close_before_fork(self) -> None:
        """A fork in the middle of a matrix product can hang OpenBLAS's threads."""
        self._running.acquire()
        self._remembering.acquire()

    def resume_in_parent(self) -> None:
        self._remembering.release()
        self._running.release()

    def resume_in_child(self) -> None:
        self._running, self._remembering = threading.Lock(), threading.Lock()

    def _unknown(self, windows: Iterable[Window], into: dict[Window, list[Score]]) -> list[Window]:
        """The windows that are not remembered. The scores of the others go `into` the dict."""
        unknown = []
        for window in windows:
            key = self._key(window)
            with self._remembering:
                if packed := self._known.get(key):
                    self._known.move_to_end(key)
            if packed:
                into[window] = list(map(Score, packed[::3], packed[1::3], packed[2::3]))
            else:
                unknown.append(window)
        return unknown

    def _remember(self, window: Window, scores: list[Score]) -> None:
        with self._remembering:
            self._known[self._key(window)] = bytes(chain.from_iterable(scores))
            if len(self._known) > self._max_windows:
                self._known.popitem(last=False)

    def _key(self, window: Window) -> bytes:
        return hashlib.blake2b(" ".join(window).encode(), key=self._secret, digest_size=16).digest()


def _batches(windows: list[Window]) -> Iterator[list[Window]]:
    batch: list[Window] = []
    words = 0
    for window in windows:
        batch.append(window)
        words += len(window) + 2
        if words >= _BATCH_WORDS:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch
