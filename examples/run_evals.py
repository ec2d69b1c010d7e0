"""Run `sayso inbox export --format eval` as regression tests, with Pydantic Evals.

    pip install pydantic-evals openai
    OPENAI_BASE_URL=… OPENAI_API_KEY=… OPENAI_MODEL=… python run_evals.py cases.jsonl

Exits with 1 if the model repeats a bad answer, or misses an expected one. Both checks compare
text. For answers that can be put in many ways, use an `LLMJudge` with the case's note.
"""

import json
import os
import sys
from dataclasses import dataclass

from openai import AsyncOpenAI
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator, EvaluatorContext


def gist(text, calls):
    """Calls get new ids each time."""
    return (text or "").strip(), [call.get(call["type"]) for call in calls or ()]


@dataclass
class IsFixed(Evaluator):
    def evaluate(self, ctx: EvaluatorContext) -> dict[str, bool]:
        text, calls = gist(ctx.output.get("content"), ctx.output.get("tool_calls"))
        bad = gist(ctx.metadata["badAnswer"], ctx.metadata["badToolCalls"])
        checks = {"differs": (text, calls) != bad}
        if ctx.expected_output is not None:
            checks["expected"] = ctx.expected_output.casefold() in text.casefold()
        return checks


def read_cases(path):
    with open(path, encoding="utf-8") as file:
        for row in map(json.loads, file):
            request = {"messages": row["prompt"]} | (
                {"tools": row["tools"]} if row["tools"] else {}
            )
            yield Case(
                name=row["id"], inputs=request, expected_output=row["expected"], metadata=row
            )


client = AsyncOpenAI()


async def answer(request):
    reply = await client.chat.completions.create(model=os.environ["OPENAI_MODEL"], **request)
    return reply.choices[0].message.model_dump(exclude_none=True)


dataset = Dataset(name="sayso", cases=list(read_cases(sys.argv[1])), evaluators=[IsFixed()])
report = dataset.evaluate_sync(answer, max_concurrency=4, progress=False)
failed = [case.name for case in report.failures] + [
    case.name
    for case in report.cases
    if case.evaluator_failures or not all(check.value for check in case.assertions.values())
]
report.print(width=100)
print(*(f"FAILED {name}" for name in failed), sep="\n")
sys.exit(1 if failed else 0)
