"""Keeps the database within its quotas."""

from panel.access.sessions import drop_expired
from panel.context import Panel
from panel.history.record import pack_retired
from panel.history.store import HOURS, drop_old_history, drop_oldest_minutes
from panel.incidents.incident import Trouble
from panel.incidents.tracker import clear_incident, raise_incident
from panel.store.restore import drop_stale_import
from panel.store.usage import Meter, daily_meters, history_paused, is_rationed, storage_meter
from panel.times import DAY, HOUR, floor

_NEARLY = 0.9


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
    if storage.limit and storage.used > _NEARLY * storage.limit:
        drop_oldest_minutes(panel)


def watch_quota(panel: Panel) -> None:
    if not is_rationed(panel):
        clear_incident(panel, "quota", why="This plan has no daily quota.")
        return
    meter = max(daily_meters(panel), key=_pressure)
    if _pressure(meter) > 1 or history_paused(panel):
        summary = (
            f"{meter.label} are heading for {meter.projected:,} today, and Cloudflare's free plan allows "
            f"{meter.limit:,}. History pauses first; once a quota is spent, the panel stops until 00:00 UTC."
        )
        advice = "Lengthen the collectors' --interval, or move to the paid plan and set PORTGAUGE_PLAN to paid."
        raise_incident(panel, Trouble("quota", "warning", summary, advice=advice))
    elif _pressure(meter) < _NEARLY:
        clear_incident(panel, "quota", why="Today's use fits the quota.")


def _pressure(meter: Meter) -> float:
    """The share of its quota that the day will take; 0 until a tenth is used, as one burst makes no trend."""
    return meter.projected / meter.limit if meter.limit and meter.used > meter.limit / 10 else 0
