"""What the definitions of tables share."""

from sqlalchemy import (
    BigInteger,
    Index,
    Integer,
    MetaData,
    text,
)

Serial = BigInteger().with_variant(Integer, "sqlite")
tables = MetaData()


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    condition = text(where)
    return Index(name, *columns, unique=unique, sqlite_where=condition, postgresql_where=condition)
