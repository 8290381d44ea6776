"""Imports an export: into a staging table as it streams in, then over the real tables in one transaction."""

import json
import re
from binascii import crc32
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from panel.base.http.body import MIB, check_shape, too_large
from panel.base.http.messages import Problem
from panel.base.ids import new_id
from panel.base.schema import VERSION, migrate, tables
from panel.base.stored import Form
from panel.base.times import DAY
from panel.flows.backup.export import FORMAT
from panel.flows.panel import Panel

# A row holds 2 MB.
_MAX_LINE = 2 * MIB
_BATCH_BYTES = MIB // 2
_NAME = re.compile("[a-z][a-z0-9_]*")


@dataclass
class Progress:
    """Stored between the parts of an export that is too large for one request."""

    began_at: float
    id: str = field(default_factory=new_id)
    part: int = 0
    schema: int | None = None
    rows: int = 0
    checksum: int = 0
    # Of each table met so far.
    columns: dict[str, list[str]] = field(default_factory=dict)
    is_whole: bool = False


_PROGRESS = Form(
    Progress,
    began_at="began_at",
    id="id",
    part="part",
    schema="schema",
    rows="rows",
    checksum="checksum",
    columns="columns",
)


def _refusal(cause: str) -> Problem:
    return Problem(422, f"{cause} Nothing was changed.")


async def restore(panel: Panel, chunks: AsyncIterator[bytes], part: int, more: bool) -> Progress:
    progress = panel.transaction(lambda: _begin(panel, part))
    try:
        checksum = progress.checksum
        await _stage(panel, progress, chunks)
        if progress.is_whole:
            panel.transaction(lambda: _replace(panel, progress))
        elif progress.checksum == checksum:
            raise _refusal("The body is empty.")
        elif more:
            panel.transaction(lambda: _pause(panel, progress))
        else:
            raise _refusal("The export is cut short: its last line is missing.")
    except Problem:
        panel.transaction(lambda: _abandon(panel, progress))
        raise
    return progress


def _begin(panel: Panel, part: int) -> Progress:
    if part == 1:
        progress = Progress(panel.now)
        panel.db.run("DROP TABLE IF EXISTS _import")
        panel.db.run("CREATE TABLE _import (name TEXT NOT NULL, batch TEXT NOT NULL)")
    else:
        progress = _PROGRESS.load(panel.db.note("import") or {"began_at": panel.now})
        if progress.part != part - 1:
            raise Problem(409, f"Part {part} doesn't follow the last part received. Start again with part 1.")
    # Without its progress, so that a part that breaks off can't be continued.
    panel.db.set_note("import", {"began_at": progress.began_at, "id": progress.id})
    progress.part = part
    return progress


def _is_ours(panel: Panel, progress: Progress) -> bool:
    return bool((panel.db.note("import") or {}).get("id") == progress.id)


def _require_ours(panel: Panel, progress: Progress) -> None:
    if not _is_ours(panel, progress):
        raise Problem(409, "Another import has begun.")


def _pause(panel: Panel, progress: Progress) -> None:
    _require_ours(panel, progress)
    panel.db.set_note("import", _PROGRESS.dump(progress))


def _abandon(panel: Panel, progress: Progress) -> None:
    if _is_ours(panel, progress):
        panel.db.run("DROP TABLE _import")
        panel.db.run("DELETE FROM notes WHERE name = 'import'")


def drop_stale_import(panel: Panel) -> None:
    """Frees what an import that never ended has staged."""
    note = panel.db.note("import")
    if note and note["began_at"] < panel.now - DAY:
        _abandon(panel, _PROGRESS.load(note))


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    rest = b""
    async for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        if max(map(len, (*lines, rest))) > _MAX_LINE:
            raise too_large("A line of the export", _MAX_LINE)
        for line in lines:
            yield line
    yield rest


async def _stage(panel: Panel, progress: Progress, chunks: AsyncIterator[bytes]) -> None:
    """Many rows go in one staged row, since each is a billed write."""
    table, batch, size = "", list[bytes](), 0

    def flush() -> None:
        _require_ours(panel, progress)
        panel.db.insert("_import", name=table, batch=f"[{b','.join(batch).decode()}]")

    async for raw in _lines(chunks):
        line = raw.removeprefix(b"\xef\xbb\xbf").strip()
        if line and (name := _read(progress, line)):
            if batch and (name != table or size + len(line) > _BATCH_BYTES):
                panel.transaction(flush)
                batch, size = [], 0
            table, size = name, size + len(line)
            batch.append(line)
    if batch:
        panel.transaction(flush)


def _read(progress: Progress, line: bytes) -> str | None:
    """Checks a line and counts it. Gives its table, if it is a row."""
    try:
        check_shape(line, max_nesting=2)
        entry: Any = json.loads(line.decode())
    except (Problem, ValueError):
        entry = None
    if progress.is_whole:
        raise _refusal("The export goes on after its last line.")
    if progress.schema is None:
        progress.schema, progress.checksum = _schema_of(entry), crc32(line)
        return None
    match entry:
        case {"table": str(table), "row": dict(row)} if row and all(map(_NAME.fullmatch, (table, *row))):
            progress.columns.setdefault(table, list(row))
            progress.rows, progress.checksum = progress.rows + 1, crc32(line, progress.checksum)
            return table
        case {"rows": rows, "crc32": checksum}:
            if (rows, checksum) != (progress.rows, progress.checksum):
                raise _refusal("The export is damaged or was edited: its checksum doesn't match.")
            progress.is_whole = True
            return None
    raise _refusal(f"Line {progress.rows + 2} of the export is damaged.")


def _schema_of(header: Any) -> int:
    match header:
        case {"format": int(format), "schema": int(schema)} if format >= 1 and schema >= 1:
            if format > FORMAT or schema > VERSION:
                raise _refusal(f"The export is of a later release (format {format}, schema {schema}). Upgrade first.")
            return schema
    raise _refusal("This is not an export of portgauge: its first line gives no format.")


def _replace(panel: Panel, progress: Progress) -> None:
    db = panel.db
    _require_ours(panel, progress)
    for table in set(tables(db)) - {"notes"}:
        db.run(f"DROP TABLE {table}")
    db.run("DELETE FROM notes WHERE name != 'usage'")
    migrate(db, to=progress.schema)
    try:
        for table, columns in progress.columns.items():
            values = ", ".join(f"json_extract(value, '$.row.{column}')" for column in columns)
            into = f"{table} ({', '.join(f'[{column}]' for column in columns)})"
            db.run(f"INSERT INTO {into} SELECT {values} FROM _import, json_each(batch) WHERE name = ?", table)
        migrate(db)
        panel.reload()
        # What can't be read back must not replace what can.
        panel.load_all()
    except Exception as error:
        raise _refusal(f"The export's rows don't fit its schema: {str(error)[:200]}.") from error
    db.run("DROP TABLE _import")
    panel.clock.wake_at(panel.now)
