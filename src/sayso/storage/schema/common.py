"""What the definitions of tables share."""

from sqlalchemy import (
    BigInteger,
    Column,
    Index,
    Integer,
    MetaData,
    Table,
    text,
)

Serial = BigInteger().with_variant(Integer, "sqlite")
tables = MetaData()


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    condition = text(where)
    return Index(name, *columns, unique=unique, sqlite_where=condition, postgresql_where=condition)


def pending_scrubs_in(schema: MetaData) -> Table:
    """Deletions of text whose traces may still be in SQLite's files."""
    key = Column("id", Serial, primary_key=True)
    return Table("pending_scrubs", schema, key, sqlite_autoincrement=True, info={"copied": False})
