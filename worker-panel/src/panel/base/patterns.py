from fnmatch import fnmatchcase


def matches(pattern: str, name: str) -> bool:
    """Whether a host's name fits one of the comma-separated patterns. Only `*` and `?` are special; case is not."""
    return any(fnmatchcase(name.lower(), part.strip().replace("[", "[[]")) for part in pattern.lower().split(","))
