"""Latency and the last hour: of the host in trouble, or else the worst of any host."""

from collections.abc import Iterable
from itertools import zip_longest

from panel.base.times import TREND_STEP, TREND_STEPS, floor
from panel.parts.board.canvas import GREY, Box, Canvas
from panel.parts.board.faces import FIGURE, HEADING, LATENCY, SMALL
from panel.parts.board.fitting import ELLIPSIS, abridge
from panel.parts.board.situation import Host, Situation
from panel.parts.board.wording import duration

LATENCY_HEIGHT = 92
AXIS_WIDTH = 42


def draw_latency(canvas: Canvas, box: Box, situation: Situation, stacked: bool) -> None:
    hosts = [host for host in _subjects(situation) if not host.silent]
    measured = [host for host in hosts if "latency" not in host.unmeasured]
    heading = "CONNECT(), WORST P99" if len(measured) > 1 else "CONNECT(), P99"
    canvas.text(box.left, box.top + 12, heading, HEADING, box.width)
    if not measured:
        canvas.text(box.left, box.top + 44, "Not measured" if hosts else "Not known", FIGURE, box.width)
        gap = situation.report.coverage.get("latency") if situation.report else None
        reason = ((gap.reason if gap else None) or "") if hosts else "The host is silent."
        for index, line in enumerate(abridge(reason, SMALL, box.width, (box.height - 48) // 19, ELLIPSIS)):
            canvas.text(box.left, box.top + 65 + 19 * index, line, SMALL, box.width)
        return

    figures = {
        "finding a port": [host.search_p99_ns for host in measured],
        "handshake": [host.handshake_p99_ns for host in measured],
    }
    width = box.width if stacked else box.width // 2
    for index, (label, values) in enumerate(figures.items()):
        left, top = (box.left, box.top + 62 * index) if stacked else (box.left + width * index, box.top)
        worst = _worst(values)
        text, face = ("no data", FIGURE) if worst is None else (duration(worst), LATENCY)
        canvas.text(left, top + 51, text, face, width - 8)
        canvas.text(left, top + 73, label, SMALL, width - 8)


def draw_last_hour(canvas: Canvas, box: Box, situation: Situation) -> None:
    canvas.text(box.left, box.top + 12, "FULLEST POOL, LAST HOUR", HEADING, box.width)
    plot = Box(box.left, box.top + 26, box.right - AXIS_WIDTH, box.bottom - 20)
    steps = zip_longest(*(host.recent_fullness for host in _subjects(situation)))
    values = [_worst(step) for step in steps]
    _draw_trace(canvas, plot, values)

    middle = plot.top + plot.height // 2
    if _worst(values) is None:
        canvas.text(plot.left + plot.width // 2, plot.bottom - 8, "not known", SMALL, plot.width, "centre")
    canvas.rule(plot.left, plot.right, plot.top - 1)
    canvas.rule(plot.left, plot.right, middle - 1, dash=5)
    canvas.rule(plot.left, plot.right, plot.bottom - 1)
    canvas.text(plot.right + 6, plot.top + 5, "full", SMALL, AXIS_WIDTH - 6)
    canvas.text(plot.right + 6, middle + 5, "half", SMALL, AXIS_WIDTH - 6)
    clock = situation.clock
    began = floor(clock.now, TREND_STEP) - (TREND_STEPS - 1) * TREND_STEP
    canvas.text(plot.left, box.bottom - 2, clock.at(began), SMALL, plot.width - 50)
    canvas.text(plot.right, box.bottom - 2, clock.at(clock.now), SMALL, 48, "right")


def _worst(values: Iterable[float | None]) -> float | None:
    return max((value for value in values if value is not None), default=None)


def _subjects(situation: Situation) -> list[Host]:
    return situation.troubled[:1] or situation.hosts


def _draw_trace(canvas: Canvas, plot: Box, values: list[float | None]) -> None:
    """Each value is a level step, as it is the worst of its five minutes. A step without a report is a gap."""
    before = None
    for index, value in enumerate(values):
        left, right = (plot.left + plot.width * edge // len(values) for edge in (index, index + 1))
        level = None if value is None else plot.bottom - round(plot.height * value)
        if level is not None:
            canvas.fill(Box(left, level, right, plot.bottom), GREY)
            canvas.rule(left, right, level - 1, thickness=3)
            if before is not None:
                canvas.fill(Box(left - 1, min(before, level) - 1, left + 2, max(before, level) + 2))
        before = level
