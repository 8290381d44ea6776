"""All that one board is made from."""

from dataclasses import dataclass, field

from panel.base.report_types import Finding, Pool, Report
from panel.base.severity import Severity
from panel.base.verdict import Verdict
from panel.parts.board.wording import LocalClock


@dataclass(frozen=True)
class Host:
    name: str
    severity: Severity
    silent: bool
    reported_at: float
    drill: bool
    made_up: bool
    unmeasured: list[str]
    # Its worst of each.
    pool: Pool | None
    finding: Finding | None
    search_p99_ns: float | None
    handshake_p99_ns: float | None
    recent_fullness: list[float | None]

    @property
    def troubled(self) -> bool:
        return self.severity != "ok"


@dataclass(frozen=True)
class Past:
    """The incidents of the last 24 hours."""

    count: int = 0
    last_host: str = ""
    last_opened_at: float = 0


@dataclass(frozen=True)
class Situation:
    clock: LocalClock
    verdict: Verdict
    hosts: list[Host] = field(default_factory=list)
    """Those that the display shows, worst first."""
    report: Report | None = None
    """The first host's latest."""
    pattern: str = "*"
    past: Past = Past()
    notice: str | None = None
    """An open incident that is on no host, such as a display that has stopped."""
    asleep_until: float | None = None

    @property
    def troubled(self) -> list[Host]:
        return [host for host in self.hosts if host.troubled]

    @property
    def pool(self) -> Pool | None:
        """The pool that the trouble is about, or else the first host's worst."""
        trouble = self.verdict.trouble if self.verdict.state == "trouble" else None
        return (trouble.pool if trouble else None) or self.hosts[0].pool
