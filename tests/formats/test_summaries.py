from dataclasses import replace

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from pydantic_ai import messages as ai

from sayso.formats import dsh, split_summaries, to_openai
from sayso.formats.turn import Turn
from sayso.integrations.langchain import from_langchain
from sayso.integrations.pydantic_ai import from_pydantic_ai
from sayso.session.history import read_history

BLOCK = {"type": "compaction", "content": "So far"}
TEXT = {"type": "text", "text": "A"}
SUMMARY = Turn("system", [BLOCK], summary=True)
ANSWER = Turn("assistant", [{"type": "text", "content": "A"}])
MARK = {"lc_source": "summarization"}


@pytest.mark.parametrize(
    "history",
    [
        [{"role": "assistant", "content": [BLOCK | {"encrypted_content": "x"}, TEXT]}],
        from_langchain([AIMessage([BLOCK, TEXT])]),
        from_langchain(
            [AIMessage([BLOCK, TEXT], response_metadata={"model_provider": "anthropic"})]
        ),
        from_langchain([AIMessage([{"type": "non_standard", "value": BLOCK}, TEXT])]),
        from_pydantic_ai([ai.ModelResponse([ai.CompactionPart("So far"), ai.TextPart("A")])]),
    ],
)
def test_a_summary_inside_an_answer_is_a_turn_in_front_of_it(history):
    [turns] = read_history(history)
    assert [replace(turn, details=ANSWER.details) for turn in turns] == [SUMMARY, ANSWER]
    assert to_openai([SUMMARY, ANSWER]) == [{"role": "assistant", "content": "A"}]


def test_a_turn_with_no_summary_is_not_split():
    assert split_summaries(ANSWER) == [ANSWER]


@pytest.mark.parametrize(
    ("history", "role"),
    [
        (from_langchain([HumanMessage("So far", additional_kwargs=MARK)]), "user"),
        (from_langchain([{"role": "user", "content": "So far"} | MARK]), "user"),
        ([{"role": "user", "content": "So far", "additional_kwargs": MARK}], "user"),
        ([{"type": "compaction", "encrypted_content": "x"}], "system"),
        (from_pydantic_ai([ai.ModelRequest([ai.CompactionPart("So far")])]), "system"),
    ],
)
def test_a_message_that_its_source_calls_a_summary_is_marked(history, role):
    ((turn,),) = read_history(history)
    assert (turn.role, turn.summary) == (role, True)


def test_what_other_middleware_adds_is_context():
    note = HumanMessage("Task done", additional_kwargs={"lc_source": "async_subagent"})
    ((turn,),) = read_history(from_langchain([note]))
    assert (turn.role, turn.summary) == ("system", False)


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        ({"kind": "plugin", "plugin": "compact"}, True),
        ({"kind": "compact-checkpoint"}, True),
        ({"kind": "plugin", "plugin": "time-context"}, False),
    ],
)
def test_dsh_names_its_compactions(source, summary):
    _, turn = dsh.read_message("user/message", {"id": "m", "content": "S", "source": source})
    assert (turn.role, turn.summary) == ("system", summary)
