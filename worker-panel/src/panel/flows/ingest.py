"""The path of a report: store the host → add to history → observations → incidents → events → alerts."""

from typing import Literal

from panel.base.trouble import Event
from panel.flows import notices
from panel.flows.history import add_to_history, fold_history
from panel.flows.hosts import LEFT, retire
from panel.flows.observations import observe
from panel.flows.panel import Panel
from panel.flows.telling import tell
from panel.parts.history.sample import sample_of
from panel.parts.hosts.arrival import Arrival, accept
from panel.parts.hosts.host import Host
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
    if not new:
        return results
    if not host.id:
        panel.hosts.add(host)
    severity_before, was_leaving = host.latest.severity, host.liveness.is_leaving

    # Store the host. Within one run, only `seq` tells the order: the host's clock may have been set back.
    new.sort(key=lambda arrival: (arrival.time, arrival.report.seq), reverse=True)
    accepted = [accept(host, arrival, panel.now, PAUSED_SAVE_EVERY if saving else 0) for arrival in new]
    news = [
        (arrival, each.role == "latest") for arrival, each in zip(new, accepted, strict=True) if each.role != "backlog"
    ]
    for arrival, is_latest in news[-1:]:
        if is_latest:
            panel.hosts.set_report(host, arrival.report)
        if host.retired_at is not None and not host.liveness.is_leaving:
            panel.hosts.set_retired(host, False)
        panel.clock.wake_at(host.liveness.deadline)

    # Add to history.
    samples = [
        sample_of(arrival.report, arrival.time, each.span_s) for arrival, each in zip(new, accepted, strict=True)
    ]
    for sample in samples:
        if sample.host.fullness is not None:
            host.trend.add(sample.start, sample.time, sample.host.fullness)

    # Observe, step the incidents, and queue their alerts.
    events: list[Event] = []
    for arrival, is_latest in news[-1:]:
        if host.liveness.is_leaving:
            events = [event for each in panel.incidents.open_on(name).values() for event in panel.incidents.doubt(each)]
        elif arrival.is_current:
            events = observe(panel, host, arrival.report, is_latest, saving)
    tell(panel, events)

    has_changed = host.liveness.is_leaving != was_leaving or bool(events)
    has_changed |= saving is Saving.HISTORY and host.latest.severity != severity_before
    if not saving or has_changed or panel.now >= host.saved_at + PAUSED_SAVE_EVERY:
        host.carried.usage = panel.quota.tally(writes_to_come=1)
        panel.hosts.save(host, add_to_history(panel, host, [] if saving else samples))
    # With open incidents it stays a little longer, since it may only be restarting.
    if (
        host.liveness.is_leaving
        and host.retired_at is None
        and (host.latest.drill or not panel.incidents.open_on(name))
    ):
        retire(panel, host, "The drill is over." if host.latest.drill else LEFT)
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
