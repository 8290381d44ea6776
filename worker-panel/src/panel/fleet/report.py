"""Reading a report that the contract has accepted."""

from typing import Any

from panel.history.histogram import from_report, percentile
from panel.severity import RANK, worst

Report = dict[str, Any]
Pool = dict[str, Any]
Finding = dict[str, Any]

_FINDING_BRIEF = ("code", "severity", "pool", "summary", "relief", "fix")
_POOL_BRIEF = (
    *("id", "kind", "protocol", "namespace", "source", "destination"),
    *("size", "free", "free_min", "free_fast", "exact", "severity", "sampled_at", "forecast"),
)


def fullness(pool: Pool, free: str = "free") -> float:
    """The share that is not free. A pool without a single port is full."""
    share: float = 1 - min(pool[free] / pool["size"], 1) if pool["size"] else 1
    # Five places tell one free port of 65,535 from none.
    return round(share, 5)


def worst_fullness(pool: Pool) -> float:
    return fullness(pool, "free_min" if pool["free_min"] < pool["free"] else "free")


def verdict(report: Report) -> str:
    """The collector's, unless the report itself says worse."""
    severities = [report["severity"], *(finding["severity"] for finding in report["findings"])]
    if report["pools"] is None:
        severities.append("unknown")
    return worst(*severities)


def worst_finding(report: Report) -> Finding | None:
    return min(report["findings"], key=lambda finding: RANK[finding["severity"]], default=None)


def pool_severities(report: Report) -> dict[str, str]:
    """By pool id. A pool's own `severity` is optional, so its findings count too."""
    severities = {pool["id"]: pool.get("severity", "ok") for pool in report["pools"] or ()}
    for finding in report["findings"]:
        if finding["pool"] in severities:
            severities[finding["pool"]] = worst(severities[finding["pool"]], finding["severity"])
    return severities


def worst_pool(report: Report) -> Pool | None:
    severities, finding = pool_severities(report), worst_finding(report)
    named = finding["pool"] if finding and finding["severity"] != "ok" else None
    return min(
        report["pools"] or (),
        key=lambda pool: (RANK[severities[pool["id"]]], pool["id"] != named, pool["free"] / (pool["size"] or 1)),
        default=None,
    )


def brief_pool(pool: Pool) -> Pool:
    return {key: pool[key] for key in _POOL_BRIEF if key in pool}


def card(report: Report) -> dict[str, Any]:
    """The fields of the API's `Host` that change only with its report."""
    pool, finding, latency = worst_pool(report), worst_finding(report), report["latency"] or {}
    return {
        "name": report["host"],
        "drill": report.get("drill", False),
        "made_up": report.get("made_up", False),
        "unmeasured": [name for name, coverage in report["coverage"].items() if not coverage["ok"]],
        "pool": pool and brief_pool(pool),
        "finding": finding and {key: finding[key] for key in _FINDING_BRIEF},
        "search_p99_ns": percentile(from_report(latency.get("search")) or [], 99),
        "handshake_p99_ns": percentile(from_report(latency.get("handshake")) or [], 99),
    }
