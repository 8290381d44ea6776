"""What history keeps of a host, a pool or a destination for one step of time."""

from operator import add
from typing import NamedTuple, Self

from panel.base import report_types
from panel.base.histogram import Histogram, from_report, merge
from panel.base.report import failed

# The order in which they are stored. The last two are stored only where they don't follow from the others.
CONNECTS = ("attempted", "no_port", "refused", "timed_out", "other", "failed", "unanswered")
ATTEMPTED, _NO_PORT, _REFUSED, _TIMED_OUT, _OTHER, FAILED, _UNANSWERED = range(len(CONNECTS))


class Figures(NamedTuple):
    """`None` was not measured."""

    fullness: float | None = None
    connects: list[int] | None = None
    search: Histogram | None = None
    handshake: Histogram | None = None

    @classmethod
    def of(
        cls,
        fullness: float | None,
        connects: report_types.Connects | None,
        search: report_types.Histogram | None = None,
        handshake: report_types.Histogram | None = None,
    ) -> Self:
        counts = None
        if connects:
            counts = [connects.attempted, connects.no_port, connects.refused, connects.timed_out, connects.other]
            whole = [*counts, failed(connects), connects.unanswered or connects.timed_out]
            counts = counts if all_counts(counts) == whole else whole
        return cls(fullness, counts, from_report(search), from_report(handshake))

    def plus(self, other: "Figures") -> "Figures":
        return Figures(
            max(self.fullness, other.fullness or 0) if self.fullness is not None else other.fullness,
            _sum(self.connects, other.connects)
            if self.connects and other.connects
            else self.connects or other.connects,
            merge(self.search, other.search),
            merge(self.handshake, other.handshake),
        )

    def share(self, index: int, parts: int) -> "Figures":
        """One of several nearly equal parts, which add up to the whole."""

        def divide(counts: list[int]) -> list[int]:
            return [count * (index + 1) // parts - count * index // parts for count in counts]

        def divide_histogram(histogram: Histogram | None) -> Histogram | None:
            if not histogram:
                return histogram
            counts = divide(histogram[1:])
            return [histogram[0], *counts] if any(counts) else []

        connects = self.connects and divide(self.connects)
        if self.connects and connects and len(connects) == len(CONNECTS):
            # `failed` follows its causes, or rounding would show a failure that has none.
            (rest,) = divide([self.connects[FAILED] - _named_failures(self.connects)])
            connects[FAILED] = max(_named_failures(connects) + rest, 0)
        return Figures(self.fullness, connects, divide_histogram(self.search), divide_histogram(self.handshake))


def all_counts(connects: list[int]) -> list[int]:
    return connects if len(connects) == len(CONNECTS) else [*connects, sum(connects[1:]), connects[_TIMED_OUT]]


def _named_failures(connects: list[int]) -> int:
    return connects[_NO_PORT] + connects[_REFUSED] + connects[_UNANSWERED]


def _sum(one: list[int], other: list[int]) -> list[int]:
    if len(one) != len(other):
        one, other = all_counts(one), all_counts(other)
    return list(map(add, one, other))
