SEVERITIES = ("critical", "silent", "warning", "unknown", "ok")

# Lower is worse.
RANK = {severity: rank for rank, severity in enumerate(SEVERITIES)}


def is_worse(one: str, other: str) -> bool:
    return RANK[one] < RANK[other]


def worst(*severities: str) -> str:
    return min(severities, key=RANK.__getitem__)
