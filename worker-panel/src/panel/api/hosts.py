from typing import Any

from panel.api.destinations import spread_view
from panel.api.routes import Call, Routes
from panel.base.compact import compact
from panel.base.http.messages import JSON, NO_CONTENT, Problem, Response, json_response
from panel.base.severity import worst
from panel.base.times import DAY, iso, parse_time
from panel.base.verdict import Verdict
from panel.flows.hosts import mute, retire, unmute
from panel.flows.panel import Panel
from panel.flows.verdict import verdict_on, worst_first
from panel.parts.hosts.host import Host

MAX_MUTE_DAYS = 366

routes = Routes()


def _named_host(panel: Panel, call: Call) -> Host:
    host = panel.hosts.fleet.get(call.path["name"])
    if not host:
        raise Problem(404, f"The fleet has no host named {call.path['name']}.")
    return host


def _verdict_view(verdict: Verdict) -> dict[str, Any]:
    trouble, expected = verdict.trouble, verdict.expected
    return {
        "state": verdict.state,
        "severity": verdict.severity,
        "headline": verdict.headline,
        "expected": expected and {"text": expected.text, "at": iso(expected.at)},
        "summary": verdict.summary,
        "host": trouble and trouble.host,
        "subject": trouble and trouble.subject,
        "subject_name": trouble and trouble.subject_name,
        "incident": verdict.incident and str(verdict.incident),
        "drill": bool(trouble and trouble.drill),
        "spread": spread_view(verdict.spread),
    }


@routes.handle("getFleet")
def get_fleet(panel: Panel, call: Call) -> Response:
    hosts = worst_first(panel, list(panel.hosts.fleet.values()))
    # Drills come after real trouble, and count here all the same.
    candidates = [*hosts[:1], *(host for host in hosts if host.latest.drill)]
    head = {
        "severity": worst(*(host.severity(panel.now) for host in candidates)) if hosts else "unknown",
        "verdict": _verdict_view(verdict_on(panel, hosts)),
        "time": iso(panel.now),
    }
    listed = [piece for host in hosts for piece in (*host.encoded(panel.now), b",")][:-1]
    return Response(200, b"".join([compact(head)[:-1].encode(), b',"hosts":[', *listed, b"]}"]), JSON)


@routes.handle("getHost")
def get_host(panel: Panel, call: Call) -> Response:
    host = _named_host(panel, call)
    return json_response(host.view(panel.now) | {"report": panel.hosts.report(host).data})


@routes.handle("retireHost")
def retire_host(panel: Panel, call: Call) -> Response:
    retire(panel, _named_host(panel, call), f"{call.caller.name} retired the host.")
    return NO_CONTENT


@routes.handle("muteHost")
def mute_host(panel: Panel, call: Call) -> Response:
    host, until = _named_host(panel, call), parse_time(call.body["until"])
    if not panel.now < until <= panel.now + MAX_MUTE_DAYS * DAY:
        raise Problem(422, f"body.until must be in the future, within {MAX_MUTE_DAYS} days.")
    mute(panel, host, until, call.caller.name)
    return NO_CONTENT


@routes.handle("unmuteHost")
def unmute_host(panel: Panel, call: Call) -> Response:
    host = _named_host(panel, call)
    if host.mute_end(panel.now):
        unmute(panel, host, f"{call.caller.name} ended the mute.")
    return NO_CONTENT
