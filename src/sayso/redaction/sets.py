"""Rule sets by name, as `redact=` and SAYSO_REDACT give them."""

import pkgutil
from collections.abc import Iterable
from importlib.util import find_spec

from sayso.errors import InvalidSettings
from sayso.redaction import builtin, kingfisher
from sayso.redaction.rule import Rule
from sayso.redaction.strings import Rewriter

DEFAULT_RULES: tuple[Rule, ...] = (Rule("default", Rewriter(builtin.redact_text, numbers=(int,))),)

_SETS = {
    "default": DEFAULT_RULES,
    "kingfisher": (Rule("kingfisher", Rewriter(kingfisher.redact_text)),),
    "none": (),
}


def load_rules(entries: Iterable[Rule | str]) -> tuple[Rule, ...]:
    """Rules in the order given. A string is a built-in set or `module:attribute`.

    Raises InvalidSettings for anything unknown, not installed or of the wrong type.
    """
    if isinstance(entries, str | Rule) or not isinstance(entries, Iterable):
        raise InvalidSettings("`redact` must be a list of rules and rule-set names.")
    return tuple(rule for entry in entries for rule in _load(entry))


def _load(entry: object) -> tuple[Rule, ...]:
    if isinstance(entry, Rule):
        return (entry,)
    if not isinstance(entry, str):
        raise InvalidSettings(
            f"`redact` takes rules and rule-set names, not a {type(entry).__name__}. "
            "Write [*DEFAULT_RULES, Rule(name, function)] to add your own."
        )
    if ":" in entry:
        return _import(entry.strip())
    name = entry.strip().lower()
    if name == "people":
        # Its patterns take a while to compile, and most programs never ask for them.
        from sayso.redaction import people

        return (people.load_rule(),)
    if name not in _SETS:
        raise InvalidSettings(
            f"There is no rule set {entry!r}. Use {', '.join(_SETS)}, people or module:attribute."
        )
    if name == "kingfisher" and find_spec("kingfisher_sdk") is None:
        raise InvalidSettings(
            "The rule set 'kingfisher' is not installed. Run: pip install 'sayso[kingfisher]'"
        )
    return _SETS[name]


def _import(reference: str) -> tuple[Rule, ...]:
    try:
        found = pkgutil.resolve_name(reference)
        rules = tuple(found) if isinstance(found, Iterable) else (found,)
    except Exception as error:
        raise InvalidSettings(
            f"Cannot load the rules {reference!r}: {type(error).__name__}: {error}"
        ) from error
    if isinstance(found, str) or not all(isinstance(rule, Rule) for rule in rules):
        raise InvalidSettings(f"{reference!r} must be a Rule or a list of them.")
    return rules
