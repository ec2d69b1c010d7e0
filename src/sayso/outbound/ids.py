"""Put ids into the form in which they leave. `consent.id_forms` says which form that is."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from sayso.consent import id_forms
from sayso.consent.id_forms import Id, KeyedHash, Route
from sayso.errors import StorageError
from sayso.log.model import DELETE, PUT, ROLES
from sayso.log.values import from_json, to_json
from sayso.otlp import wire
from sayso.outbound.pages import Page, StoredEvent
from sayso.storage.database import Database

_ID_FIELD = re.compile(r'"(?:id|ownId)":\s*"((?:[^"\\]|\\.)*)"')


@dataclass(slots=True)
class Forms:
    """Those of one page. Build it from `before_rules`, and pass its records to `after_rules`."""

    as_hash: Collection[Id]
    keyed_hash: KeyedHash

    def of(self, one: Id) -> str:
        return id_forms.hashed(one[1], self.keyed_hash) if one in self.as_hash else one[1]

    def origin(self, origin: wire.Origin) -> wire.Origin:
        if not self.as_hash:
            return origin
        return origin._replace(
            session_id=self.of(("session", origin.session_id)),
            parent_id=origin.parent_id and self.of(("session", origin.parent_id)),
        )

    def before_rules(self, page: Page) -> Page:
        """Own ids and the ids of tool calls, which rules would turn into one and the same text."""
        changed = {
            row.seq: row._replace(data=self._with_inner_ids(row))
            for row in page.rows
            if '"ownId"' in row.data or '"tool_call' in row.data
            if _may_hold_telling_id(row)
        }
        return replace(page, rows=[changed.get(r.seq, r) for r in page.rows]) if changed else page

    def after_rules(self, records: Iterator[wire.WireRecord]) -> Iterator[wire.WireRecord]:
        """The ids that no rule can alter. Rules see them as the app knows them."""
        return map(self._with_fixed_ids, records) if self.as_hash else records

    def _with_inner_ids(self, row: StoredEvent) -> str:
        data = from_json(row.data)
        places = [(data.get("item", {}) if row.type == PUT else data, "ownId")]
        for holder, key in [*places, *((part, "id") for part in data.get("parts", ()))]:
            if isinstance(id := holder.get(key), str) and id_forms.is_telling(id):
                holder[key] = id_forms.hashed(id, self.keyed_hash)
        return to_json(data)[0]

    def _with_fixed_ids(self, record: wire.WireRecord) -> wire.WireRecord:
        if isinstance(rated := record.extra.get(wire.MESSAGE_ID), str):
            record.extra[wire.MESSAGE_ID] = self.of(("message", rated))
        if record.type not in ROLES and record.type not in (PUT, DELETE):
            return record
        data = from_json(record.body)
        places = [place for place in _fixed_ids(record.type, data) if place[2] in self.as_hash]
        for holder, key, one in places:
            holder[key] = self.of(one)
        return record._replace(body=to_json(data)[0]) if places else record


def foresee(connection: Connection, route: Route, page: Page, keyed_hash: KeyedHash) -> Forms:
    """For a preview, which writes nothing."""
    return Forms(id_forms.foresee(connection, route, _ids_in(route, page), keyed_hash), keyed_hash)


def settle(
    database: Database, routes: Collection[Route], pages: Mapping[str, Page], keyed_hash: KeyedHash
) -> dict[str, Forms]:
    """By lifecycle, for pages that are about to leave. These forms then hold for good."""
    with database.read() as connection:
        known = id_forms.stored(connection, routes)
    forms, undecided = {}, []
    for route in routes:
        ids = _ids_in(route, pages[route.lifecycle_id])
        as_hash, telling = id_forms.sort_out(ids, known[route.lifecycle_id], keyed_hash)
        forms[route.lifecycle_id] = Forms(as_hash, keyed_hash)
        if telling:
            undecided.append((route, telling))
    if undecided:
        with database.write() as connection:
            decided = [(r, id_forms.decide(connection, r, ids, keyed_hash)) for r, ids in undecided]
            id_forms.store(connection, decided, keyed_hash)
            known = id_forms.stored(connection, (route for route, _ in undecided))
        for route, telling in undecided:
            as_hash, _ = id_forms.sort_out(telling, known[route.lifecycle_id], keyed_hash)
            its = forms[route.lifecycle_id]
            its.as_hash = {*its.as_hash, *as_hash}
    return forms


def _ids_in(route: Route, page: Page) -> set[Id]:
    ids: set[Id] = {("session", id) for id in (route.session_id, route.parent_id) if id is not None}
    for row in page.rows:
        if row.message_id is not None:
            ids.add(("message", row.message_id))
        elif row.type in (PUT, DELETE):
            with suppress(StorageError):  # building a corrupt row fails its own session alone
                ids.update(one for _, _, one in _fixed_ids(row.type, from_json(row.data)))
    return ids


def _fixed_ids(event_type: str, data: Any) -> Iterable[tuple[dict[str, Any], str, Id]]:
    """Each with the object that holds it, and its key there. A stub's data has none."""
    if not isinstance(data, dict):
        return
    rating = data.get("item") if event_type == PUT else data
    holder, key = (data, "id") if event_type in ROLES else (rating, "messageId")
    if isinstance(holder, dict) and isinstance(holder.get(key), str):
        yield holder, key, ("message", holder[key])
    if event_type not in ROLES and isinstance(data.get("sessionId"), str):
        yield data, "sessionId", ("session", data["sessionId"])


def _may_hold_telling_id(row: StoredEvent) -> bool:
    """Spares most records from being parsed."""
    if row.type not in ROLES and row.type != PUT:
        return False
    return any("\\" in id or id_forms.is_telling(id) for id in _ID_FIELD.findall(row.data))
