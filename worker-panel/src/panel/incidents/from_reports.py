"""What a current report means for its host's incidents."""

from collections.abc import Iterator
from dataclasses import replace

from panel.context import Panel
from panel.fleet.host import Host
from panel.fleet.report import Report, worst_pool
from panel.incidents.incident import Incident, Key, Trouble
from panel.incidents.silence import HOST_SILENT
from panel.incidents.tracker import doubt_calm, note_calm, open_on, raise_incident
from panel.severity import RANK, is_worse, worst
from panel.times import HOUR, MINUTE

QUIET_INTERVALS = 5
MAX_QUIET_SPELL = 5 * MINUTE
# A host that falls silent again within this is flapping.
STEADY_AFTER = HOUR

_RUN_CHECK = "Run `portgauge check` on the host."


def follow_report(panel: Panel, host: Host, report: Report, takes_turns: bool) -> None:
    troubles: dict[Key, Trouble] = {}
    for trouble in sorted(_troubles(host, report, takes_turns), key=lambda trouble: RANK[trouble.severity]):
        troubles.setdefault(trouble.key, replace(trouble, drill=host.drill))
    for key, incident in list(open_on(panel, host.name).items()):
        if key not in troubles:
            _follow_calm(panel, host, report, incident)
    for trouble in troubles.values():
        raise_incident(panel, trouble)


def _follow_calm(panel: Panel, host: Host, report: Report, incident: Incident) -> None:
    # Half an interval less, so that a report that is a moment early still ends the spell.
    spell = min((QUIET_INTERVALS - 0.5) * host.interval_s, MAX_QUIET_SPELL)
    if incident.worst.code == HOST_SILENT:
        is_flapping = incident.opened_at - host.returned_at < STEADY_AFTER
        note_calm(panel, incident, spell if is_flapping else 0, "The host reports again.")
        if incident.resolved_at:
            host.returned_at = panel.now
    elif host.verdict == "unknown" or report["pools"] is None:
        doubt_calm(panel, incident)
    else:
        note_calm(panel, incident, spell, "The trouble has stayed away for a quiet spell.")


def _troubles(host: Host, report: Report, takes_turns: bool) -> Iterator[Trouble]:
    explained = "ok"
    for finding in report["findings"]:
        if finding["severity"] != "ok":
            explained = worst(explained, finding["severity"])
            figures = next((pool for pool in report["pools"] or () if pool["id"] == finding["pool"]), None)
            code, severity, summary = finding["code"], finding["severity"], finding["summary"]
            yield Trouble(code, severity, summary, host.name, pool=finding["pool"], finding=finding, figures=figures)

    if host.verdict == "unknown" or report["pools"] is None:
        reason = report["coverage"].get("pools", {}).get("reason")
        summary = f"The collector can't read this host's pools{f': {reason}' if reason else '.'}"
        yield Trouble("pools-unknown", "unknown", summary, host.name, advice=_RUN_CHECK)
    if host.verdict != "unknown" and is_worse(host.verdict, explained):
        pool, summary = worst_pool(report), f"The collector calls this host {host.verdict}, and names no cause."
        pool_id = pool["id"] if pool else None
        yield Trouble("unexplained", host.verdict, summary, host.name, pool=pool_id, advice=_RUN_CHECK, figures=pool)
    if takes_turns:
        summary = "Two collectors take turns reporting under this name, so each hides the other."
        yield Trouble("name-shared", "warning", summary, host.name, advice="Give each its own name, with --name.")
