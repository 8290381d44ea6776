"""The bars: each host's fullest pool, worst first."""

from collections import Counter

from panel.base.report import fullness
from panel.base.report_types import Pool
from panel.base.severity import SEVERITIES
from panel.base.words import counted
from panel.parts.board.canvas import BLACK, WHITE, Box, Canvas
from panel.parts.board.faces import FIGURE, HEADING, NAME, SMALL, TAG
from panel.parts.board.fitting import elide_host, fullest, printable
from panel.parts.board.situation import Host, Situation
from panel.parts.board.wording import percent, pool_labels

HEADING_HEIGHT, CAPTION_HEIGHT = 18, 18
LEAST_ROW, MOST_ROW = 42, 48
FIGURE_WIDTH = 76
GAP = 10

Row = tuple[Host, Pool | None]


def draw_gauges(canvas: Canvas, box: Box, situation: Situation) -> None:
    canvas.text(box.left, box.top + 12, _heading(situation, box.width), HEADING, box.width)
    room = box.height - HEADING_HEIGHT - CAPTION_HEIGHT
    rows = _rows(situation, room // LEAST_ROW)
    pitch = min(MOST_ROW, room // len(rows))
    top = box.top + HEADING_HEIGHT
    for index, (host, pool) in enumerate(rows):
        is_spare = index > 0 and host is rows[0][0]
        _draw_row(canvas, Box(box.left, top, box.right, top + pitch), host, pool, situation, is_spare)
        top += pitch

    bar_width = box.width - FIGURE_WIDTH
    if any(_has_slow_half(host, pool) for host, pool in rows):
        # Under a balanced pool's bar, "here" would seem to be about that one.
        caption = "slow past the mark" if any(pool and pool.balanced for _, pool in rows) else "slow past here"
        canvas.text(box.left + bar_width // 2, top + 16, caption, SMALL, bar_width // 2, "centre")
    if (unseen := len(situation.hosts) - len(rows)) > 0:
        canvas.text(box.right, top + 16, f"+{counted(unseen, 'host')}", HEADING, bar_width // 3, "right")


def _heading(situation: Situation, width: int) -> str:
    if len(situation.troubled) < 2 and not _is_not_about_ports(situation.hosts[0]):
        return "PORTS IN USE, FULLEST POOL" + (" PER HOST" if len(situation.hosts) > 1 else "S")
    counts = Counter(host.severity for host in situation.hosts)
    tally = [f"{counts[severity]:,} {severity.upper()}" for severity in SEVERITIES if counts[severity]]
    while HEADING.width(" · ".join(tally)) > width:
        tally.pop()
    return " · ".join(tally)


def _rows(situation: Situation, most: int) -> list[Row]:
    """Rows that no host needs go to the worst host's other pools."""
    worst, *others = situation.hosts[:most]
    first = None if _is_not_about_ports(worst) else situation.pool
    pools = situation.report.pools if situation.report and not worst.silent else None
    spare = [pool for pool in pools or () if not first or pool.id != first.id]
    return [
        (worst, first),
        *((worst, pool) for pool in spare[: most - 1 - len(others)]),
        *((host, None if _is_not_about_ports(host) else host.pool) for host in others),
    ]


def _is_not_about_ports(host: Host) -> bool:
    """A bar beside its severity would then point at the wrong thing."""
    return host.finding is not None and host.finding.severity == host.severity != "ok" and host.finding.pool is None


def _draw_row(canvas: Canvas, box: Box, host: Host, pool: Pool | None, situation: Situation, is_spare: bool) -> None:
    bar = Box(box.left, box.bottom - 15, box.right - FIGURE_WIDTH, box.bottom - 1)
    if host.silent or host.severity == "unknown":
        labels = [f"since {situation.clock.at(host.reported_at)}" if host.silent else "not measured"]
        figure = "?"
        canvas.rule(bar.left, bar.right, bar.top + 6, dash=4)
    elif host.finding and not pool and _is_not_about_ports(host):
        labels, figure = [host.finding.subject_name, host.finding.destination or host.finding.subject_name], ""
        canvas.text(bar.left, bar.bottom - 1, host.finding.headline or host.finding.code, SMALL, box.width)
    else:
        labels = pool_labels(pool) if pool else ["no ports in use"]
        if pool and pool.balanced:
            labels = [*(f"{label}, balanced" for label in labels), "balanced"]
        figure = percent(max(pool.size - pool.free, 0), pool.size) if pool else "0%"
        _draw_bar(canvas, bar, fullness(pool) if pool else 0, _has_slow_half(host, pool))
    canvas.text(box.right, bar.bottom, figure, FIGURE, FIGURE_WIDTH - 4, "right")

    baseline = bar.top - 6
    left = bar.left
    for tag in _tags(host, is_spare):
        left += _draw_tag(canvas, left, baseline, tag) + 6
    # The name and the label each get half, and whatever the other leaves.
    room = bar.right - left - GAP
    name = elide_host(host.name, NAME, max(room / 2, room - SMALL.width(printable(labels[-1]))))
    left += canvas.text(left, baseline, name, NAME, room) + GAP
    canvas.text(left, baseline, fullest(labels, SMALL, bar.right - left), SMALL, bar.right - left)


def _tags(host: Host, is_spare: bool) -> list[str]:
    if host.drill:
        return ["DRILL"]
    if not host.troubled or is_spare:
        return []
    return ["SILENT" if host.silent else host.severity.upper()]


def _draw_tag(canvas: Canvas, left: int, baseline: int, text: str) -> int:
    width = TAG.width(text) + 8
    canvas.fill(Box(left, baseline - 15, left + width, baseline + 3))
    canvas.text(left + 4, baseline - 1, text, TAG, width, colour=WHITE)
    return width


def _draw_bar(canvas: Canvas, bar: Box, share: float, has_slow_half: bool) -> None:
    inside = Box(bar.left + 2, bar.top + 2, bar.right - 2, bar.bottom - 2)
    filled = inside.left + int(inside.width * share)
    canvas.fill(bar)
    canvas.fill(Box(filled, inside.top, inside.right, inside.bottom), WHITE)
    if has_slow_half:
        middle = bar.left + bar.width // 2
        canvas.fill(Box(middle - 1, inside.top, middle + 1, inside.bottom), WHITE if filled > middle else BLACK)


def _has_slow_half(host: Host, pool: Pool | None) -> bool:
    if pool is None or host.silent:
        return False
    return pool.protocol == "tcp" and pool.free_fast is not None and not pool.balanced
