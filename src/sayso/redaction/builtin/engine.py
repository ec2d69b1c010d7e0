"""RE2, which matches in linear time. It is imported and its patterns compiled on first use."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from sayso import runtime
from sayso.redaction.builtin.exiting import unless_exiting


class Chooser:
    """Says in one pass which of many patterns occur in a text."""

    def __init__(self, patterns: Callable[[], Sequence[str]]) -> None:
        self.patterns = patterns

    def matching(self, data: bytes) -> list[int]:
        """The indexes of the patterns that occur, in order."""
        return unless_exiting(self._matching, data)

    def _matching(self, data: bytes) -> list[int]:
        patterns, always = _compiled_set(self)
        matched = patterns.Match(data)
        if matched is None:
            # RE2 reports running out of memory as "no match". Then any of them may occur.
            return list(range(always))
        return sorted(matched)[:-1] if len(matched) > 1 else []


def longest_matches(pattern: str, data: bytes) -> Iterator[Any]:
    """The matches of a pattern in ASCII bytes, each as long as it can be."""
    matches = unless_exiting(_matcher, pattern).finditer(data)
    while match := unless_exiting(lambda rest: next(rest, None), matches):
        yield match


@cache
def _matcher(pattern: str) -> Any:
    import re2

    options = _options()
    options.longest_match = True
    options.encoding = re2.Options.Encoding.LATIN1
    return re2.compile(pattern.encode(), options)


@cache
def _compiled_set(chooser: Chooser) -> tuple[Any, int]:
    """The compiled patterns, and the index of a last one that matches any text."""
    import re2

    patterns = re2.Set.SearchSet(_options())
    for pattern in chooser.patterns():
        patterns.Add(pattern)
    always = patterns.Add("$")
    patterns.Compile()
    return patterns, always


def _options() -> Any:
    import re2

    options = re2.Options()
    # A ceiling, which only megabytes of keys come near. At it, RE2 starts its tables afresh.
    options.max_mem = 128 << 20
    options.log_errors = False
    return options


def _forget_compiled() -> None:
    """RE2 takes locks while it matches, and a fork may have caught another thread holding one."""
    if _compiled_set.cache_info().currsize:
        import re2

        re2.purge()
        _matcher.cache_clear()
        _compiled_set.cache_clear()


runtime.after_fork(_forget_compiled)
