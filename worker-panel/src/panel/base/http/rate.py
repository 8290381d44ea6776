import math

from panel.base.http.messages import Problem

_MAX_KEYS = 5000


class RateLimit:
    """A token bucket for each key, in memory."""

    def __init__(self, what: str, per_second: int, burst: int) -> None:
        self._what = what
        self._per_second = per_second
        self._burst = burst
        # When each bucket will be full again; the least recently used first.
        self._full_at: dict[str, float] = {}

    def spend(self, key: str, now: float) -> None:
        full_at = max(self._full_at.get(key, now), now) + 1 / self._per_second
        wait = full_at - now - self._burst / self._per_second
        if wait > 0.5 / self._per_second:
            detail = f"Too many {self._what}: the limit is {self._per_second} a second, after the first {self._burst}."
            raise Problem(429, detail, {"Retry-After": str(math.ceil(wait))})
        self._full_at.pop(key, None)
        self._full_at[key] = full_at
        if len(self._full_at) > _MAX_KEYS:
            del self._full_at[next(iter(self._full_at))]
