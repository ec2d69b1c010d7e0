"""Each vendor's token counts, under one set of names and with one meaning.

`input_tokens` includes the cached ones, and `output_tokens` includes the reasoning.
"""

from dataclasses import replace
from typing import Any

from sayso.formats.turn import Turn
from sayso.log.details import Details

_INPUT, _OUTPUT = "input_tokens", "output_tokens"
_READ, _WRITTEN, _REASONING = "cache_read_tokens", "cache_write_tokens", "reasoning_tokens"
_LARGEST_COUNT = 2**53


def _meanings(**spellings: str) -> dict[str, str]:
    return {name: meaning for meaning, names in spellings.items() for name in names.split()}


_COUNTS = _meanings(
    input_tokens="input_tokens prompt_tokens inputTokens promptTokens promptTokenCount "
    "prompt_token_count prompt_eval_count input",
    output_tokens="output_tokens completion_tokens outputTokens completionTokens "
    "candidatesTokenCount candidates_token_count eval_count output",
    cache_read_tokens="cache_read_tokens cached_input_tokens cachedInputTokens cached "
    "cachedContentTokenCount cached_content_token_count prompt_cache_hit_tokens",
    cache_write_tokens="cache_write_tokens cache_write_input_tokens",
    reasoning_tokens="reasoning_tokens reasoningTokens reasoning_output_tokens "
    "output_reasoning_tokens",
    total="total_tokens totalTokens totalTokenCount total_token_count total",
    # Anthropic, Bedrock and DeepSeek Harness leave these out of their input.
    read_apart="cache_read_input_tokens cacheReadInputTokens cacheReadTokens",
    written_apart="cache_creation_input_tokens cacheWriteInputTokens cacheWriteTokens",
    # Gemini leaves these out of its input and its output.
    tools_apart="toolUsePromptTokenCount tool_use_prompt_token_count tool",
    thoughts_apart="thoughtsTokenCount thoughts_token_count thoughts",
)
_BREAKDOWNS = {
    *("prompt_tokens_details", "input_tokens_details", "input_token_details"),
    *("completion_tokens_details", "output_tokens_details", "output_token_details"),
    *("inputTokenDetails", "outputTokenDetails", "details"),
}
_IN_A_BREAKDOWN = _meanings(
    cache_read_tokens="cached_tokens cache_read cacheReadTokens",
    cache_write_tokens="cache_write_tokens cache_creation cacheWriteTokens",
    reasoning_tokens="reasoning_tokens reasoning reasoningTokens thinking_tokens thoughts_tokens",
)


def usage_in(holder: dict[str, Any]) -> Any:
    """The vendor's usage in a message or a response. Ollama's counts have no field of their own."""
    usage = holder.get("usage") or holder.get("usageMetadata") or holder.get("usage_metadata")
    return usage or (holder if "eval_count" in holder else None)


def with_usage(turns: list[Turn], usage: Any) -> list[Turn]:
    """One request's usage goes to its last answer alone, so that nothing counts twice."""
    if counts := read_usage(usage):
        for at in reversed(range(len(turns))):
            if turns[at].role == "assistant" and turns[at].parts:
                answer = replace(turns[at], details=Details(usage=counts))
                return [*turns[:at], answer, *turns[at + 1 :]]
    return turns


def read_usage(usage: Any) -> dict[str, int]:
    """Never fails. What is no count is left out, as is zero, which SDKs put for "unknown"."""
    if not isinstance(usage, dict):
        return {}
    counts = _counts(usage, _COUNTS)
    for name in _BREAKDOWNS.intersection(usage):
        if isinstance(usage[name], dict):
            counts = _counts(usage[name], _IN_A_BREAKDOWN) | counts

    read, written = counts.pop("read_apart", 0), counts.pop("written_apart", 0)
    tools, thoughts = counts.pop("tools_apart", 0), counts.pop("thoughts_apart", 0)
    total = counts.pop("total", 0)
    counts = {_READ: read, _WRITTEN: written, _REASONING: thoughts} | counts
    if _INPUT in counts:
        # A proxy such as LiteLLM repeats Anthropic's fields beside a count that includes them.
        counts[_INPUT] += tools if "prompt_tokens" in usage else tools + read + written
    # Where there is a total it decides: xAI counts reasoning apart, and Qwen Code does not.
    all_apart = counts.get(_INPUT, 0) + counts.get(_OUTPUT, 0) + counts[_REASONING]
    if total == all_apart if total else thoughts:
        counts[_OUTPUT] = counts.get(_OUTPUT, 0) + counts[_REASONING]
    names = (_INPUT, _OUTPUT, _READ, _WRITTEN, _REASONING)
    return {name: counts[name] for name in names if counts.get(name)}


def _counts(fields: dict[Any, Any], meanings: dict[str, str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for name, value in fields.items():
        if (meaning := meanings.get(name)) is None:
            continue
        is_number = type(value) in (int, float)
        if isinstance(value, str) and value.isdecimal() and len(value) < 16:
            counts[meaning] = int(value)
        elif is_number and 0 <= value <= _LARGEST_COUNT:
            counts[meaning] = int(value) or counts.get(meaning, 0)
    return counts
