"""What history keeps of a minute or an hour, and the line of JSON that stores it."""

import json
from binascii import crc32
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import add
from typing import Any, NamedTuple

from panel.compact import compact
from panel.fleet.report import Report, worst_fullness
from panel.history.histogram import Histogram, from_report, merge
from panel.times import MINUTE, floor

CONNECTS = ("attempted", "no_port", "refused", "timed_out", "other")
MAX_POOLS = 50
# The worst pools of a report keep their connects and latency; the others only their fullness.
DETAILED_POOLS = 5
# Sixty of these stay far below the 2 MB of a row.
MAX_LINE = 16_000


class Figures(NamedTuple):
    """`None` was not measured."""

    fullness: float | None = None
    connects: list[int] | None = None
    search: Histogram | None = None
    handshake: Histogram | None = None

    def plus(self, other: "Figures") -> "Figures":
        return Figures(
            max(self.fullness, other.fullness or 0) if self.fullness is not None else other.fullness,
            list(map(add, self.connects, other.connects))
            if self.connects and other.connects
            else self.connects or other.connects,
            merge(self.search, other.search),
            merge(self.handshake, other.handshake),
        )


@dataclass
class Sample:
    time: int
    host: Figures = field(default_factory=Figures)
    pools: dict[str, Figures] = field(default_factory=dict)

    def add(self, other: "Sample") -> None:
        self.host = self.host.plus(other.host)
        for key, figures in other.pools.items():
            self.pools[key] = self.pools[key].plus(figures) if key in self.pools else figures

    def line(self) -> str:
        """`[time, host's figures]`, a tab, and the pools' figures, so that a host's are read without its pools'."""
        pools = list(self.pools.items())
        if len(pools) > MAX_POOLS:
            pools = sorted(pools, key=lambda item: item[1].fullness or 0)[-MAX_POOLS:]
        start = compact([self.time, *self.host]) + "\t"
        line = start + compact({key: each if each[1:] != _NO_DETAIL else each[:1] for key, each in pools})
        return line if len(line) <= MAX_LINE else start + compact({key: each[:1] for key, each in pools})


_NO_DETAIL = (None, None, None)


def time_of(line: str) -> int:
    return int(line[1 : line.index(",")])


def parse(line: str, with_pools: bool = True) -> Sample:
    start, _, pools = line.partition("\t")
    time, *host = json.loads(start)
    by_key = json.loads(pools) if with_pools else {}
    return Sample(time, Figures(*host), {key: Figures(*each) for key, each in by_key.items()})


def pool_key(pool_id: str) -> str:
    """An id may be 512 characters long, and would stand in every minute."""
    return f"{crc32(pool_id.encode()):x}"


def sample_of(report: Report, time: float) -> Sample:
    pools = {
        pool_key(pool["id"]): _figures(worst_fullness(pool), pool if index < DETAILED_POOLS else {})
        for index, pool in enumerate(report["pools"] or ())
    }
    fullest = None if report["pools"] is None else max((each.fullness or 0 for each in pools.values()), default=0)
    return Sample(floor(time, MINUTE), _figures(fullest, report), pools)


def _figures(fullness: float | None, source: dict[str, Any]) -> Figures:
    connects, latency = source.get("connects"), source.get("latency") or {}
    return Figures(
        fullness,
        [connects[name] for name in CONNECTS] if connects else None,
        from_report(latency.get("search")),
        from_report(latency.get("handshake")),
    )


def by_step(samples: Iterable[Sample], step: int) -> list[Sample]:
    """One sample for each step that has any, oldest first."""
    merged: dict[int, Sample] = {}
    for sample in samples:
        time = floor(sample.time, step)
        if time in merged:
            merged[time].add(sample)
        else:
            merged[time] = Sample(time, sample.host, dict(sample.pools))
    return [merged[time] for time in sorted(merged)]


def put(lines: dict[int, str], line: str) -> None:
    """Adds a line to those by time, merging it with one that is there."""
    time = time_of(line)
    if time in lines:
        sample = parse(lines[time])
        sample.add(parse(line))
        line = sample.line()
    lines[time] = line


def by_time(lines: Iterable[str]) -> dict[int, str]:
    return {time_of(line): line for line in lines}
