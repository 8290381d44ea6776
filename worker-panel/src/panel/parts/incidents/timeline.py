"""What an incident's timeline says of each change."""

from panel.base.times import iso
from panel.base.trouble import Change
from panel.parts.incidents.stored import Entry, Record

MAX_ENTRIES = 50

_TEXTS: dict[Change, str] = {
    "flapping": "It keeps returning, so the incident stays open until it has been gone for much longer than before.",
    "steady": "The trouble has stopped going away.",
    "not-known": "It can't be measured now, so the incident stays open.",
}


def add_entry(record: Record, now: float, event: str, text: str) -> None:
    """Past the limit, the oldest entry after the first goes."""
    record.timeline.append(Entry(iso(now), event, text))
    del record.timeline[1 : max(len(record.timeline) - MAX_ENTRIES + 1, 1)]


def add_change(record: Record, now: float, change: Change, reason: str) -> None:
    if change in ("opened", "reopened", "worsened", "new-cause") or (
        change == "eased" and record.incident.state == "present"
    ):
        add_entry(record, now, change, record.last.summary)
    elif change == "resolved":
        add_entry(record, now, change, reason)
    elif change in _TEXTS:
        add_entry(record, now, change, _TEXTS[change])
