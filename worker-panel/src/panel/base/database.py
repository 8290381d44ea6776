import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

from panel.base.compact import compact

# A Durable Object binds `True` as text, refuses integers from 2^53 - 1, and its blobs would not survive an export.
Value = str | int | float | None
Row = dict[str, Any]


class Database(ABC):
    """SQLite, counting rows as Cloudflare bills them."""

    rows_read = 0
    rows_written = 0

    @abstractmethod
    def rows(self, sql: str, *values: Value) -> list[Row]: ...

    @abstractmethod
    def atomically(self, work: Callable[[], None]) -> None:
        """Undoes the work if it raises. The exception may come back wrapped in another."""

    @abstractmethod
    def size(self) -> int:
        """In bytes."""

    def row(self, sql: str, *values: Value) -> Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def pages(self, sql: str, size: int) -> Iterator[Row]:
        """The rows of a query that selects `id` and ends in a WHERE, a few at a time: each is copied three times."""
        last = 0
        while rows := self.rows(f"{sql} AND id > ? ORDER BY id LIMIT {size}", last):
            yield from rows
            last = rows[-1]["id"]
            if len(rows) < size:
                return

    def run(self, sql: str, *values: Value) -> None:
        self.rows(sql, *values)

    def insert(self, table: str, **columns: Value) -> None:
        self.run(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})", *columns.values()
        )

    def note(self, name: str) -> Any:
        """A small value that has no table of its own, or `None`."""
        row = self.row("SELECT value FROM notes WHERE name = ?", name)
        return row and json.loads(row["value"])

    def set_note(self, name: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO notes VALUES (?, ?)", name, compact(value))
