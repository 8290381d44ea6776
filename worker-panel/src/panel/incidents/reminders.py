"""What the alarm says again, and says of the channels themselves."""

from panel.alerts.channel import channels
from panel.alerts.outbox import announce
from panel.context import Panel
from panel.fleet import roster
from panel.incidents.incident import Incident, Trouble
from panel.incidents.tracker import clear_incident, open_incidents, open_on, raise_incident, save
from panel.times import MINUTE

REPEAT_EVERY = 30 * MINUTE
CHANNEL_PATIENCE = 5 * MINUTE


def _remind(panel: Panel, incident: Incident) -> None:
    announce(panel, incident, "repeated" if incident.told else "opened")
    save(panel, incident)


def end_mutes(panel: Panel) -> None:
    for host in roster.fleet(panel).values():
        if host.muted_until is None:
            continue
        if host.mute_end(panel.now):
            panel.wake_at(host.muted_until)
            continue
        host.muted_until = None
        roster.save(panel, host)
        for incident in open_on(panel, host.name).values():
            _remind(panel, incident)


def repeat_criticals(panel: Panel) -> None:
    for incident in open_incidents(panel):
        host = roster.fleet(panel).get(incident.worst.host or "")
        is_unheeded = incident.present_severity == "critical" and not incident.acknowledged_at
        if is_unheeded and panel.now >= incident.alerted_at + REPEAT_EVERY and not (host and host.muted_until):
            _remind(panel, incident)


def watch_channels(panel: Panel) -> None:
    """An incident shows a failing channel to those who can't list the channels, and tells the other channels."""
    failing = [
        channel.name
        for channel in channels(panel).values()
        if channel.failing_since and panel.now >= channel.failing_since + CHANNEL_PATIENCE
    ]
    if failing:
        summary = f"Alerts don't reach {', '.join(failing)}."
        advice = "An admin can see the error under the dashboard's alert channels, mend it, and send a test."
        raise_incident(panel, Trouble("channel-failing", "warning", summary, advice=advice))
    else:
        clear_incident(panel, "channel-failing", why="No channel is failing now.")
