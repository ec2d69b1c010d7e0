"""An imported answer's own id and token counts, as they arrive with its rating."""

import pytest

from sayso.importers import conversation
from tests.support.facts import rate, tokens
from tests.support.transcripts import (
    chat,
    claude,
    codex,
    codex_said,
    codex_turn,
    dsh,
    dsh_said,
    node,
    text,
    tool_use,
    tree,
)

ANSWER = {"role": "assistant", "content": "A"}


def claude_code(usage):
    lines = [claude(f"b{n}", "u", "assistant", [text(f"A{n}")], message_id="a") for n in (1, 2)]
    lines[0]["message"]["usage"] = {"input_tokens": 1, "output_tokens": 1}
    lines[1]["message"]["usage"] = usage
    return [claude("u", None, "user", "Q"), *lines]


def qwen_code(usage):
    placed = {"sessionId": "s", "type": "user", "uuid": "u", "parentUuid": None}
    answer = {"type": "assistant", "uuid": "a", "parentUuid": "u", "usageMetadata": usage}
    return [
        placed | {"message": {"role": "user", "parts": [{"text": "Q"}]}},
        placed | answer | {"message": {"role": "model", "parts": [{"text": "A"}]}},
    ]


def gemini_cli(usage):
    answer = {"id": "a", "type": "gemini", "content": "A"}
    header = {"sessionId": "s", "projectHash": "p"}
    return [header, {"id": "u", "type": "user", "content": "Q"}, answer, answer | {"tokens": usage}]


def deepseek(usage):
    answer = dsh_said("assistant", "a")
    answer["data"]["usage"] = usage
    return dsh(dsh_said("user", "Q"), answer)


def open_webui(usage):
    messages = {"u": {"role": "user", "content": "Q"}, "a": ANSWER | {"parentId": "u"}}
    messages["a"]["usage"] = usage
    return {"id": "s", "chat": {"history": {"messages": messages, "currentId": "a"}}}


def librechat(count):
    question = {"messageId": "u", "isCreatedByUser": True, "text": "Q", "tokenCount": 1}
    answer = {"messageId": "a", "parentMessageId": "u", "text": "A", "tokenCount": count}
    return {"conversationId": "s", "messages": [question, answer]}


def request_log(usage):
    response = {"id": "a", "choices": [{"message": ANSWER}], "usage": usage}
    return {"request": chat("Q"), "response": response}


def counted(so_far, usage):
    info = {"total_token_usage": {"total_tokens": so_far}, "last_token_usage": usage}
    return codex("event_msg", type="token_count", info=info)


def codex_cli(usage):
    answer = codex_said("assistant", "A")
    answer["payload"]["id"] = "a"
    return [codex("session_meta", id="s"), codex_said("user", "Q"), answer, counted(1, usage)]


FILES = [
    (claude_code, {"input_tokens": 3, "cache_read_input_tokens": 6, "output_tokens": 5}),
    (qwen_code, {"promptTokenCount": 9, "cachedContentTokenCount": 6, "candidatesTokenCount": 5}),
    (gemini_cli, {"input": 9, "cached": 6, "output": 5, "thoughts": 0, "total": 14}),
    (deepseek, {"inputTokens": 3, "cacheReadTokens": 6, "outputTokens": 5}),
    (codex_cli, {"input_tokens": 9, "cached_input_tokens": 6, "output_tokens": 5}),
    (open_webui, {"prompt_eval_count": 9, "cached": 6, "eval_count": 5, "total_duration": 1}),
    (request_log, {"prompt_tokens": 9, "prompt_cache_hit_tokens": 6, "completion_tokens": 5}),
]


@pytest.fixture
def database(tmp_path):
    return str(tmp_path / "chats.db")


@pytest.mark.parametrize(("write", "usage"), FILES)
def test_a_rating_names_the_answer_and_brings_its_usage(sayso, store, receiver, write, usage):
    session = store(write(usage)).session
    assert sayso.flush()
    assert not receiver.requests
    own_id, facts = rate(sayso, session, "a", receiver)
    assert (own_id, facts["usage"]) == ("a", tokens(9, 5, read=6))


def test_librechat_counts_only_output_and_chatgpt_nothing(sayso, store, receiver):
    own_id, facts = rate(sayso, store(librechat(5)).session, "a", receiver)
    assert (own_id, facts["usage"]) == ("a", tokens(output=5))
    export = tree({"u": node("root", "user", "Q"), "a": node("u", "assistant", "A")})
    own_id, facts = rate(sayso, store(export).session, "a", receiver)
    assert (own_id, facts.get("usage")) == ("a", None)


@pytest.mark.parametrize("write", [write for write, _ in FILES] + [librechat])
def test_odd_usage_fails_no_import(load, write):
    for odd in (-1, "many", [1], {"input_tokens": -1, "output_tokens": {}, "details": 3}):
        run = load(write(odd))
        assert (len(run.results), run.problems) == (1, [])


@pytest.mark.parametrize(("write", "usage"), [file for file in FILES if file[0] is not codex_cli])
def test_usage_is_no_part_of_what_an_import_is_known_by(load, write, usage):
    assert load(write(None)).outcomes + load(write(usage)).outcomes == ["created", "unchanged"]


def test_an_import_has_the_digest_that_earlier_releases_stored(load, monkeypatch):
    digests, digest = [], conversation.Conversation.digest
    monkeypatch.setattr(
        conversation.Conversation,
        "digest",
        lambda self: digests.append(digest(self)) or digests[-1],
    )
    load(claude_code(FILES[0][1]))
    assert digests == ["a9920f829970b7e395a49559514ddfd1"]


def test_an_id_that_the_importer_made_up_is_no_own_id(sayso, store, receiver):
    assert rate(sayso, store(chat("Q", "A")).session, "m2", receiver)[0] is None


def test_a_completed_answer_leaves_the_partial_ones_rating_within_reach(sayso, store, receiver):
    lines = [claude("u", None, "user", "Q"), claude("b", "u", "assistant", "A", message_id="a")]
    session = store(lines).session
    first = session.feedback.put("a", "negative")
    store([*lines, claude("c", "b", "assistant", [tool_use("t")], message_id="a")])
    assert session.messages()[-1].id != "a"
    assert session.feedback.put("a", "positive", if_version=first.version).message_id == "a"


@pytest.mark.parametrize("spill_bytes", [2000, 2**21])
def test_codex_counts_each_request_once(sayso, store, receiver, monkeypatch, spill_bytes):
    monkeypatch.setattr(conversation, "SPILL_BYTES", spill_bytes)
    log = [codex("session_meta", id="s"), counted(0, {})]
    for n in range(1, 8):
        said_again = counted(n - 1, {"input_tokens": n - 1})
        log += [*codex_turn(f"Q{n}", f"A{n}"), said_again, counted(n, {"input_tokens": n})]
    session = store([*log, *codex_turn("Q", "Uncounted"), counted(7, {"input_tokens": 7})]).session
    answers = [message.id for message in session.messages() if message.role == "assistant"]
    usages = [rate(sayso, session, answer, receiver)[1].get("usage") for answer in answers]
    assert usages == [*map(tokens, range(1, 8)), None]
