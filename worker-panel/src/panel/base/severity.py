from typing import Literal, get_args

Severity = Literal["critical", "silent", "warning", "unknown", "ok"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)

# Lower is worse.
RANK = {severity: rank for rank, severity in enumerate(SEVERITIES)}


def is_worse(one: Severity, other: Severity) -> bool:
    return RANK[one] < RANK[other]


def worst(*severities: Severity) -> Severity:
    return min(severities, key=RANK.__getitem__)
