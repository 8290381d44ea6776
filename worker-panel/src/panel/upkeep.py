"""Keeps the database from growing without end."""

from panel.access.sessions import drop_expired
from panel.backup.restore import drop_stale_import
from panel.context import Panel
from panel.history.record import pack_retired
from panel.history.store import HOURS, drop_old_history, drop_oldest_minutes
from panel.quota.usage import NEARLY, history_paused, storage_meter
from panel.times import DAY, HOUR, floor


def sweep(panel: Panel) -> None:
    """Deletes what has outlived its time: history by the hour, which spreads the writes, and the rest daily."""
    hour, swept = floor(panel.now, HOUR), panel.db.note("swept") or 0
    if hour > swept and not history_paused(panel):
        drop_old_history(panel)
        if floor(hour, DAY) > swept:
            drop_expired(panel)
            drop_stale_import(panel)
            pack_retired(panel)
            panel.db.run("DELETE FROM incidents WHERE resolved_at < ?", HOURS.oldest(panel.now))
            panel.db.run("DELETE FROM hosts WHERE retired_at < ?", HOURS.oldest(panel.now) - DAY)
        panel.db.set_note("swept", hour)
    storage = storage_meter(panel)
    if storage.limit and storage.used > NEARLY * storage.limit:
        drop_oldest_minutes(panel)
