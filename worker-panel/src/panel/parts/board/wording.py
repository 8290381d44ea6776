"""Numbers, times and pools, as the board writes them."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from panel.base.report import with_name
from panel.base.report_types import Pool
from panel.base.times import HOUR

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@dataclass(frozen=True)
class LocalClock:
    """Clock times only: e-paper keeps its picture without power, so "5 minutes ago" would soon be false."""

    now: float
    zone: tzinfo

    def stamp(self) -> str:
        """Now, in full: `25 Dec 14:32 CET`."""
        local = self._local(self.now)
        return f"{_date(local)} {local:%H:%M} {_zone_name(local)}"

    def at(self, time: float) -> str:
        """Another time, with its date if that is far from now, and its zone if the clocks change in between."""
        local = self._local(time)
        date = f"{_date(local)} " if abs(time - self.now) >= 12 * HOUR else ""
        zone = f" {_zone_name(local)}" if local.utcoffset() != self._local(self.now).utcoffset() else ""
        return f"{date}{local:%H:%M}{zone}"

    def _local(self, time: float) -> datetime:
        return datetime.fromtimestamp(time, self.zone)


def pool_labels(pool: Pool) -> list[str]:
    """The fullest first."""
    source = "any address" if pool.source == "*" else pool.source
    destination = "any destination" if pool.destination == "*" else pool.destination
    what = destination or f"{'UDP' if pool.protocol == 'udp' else 'bind()'} on {source}"
    named = [with_name(what, pool.destination_name)] if pool.destination_name else []
    if pool.kind == "nat":
        what, named = f"NAT to {what}", [f"NAT to {each}" for each in named]
    elif pool.kind == "range":
        what = f"{pool.protocol.upper()} ports {source.rpartition(':')[2]}"
    if pool.namespace == "host":
        return [*named, what]
    return [*(f"{each} in {pool.namespace}" for each in (*named, what)), f"{what} in …", what]


def percent(used: int, size: int) -> str:
    """Rounded down, so that 100% means none left; and 0% means none used."""
    share = 100 * used // size if size else 100
    return "<1%" if used and not share else f"{share}%"


def duration(nanoseconds: float) -> str:
    """`21 µs`, `4.6 ms`. Histograms are good to a fifth, so more digits would say nothing."""
    rounded = float(f"{nanoseconds:.2g}")
    for unit, size in (("s", 1e9), ("ms", 1e6), ("\N{MICRO SIGN}s", 1e3)):
        if rounded >= size:
            return f"{rounded / size:.{1 if rounded < 10 * size else 0}f} {unit}"
    return f"{rounded:.0f} ns"


def _date(local: datetime) -> str:
    return f"{local.day} {MONTHS[local.month - 1]}"


def _zone_name(local: datetime) -> str:
    name = local.tzname() or ""
    return name if name.isalpha() else f"UTC{name}"
