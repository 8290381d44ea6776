"""How a report becomes history without a write of its own.

Its minute goes to `Host.recent`. Every five minutes the alarm folds all hosts' recent minutes into the fleet's series.
A host's next report then moves those to its open hour, in the same row; that moves to a history row when it ends.
A minute that comes after its fold, as a backlog's does, goes to the fleet's series at once.
A drill stays out of the fleet's series, where nothing would mark it as one.
"""

from dataclasses import dataclass

from panel.context import Panel
from panel.fleet import roster
from panel.fleet.host import Host
from panel.history.sample import Sample, by_step, by_time, parse, put, time_of
from panel.history.store import FLEET, write_minutes
from panel.times import DAY, HOUR, MINUTE, floor

FOLD_EVERY = 5 * MINUTE
PACKED_AFTER = 2 * DAY


@dataclass
class Folding:
    # The fleet's series has every minute before this.
    done_before: int
    # An export must see the hosts and the fleet's series at the same fold.
    held_until: float = 0


def _last_fold(now: float) -> int:
    """A minute behind, for the reports that are on their way."""
    return floor(now - MINUTE, FOLD_EVERY)


def _load(panel: Panel) -> Folding:
    return Folding(panel.db.note("folded_before") or 0)


def folding(panel: Panel) -> Folding:
    return panel.remembered(_load)


def unfolded(panel: Panel) -> list[str]:
    done_before = folding(panel).done_before
    real = (host for host in roster.fleet(panel).values() if not host.drill)
    return [line for host in real for line in host.recent if time_of(line) >= done_before]


def fold_fleet(panel: Panel) -> None:
    state, before = folding(panel), _last_fold(panel.now)
    if before > state.done_before and panel.now >= state.held_until:
        _add_to_fleet(panel, [line for line in unfolded(panel) if time_of(line) < before])
        state.done_before = before
        panel.db.set_note("folded_before", before)


def _add_to_fleet(panel: Panel, lines: list[str]) -> None:
    if lines:
        minutes = by_step((parse(line, with_pools=False) for line in lines), MINUTE)
        write_minutes(panel, FLEET, [minute.line() for minute in minutes])


def record(panel: Panel, host: Host, samples: list[Sample]) -> str | None:
    """Gives the host's open hour if that changed, for the caller to save with the host."""
    done_before = folding(panel).done_before
    folded = [line for line in host.recent if time_of(line) < done_before]
    recent = by_time(line for line in host.recent if time_of(line) >= done_before)
    late = []
    for sample in by_step(samples, MINUTE):
        if sample.time < done_before:
            late.append(sample.line())
        else:
            put(recent, sample.line())
    if host.retired_at is not None:
        # No fold will look at this host.
        late += recent.values()
        recent = {}
    host.recent = list(recent.values())
    if not host.drill:
        _add_to_fleet(panel, late)
    return _settle(panel, host, folded + late) if folded or late else None


def open_hour(panel: Panel, host: Host) -> list[str]:
    (row,) = panel.db.rows("SELECT open_hour FROM hosts WHERE id = ?", host.id)
    lines: list[str] = row["open_hour"].splitlines()
    return lines


def _settle(panel: Panel, host: Host, lines: list[str]) -> str:
    minutes = by_time(open_hour(panel, host))
    # With none open, an hour so old may have been closed by `pack_retired`.
    was_open = floor(max(minutes, default=panel.now - PACKED_AFTER), HOUR)
    for line in lines:
        put(minutes, line)
    is_open = max(floor(max(minutes), HOUR), was_open)
    write_minutes(panel, host.id, [line for time, line in minutes.items() if time < was_open])
    # Replacing makes it harmless if an export caught this hour both open and closed.
    write_minutes(panel, host.id, [line for time, line in minutes.items() if was_open <= time < is_open], replace=True)
    return "\n".join(line for time, line in minutes.items() if time >= is_open)


def pack_retired(panel: Panel) -> None:
    """Closes the last hour of hosts that have long gone, and drops their report. A fleet that scales has many."""
    long_gone = "SELECT id, open_hour FROM hosts WHERE retired_at < ? AND report != '{}' AND id > ? ORDER BY id LIMIT 1"
    host_id = 0
    while row := panel.db.row(long_gone, panel.now - PACKED_AFTER - HOUR, host_id):
        host_id = row["id"]
        write_minutes(panel, host_id, row["open_hour"].splitlines(), replace=True)
        panel.db.run("UPDATE hosts SET report = '{}', open_hour = '' WHERE id = ?", host_id)
