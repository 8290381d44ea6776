"""The fleet's pools, grouped by where they connect to."""

import json
from bisect import insort
from dataclasses import dataclass, field
from typing import Any

from panel.context import Panel
from panel.fleet import roster
from panel.fleet.host import Host
from panel.fleet.report import Pool, Report, brief_pool, fullness, pool_severities
from panel.severity import RANK, worst

MAX_DESTINATIONS = 100
MAX_HOSTS_EACH = 10
_HOSTS_AT_ONCE = 50


@dataclass
class _Destination:
    severity: str = "ok"
    host_count: int = 0
    # Minus the fullness, so that the fullest comes first; then name, severity and pool.
    hosts: list[tuple[float, str, str, Pool]] = field(default_factory=list)

    def add(self, host: Host, severity: str, pool: Pool) -> None:
        self.severity = worst(self.severity, severity)
        self.host_count += 1
        insort(self.hosts, (-fullness(pool), host.name, severity, brief_pool(pool)))
        del self.hosts[MAX_HOSTS_EACH:]

    def view(self, address: str) -> dict[str, Any]:
        return {
            "destination": address,
            "severity": self.severity,
            "fullness": -self.hosts[0][0],
            "host_count": self.host_count,
            "hosts": [{"name": name, "severity": severity, "pool": pool} for _, name, severity, pool in self.hosts],
        }


def destinations(panel: Panel) -> dict[str, Any]:
    found: dict[str, _Destination] = {}
    hosts = list(roster.fleet(panel).values())
    for start in range(0, len(hosts), _HOSTS_AT_ONCE):
        some = {host.id: host for host in hosts[start : start + _HOSTS_AT_ONCE]}
        for row in panel.db.rows(f"SELECT id, report FROM hosts WHERE id IN ({','.join(map(str, some))})"):
            host = some[row["id"]]
            for address, (severity, pool) in _worst_pools(json.loads(row["report"])).items():
                is_stale = severity != "critical" and host.silent(panel.now)
                found.setdefault(address, _Destination()).add(host, "silent" if is_stale else severity, pool)
    order = sorted(found, key=lambda address: (RANK[found[address].severity], found[address].hosts[0][0], address))
    return {
        "destinations": [found[address].view(address) for address in order[:MAX_DESTINATIONS]],
        "omitted": len(order[MAX_DESTINATIONS:]),
    }


def _worst_pools(report: Report) -> dict[str, tuple[str, Pool]]:
    """A host's worst pool for each destination, with its severity."""
    severities = pool_severities(report)
    best_first = sorted(report["pools"] or (), key=lambda pool: (-RANK[severities[pool["id"]]], fullness(pool)))
    return {pool["destination"]: (severities[pool["id"]], pool) for pool in best_first if pool["destination"]}
