"""Takes reports in."""

from dataclasses import dataclass
from typing import Any

from panel.compact import compact
from panel.context import Panel
from panel.fleet import roster
from panel.fleet.host import SILENT_AFTER_INTERVALS, Host
from panel.fleet.ledger import is_stored, mark_stored
from panel.fleet.report import Report, card, fullness, verdict
from panel.history.record import fold_fleet, record
from panel.history.sample import sample_of
from panel.http.body import KIB, MIB, too_large
from panel.http.contract import OPERATIONS, Validator
from panel.http.messages import Problem, Response, json_response
from panel.http.rate import RateLimit
from panel.http.routes import Call, Routes
from panel.incidents.from_reports import follow_report
from panel.incidents.tracker import resolve_host
from panel.quota.usage import PAUSED_SAVE_EVERY, history_paused, tally_to_save
from panel.times import parse_time

MAX_HOSTS = 2000
MAX_BATCH = 60
MAX_REPORT_BYTES = 256 * KIB
# A smaller difference between the clocks may be the request's own travel.
CLOCK_TOLERANCE_S = 2
FORMER_RUNS = 4

routes = Routes()
_validator = Validator((OPERATIONS["postReports"].body or {})["oneOf"][0], "report")


@dataclass
class Arrival:
    report: Report
    # On the panel's clock.
    time: float
    # Filled in as the report is dealt with.
    receipt: dict[str, Any]


@routes.handle("postReports", body_limit=4 * MIB, checks_body=True, rate_limited=False)
def post_reports(panel: Panel, call: Call) -> Response:
    is_batch = isinstance(call.body, list)
    reports = call.body if is_batch else [call.body]
    if len(reports) > MAX_BATCH:
        raise Problem(413, f"The body holds {len(reports)} reports; the limit is {MAX_BATCH}.")
    offset = _clock_offset(panel, call)
    receipts: list[dict[str, Any]] = [{} for _ in reports]
    by_host: dict[str, list[Arrival]] = {}
    for report, receipt in zip(reports, receipts, strict=True):
        try:
            _check(call, report)
        except Problem as problem:
            _refuse(receipt, problem)
            continue
        time = min(parse_time(report["time"]) + offset, panel.now)
        by_host.setdefault(report["host"], []).append(Arrival(report, max(time, 0), receipt))

    # By host, since a whole fleet may share a token; with nothing to store, by token. Before anything changes.
    for key in by_host or [call.caller.token_hash]:
        panel.remembered(_rate_limit).spend(key, panel.now)
    fold_fleet(panel)
    for name, arrivals in by_host.items():
        _store(panel, roster.find(panel, name) or Host(name), arrivals)

    if is_batch:
        return json_response(receipts)
    if problem_view := receipts[0].get("problem"):
        return Problem(problem_view["status"], problem_view["detail"]).response()
    return json_response(receipts[0])


def _rate_limit(panel: Panel) -> RateLimit:
    return RateLimit("requests for one host", per_second=10, burst=600)


def _clock_offset(panel: Panel, call: Call) -> float:
    if "x-collector-time" not in call.headers:
        return 0
    try:
        offset = panel.now - parse_time(call.headers["x-collector-time"])
    except ValueError:
        raise Problem(400, "X-Collector-Time must be an RFC 3339 time.") from None
    return offset if abs(offset) > CLOCK_TOLERANCE_S else 0


def _check(call: Call, report: Any) -> None:
    if call.body_size > MAX_REPORT_BYTES and (report is call.body or len(compact(report)) > MAX_REPORT_BYTES):
        raise too_large("The report", MAX_REPORT_BYTES)
    _validator.check(report)
    if report["host"] in (".", ".."):
        raise Problem(422, "report.host can't be a dot or two, which no URL could name.")
    if call.caller.host not in (None, report["host"]):
        raise Problem(403, f"This token may report only as {call.caller.host}, not as {report['host']}.")


def _refuse(receipt: dict[str, Any], problem: Problem) -> None:
    receipt.update(result="refused", problem=problem.view())


