"""A prompt that is misread moves the start of its exchange, and so changes what a share holds."""

import json

import pytest

from sayso.importers.reading.files import Finder
from sayso.importers.recognition import read_conversations
from tests.support import transcripts as t
from tests.support.transcripts import claude, codex, codex_said, codex_turn, text

EARLIER = [
    claude("u0", None, "user", "unrelated"),
    claude("a0", "u0", "assistant", "unrelated too"),
]
NAME, MESSAGE = "<command-name>/tidy</command-name>", "<command-message>tidy</command-message>"
HEADER = codex("session_meta", id="cx")


def after_earlier(*lines):
    """Each is a kind, its content and perhaps flags."""
    keys = ["a0", *(f"n{number}" for number in range(len(lines)))]
    return EARLIER + [
        claude(key, parent, kind, content, **dict(*flags))
        for parent, key, (kind, content, *flags) in zip(keys, keys[1:], lines, strict=False)
    ]


@pytest.mark.parametrize(
    ("command", "typed"),
    [
        (f"{MESSAGE}\n{NAME}\n<command-args>a <b>b</b></command-args>", "/tidy a <b>b</b>"),
        (f"{NAME}\n  {MESSAGE}\n  <command-args></command-args>", "/tidy"),
        ([text("<ide_opened_file>a.py</ide_opened_file>"), text(f"{NAME}{MESSAGE}")], "/tidy"),
        ("<bash-input>ls</bash-input>", "!ls"),
        ("<user-memory-input>use tabs</user-memory-input>", "#use tabs"),
    ],
)
def test_a_command_that_the_model_answers_is_the_users_prompt(load, command, typed):
    expansion = ("user", "Tidy up.", {"isMeta": True})
    run = load(after_earlier(("user", command), expansion, ("assistant", "Done")))
    assert run.said[-3:] == [("user", typed), ("system", "Tidy up."), ("assistant", "Done")]


def test_a_command_that_only_printed_something_is_context(load):
    printed = ("user", "<local-command-stdout>Set</local-command-stdout>")
    run = load(after_earlier(("user", NAME), printed, ("user", "Q"), ("assistant", "A")))
    assert [role for role, _ in run.said[2:]] == ["system", "system", "user", "assistant"]


def claude_ai(*messages):
    senders = ("human", "assistant")
    return {"chat_messages": [{"sender": senders[n % 2]} | m for n, m in enumerate(messages)]}


def chatgpt(content):
    said = [
        ("user", "unrelated"),
        ("assistant", "unrelated too"),
        ("user", content),
        ("assistant", "Done"),
    ]
    return t.tree({f"n{n}": t.node(f"n{n - 1}", *one) for n, one in enumerate(said)}, "n3")


_BEFORE = ({"text": "unrelated"}, {"text": "unrelated too"})
PROMPTS = {
    "a slash command": after_earlier(("user", MESSAGE + NAME), ("assistant", "Done")),
    "a block of an unknown type": after_earlier(
        ("user", [{"type": "new", "text": "?"}]), ("assistant", "Done")
    ),
    "an element alone": [
        HEADER,
        *codex_turn("unrelated", "A"),
        *codex_turn("<a_b>c</a_b>", "Done"),
    ],
    "an image that the export left out": claude_ai(
        *_BEFORE, {"text": "", "files": [{"file_name": "a.png"}]}, {"text": "Done"}
    ),
    "a blanked prompt": claude_ai(*_BEFORE, {"text": ""}, {"text": "Done"}),
    "an empty prompt": t.chat("unrelated", "unrelated too", "", "Done"),
    "an empty turn": {
        "conversations": [
            {"from": ("human", "gpt")[n % 2], "value": words}
            for n, words in enumerate(("unrelated", "unrelated too", "", "Done"))
        ]
    },
    "an editor's selection alone": after_earlier(
        ("user", [text("<ide_selection>a = 1</ide_selection>")]), ("assistant", "Done")
    ),
    "content of an unknown kind": chatgpt({"content_type": "new", "said": "?"}),
}


def test_a_turn_share_starts_at_its_own_prompt(store, sayso, receiver):
    for name, content in PROMPTS.items():
        session = store(content, name).session
        session.feedback.put(session.messages()[-1].id, "negative", share="turn")
        assert sayso.flush()
        arrived = json.dumps([record.data for record in receiver.records])
        assert "unrelated" not in arrived, name
        sayso.sessions.delete(session.id)
    assert arrived.count('"Done"') == len(PROMPTS)


@pytest.mark.parametrize("name", ["a block of an unknown type", "content of an unknown kind"])
def test_a_message_that_cannot_be_read_is_named_in_a_warning(load, name):
    (warning,) = load(PROMPTS[name]).problems
    assert (warning.level, "unknown shape" in warning.message) == ("warning", True)


