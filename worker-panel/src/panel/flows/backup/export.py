"""Format 1 of the export, in lines of JSON:

    {"format": 1, "schema": N, "time": …}
    {"table": …, "row": {…}}               for each row
    {"rows": N, "crc32": …}                the CRC-32 of all lines before, without their ends

Rows are as schema N has them. An import migrates them, so an export opens in every later release.
"""

from binascii import crc32
from collections.abc import Iterator

from panel.base.compact import compact
from panel.base.database import Database, Row
from panel.base.schema import VERSION, tables
from panel.base.times import MINUTE, iso
from panel.flows.panel import Panel

FORMAT = 1
# These notes describe this deployment, not the fleet.
_LOCAL_NOTES = ("schema", "usage", "import")

_ROWS_AT_ONCE = 16


def export(panel: Panel) -> Iterator[str]:
    """Reads a few rows each time that the reader wants more. Reports go on being stored meanwhile."""
    header = compact({"format": FORMAT, "schema": VERSION, "time": iso(panel.now)})
    count, checksum = 0, crc32(header.encode())
    yield header + "\n"
    # History last, so that an hour that closes meanwhile is caught twice, which is harmless, and not missed.
    for table in sorted(tables(panel.db), key=lambda name: name.startswith("history_")):
        for rows in _pages(panel.db, table):
            panel.history.no_fold_until = panel.clock.read() + MINUTE
            kept = [row for row in rows if table != "notes" or row["name"] not in _LOCAL_NOTES]
            lines = [compact({"table": table, "row": row}) for row in kept]
            count, checksum = count + len(lines), crc32("".join(lines).encode(), checksum)
            if lines:
                yield "\n".join(lines) + "\n"
    panel.history.no_fold_until = 0
    yield compact({"rows": count, "crc32": checksum}) + "\n"


def _pages(db: Database, table: str) -> Iterator[list[Row]]:
    columns = sorted(db.rows(f"PRAGMA table_info({table})"), key=lambda column: column["pk"])
    key = [column["name"] for column in columns if column["pk"]]
    order = f"ORDER BY {', '.join(key)} LIMIT {_ROWS_AT_ONCE}"
    rows = db.rows(f"SELECT * FROM {table} {order}")
    while rows:
        yield rows
        after = f"({', '.join(key)}) > ({', '.join('?' * len(key))})"
        rows = db.rows(f"SELECT * FROM {table} WHERE {after} {order}", *(rows[-1][name] for name in key))
