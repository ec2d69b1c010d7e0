"""The optional rule set for people's names and street addresses: a model, and patterns."""

from functools import cache, partial
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from sayso.errors import InvalidSettings
from sayso.redaction.people import store
from sayso.redaction.people.finder import Finder, PeopleRewriter
from sayso.redaction.people.scores import Scorer, Tag
from sayso.redaction.rule import Rule
from sayso.settings import PeopleSettings


def load_rule() -> Rule:
    """Raises InvalidSettings unless the extra and the model are here. Downloads nothing."""
    if not all(map(find_spec, ("numpy", "tokenizers"))):
        raise InvalidSettings(
            "The rule set 'people' is not installed. "
            "Run: pip install 'sayso[people]' && sayso people fetch"
        )
    # Another package may have brought it. With its other API, every record would be withheld.
    installed = next(iter(distributions(name="tokenizers")), None)
    if installed and not installed.version.startswith("0."):
        raise InvalidSettings(
            f"The rule set 'people' does not work with tokenizers {installed.version}. "
            "Run: pip install 'tokenizers<1'"
        )
    folder = model_folder()
    if store.lacking(folder):
        raise InvalidSettings(
            f"The model of the rule set 'people' is missing or damaged in {folder}. "
            "Run: sayso people fetch"
        )
    return _rule(folder)


def model_folder() -> Path:
    return PeopleSettings.load().people_model.expanduser().absolute()


@cache
def _rule(folder: Path) -> Rule:
    """One for the process, so that each `Sayso` gains from what the others have read."""
    return Rule("people", PeopleRewriter(Finder(Scorer(partial(_tagger, folder)))))


def _tagger(folder: Path) -> Tag:
    from sayso.redaction.people.bert import Tagger

    return Tagger(folder)
