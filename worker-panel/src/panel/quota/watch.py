"""Warns while there is still time to spend less."""

from panel.context import Panel
from panel.incidents.incident import Trouble
from panel.incidents.tracker import clear_incident, raise_incident
from panel.quota.usage import NEARLY, Meter, daily_meters, history_paused, is_rationed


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
    elif _pressure(meter) < NEARLY:
        clear_incident(panel, "quota", why="Today's use fits the quota.")


def _pressure(meter: Meter) -> float:
    """The share of its quota that the day will take; 0 until a tenth is used, as one burst makes no trend."""
    return meter.projected / meter.limit if meter.limit and meter.used > meter.limit / 10 else 0
