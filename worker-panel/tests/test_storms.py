"""Very many incidents at once, and trouble that keeps returning."""

import json
import random
import re
import tracemalloc
from itertools import cycle

import pytest

from panel.base.http.messages import Reply
from panel.base.times import DAY, MINUTE
from panel.flows.observations import MAX_OPEN_INCIDENTS
from panel.parts.alerts import outbox
from reports import finding, keep_sending, report, send


def warnings(count):
    return [finding("warning", pool=None, subject=f"listener {number}") for number in range(count)]


def post(api, names, *arguments, **fields):
    for at in range(0, len(names), 60):
        api.post(
            "/api/v1/reports",
            [report(api.now, name, *arguments, interval_s=3600, **fields) for name in names[at : at + 60]],
        )


def deliver_all(api):
    for _ in range(40):
        api.advance(30)
        if not api.get("/api/v1/channels")["channels"][0]["waiting"]:
            return
    raise AssertionError("alerts still wait")


@pytest.mark.parametrize("kind", ["webhook", "discord"])
def test_more_warnings_than_the_outbox_holds_drop_no_critical_and_no_end(api, kind, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_WAITING", 1000)
    api.checks_answers = False
    api.add_channel(kind)
    hot, cured, noisy = ([f"{name}-{n}.eu-west-1.internal" for n in range(120)] for name in ("hot", "cured", "noisy"))
    post(api, cured, "warning")
    deliver_all(api)
    api.reply = lambda outgoing: Reply(500)
    post(api, hot, "critical")
    post(api, noisy, findings=warnings(6))
    for name in [*hot, *cured, *noisy]:
        api.ok("DELETE", f"/api/v1/hosts/{name}")
    api.advance(60)
    assert api.get("/api/v1/channels")["channels"][0]["waiting"] <= 1000
    api.restart()
    api.sent, api.reply = [], lambda outgoing: Reply(200)
    deliver_all(api)
    assert set(hot + cured) <= set(re.findall(r"[\w.-]+", " ".join(each.body.replace("\\n", " ") for each in api.sent)))
    assert "hot-0" in api.sent[0].body


@pytest.mark.parametrize("status", [400, 413])
@pytest.mark.parametrize("largest", [20_000, 1200])
def test_a_message_that_is_too_large_is_split_or_shortened(api, status, largest):
    api.add_channel()
    heard = []

    def reply(outgoing):
        if len(outgoing.body) > largest:
            return Reply(status)
        heard.extend(alert["host"] for alert in json.loads(outgoing.body)["alerts"])
        return Reply(200)

    api.reply, names = reply, [f"web-{number}" for number in range(60)]
    post(api, names, "critical", findings=[finding(summary="Long. " * 300)])
    api.advance(300)
    assert (sorted(heard), api.open_codes().count("channel-failing")) == (sorted(names), 0)
    api.sent, api.reply = [], lambda outgoing: Reply(200)
    post(api, ["a", "b"], "warning")
    api.advance(10)
    assert [len(body["alerts"]) for body in api.bodies()] == [2]


def test_a_host_has_a_limit_of_incidents_and_a_critical_past_it_is_still_told(api):
    api.add_channel(min_severity="critical")
    keep_sending(api, 1, findings=warnings(150))
    assert len(api.incidents()) == MAX_OPEN_INCIDENTS + 1
    keep_sending(api, 2, findings=[*warnings(150), finding(summary="Out of ports.")])
    (body,) = api.bodies()
    assert body["text"].startswith("131 more findings, past the 20 open incidents that a host may have. The worst: Out")
    keep_sending(api, 7)
    assert api.open_codes() == []


def test_the_memory_of_an_open_incident_does_not_grow_with_its_texts(api):
    api.checks_answers = False
    api.add_channel()
    long = [each | dict.fromkeys(("summary", "relief", "fix"), "x" * 2000) for each in warnings(20)]
    post(api, [f"web-{number}" for number in range(20)], findings=long)
    api.restart()
    tracemalloc.start()
    api.panel.load_all()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held / 400 < 4000


def play_day(api, phases):
    """Gives the alerts of a day in which each phase, a severity and its minutes, follows the last."""
    api.checks_answers = False
    api.add_channel()
    end = api.now + DAY
    while api.now < end:
        severity, minutes = next(phases)
        keep_sending(api, minutes, severity=severity, latency=None)
    return api.alerts()


@pytest.mark.parametrize(
    "phases",
    [
        [("critical", 1), ("ok", 3)],
        [("critical", 7), ("ok", 7)],
        [("critical", 10), ("warning", 10)],
        [("critical", 20), ("ok", 160)],
    ],
    ids=str,
)
def test_trouble_that_keeps_returning_is_one_flapping_incident_that_pages_a_few_times_a_day(api, phases):
    alerts = play_day(api, cycle(phases))
    assert 1 <= sum(event != "resolved" for event, _ in alerts) <= 6
    assert [each["flapping"] for each in api.incidents()] == [True]


def test_so_is_trouble_with_no_rhythm(api):
    chance = random.Random(13)
    alerts = play_day(api, ((severity, chance.randint(1, 25)) for severity in cycle(["critical", "ok"])))
    assert len(alerts) <= 10
    assert len(api.incidents()) == 1


def flap(api):
    api.add_channel()
    for _ in range(4):
        keep_sending(api, 2, severity="critical")
        keep_sending(api, 8)
    assert api.alerts() == [("opened", "critical"), ("resolved", "critical")] * 2 + [("opened", "critical")]


def test_flapping_trouble_that_then_stays_pages_again_even_if_it_was_acknowledged(api):
    flap(api)
    api.post("/api/v1/incidents/1/acknowledge")
    keep_sending(api, 32, severity="critical")
    assert (api.alerts(), api.incidents()[0]["flapping"]) == ([("repeated", "critical")], False)


def test_flapping_trouble_that_then_stays_away_resolves_and_hours_later_is_a_new_incident(api):
    flap(api)
    keep_sending(api, 25)
    assert api.alerts() == [("resolved", "critical")]
    api.now += 361 * MINUTE
    send(api, severity="critical")
    assert [each["flapping"] for each in api.incidents()] == [False, True]


def test_each_drill_pages_anew(api):
    api.add_channel()
    for _ in range(4):
        send(api, "staged", "critical", drill=True)
        keep_sending(api, 7, "staged", drill=True)
    assert api.alerts() == [("opened", "critical"), ("resolved", "critical")] * 4
