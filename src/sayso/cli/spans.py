"""Spans in a terminal: one in full for a preview, or a trace as a waterfall."""

from typing import TYPE_CHECKING, Any

from rich.cells import cell_len, set_cell_size

from sayso.cli.terminal import count, one_line, say
from sayso.cli.transcript import as_text, print_indented, print_message
from sayso.formats.span_figures import duration_in_words, duration_of, error_of, tokens_of
from sayso.log.spans import Span, read_span

if TYPE_CHECKING:
    from sayso.inbox.reading.spans import Spans
    from sayso.inbox.reading.waterfall import Step

_MAX_STEPS = 200
_DEEPEST = 8
_NAME_CELLS = 40
_BAR_CELLS = 20


def plain_span(data: Any) -> Span | None:
    """The span, if `print_span` would show all of this data. A rule can give it any shape."""
    span = read_span(data)
    return span if span and span.to_data() == data else None


def print_span(span: Span, notes: list[str]) -> None:
    state = [] if span.status == "unset" else [span.status]
    print_message("span", ", ".join([*notes, duration_of(span), *state]), [])
    print_indented(span.name)
    if span.status_message:
        print_indented(f"status: {span.status_message}", "dim")
    _print_attributes(span.attributes)
    for event in span.events:
        print_indented(f"event: {event.name}", "dim")
        _print_attributes(event.attributes, "  ")
    if span.kept_home:
        print_indented(f"only the names of these go: {', '.join(span.kept_home)}", "dim")
    about = (
        f"{span.kind} span {span.span_id} of trace {span.trace_id}",
        span.parent_span_id and f"below {span.parent_span_id}",
        span.scope and f"from {span.scope}",
        span.inputs and f"read seq {', '.join(f'{a}-{b}' for a, b in span.inputs)}",
        span.outputs and f"wrote {', '.join(span.outputs)}",
    )
    print_indented(", ".join(words for words in about if words), "dim")


def print_waterfall(spans: "Spans") -> None:
    from sayso.inbox.reading.waterfall import waterfall_of

    waterfall = waterfall_of(spans)
    tokens, errors = waterfall.tokens, waterfall.errors
    totals = (
        count(len(spans) + spans.more, "span"),
        duration_in_words(waterfall.nanos),
        f"tokens {tokens}" if tokens else "",
        count(errors, "error") if errors else "",
    )
    say(f"trace  {'; '.join(filter(None, totals))}", "bold")
    steps = waterfall.steps[:_MAX_STEPS]
    names = ["  " * min(step.depth, _DEEPEST) + one_line(step.span.name, 100) for step in steps]
    width = min(max(map(cell_len, names)), _NAME_CELLS)
    for step, name in zip(steps, names, strict=True):
        fitted = set_cell_size(name, width - 1) + "…" if cell_len(name) > width else name
        line = f"{set_cell_size(fitted, width)}  {_bar(step)} {duration_of(step.span):>8}"
        print_indented(f"{line}  {_remarks(step)}".rstrip(), "red" * (step.span.status == "error"))
    if rest := len(spans) + spans.more - len(steps):
        print_indented(f"and {count(rest, 'more span')}", "dim")


def _print_attributes(attributes: Any, indent: str = "") -> None:
    for name, value in attributes.items():
        print_indented(f"{indent}{name}: {as_text(value)}", "dim")


def _bar(step: "Step") -> str:
    if step.start is None:
        return "?" * _BAR_CELLS
    first = min(int(step.start * _BAR_CELLS), _BAR_CELLS - 1)
    cells = max(round((step.start + step.length) * _BAR_CELLS) - first, 1)
    return ("·" * first + "█" * cells).ljust(_BAR_CELLS, "·")


def _remarks(step: "Step") -> str:
    span = step.span
    failure = ("error", error_of(span), span.status_message)
    remarks = (
        str(tokens_of(span)),
        span.status == "error" and one_line(": ".join(filter(None, failure)), 200),
        span.kept_home and "part kept home",
        step.lacks_parent and "parent not here",
    )
    return "; ".join(remark for remark in remarks if remark)
