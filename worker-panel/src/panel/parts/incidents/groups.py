"""Decides which incidents share a page."""

from collections.abc import Iterable

from panel.parts.incidents.incident import Incident
from panel.parts.incidents.machine import RETURN_WINDOW


def group_for(incident: Incident, same_cause: Iterable[Incident], now: float) -> str:
    """It joins the latest page of present trouble with its cause and severity, unless people may overlook it there."""
    peers = [each for each in same_cause if each.id != incident.id and each.level == incident.level]
    latest = max(peers, key=lambda each: (each.rose_at, each.id), default=None)
    if latest and now - latest.rose_at <= RETURN_WINDOW:
        members = [each for each in peers if each.group == latest.group]
        acknowledged_at = max(each.acknowledged_at or 0 for each in members)
        # Nobody expects more of these. Once the trouble has spread to as many again, it is news.
        dealt_with = sum(
            each.rose_at <= acknowledged_at or (each.flapping.is_on and not incident.flapping.is_on) for each in members
        )
        if not dealt_with or len(members) + 1 < 2 * dealt_with:
            return latest.group
    return f"{incident.id}-{int(now)}"
