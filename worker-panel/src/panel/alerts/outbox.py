"""Alerts that wait to be sent. Each is stored in the transaction that caused it, so none is lost."""

import json
from dataclasses import dataclass

from panel.alerts.alert import Alert, alert_of
from panel.alerts.channel import Channel, channels
from panel.compact import compact
from panel.context import Panel
from panel.fleet import roster
from panel.incidents.incident import Incident

# Alerts wait until none has come for this long, so that hosts that fail together make one message.
LULL_S = 5
# Collectors sample every 10 s, so one cause reaches the panel within this.
MAX_CRITICAL_WAIT_S = 12
# Silences that began together are noticed over a whole interval.
MAX_WAIT_S = 75
# For a channel that keeps failing. The oldest go first.
MAX_WAITING = 2500


@dataclass(frozen=True)
class Waiting:
    id: int
    queued_at: float
    alert: Alert


def _load(panel: Panel) -> dict[str, list[Waiting]]:
    by_channel: dict[str, list[Waiting]] = {}
    for row in panel.db.rows("SELECT * FROM outbox ORDER BY id"):
        alert = Alert(**json.loads(row["alert"]))
        by_channel.setdefault(row["channel"], []).append(Waiting(row["id"], row["queued_at"], alert))
    return by_channel


def waiting(panel: Panel, channel: Channel) -> list[Waiting]:
    """Oldest first."""
    return panel.remembered(_load).setdefault(channel.id, [])


def due_at(panel: Panel, channel: Channel) -> float | None:
    queue = waiting(panel, channel)
    if not queue:
        return None
    due = min(queue[-1].queued_at + LULL_S, queue[0].queued_at + MAX_WAIT_S)
    critical = next((each for each in queue if each.alert.severity == "critical" and not each.alert.is_resolved), None)
    return max(min(due, critical.queued_at + MAX_CRITICAL_WAIT_S) if critical else due, channel.rest_until)


def announce(panel: Panel, incident: Incident, event: str) -> None:
    """Queues an alert for each channel that should hear it. The caller saves the incident."""
    host = roster.fleet(panel).get(incident.worst.host or "")
    if event == "resolved":
        # Even under a mute: a page that was opened must be closed.
        audience = [channel for channel in channels(panel).values() if channel.id in incident.told]
    elif host and host.mute_end(panel.now):
        return
    else:
        audience = [channel for channel in channels(panel).values() if channel.wants(incident.worst)]
        incident.told = sorted({*incident.told, *(channel.id for channel in audience)})
        incident.alerted_at = panel.now
    alert = alert_of(incident, event, panel.now)
    for channel in audience:
        _queue(panel, channel, alert)


def _queue(panel: Panel, channel: Channel, alert: Alert) -> None:
    queue = waiting(panel, channel)
    if alert.event == "repeated" and any(each.alert.incident == alert.incident for each in queue):
        return
    sql = "INSERT INTO outbox (channel, queued_at, alert) VALUES (?, ?, ?) RETURNING id"
    (row,) = panel.db.rows(sql, channel.id, panel.now, compact(vars(alert)))
    queue.append(Waiting(row["id"], panel.now, alert))
    remove(panel, channel, queue[:-MAX_WAITING])
    panel.wake_at(panel.now + LULL_S)


def remove(panel: Panel, channel: Channel, done: list[Waiting]) -> None:
    if done:
        ids, queue = {each.id for each in done}, waiting(panel, channel)
        panel.db.run(f"DELETE FROM outbox WHERE channel = ? AND id IN ({','.join(map(str, ids))})", channel.id)
        queue[:] = [each for each in queue if each.id not in ids]
