"""Which reports of a host have come. They arrive in any order, twice, and sometimes from several collectors."""

from bisect import bisect_right
from dataclasses import dataclass, field

# Past these the oldest is forgotten, so a report may be stored twice but is never mistaken for a stored one.
MAX_RUNS = 64
MAX_RANGES = 64
# A collector that keeps crashing starts many runs too, but none of them gets far.
_MANY_RUNS = 16
_ESTABLISHED_SEQ = 3


@dataclass
class Received:
    # For each run, its ranges of `seq` as [first, last]. The least recently used run comes first.
    ranges: dict[str, list[list[int]]] = field(default_factory=dict)
    # When the latest changes of run were, between current reports.
    run_changes: list[float] = field(default_factory=list)
    # When a run last reported again after another had.
    came_back_at: float = 0
    # Until then, several collectors are taken to report under the host's name.
    shared_until: float = 0

    def has(self, run: str, seq: int) -> bool:
        return any(first <= seq <= last for first, last in self.ranges.get(run, ()))

    def last_seq(self, run: str) -> int | None:
        return self.ranges[run][-1][1] if run in self.ranges else None

    def add(self, run: str, seq: int) -> None:
        ranges = self.ranges[run] = self.ranges.pop(run, [])
        at = bisect_right(ranges, [seq])
        ranges.insert(at, [seq, seq])
        if at + 1 < len(ranges) and ranges[at + 1][0] == seq + 1:
            ranges[at][1] = ranges.pop(at + 1)[1]
        if at > 0 and ranges[at - 1][1] == seq - 1:
            ranges[at - 1][1] = ranges.pop(at)[1]
        if len(ranges) > MAX_RANGES:
            del ranges[1 if at == 0 else 0]
        if len(self.ranges) > MAX_RUNS:
            del self.ranges[next(iter(self.ranges))]

    def note_other_run(self, seq: int, is_known: bool, now: float, span: float) -> None:
        """A restart brings a new run, and one stray report makes a run come back once. More than that means clones."""
        if seq >= _ESTABLISHED_SEQ:
            self.run_changes = [*(time for time in self.run_changes if time > now - span), now][-_MANY_RUNS:]
        # With more clones than runs are remembered, none is known when it comes back.
        are_many = seq >= _ESTABLISHED_SEQ and len(self.run_changes) == _MANY_RUNS
        if are_many or (is_known and now < self.came_back_at + span):
            self.shared_until = now + span
        if is_known:
            self.came_back_at = now
