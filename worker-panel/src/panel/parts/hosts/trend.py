"""A host's worst fullness in each step of the last hour, which the fleet's list shows without reading history."""

from dataclasses import dataclass, field

from panel.base.times import TREND_STEP, TREND_STEPS, floor


@dataclass
class Trend:
    values: list[float | None] = field(default_factory=lambda: [None] * TREND_STEPS)
    # The start of the last value's step.
    last_step: int = 0

    def add(self, first: float, last: float, fullness: float) -> None:
        step = floor(last, TREND_STEP)
        if step > self.last_step:
            self.values, self.last_step = self.until(step), step
        start, end = (TREND_STEPS - (self.last_step - floor(time, TREND_STEP)) // TREND_STEP for time in (first, last))
        for at in range(max(start - 1, 0), end):
            self.values[at] = max(self.values[at] or 0, fullness)

    def until(self, now: float) -> list[float | None]:
        passed = min(max(floor(now, TREND_STEP) - self.last_step, 0) // TREND_STEP, TREND_STEPS)
        return self.values[passed:] + [None] * passed
