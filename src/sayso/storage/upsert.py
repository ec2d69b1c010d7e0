"""An INSERT that updates the row when its primary key is taken, on both databases."""

from typing import Any

from sqlalchemy import Table
from sqlalchemy.dialects import postgresql, sqlite

from sayso.storage.prepared import Prepared


def upsert(table: Table, *updated: str) -> Prepared:
    """Sets the `updated` columns of a row that is there, or by default all of them."""
    key = [column.name for column in table.primary_key]
    names = updated or [column.name for column in table.c if column.name not in key]

    def statement(insert: Any) -> Any:
        changes = {name: insert.excluded[name] for name in names}
        return insert.on_conflict_do_update(index_elements=key, set_=changes)

    return Prepared(statement(postgresql.insert(table)), on_sqlite=statement(sqlite.insert(table)))