def _store(panel: Panel, host: Host, arrivals: list[Arrival]) -> None:
    """Stores one host's reports, in one write of its row."""
    joins = not host.id or host.retired_at is not None
    if joins and len(roster.fleet(panel)) >= MAX_HOSTS:
        for arrival in arrivals:
            _refuse(arrival.receipt, Problem(409, f"The fleet is at its limit of {MAX_HOSTS} hosts. Retire some."))
        return
    is_paused = history_paused(panel)
    new = [arrival for arrival in arrivals if _accept(panel, host, arrival, is_paused)]
    if not new:
        return
    if not host.id:
        roster.add(panel, host)

    newest = max(new, key=lambda arrival: (arrival.time, arrival.report["seq"]))
    latest, standing = None, (host.verdict, host.retired_at)
    if _is_latest(panel, host, newest):
        _take_as_latest(panel, host, newest)
        latest = compact(newest.report)
    samples = [sample_of(arrival.report, arrival.time) for arrival in new]
    for sample in samples:
        if sample.host.fullness is not None:
            host.note_fullness(sample.time, sample.host.fullness)
    # Now, so that listing the fleet has nothing left to encode.
    host.encoded_view(panel.now)

    if is_paused:
        # What is stored may be this much behind, and must not pass for silence after a restart.
        host.alarm_at += PAUSED_SAVE_EVERY if latest else 0
        if standing == (host.verdict, host.retired_at) and panel.now < host.saved_at + PAUSED_SAVE_EVERY:
            return
    host.usage = tally_to_save(panel)
    roster.save(panel, host, latest, record(panel, host, [] if is_paused else samples))


def _accept(panel: Panel, host: Host, arrival: Arrival, is_paused: bool) -> bool:
    run, seq = arrival.report["run"], arrival.report["seq"]
    if is_stored(host.ledger, run, seq):
        arrival.receipt["result"] = "duplicate"
    elif is_paused and not _is_current(panel, arrival) and not arrival.report.get("leaving"):
        _refuse(arrival.receipt, Problem(409, "History is paused until 00:00 UTC, to stay within the free plan."))
    else:
        mark_stored(host.ledger, run, seq)
        arrival.receipt["result"] = "stored"
    return bool(arrival.receipt["result"] == "stored")


def _is_current(panel: Panel, arrival: Arrival) -> bool:
    return bool(panel.now <= arrival.time + SILENT_AFTER_INTERVALS * arrival.report["interval_s"])


def _is_latest(panel: Panel, host: Host, arrival: Arrival) -> bool:
    report = arrival.report
    is_newer = report["seq"] > host.seq if report["run"] == host.run else arrival.time >= host.reported_at
    if _is_current(panel, arrival):
        return bool(is_newer)
    # A backlog replaces no current report. But a host's last word counts however late it comes.
    return bool(is_newer and host.retired_at is None and (not host.was_current or report.get("leaving")))


def _take_as_latest(panel: Panel, host: Host, arrival: Arrival) -> None:
    report, is_current = arrival.report, _is_current(panel, arrival)
    takes_turns = report["run"] in host.former_runs and arrival.time > host.reported_at
    if host.run and report["run"] != host.run:
        host.former_runs = [*(run for run in host.former_runs if run != report["run"]), host.run][-FORMER_RUNS:]

    fields = card(report)
    host.run, host.seq, host.interval_s = report["run"], report["seq"], report["interval_s"]
    host.reported_at, host.verdict, host.drill = arrival.time, verdict(report), fields["drill"]
    host.card, host.fullness = compact(fields), fullness(fields["pool"]) if fields["pool"] else 0
    host.was_current |= is_current
    host.alarm_at = (arrival.time if is_current else panel.now) + SILENT_AFTER_INTERVALS * host.interval_s
    host.had_grace = False
    panel.wake_at(host.alarm_at)

    if report.get("leaving"):
        if host.retired_at is None:
            retire(panel, host, "The host left, as it was meant to.")
    elif is_current:
        if host.retired_at is not None:
            roster.set_retired(panel, host, False)
        follow_report(panel, host, report, takes_turns)


def retire(panel: Panel, host: Host, why: str) -> None:
    """The caller saves the host."""
    resolve_host(panel, host.name, why)
    roster.set_retired(panel, host, True)
