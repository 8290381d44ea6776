import json
from typing import Any

_encoder = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def compact(value: Any) -> str:
    """JSON without spaces."""
    return _encoder.encode(value)
