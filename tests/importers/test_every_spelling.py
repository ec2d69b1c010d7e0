"""One conversation gives the same messages, whichever shape or format it is written in."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso import Sayso
from sayso.formats import to_openai
from sayso.importers import import_path
from sayso.importers.recognition import FORMATS
from tests.support import spellings
from tests.support.spellings import FILES, JSON_SHAPES, SHAPES, Exchange, history
from tests.support.transcripts import lines

_PIECES = ['"', "\\", "\n", " ", "<b>", "&amp;", "{}", "é", "狐", "\U0001f98a", "\0", "NaN", "a"]
_TEXT = st.lists(st.sampled_from(_PIECES), max_size=6).map(lambda pieces: f"x{''.join(pieces)}.")
_ARGUMENTS = st.dictionaries(_TEXT, _TEXT | st.integers() | st.lists(st.booleans()), max_size=2)
_EXCHANGES = st.lists(
    st.builds(Exchange, _TEXT, _TEXT, _ARGUMENTS, _TEXT, _TEXT), min_size=1, max_size=3
).map(lambda found: [replace(one, id=f"c{number}") for number, one in enumerate(found)])


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spellings")
    with Sayso(folder / "host.db", background=False) as sayso:
        yield sayso, folder / "input.jsonl"


def taken(sayso, session):
    said = to_openai(session.messages(), reasoning=True)
    sayso.sessions.delete(session.id)
    return said


@settings(max_examples=12, derandomize=True, deadline=None)
@given(_EXCHANGES)
def test_every_shape_and_format_gives_the_same_messages(host, exchanges):
    sayso, path = host
    expected = history(spellings.openai_chat, exchanges)
    for name, spell in SHAPES.items():
        session = sayso.sessions.create("s")
        assert session.sync(history(spell, exchanges))[-1].text == exchanges[-1].answer, name
        assert taken(sayso, session) == expected, name
    files = {name: write(exchanges) for name, (_, write) in FILES.items()}
    files |= {f"a list of {name}": [history(s, exchanges)] for name, s in JSON_SHAPES.items()}
    for name, values in files.items():
        path.write_text(lines(values), encoding="utf-8")
        (result,) = import_path(sayso, path, on_problem=pytest.fail)
        assert taken(sayso, sayso.sessions.get(result.session_id)) == expected, name
        assert name not in FILES or result.format == FILES[name][0]


def test_no_format_is_left_out():
    assert {format for format, _ in FILES.values()} == FORMATS.keys()
