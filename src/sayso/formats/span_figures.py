"""What a reader wants to know of a span at a glance, under either convention's names."""

from typing import NamedTuple

from sayso.log.spans import Span

_INPUT = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_OUTPUT = (
    *("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
    "llm.token_count.completion",
)
_LARGEST_COUNT = 10**12
_UNITS = (("d", 86_400e9), ("h", 3_600e9), ("min", 60e9), ("s", 1e9), ("ms", 1e6))


class Tokens(NamedTuple):
    """False if the span states neither count."""

    input: int | None = None
    output: int | None = None

    def __bool__(self) -> bool:
        return self != (None, None)

    def __str__(self) -> str:
        counts = zip(self, ("in", "out"), strict=True)
        return ", ".join(f"{count:,} {way}" for count, way in counts if count is not None)


def tokens_of(span: Span) -> Tokens:
    def first_count(names: tuple[str, ...]) -> int | None:
        given = map(span.attributes.get, names)
        return next((n for n in given if type(n) is int and 0 <= n <= _LARGEST_COUNT), None)

    return Tokens(first_count(_INPUT), first_count(_OUTPUT))


def error_of(span: Span) -> str | None:
    """The kind of error that it ended in, which leaves even where the error's text stays home."""
    thrown = (event.attributes.get("exception.type") for event in span.events)
    kinds = (span.attributes.get("error.type"), *thrown) if span.status == "error" else ()
    return next((kind for kind in kinds if kind and isinstance(kind, str)), None)


def duration_in_words(nanos: int) -> str:
    """Such as `0.4 ms`, `812 ms` or `1.25 s`."""
    unit, size = next((pair for pair in _UNITS if abs(nanos) >= pair[1]), _UNITS[-1])
    amount = nanos / size
    decimals = 0 if abs(amount) >= 100 else 1 if abs(amount) >= 10 else 2
    return f"{round(amount, decimals):,g} {unit}"


def duration_of(span: Span) -> str:
    return duration_in_words(span.end_nanos - span.start_nanos)
