import json
from dataclasses import dataclass, field
from typing import Any

from panel.compact import compact
from panel.fleet.ledger import Ledger
from panel.times import MINUTE, floor, iso, optional_iso

SILENT_AFTER_INTERVALS = 3
TREND_STEP = 5 * MINUTE
TREND_STEPS = 12


@dataclass
class Host:
    """What is kept in memory of a host. All but the first three fields are stored as the JSON of `hosts.state`."""

    name: str
    # 0 until it is stored.
    id: int = 0
    retired_at: float | None = None

    # Of its latest report.
    run: str = ""
    seq: int = 0
    reported_at: float = 0
    interval_s: int = 60
    verdict: str = "unknown"
    fullness: float = 0
    drill: bool = False
    # `report.card` as JSON, so that a thousand hosts are listed without encoding them again.
    card: str = "{}"

    # False while only a backlog has come.
    was_current: bool = False
    # When its silence becomes an incident.
    alarm_at: float = 0
    # Whether `alarm_at` was put off because the panel itself may have been away.
    had_grace: bool = False
    # When its last silence ended.
    returned_at: float = 0
    former_runs: list[str] = field(default_factory=list)
    muted_until: float | None = None
    ledger: Ledger = field(default_factory=dict)
    # The worst fullness in each of the `TREND_STEPS` steps up to and with `trend_end`.
    trend: list[float | None] = field(default_factory=lambda: [None] * TREND_STEPS)
    trend_end: int = 0
    # Lines of history that the fleet's series may not have yet: history/record.py.
    recent: list[str] = field(default_factory=list)
    saved_at: float = 0
    # The day's use at that time, which so outlives the object's sleep without a write of its own.
    usage: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._shown: tuple[object, bytes] = (None, b"")

    def state(self) -> str:
        return compact({key: value for key, value in vars(self).items() if key not in _NOT_STATE})

    def silent(self, now: float) -> bool:
        return now > self.reported_at + SILENT_AFTER_INTERVALS * self.interval_s

    def severity(self, now: float) -> str:
        return "silent" if self.verdict != "critical" and self.silent(now) else self.verdict

    def mute_end(self, now: float) -> float | None:
        return self.muted_until if self.muted_until and self.muted_until > now else None

    def note_fullness(self, time: float, fullness: float) -> None:
        step = floor(time, TREND_STEP)
        if step > self.trend_end:
            self.trend, self.trend_end = self._trend_until(step), step
        at = TREND_STEPS - 1 - (self.trend_end - step) // TREND_STEP
        if at >= 0:
            self.trend[at] = max(self.trend[at] or 0, fullness)

    def _trend_until(self, step: int) -> list[float | None]:
        passed = min(max(step - self.trend_end, 0) // TREND_STEP, TREND_STEPS)
        return self.trend[passed:] + [None] * passed

    def view(self, now: float) -> dict[str, Any]:
        """The API's `Host`."""
        view: dict[str, Any] = json.loads(self.encoded_view(now))
        return view

    def encoded_view(self, now: float) -> bytes:
        step, silent, mute_end = floor(now, TREND_STEP), self.silent(now), self.mute_end(now)
        basis = (step, silent, mute_end, self.card, self.verdict, self.reported_at, *self.trend)
        if self._shown[0] != basis:
            changing = {
                "severity": self.severity(now),
                "silent": silent,
                "reported_at": iso(self.reported_at),
                "muted_until": optional_iso(mute_end),
                "recent_fullness": self._trend_until(step),
            }
            self._shown = (basis, f"{self.card[:-1]},{compact(changing)[1:]}".encode())
        return self._shown[1]


_NOT_STATE = {"name", "id", "retired_at", "_shown"}