@pytest.mark.parametrize(
    "typed", ["<bug_report>Squeaks.</bug_report> Fix it.", "# AGENTS.md instructions?"]
)
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_what_codex_shows_was_typed_stays_whole(load, typed, order):
    turn, context = codex_turn(typed, "A"), "<environment_context>x</environment_context>"
    run = load([HEADER, codex_said("user", context), *(turn[at] for at in order), *turn[2:]])
    assert run.said == [("system", context), ("user", typed), ("assistant", "A")]


@pytest.mark.parametrize(
    "context",
    [
        "# Context from my IDE setup:\n\n## Active file: wages.csv\n\n## My request:",
        "\n# Files mentioned by the user:\n\n## a.md: /a.md\n\n## My request for Codex:",
    ],
)
@pytest.mark.parametrize("channels", [(0,), (1,), (0, 1)])
def test_an_editors_context_is_not_the_users(load, context, channels):
    turn = codex_turn(f"{context}\nRename it.\n", "A")
    assert load([HEADER, *(turn[at] for at in channels)]).said == [
        *[("system", context), ("user", "Rename it.")]
    ]


def test_a_prompt_that_merely_has_such_a_heading_stays_whole(load):
    typed = "# Notes\n\nSome.\n\n## My request:\nRename it."
    assert load([HEADER, *codex_turn(typed, "A")]).said[0] == ("user", typed)


@pytest.mark.parametrize(
    "empty",
    [
        [claude_ai({"text": "", "content": [text("")]}, {"text": ""})],
        [t.chat("", " \n")],
        [{"messages": [{"role": "system", "content": "Be brief."}]}],
        [t.tree({"n": t.node("root", "user", "A profile", is_user_system_message=True)})],
        [claude("u", None, "user", "<command-name>/clear</command-name>")],
        [HEADER, codex_said("user", "<environment_context>x</environment_context>")],
    ],
)
def test_a_conversation_in_which_nobody_spoke_is_skipped(load, empty):
    run = load(empty)
    assert (run.results, run.problems[0].message) == ([], "Skipped: it has no messages.")


@pytest.mark.parametrize(
    "log",
    [
        [claude("s", None, "user", "So far", isCompactSummary=True)],
        [claude("s", None, "user", "This session is being continued from a previous conversation")],
        [HEADER, codex("compacted", message="So far")],
        [HEADER, codex_said("user", "Another language model started to solve this problem")],
        t.dsh(t.dsh_said("user", "So far", source="compact")),
    ],
)
def test_a_summary_is_marked_even_where_it_replaces_nothing(tmp_path, log):
    answers = [claude("a", "s", "assistant", "A"), codex_said("assistant", "A")]
    answers.append(t.dsh(t.dsh_said("assistant", "A"))[1])
    answer = answers[0 if "uuid" in log[0] else 1 if "payload" in log[0] else 2]
    (tmp_path / "log").write_text(t.lines([*log, answer]))
    files = Finder(pytest.fail, int, None).files(str(tmp_path / "log"))
    (conversation,) = (found for file in files for found in read_conversations(file, None))
    assert [draft.summary for draft, *_ in conversation.entries() if draft.message_id] == [
        True,
        False,
    ]


_CITE = "\ue200cite\ue202turn0search3\ue201"
_PAGE = {"url": "https://a.example/times", "title": "Times"}


@pytest.mark.parametrize(
    ("marked", "metadata", "readable"),
    [
        (
            f"At seven. {_CITE}",
            {"content_references": [{"matched_text": _CITE, "alt": "(Times)", "items": [_PAGE]}]},
            "At seven. (Times)",
        ),
        (
            "At seven【3†source】.",
            {"citations": [{"start_ix": 8, "end_ix": 18, "metadata": _PAGE}]},
            "At seven.",
        ),
        (f"\ue203At seven.\ue204 {_CITE}\ue206 Go.", {}, "At seven. Go."),
        ('From \ue200entity\ue202["place","Port A",0]\ue201.', {}, "From Port A."),
        ("See \ue200url\ue202it\ue202https://b.example\ue201", {}, "See [it](https://b.example)"),
        ("Cut off \ue200cite\ue202turn0", {}, "Cut off"),
    ],
)
def test_chatgpts_citation_marks_become_words_and_citations(load, marked, metadata, readable):
    typed = "What is \ue200 in this font?"
    nodes = {"q": t.node("root", "user", typed), "a": t.node("q", "assistant", marked, **metadata)}
    run = load(t.tree(nodes, "a"))
    citations = run.parts("text")[1].get("citations", [])
    assert run.texts == [[typed, readable]]
    assert [cited["url"] for cited in citations] == ([_PAGE["url"]] if metadata else [])
