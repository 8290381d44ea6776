import json
from collections.abc import Callable
from typing import Any

import js
from pyodide.ffi import jsnull

from panel.base.database import Database, Row, Value


class DurableDatabase(Database):
    """A Durable Object's SQLite."""

    def __init__(self, storage: Any) -> None:
        self._storage = storage
        self._exec = storage.sql.exec
        self._stringify = js.JSON.stringify

    def rows(self, sql: str, *values: Value) -> list[Row]:
        cursor = self._exec(sql, *(jsnull if value is None else value for value in values))
        # One string crosses from JavaScript far faster than many objects.
        rows: list[Row] = json.loads(self._stringify(cursor.toArray()))
        self.rows_read += cursor.rowsRead
        self.rows_written += cursor.rowsWritten
        return rows

    def atomically(self, work: Callable[[], None]) -> None:
        self._storage.transactionSync(work)

    def size(self) -> int:
        return int(self._storage.sql.databaseSize)


class DurableAlarm:
    def __init__(self, storage: Any) -> None:
        self._storage = storage

    async def get(self) -> float | None:
        due_ms = await self._storage.getAlarm()
        return due_ms / 1000 if due_ms else None

    async def set(self, due: float) -> None:
        await self._storage.setAlarm(round(due * 1000))
