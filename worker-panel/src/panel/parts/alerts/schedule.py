"""When a channel's next message is due, and which alerts go first."""

from panel.base.severity import RANK
from panel.parts.alerts.channel import PAUSE_S, Channel
from panel.parts.alerts.outbox import Queue, Waiting

# Alerts wait until none has come for this long, so that hosts that fail together make one message.
QUIET_S = 5
# Collectors sample every 10 s, so one cause reaches the panel within this.
MAX_CRITICAL_WAIT_S = 12
# Hosts that fall silent together are noticed over a whole interval.
MAX_WAIT_S = 75


def due_at(channel: Channel, queue: Queue) -> float | None:
    delivery = channel.delivery
    if channel.kind == "heartbeat" or delivery.needs_test:
        return delivery.next_attempt_at
    waiting = [each for alerts in queue.values() for each in alerts]
    if not waiting:
        return None
    newest = max(each.queued_at for each in waiting)
    due = min(newest + QUIET_S, *(each.queued_at + _longest_wait_s(each, delivery.paged_at) for each in waiting))
    # That an older alert was refused says nothing of a new one.
    is_worth_trying = delivery.set_aside and delivery.message_size == 1 and newest > delivery.attempted_at
    return max(due, delivery.attempted_at + PAUSE_S if is_worth_trying else delivery.next_attempt_at)


def _longest_wait_s(waiting: Waiting, paged_at: float) -> float:
    """The first critical doesn't wait. Those that follow it closely do, so that a storm is two messages."""
    if waiting.is_urgent and waiting.queued_at > paged_at + MAX_CRITICAL_WAIT_S:
        return 0
    return MAX_CRITICAL_WAIT_S if waiting.is_critical else MAX_WAIT_S


def in_sending_order(channel: Channel, queue: Queue) -> list[list[Waiting]]:
    """Each incident's alerts: criticals first, then what has ended, then the rest by severity."""
    set_aside = channel.delivery.set_aside

    def order(alerts: list[Waiting]) -> tuple[int, bool, bool, int]:
        place = set_aside.index(alerts[0].incident) if alerts[0].incident in set_aside else -1
        is_critical = any(each.is_critical for each in alerts)
        return place, not is_critical, alerts[-1].event != "resolved", RANK[alerts[-1].severity]

    return sorted(queue.values(), key=order)
