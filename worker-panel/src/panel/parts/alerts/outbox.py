"""Alerts that wait to be sent. Each is stored in the transaction that caused it, and leaves once it is answered."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from panel.base.compact import compact
from panel.base.database import Database
from panel.base.severity import Severity
from panel.parts.alerts.alert import Alert, AlertEvent
from panel.parts.alerts.stored import ALERT

# For a channel that has failed for a long time.
MAX_WAITING = 10_000
_BRIEF_KEYS = ("event", "severity", "incident", "group", "host")
_BRIEF = ", ".join(f"json_extract(alert, '$.{key}') AS [{key}]" for key in _BRIEF_KEYS)


@dataclass(slots=True, eq=False)
class Waiting:
    """What decides when an alert is sent. Its texts stay in the database."""

    id: int
    queued_at: float
    event: AlertEvent
    severity: Severity
    incident: str
    group: str | None
    host: str | None
    is_urgent: bool
    # How many channels it still waits for.
    channels: int

    @property
    def is_critical(self) -> bool:
        return self.severity == "critical" and self.event != "resolved"


# A channel's alerts by incident. Both are oldest first.
Queue = dict[str, list[Waiting]]


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    @cached_property
    def queues(self) -> defaultdict[str, Queue]:
        """By channel."""
        queues = defaultdict[str, Queue](dict)
        for row in self._db.pages(f"SELECT id, channels, queued_at, urgent, {_BRIEF} FROM outbox WHERE 1", 1000):
            channels = row["channels"].split()
            brief = row["event"], row["severity"], row["incident"], row["group"], row["host"], bool(row["urgent"])
            waiting = Waiting(row["id"], row["queued_at"], *brief, len(channels))
            for channel in channels:
                queues[channel].setdefault(waiting.incident, []).append(waiting)
        return queues

    def waiting(self, channel: str) -> list[Waiting]:
        return [each for alerts in self.queues[channel].values() for each in alerts]

    def add(self, alert: Alert, channels: Collection[str], is_urgent: bool, now: float) -> None:
        queues = self.queues
        sql = "INSERT INTO outbox (channels, queued_at, urgent, alert) VALUES (?, ?, ?, ?) RETURNING id"
        (row,) = self._db.rows(sql, " ".join(channels), now, int(is_urgent), compact(ALERT.dump(alert)))
        brief = alert.event, alert.severity, str(alert.incident), alert.group, alert.host, is_urgent
        waiting = Waiting(row["id"], now, *brief, len(channels))
        for channel in channels:
            queues[channel].setdefault(waiting.incident, []).append(waiting)

    def read(self, waiting: Iterable[Waiting]) -> list[Alert]:
        """Oldest first."""
        rows = self._db.rows(f"SELECT id, alert FROM outbox WHERE id IN ({_ids(waiting)}) ORDER BY id")
        return [ALERT.load(json.loads(row["alert"])) for row in rows]

    def remove(self, channel: str, done: Iterable[Waiting]) -> None:
        """`done` may be from before the outbox was loaded again. An id alone may have been used again since."""
        queue, removed = self.queues[channel], list[Waiting]()
        for each in done:
            alerts = queue.get(each.incident, [])
            for same in [other for other in alerts if (other.id, other.queued_at) == (each.id, each.queued_at)]:
                alerts.remove(same)
                same.channels -= 1
                removed.append(same)
            if not alerts:
                queue.pop(each.incident, None)
        if finished := _ids(each for each in removed if not each.channels):
            self._db.run(f"DELETE FROM outbox WHERE id IN ({finished})")
        if shared := _ids(each for each in removed if each.channels):
            self._db.run(f"UPDATE outbox SET channels = replace(channels, ?, '') WHERE id IN ({shared})", channel)

    def trim(self, channel: str) -> None:
        """Drops the oldest incidents that began and ended unheard, but never a host's last critical one."""
        queue = self.queues[channel]
        excess = sum(map(len, queue.values())) - MAX_WAITING
        if excess <= 0:
            return
        ended = [alerts for alerts in queue.values() if (alerts[0].event, alerts[-1].event) == ("opened", "resolved")]
        last_critical = {alerts[0].host: alerts for alerts in ended if any(each.is_critical for each in alerts)}
        dropped: list[Waiting] = []
        for alerts in sorted(ended, key=lambda alerts: any(each.is_critical for each in alerts)):
            if len(dropped) < excess and last_critical.get(alerts[0].host) is not alerts:
                dropped += alerts
        self.remove(channel, dropped)


def _ids(waiting: Iterable[Waiting]) -> str:
    return ",".join(str(each.id) for each in waiting)
