"""A person leaves messages out and masks phrases. Both hold for every copy of the conversation."""

from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from sayso.consent import grants, marks, outline, revoked, state
from sayso.consent.home import KeptHome
from sayso.consent.keeper import Keeper
from sayso.consent.marks import Mask
from sayso.errors import InvalidInput, SessionNotFound, TargetNotFound
from sayso.log import catalog, own_ids
from sayso.log.store import Log
from sayso.log.values import check_id, utf8_size
from sayso.ranges import Ranges
from sayso.redaction.masks import Masker

MAX_OMITTED = 10_000  # in one call
MAX_MASKS = 256  # in one session
MAX_PHRASE_CHARACTERS = 1000


@dataclass(frozen=True)
class Wish:
    """The `omit` and `mask` of one call. The phrases are digests already."""

    omit: tuple[str, ...] = ()
    masks: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.omit or self.masks)


@dataclass(frozen=True)
class Effect:
    """What a wish comes to in one session."""

    home: KeptHome
    new_masks: set[Mask]
    is_too_late: bool  # some of it may have left already


def read_wish(masker: Masker, omit: Iterable[str] | None, mask: Iterable[str] | None) -> Wish:
    ids = [check_id(one, "An id in omit") for one in _listed(omit, "omit", MAX_OMITTED)]
    digests = set()
    for phrase in _listed(mask, "mask", MAX_MASKS):
        utf8_size(phrase, "A phrase in mask")
        if len(phrase) > MAX_PHRASE_CHARACTERS:
            raise InvalidInput(f"A phrase in mask is over {MAX_PHRASE_CHARACTERS:,} characters.")
        if (digest := masker.digest(phrase)) is None:
            raise InvalidInput("A phrase in mask is blank, or holds only dashes and the like.")
        digests.add(digest)
    return Wish(tuple(dict.fromkeys(ids)), frozenset(digests))


def foresee(log: Log, wish: Wish) -> Effect:
    """Writes nothing."""
    keeper, said = Keeper(log), _said_by(log, wish.omit)
    omitted, left = keeper.omit(said), _may_have_left(log, keeper.home)
    missed = dict(marks.masks(log.connection, [log.lifecycle_id]).get(log.lifecycle_id, ()))
    new = {Mask(digest, left) for digest in wish.masks - missed.keys()}
    if new and len(missed) + len(new) > MAX_MASKS:
        raise InvalidInput(f"A session can have at most {MAX_MASKS} masked phrases.")
    too_late_for = Ranges.union([omitted, *(missed.get(digest, left) for digest in wish.masks)])
    return Effect(keeper.home, new, bool(left & too_late_for))


def take_out(log: Log, wish: Wish) -> Effect:
    """Save a wish, in the session, its forks and its imported copies.

    For an imported session, call `catalog.take_turn_with_imports` before locking it.
    """
    grants.lock_deliveries(log)  # from here on, nothing more leaves unnoticed
    effect, keeper = foresee(log, wish), Keeper(log)
    _apply(log, keeper, _said_by(log, wish.omit), wish.masks)
    keeper.save()
    heirs = [header.lifecycle_id for header, _ in catalog.descendants(log)]
    if _can_return(log):
        revoked.note_as_marked(log, keeper.progress.origin)
    for lifecycle_id in heirs:
        with suppress(SessionNotFound):  # another process has just deleted it
            pass_on(log, Log.lock(log.connection, lifecycle_id))
    if catalog.is_imported(log.connection, log.lifecycle_id):
        for lifecycle_id in revoked.imports_like_marked(log):
            with suppress(SessionNotFound):
                copy = Log.lock(log.connection, lifecycle_id)
                its_keeper = Keeper(copy)
                adopt_from_kin(copy, its_keeper)
                its_keeper.save()
    return effect


def pass_on(elder: Log, heir: Log) -> None:
    keeper = Keeper(heir)
    _adopt(heir, keeper, elder.lifecycle_id)
    keeper.save()


def adopt_from_kin(log: Log, keeper: Keeper) -> None:
    """For an imported session, which may be a changed copy of another."""
    for other in revoked.marked_kin(log, keeper.progress.origin):
        _adopt(log, keeper, other, is_copy=True)


def adopt_from_forerunners(log: Log, keeper: Keeper) -> None:
    """For a chat in an app's own tables, which outlives the session that Sayso had for it."""
    for other in revoked.marked_with_origin(log, keeper.progress.origin):
        _adopt(log, keeper, other, is_copy=True)


def forget(log: Log) -> None:
    """For a session that is being deleted. A file or an app can bring its conversation back."""
    if not _can_return(log):
        marks.remove(log)


def _adopt(log: Log, keeper: Keeper, other: str, *, is_copy: bool = False) -> None:
    omitted = marks.digests(log.connection, other, "omitted")
    _apply(log, keeper, omitted, marks.digests(log.connection, other, "mask"), is_copy=is_copy)


def _apply(
    log: Log, keeper: Keeper, said: Set[str], masks: Set[str], *, is_copy: bool = False
) -> None:
    if not (said or masks):
        return
    shareable = keeper.home.shareable()
    omitted = keeper.omit(said)
    if said and is_copy:
        keeper.doubt_summaries()
    grants.exclude(log, omitted | (shareable - keeper.home.shareable()))
    marks.add(log, "omitted", said, Ranges())
    marks.add(log, "mask", masks, _may_have_left(log, keeper.home))


def _said_by(log: Log, message_ids: Iterable[str]) -> set[str]:
    """The digests of these messages. An own id stands for every message that has had it."""
    said: set[str] = set()
    for message_id in message_ids:
        if (seq := log.seq_of(message_id)) is None:
            raise TargetNotFound("The session has no message with one of the ids in omit.")
        entries = outline.at(log, sorted({seq, *own_ids.seqs_of(log, message_id)})).values()
        if not (digests := {digest for entry in entries for digest in entry.digests.split()}):
            # An omission follows the text, so this one's sources would leave all the same.
            raise InvalidInput("A message in omit is empty, so it cannot be left out.")
        said |= digests
    return said


def _may_have_left(log: Log, home: KeptHome) -> Ranges:
    return grants.attempted(log) - Ranges([(0, home.revoked_at)] if home.revoked_at else [])


def _can_return(log: Log) -> bool:
    has_origin = state.memory(log).progress.origin is not None
    return has_origin or catalog.is_imported(log.connection, log.lifecycle_id)


def _listed(given: Iterable[str] | None, name: str, most: int) -> list[str]:
    if given is None:
        return []
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InvalidInput(f"{name} must be a list of strings.")
    if len(items := list(islice(given, most + 1))) > most:
        raise InvalidInput(f"{name} can have at most {most:,} items.")
    return items
