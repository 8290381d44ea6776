import json
from dataclasses import dataclass, field
from typing import Any

from panel.compact import compact
from panel.fleet.report import Finding, Pool
from panel.store.database import Row
from panel.times import iso, optional_iso

Key = tuple[str | None, str | None, str | None, str | None]


def key_of(code: str, host: str | None, display: str | None, pool: str | None) -> Key:
    """A pool's trouble is one incident, even when its cause changes."""
    return (host, display, pool, code if pool is None else None)


@dataclass(frozen=True)
class Trouble:
    """What is wrong at one moment."""

    code: str
    severity: str
    summary: str
    host: str | None = None
    display: str | None = None
    # A pool's id.
    pool: str | None = None
    drill: bool = False
    # What to do now, where there is no finding to say so.
    advice: str | None = None
    finding: Finding | None = None
    figures: Pool | None = None

    @property
    def key(self) -> Key:
        return key_of(self.code, self.host, self.display, self.pool)


@dataclass
class Incident:
    """All but `id` is stored as the JSON of `incidents.state`."""

    id: int
    opened_at: float
    # The trouble at its worst, and when that was.
    worst: Trouble
    worst_at: float
    # As last seen; `ok` during the quiet spell that began at `calm_since`.
    present_severity: str
    calm_since: float | None = None
    resolved_at: float | None = None
    acknowledged_at: float | None = None
    acknowledged_by: str | None = None
    timeline: list[dict[str, str]] = field(default_factory=list)
    # The channels that heard of it, and so will hear of its end.
    told: list[str] = field(default_factory=list)
    alerted_at: float = 0

    @classmethod
    def from_row(cls, row: Row) -> "Incident":
        state = json.loads(row["state"])
        return cls(row["id"], **state | {"worst": Trouble(**state["worst"])})

    def state(self) -> str:
        return compact({key: value for key, value in vars(self).items() if key != "id"} | {"worst": vars(self.worst)})

    def note(self, time: float, event: str, text: str) -> None:
        self.timeline.append({"time": iso(time), "event": event, "text": text})

    def view(self, muted_until: float | None = None) -> dict[str, Any]:
        """The API's `Incident`."""
        return {
            "id": str(self.id),
            **{name: getattr(self.worst, name) for name in ("host", "display", "pool", "code", "severity", "summary")},
            "drill": self.worst.drill,
            "opened_at": iso(self.opened_at),
            "calm_since": None if self.resolved_at else optional_iso(self.calm_since),
            "resolved_at": optional_iso(self.resolved_at),
            "acknowledged_at": optional_iso(self.acknowledged_at),
            "acknowledged_by": self.acknowledged_by,
            "muted_until": optional_iso(muted_until),
        }
