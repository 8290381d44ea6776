"""Sets the verdict out for the board: the headline, where the trouble is, why, and what to do."""

from dataclasses import dataclass, replace
from typing import Literal

from panel.base.trouble import Trouble
from panel.base.words import counted
from panel.parts.board.situation import Situation
from panel.parts.board.wording import pool_labels

Advice = list[tuple[str, str]]


@dataclass(frozen=True)
class Texts:
    headline: str
    where: list[str]
    """Wordings of the line below the headline, the fullest first."""
    advice: Advice
    """Paragraphs, each under a label."""
    name: str = ""
    """The host or the destination in trouble. `where` follows it."""
    more: str = ""
    tone: Literal["calm", "waiting", "alarm"] = "calm"


def texts_of(situation: Situation) -> Texts:
    state, trouble = situation.verdict.state, situation.verdict.trouble
    if trouble:
        texts = _trouble(situation, trouble) if state == "trouble" else _recovering(situation, trouble)
    else:
        texts = _all_clear(situation) if state == "clear" else _no_hosts(situation)
    return texts if situation.asleep_until is None else _asleep(situation, texts, situation.asleep_until)


def _no_hosts(situation: Situation) -> Texts:
    if situation.pattern != "*":
        advice = [
            ("Why", f"This display shows only these hosts: {situation.pattern}"),
            ("Next", "Start a collector on one of them, or change the display’s hosts on the dashboard."),
        ]
        return Texts("No hosts match", ["Nothing is being watched here"], advice)
    steps = [
        ("1", "On the dashboard, make a token for a collector, and save it in a file on a Linux host."),
        ("2", "On that host, run: portgauge run --url URL --token-file FILE"),
        ("3", "Its first report appears here within minutes."),
    ]
    return Texts(situation.verdict.headline, ["Nothing is being watched"], steps)


def _all_clear(situation: Situation) -> Texts:
    hosts, past = situation.hosts, situation.past
    history = "No incident recorded."
    if past.count:
        began = situation.clock.at(past.last_opened_at)
        which = "It" if past.count == 1 else "The last"
        history = f"{counted(past.count, 'incident')}. {which} began at {began} on {past.last_host}."
    advice = [("Last 24 h", history)]
    if situation.notice:
        advice.insert(0, ("Note", situation.notice))
    elif pool := hosts[0].pool:
        advice.insert(
            0, ("Room", f"The fullest pool has {min(pool.free, pool.size):,} of its {pool.size:,} ports free.")
        )
    return Texts(situation.verdict.headline, [f"{len(hosts):,} of {counted(len(hosts), 'host')} reporting"], advice)


def _recovering(situation: Situation, trouble: Trouble) -> Texts:
    advice = [("Was", trouble.summary), ("Now", situation.verdict.summary)]
    return Texts(situation.verdict.headline, _where(trouble), advice, trouble.host or "", tone="waiting")


def _trouble(situation: Situation, trouble: Trouble) -> Texts:
    verdict, clock, (host, *others) = situation.verdict, situation.clock, situation.troubled
    finding, spread = trouble.finding, verdict.spread
    headline = f"{verdict.expected.text} at {clock.at(verdict.expected.at)}" if verdict.expected else verdict.headline
    cure = ("Now", trouble.advice or "")
    if finding:
        cure = ("Now", finding.relief) if finding.relief else ("Fix", finding.fix)
    texts = Texts(headline, _where(trouble), [("Why", verdict.summary), cure], host.name, tone="alarm")

    more_findings = sum(each.severity != "ok" for each in situation.report.findings) - 1 if situation.report else 0
    if others:
        texts = replace(texts, more=f"+{counted(len(others), 'more host')}")
    elif finding and finding.failed_connects:
        texts = replace(texts, more=f"{finding.failed_connects:,} failed")
    elif more_findings > 0 and not host.silent:
        texts = replace(texts, more=f"+{counted(more_findings, 'more finding')}")
    if host.silent:
        return replace(texts, where=[f"last report at {clock.at(host.reported_at)}"])
    if spread and spread.scope == "destination":
        name = trouble.subject_name or trouble.destination or ""
        return replace(texts, name=name, where=[""], more=f"{spread.failing:,} of {spread.using:,} hosts")
    return texts


def _where(trouble: Trouble) -> list[str]:
    places = pool_labels(trouble.pool) if trouble.pool else [trouble.subject_name or ""]
    if trouble.destination and not trouble.pool:
        places = [trouble.subject_name or trouble.destination, trouble.destination]
    if not trouble.finding or not trouble.finding.processes:
        return places
    process = trouble.finding.processes[0].name
    if process in places[0]:
        return places
    joint = " to " if trouble.destination or (trouble.pool and trouble.pool.destination) else ", "
    return [*(process + joint + place for place in places if place), places[-1] or process]


def _asleep(situation: Situation, texts: Texts, until: float) -> Texts:
    """The glass keeps this all night, so it must not say that all is well."""
    clock = situation.clock
    then = "No trouble was known" if texts.tone == "calm" else f"{texts.headline} on {texts.name}"
    return Texts(
        headline=f"Asleep until {clock.at(until)}",
        where=["Quiet hours: this display is not watching"],
        advice=[(f"At {clock.at(clock.now)}", f"{then}."), ("Alerts", "They don’t depend on this display.")],
    )
