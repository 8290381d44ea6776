"""Where alerts go. The channels are in memory."""

import json
from dataclasses import dataclass, field

from panel.compact import compact
from panel.context import Panel
from panel.fleet.patterns import matches
from panel.incidents.incident import Trouble
from panel.severity import is_worse


@dataclass
class Channel:
    """Stored as the JSON of `channels.state`."""

    id: str
    kind: str
    created_at: float
    name: str = ""
    url: str = ""
    secret: str = ""
    # Where the dashboard was when an admin last touched the channel. Alerts link there.
    origin: str = ""
    min_severity: str = "unknown"
    hosts: str = "*"
    drills: bool = True
    displays: bool = True

    delivered_at: float | None = None
    error: str | None = None
    failures: int = 0
    failing_since: float | None = None
    # No attempt before this.
    rest_until: float = 0
    # PagerDuty's open alerts: for each `dedup_key`, the incidents in it and the severity that it told of.
    pages: dict[str, dict[str, str]] = field(default_factory=dict)

    def wants(self, trouble: Trouble) -> bool:
        return (
            self.kind != "heartbeat"
            and not is_worse(self.min_severity, trouble.severity)
            and (self.drills or not trouble.drill)
            and (self.displays or trouble.display is None)
            and (trouble.host is None or matches(self.hosts, trouble.host))
        )


def _load(panel: Panel) -> dict[str, Channel]:
    stored = (Channel(**json.loads(row["state"])) for row in panel.db.rows("SELECT state FROM channels"))
    return {channel.id: channel for channel in sorted(stored, key=lambda channel: channel.created_at)}


def channels(panel: Panel) -> dict[str, Channel]:
    return panel.remembered(_load)


def save_channel(panel: Panel, channel: Channel) -> None:
    channels(panel)[channel.id] = channel
    panel.db.run("INSERT OR REPLACE INTO channels VALUES (?, ?)", channel.id, compact(vars(channel)))
