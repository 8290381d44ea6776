"""The path of a report: store the host → add to history → observations → incidents → events → alerts."""

from typing import Literal

from panel.base.trouble import Event
from panel.flows import notices
from panel.flows.history import add_to_history, fold_history
from panel.flows.hosts import LEFT, retire
from panel.flows.observations import observe
from panel.flows.panel import Panel
from panel.flows.telling import tell
from panel.flows.troubles import HOST_SILENT
from panel.parts.history.sample import Sample, sample_of
from panel.parts.hosts.arrival import Accepted, Arrival, accept
from panel.parts.hosts.host import Host
from panel.parts.hosts.latest import Latest
from panel.parts.hosts.liveness import Liveness
from panel.parts.quota.meters import PAUSED_SAVE_EVERY, Saving

# `deferred` is a backlog while history is paused: the collector is to keep it.
Result = Literal["stored", "duplicate", "deferred", "fleet-full"]


def ingest(panel: Panel, name: str, arrivals: list[Arrival]) -> list[Result]:
    """Takes one host's reports, with one write of its row."""
    fold_history(panel)
    host, saving = panel.hosts.find(name) or Host(name), panel.saving()
    if name not in panel.hosts.fleet and len(panel.hosts.fleet) >= notices.MAX_HOSTS:
        notices.note_full_fleet(panel, name)
        return ["fleet-full"] * len(arrivals)
    results = _sort_out(host, arrivals, saving)
    new = [arrival for arrival, result in zip(arrivals, results, strict=True) if result == "stored"]
    if new:
        before = host.latest, host.liveness
        accepted = _store_host(panel, host, new, saving)
        samples = _samples(host, accepted)
        events = _step_incidents(panel, host, accepted, saving)
        tell(panel, events)
        if events or _must_save(panel, host, *before, saving):
            host.carried.usage = panel.quota.tally(writes_to_come=1)
            panel.hosts.save(host, add_to_history(panel, host, [] if saving else samples))
        _retire_if_leaving(panel, host)
        # Now, so that listing the fleet has nothing left to encode.
        host.encoded(panel.now)
    return results


def _sort_out(host: Host, arrivals: list[Arrival], saving: Saving) -> list[Result]:
    results: list[Result] = []
    seen = set()
    for arrival in arrivals:
        key = arrival.report.run, arrival.report.seq
        if host.received.has(*key) or key in seen:
            results.append("duplicate")
        elif saving and not arrival.is_current and not arrival.report.leaving:
            results.append("deferred")
        else:
            results.append("stored")
            seen.add(key)
    return results


def _store_host(panel: Panel, host: Host, arrivals: list[Arrival], saving: Saving) -> list[Accepted]:
    if not host.id:
        panel.hosts.add(host)
    newest_first = sorted(arrivals, key=lambda arrival: (arrival.time, arrival.report.seq), reverse=True)
    accepted = [accept(host, arrival, panel.now, PAUSED_SAVE_EVERY if saving else 0) for arrival in newest_first]
    for each in (each for each in accepted if each.role != "backlog"):
        if each.role == "latest":
            panel.hosts.set_report(host, each.arrival.report)
        if host.retired_at is not None and not host.liveness.is_leaving:
            panel.hosts.set_retired(host, False)
        panel.clock.wake_at(host.liveness.deadline)
    return accepted


def _samples(host: Host, accepted: list[Accepted]) -> list[Sample]:
    samples = [sample_of(each.arrival.report, each.arrival.time, each.span_s) for each in accepted]
    for sample in samples:
        if sample.host.fullness is not None:
            host.trend.add(sample.start, sample.time, sample.host.fullness)
    return samples


def _step_incidents(panel: Panel, host: Host, accepted: list[Accepted], saving: Saving) -> list[Event]:
    news = next((each for each in reversed(accepted) if each.role != "backlog"), None)
    if news and host.liveness.is_leaving:
        return [event for each in panel.incidents.open_on(host.name).values() for event in panel.incidents.doubt(each)]
    if news and news.arrival.is_current:
        return observe(panel, host, news.arrival.report, news.role == "latest", saving)
    return []


def _must_save(panel: Panel, host: Host, latest: Latest, liveness: Liveness, saving: Saving) -> bool:
    """While writes are saved, a host is written only now and then, or for what a restart must not forget."""
    return (
        not saving
        or panel.now >= host.saved_at + PAUSED_SAVE_EVERY
        or not host.liveness.has_same_rule_as(liveness)
        or (saving is Saving.HISTORY and host.latest.severity != latest.severity)
    )


def _retire_if_leaving(panel: Panel, host: Host) -> None:
    """With trouble other than its silence it stays until its deadline, since it may only be restarting."""
    if host.liveness.is_leaving and host.retired_at is None:
        if host.latest.drill:
            retire(panel, host, "The drill is over.")
        elif panel.incidents.open_on(host.name).keys() <= {HOST_SILENT}:
            retire(panel, host, LEFT)
