"""Counts what Cloudflare bills, against the free plan's daily quotas."""

from dataclasses import dataclass

from panel.context import Panel
from panel.fleet import roster
from panel.times import DAY, HOUR, MINUTE, floor

_ROWS_READ = 5_000_000
_ROWS_WRITTEN = 100_000
_QUOTAS = (
    ("requests", "Requests", 100_000),
    ("rows_read", "Rows read", _ROWS_READ),
    ("rows_written", "Rows written", _ROWS_WRITTEN),
)
_FREE_STORAGE = 5 * 10**9
_OBJECT_STORAGE = 10 * 10**9

# The share of a quota that counts as nearly all.
NEARLY = 0.9
# While history is paused, a host whose verdict stands is written this often.
PAUSED_SAVE_EVERY = 10 * MINUTE
# What the alarm, displays and alerts write, by the minute and at once.
_UPKEEP_WRITES_A_MINUTE = 5
_SPARE_WRITES = 3000


@dataclass(frozen=True)
class Meter:
    name: str
    label: str
    used: int
    projected: int
    limit: int | None


def _load(panel: Panel) -> list[int]:
    """The highest count that was saved, by the alarm or with a host."""
    return list(max([panel.db.note("usage") or [], *(host.usage for host in roster.fleet(panel).values())]))


def tally(panel: Panel) -> list[int]:
    """When today's count began, and then the requests, rows read and rows written since."""
    today = panel.remembered(_load)
    if not today or today[0] < floor(panel.now, DAY):
        today[:] = [floor(panel.now, DAY) if today else int(panel.now), 0, 0, 0]
    counters = (panel.requests, panel.db.rows_read, panel.db.rows_written)
    today[1:] = [used + now - before for used, now, before in zip(today[1:], counters, panel.tallied, strict=True)]
    panel.tallied = counters
    return list(today)


def tally_to_save(panel: Panel, writes: int = 1) -> list[int]:
    """With the writes that are about to be made, since the object may sleep right after them."""
    *others, written = tally(panel)
    return [*others, written + writes]


def save_tally(panel: Panel) -> None:
    # This note, and the next alarm.
    panel.db.set_note("usage", tally_to_save(panel, writes=2))


def _time_left(panel: Panel) -> float:
    return floor(panel.now, DAY) + DAY - panel.now


def daily_meters(panel: Panel) -> list[Meter]:
    began, *counts = tally(panel)
    # A few minutes say little of a day.
    growth = 1 + _time_left(panel) / max(panel.now - began, HOUR)
    return [
        Meter(name, label, used, round(used * growth), None if panel.settings.plan == "paid" else limit)
        for (name, label, limit), used in zip(_QUOTAS, counts, strict=True)
    ]


def storage_meter(panel: Panel) -> Meter:
    size = panel.db.size()
    return Meter("storage", "Bytes stored", size, size, _FREE_STORAGE if is_rationed(panel) else _OBJECT_STORAGE)


def is_rationed(panel: Panel) -> bool:
    return panel.settings.plan == "free"


def history_paused(panel: Panel) -> bool:
    """Whether the day's remaining writes are only enough for noticing trouble and telling of it."""
    if not is_rationed(panel):
        return False
    a_minute = _UPKEEP_WRITES_A_MINUTE + len(roster.fleet(panel)) * MINUTE / PAUSED_SAVE_EVERY
    *_, written = tally(panel)
    return written + _SPARE_WRITES + a_minute * _time_left(panel) / MINUTE >= _ROWS_WRITTEN


def reads_are_short(panel: Panel) -> bool:
    _, _, read, _ = tally(panel)
    return is_rationed(panel) and read >= NEARLY * _ROWS_READ
