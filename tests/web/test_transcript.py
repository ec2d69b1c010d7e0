from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from sayso.log.model import Message
from sayso.web.transcript import MAX_PART_CHARACTERS, MAX_PARTS, Transcript, render_transcript

INERT_TAGS = {
    "a",
    "article",
    "b",
    "bdi",
    "blockquote",
    "br",
    "code",
    "details",
    "div",
    "em",
    "figcaption",
    "figure",
    "header",
    "hr",
    "li",
    "mark",
    "ol",
    "p",
    "path",
    "pre",
    "s",
    "span",
    "strong",
    "summary",
    "svg",
    "table",
    "tbody",
    "td",
    "th",
    "thead",
    "tr",
    "ul",
}
INERT_ATTRIBUTES = {
    "aria-hidden",
    "class",
    "d",
    "dir",
    "href",
    "id",
    "rel",
    "start",
    "tabindex",
    "title",
    "viewbox",
}
PIECES = [
    *("<script>alert(1)</script>", '<img src=x onerror="alert(1)">', "![a](http://a.example/b)"),
    *("[a](javascript:alert(1))", "[a](/logout)", '[a](https://a.example "\\" onclick=\\"x")'),
    *("<https://a.example>", "[REDACTED:<i>]", "```", "```py\n", "|a|\n|:-:|\n", "&lt;b&gt;"),
    *("\n", "\n\n", "# ", "> ", "- ", "1. ", "`", "*", '"', "'", "<", "word"),
]
hostile_text = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | hostile_text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(hostile_text, inner, max_size=2),
    max_leaves=3,
)
KINDS = ["text", "reasoning", "tool_call", "tool_call_response", "blob", "uri", "document"]
FIELDS = ["content", "name", "arguments", "response", "uri", "mime_type", "modality", "size"]
any_part = anything | st.fixed_dictionaries(
    {"type": st.sampled_from(KINDS) | anything}, optional=dict.fromkeys(FIELDS, anything)
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, wanted):
        return [attributes for tag, attributes in self.elements if tag == wanted]


def message(*parts, role="assistant", seq=0, model=None):
    parts = [{"type": "text", "content": p} if isinstance(p, str) else p for p in parts]
    return Message("m", seq, role, parts, model)


def rendered(*parts, **fields):
    return render_transcript([message(*parts, **fields)])


@given(
    st.lists(hostile_text | any_part, max_size=3),
    st.sampled_from(["user", "assistant", "system", "tool"]) | hostile_text,
    hostile_text,
)
def test_nothing_in_a_message_runs_or_loads(parts, role, model):
    for tag, attributes in Page(rendered(*parts, role=role, model=model)).elements:
        assert tag in INERT_TAGS
        assert set(attributes) <= INERT_ATTRIBUTES
        assert attributes.get("href", "https://").startswith(("https://", "http://"))


def test_a_providers_summary_is_shown_as_one():
    part = {"type": "compaction", "content": "They asked about **rain**."}
    html = render_transcript([Message("m", 0, "system", [part])])
    assert "Summary of earlier messages" in html
    assert "<strong>rain</strong>" in html


def test_markdown_is_rendered():
    html = rendered(
        "# Plan\n**Bold** &copy; [docs](https://a.example/文档)\n\n|a|\n|-:|\n|1|\n\n"
        "```python\nimport os\n```"
    )
    page = Page(html)
    assert page.all("strong")
    assert not page.all("h1")
    assert page.all("a")[0]["rel"] == "noopener noreferrer nofollow"
    assert page.all("td") == [{"class": "right"}]
    assert '<span class="kn">import</span>' in html


def test_an_image_is_named_and_not_loaded():
    picture = {"type": "uri", "modality": "image", "uri": "https://a.example/2.png"}
    text = Page(rendered("![a chart](https://a.example/1.png)", picture)).text
    assert "Image, not loaded: a chart https://a.example/1.png" in text
    assert "Image, not loaded: https://a.example/2.png" in text


def test_an_attachment_that_stayed_home_says_so():
    stub = {"type": "blob", "modality": "image", "mime_type": "image/png", "size": 2048}
    assert "Image, not shared: image/png, 2,048 bytes" in Page(rendered(stub)).text


@pytest.mark.parametrize(
    "part",
    [
        "Write to [REDACTED:email].",
        "[REDACTED:email]: hello",
        "`[REDACTED:email]`",
        "```python\nto = '[REDACTED:email]'\n```",
        "[me](mailto:[REDACTED:email])",
        {"type": "tool_call", "name": "send", "arguments": {"to": "[REDACTED:email]"}},
    ],
)
def test_a_redaction_is_marked_wherever_it_stands(part):
    assert '<mark class="redacted">[REDACTED:email]</mark>' in rendered(part)


@pytest.mark.parametrize(
    "text", ["> " * 30 + "needle", "|a|\n|-|\n|1|needle|", "[x]: needle", "<!-- needle -->"]
)
def test_markdown_cannot_hide_words_from_the_reader(text):
    assert "needle" in Page(rendered(text)).text


def test_tools_reasoning_and_instructions_start_folded():
    html = render_transcript(
        [
            message("Be brief.", role="system"),
            message(
                {"type": "reasoning", "content": "Hmm."},
                {"type": "tool_call", "name": "weather", "arguments": {"city": "北京"}},
            ),
            message({"type": "tool_call_response", "response": "no", "isError": True}, role="tool"),
        ]
    )
    page = Page(html)
    assert page.all("details") == [{"class": "fold"}] * 3 + [{"class": "fold failed"}]
    assert '"city": "北京"' in page.text


def test_each_message_has_a_slot_and_labels():
    html = render_transcript(
        [message("a", seq=1), message("b", seq=2)],
        slot=lambda m: Markup("<output></output>") if m.seq == 2 else None,
        labels=lambda m: [f"<label {m.seq}>"],
    )
    assert html.count("<output>") == 1
    assert html.index("<output>") > html.index('id="seq-2"')
    assert "<label 1>" in Page(html).text


@pytest.mark.parametrize("text", ["[" * 20_000, "|a" * 200 + "\n" + "|-" * 200 + "\na" * 400])
def test_markdown_that_would_be_slow_is_shown_as_it_is(text):
    assert f'<p class="verbatim">{text}</p>' in rendered(text)


def test_a_huge_message_is_cut_and_links_to_the_whole():
    huge = message("x" * (MAX_PART_CHARACTERS + 1), *["y"] * MAX_PARTS)
    page = Page(Transcript().message(huge, whole="/whole"))
    assert "x" * MAX_PART_CHARACTERS + "\n" in page.text
    assert "too long to show" in page.text
    assert "1 more part not shown" in page.text
    assert page.all("a") == [{"href": "/whole"}] * 2


def test_a_page_of_huge_messages_stays_small():
    call = {"type": "tool_call", "name": "sum", "arguments": ["x" * 1000] * 10_000}
    html = render_transcript([message(call, seq=seq) for seq in range(100)])
    assert len(Page(html).all("article")) == 100
    assert len(html) < 2_000_000
