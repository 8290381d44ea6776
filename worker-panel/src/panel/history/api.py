from typing import Any

from panel.context import Panel
from panel.fleet import roster
from panel.history.query import fleet_history, host_history
from panel.history.sample import CONNECTS
from panel.http.messages import Problem, Response, json_response
from panel.http.routes import Call, Routes
from panel.http.spreadsheet import csv_response
from panel.quota.usage import reads_are_short
from panel.times import HOUR, parse_time

routes = Routes()

_COLUMNS = [
    *(("connects", name) for name in CONNECTS),
    *((kind, name) for kind in ("search", "handshake") for name in ("count", "p50_ns", "p90_ns", "p99_ns")),
]


def _span(panel: Panel, call: Call) -> tuple[float, float]:
    if reads_are_short(panel):
        raise Problem(429, "History is not shown until 00:00 UTC, to stay within the free plan's reads.")
    # A moment past now, so that a step that begins right now counts.
    end = parse_time(call.query["to"]) if "to" in call.query else panel.now + 0.001
    start = parse_time(call.query["from"]) if "from" in call.query else max(end - HOUR, 0)
    if start >= end:
        raise Problem(400, "from must be before to.")
    return start, end


@routes.handle("getFleetHistory")
def get_fleet_history(panel: Panel, call: Call) -> Response:
    return json_response(fleet_history(panel, *_span(panel, call)))


@routes.handle("getHostHistory")
def get_host_history(panel: Panel, call: Call) -> Response:
    host = roster.find(panel, call.path["name"])
    if not host:
        raise Problem(404, f"No host named {call.path['name']} has reported.")
    history = host_history(panel, host, *_span(panel, call), call.query.get("pool"))
    if call.query["format"] == "json":
        return json_response(history)
    header = ["time", "fullness", *(f"{group}_{name}" for group, name in _COLUMNS)]
    return csv_response(f"{host.name}-history", header, map(_row, history["points"]))


def _row(point: dict[str, Any]) -> list[object]:
    return [point["time"], point["fullness"], *((point[group] or {}).get(name) for group, name in _COLUMNS)]
