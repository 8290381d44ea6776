"""Questions about a report that the contract has accepted. Its classes are in `report_types.py`."""

from ipaddress import ip_address
from typing import Any

from panel.base.report_types import Connects, Finding, Pool, Report
from panel.base.severity import RANK, Severity, worst

_BRIEF_FINDING = (
    *("code", "severity", "pool", "summary", "relief", "fix"),
    *("subject", "subject_name", "label", "headline", "destination"),
)
_BRIEF_POOL = (
    *("id", "kind", "protocol", "namespace", "source", "destination", "destination_name"),
    *("size", "free", "free_min", "free_fast", "exact", "balanced", "severity", "sampled_at", "forecast"),
)


def fullness(pool: Pool) -> float:
    return _share_used(pool.free, pool.size)


def worst_fullness(pool: Pool) -> float:
    return _share_used(min(pool.free, pool.free_min), pool.size)


def _share_used(free: int, size: int) -> float:
    """A pool without a single port is full. Five places tell one free port of 65,535 from none."""
    return round(1 - min(free / size, 1), 5) if size else 1


def failed(connects: Connects) -> int:
    if connects.failed is None:
        return connects.no_port + connects.refused + connects.timed_out + connects.other
    return connects.failed


def severity_of(report: Report) -> Severity:
    """The collector's, unless the report itself says worse."""
    found = (finding.severity for finding in report.findings)
    return worst(report.severity, *found, "unknown" if report.pools is None else "ok")


def worst_finding(report: Report) -> Finding | None:
    return min(report.findings, key=lambda finding: RANK[finding.severity], default=None)


def pool_of(report: Report, finding: Finding) -> Pool | None:
    return next((pool for pool in report.pools or () if pool.id == finding.pool), None)


def pool_severities(report: Report) -> dict[str, Severity]:
    """By pool id. A pool's own `severity` is optional, so its findings count too."""
    severities: dict[str, Severity] = {pool.id: pool.severity or "ok" for pool in report.pools or ()}
    for finding in report.findings:
        if finding.pool in severities:
            severities[finding.pool] = worst(severities[finding.pool], finding.severity)
    return severities


def worst_pool(report: Report) -> Pool | None:
    severities, finding = pool_severities(report), worst_finding(report)
    named = finding.pool if finding and finding.severity != "ok" else None
    return min(
        report.pools or (),
        key=lambda pool: (RANK[severities[pool.id]], pool.id != named, pool.free / (pool.size or 1)),
        default=None,
    )


def brief_pool(pool: Pool) -> dict[str, Any]:
    return {key: pool.data[key] for key in _BRIEF_POOL if key in pool.data}


def brief_finding(finding: Finding) -> dict[str, Any]:
    return {key: finding.data[key] for key in _BRIEF_FINDING if key in finding.data}


def with_name(address: str, name: str | None) -> str:
    return f"{name} ({address})" if name else address


def is_shared(destination: str) -> bool:
    """Whether the address means the same thing on every host. Loopback and link-local ones don't."""
    try:
        address = ip_address(destination.rpartition(":")[0].strip("[]"))
    except ValueError:
        return False
    return not (address.is_loopback or address.is_link_local or address.is_unspecified)
