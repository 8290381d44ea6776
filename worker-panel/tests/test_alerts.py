import json
import re

import pytest

from harness import ORIGIN
from panel.base.http.messages import Reply
from panel.base.times import iso
from reports import finding, keep_sending, send

URL = "https://receiver.example/hooks/a-secret-path"


def add_channel(api, kind="webhook", **settings):
    secret = {"secret": "the-secret"} if kind in ("webhook", "pagerduty") else {}
    return api.post("/api/v1/channels", {"name": kind, "kind": kind, "url": URL, **secret, **settings})["id"]


def channel(api):
    return api.get("/api/v1/channels")["channels"][0]


def bodies(api):
    """What was sent since the last look."""
    sent, api.sent = api.sent, []
    return [json.loads(outgoing.body) for outgoing in sent]


def news(api):
    return [[(alert["event"], alert["host"]) for alert in body["alerts"]] for body in bodies(api)]


def test_an_alert_gives_host_pool_culprit_what_to_do_and_a_link_within_a_second(api):
    add_channel(api)
    nginx = {"name": "nginx", "pid": 812, "unit": "nginx.service"}
    send(api, severity="critical", findings=[finding(processes=[nginx], relief_command="sysctl -w a.b=1")])
    api.advance(1)
    (body,) = bodies(api)
    assert (body["title"], body["url"]) == (
        "CRITICAL: edge-03 (time-wait-churn): 297 ports left",
        f"{ORIGIN}/incidents/1",
    )
    assert body["text"].splitlines() == [
        "A new connection is opened for each request.",
        "Pool: TCP 10.0.1.3 → 10.0.4.12:443, 297 of 28,232 ports left",
        "Culprit: nginx (pid 812, nginx.service)",
        "Do now: Let the kernel reuse TIME_WAIT.",
        "Run: sysctl -w a.b=1",
    ]


def test_opening_worsening_and_resolving_are_each_told_once(api):
    add_channel(api)
    keep_sending(api, 3, severity="warning")
    keep_sending(api, 3, severity="critical")
    keep_sending(api, 60)
    assert news(api) == [[("opened", "edge-03")], [("worsened", "edge-03")], [("resolved", "edge-03")]]


def test_a_critical_repeats_until_it_is_acknowledged_and_a_warning_never(api):
    add_channel(api)
    for minute in range(130):
        api.advance(60)
        send(api, "hot", "critical")
        send(api, "warm", "warning")
        if minute == 70:
            api.post("/api/v1/incidents/1/acknowledge")
    assert news(api) == [[("opened", "hot"), ("opened", "warm")], [("repeated", "hot")], [("repeated", "hot")]]


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_mute_holds_alerts_back_and_its_end_tells_of_what_is_open(api, by_hand):
    add_channel(api)
    send(api, severity="warning")
    api.advance(10)
    assert len(bodies(api)) == 1
    api.ok("PUT", "/api/v1/hosts/edge-03/mute", {"until": iso(api.now + (7200 if by_hand else 3001))})
    keep_sending(api, 50, severity="critical")
    assert bodies(api) == []
    if by_hand:
        api.ok("DELETE", "/api/v1/hosts/edge-03/mute")
    api.advance(10)
    assert news(api) == [[("worsened", "edge-03")]]


def test_what_began_and_ended_under_a_mute_is_never_told(api):
    add_channel(api)
    send(api)
    api.ok("PUT", "/api/v1/hosts/edge-03/mute", {"until": iso(api.now + 1000)})
    keep_sending(api, 2, severity="critical")
    keep_sending(api, 30)
    assert bodies(api) == []


def test_a_channel_has_a_lowest_severity_and_a_host_pattern(api):
    add_channel(api, min_severity="silent", hosts="db-*", drills=False)
    send(api, "web-1", "critical")
    send(api, "db-1", "warning")
    send(api, "db-2", "critical")
    send(api, "db-3", "critical", drill=True)
    api.advance(10)
    for host in ("web-1", "db-1", "db-2", "db-3"):
        api.ok("DELETE", f"/api/v1/hosts/{host}")
    api.advance(10)
    assert news(api) == [[("opened", "db-2")], [("resolved", "db-2")]]


@pytest.mark.parametrize("kind", ["webhook", "slack", "discord", "ntfy", "pagerduty"])
def test_a_hundred_hosts_that_fail_for_one_cause_make_one_page_and_one_quiet_update(api, kind):
    add_channel(api, kind)
    for number in range(100):
        send(api, f"web-{number}", "critical")
        api.advance(0.1)
    api.advance(60)
    page, update = api.sent
    assert re.search(r"ALSO CRITICAL: 9\d open on 9\d hosts", update.body + str(update.headers))
    assert {f"web-{number}" for number in range(100)} <= set(re.findall(r"web-\d+", page.body + update.body))
    if kind == "ntfy":
        assert [each.headers["X-Priority"] for each in api.sent] == ["5", "2"]
    elif kind != "slack":
        field, expected = {"webhook": ("page", [True, False]), "discord": ("flags", [4, 4100])}.get(
            kind, ("dedup_key", None)
        )
        values = [body[field] for body in bodies(api)]
        assert values == (expected or values[:1] * 2)


def test_a_hundred_hosts_that_fall_silent_together_make_one_message(api):
    add_channel(api)
    for number in range(100):
        send(api, f"web-{number}")
        api.advance(0.6)
    api.advance(600)
    assert [len(message) for message in news(api)] == [100]


def test_a_steady_trickle_does_not_hold_a_critical_back(api):
    add_channel(api)
    for number in range(13):
        send(api, f"web-{number}", "warning" if number else "critical")
        api.advance(1)
    assert len(api.sent) == 1


def refuse(outgoing):
    raise OSError("could not connect")


def test_an_alert_outlives_failures_and_restarts_and_the_failure_shows(api):
    add_channel(api)
    api.reply = refuse
    send(api, severity="critical")
    for _ in range(2):
        api.restart()
        keep_sending(api, 1, severity="critical")
    assert (channel(api)["error"], channel(api)["waiting"]) == ("could not connect", 1)
    assert len(api.sent) == 5
    assert len({outgoing.headers["webhook-id"] for outgoing in api.sent}) == 1
    api.sent, api.reply = [], lambda outgoing: Reply(204)
    keep_sending(api, 2, severity="critical")
    assert news(api) == [[("opened", "edge-03")]]
    assert (channel(api)["error"], channel(api)["waiting"]) == (None, 0)


def test_a_reset_while_a_channel_is_called_loses_nothing(api):
    class Reset(BaseException):
        pass

    def reset(outgoing):
        raise Reset

    add_channel(api)
    send(api, severity="critical")
    api.reply = reset
    with pytest.raises(Reset):
        api.advance(10)
    api.restart()
    api.sent, api.reply, api.alarm_due = [], lambda outgoing: Reply(200), api.now + 2
    api.advance(10)
    assert news(api) == [[("opened", "edge-03")]]


@pytest.mark.parametrize("retry_after", ["90", "90.5", "Tue, 01 Dec 2026 12:01:31 GMT"])
def test_retry_after_is_honoured(api, retry_after):
    add_channel(api)
    api.reply = lambda outgoing: Reply(429, retry_after=retry_after)
    send(api, severity="critical")
    api.advance(90)
    assert len(api.sent) == 1
    api.advance(3)
    assert len(api.sent) == 2


def test_an_alert_that_is_always_refused_is_kept_blocks_no_other_and_its_error_shows_no_secret(api):
    add_channel(api)
    api.reply = lambda sent: Reply(400, f"bad payload for {URL} with the-secret") if "bad" in sent.body else Reply(200)
    keep_sending(api, 4, "bad", "critical")
    assert channel(api)["error"] == "HTTP 400: bad payload for https://receiver.example/…/… with …"
    api.sent = []
    send(api, "good", "critical", pools=[])
    api.advance(2)
    assert news(api)[0] == [("opened", "good")]
    assert channel(api)["waiting"] == 1


def test_a_channel_that_keeps_failing_is_an_incident_that_the_others_tell_of(api):
    broken = add_channel(api, "slack", url="https://broken.example/x")
    add_channel(api)
    api.reply = lambda outgoing: Reply(404 if "broken" in outgoing.url else 200)
    keep_sending(api, 8, severity="warning")
    assert "Alerts don't reach slack." in [body.get("text", "").split("\n")[0] for body in bodies(api)]
    api.ok("PATCH", f"/api/v1/channels/{broken}", {"url": URL})
    keep_sending(api, 2, severity="warning")
    assert [each["code"] for each in api.get("/api/v1/incidents?state=open")["incidents"]] == ["time-wait-churn"]


def test_pagerduty_by_default_gets_only_real_criticals(api):
    add_channel(api, "pagerduty")
    assert [channel(api)[key] for key in ("min_severity", "drills", "displays")] == ["critical", False, False]
    send(api, "warm", "warning")
    send(api, "drill", "critical", drill=True)
    api.advance(600)
    assert api.sent == []


def test_a_shared_page_is_resolved_when_its_last_incident_is(api):
    add_channel(api, "pagerduty", min_severity="warning")
    send(api, "a", "warning")
    send(api, "b", "warning")
    api.advance(10)
    send(api, "b", "critical")
    api.advance(10)
    shared, worse = bodies(api)
    assert (shared["payload"]["severity"], worse["payload"]["severity"]) == ("warning", "critical")
    api.restart()
    api.ok("DELETE", "/api/v1/hosts/a")
    api.advance(10)
    assert bodies(api) == []
    api.ok("DELETE", "/api/v1/hosts/b")
    api.advance(10)
    resolve = {"routing_key": "the-secret", "event_action": "resolve"}
    assert bodies(api) == [resolve | {"dedup_key": page["dedup_key"]} for page in (shared, worse)]
    assert channel(api)["waiting"] == 0


def test_a_repeat_goes_to_the_same_page(api):
    add_channel(api, "pagerduty")
    keep_sending(api, 35, severity="critical")
    first, again = bodies(api)
    assert (again["event_action"], again["dedup_key"]) == ("trigger", first["dedup_key"])


def test_a_heartbeat_is_called_while_the_panel_lives_and_gets_no_alerts(api):
    add_channel(api, "heartbeat")
    send(api, severity="critical")
    api.advance(590)
    assert [(outgoing.url, outgoing.body) for outgoing in api.sent] == [(URL, None)] * 5


@pytest.mark.parametrize("kind", ["webhook", "slack", "discord", "ntfy", "pagerduty", "heartbeat"])
def test_a_test_says_how_it_went(api, kind):
    test = f"/api/v1/channels/{add_channel(api, kind)}/test"
    assert api.post(test) == {"delivered": True, "error": None}
    api.reply = lambda outgoing: Reply(302)
    assert api.post(test) == {"delivered": False, "error": "HTTP 302: a redirect, which is not followed"}


def test_a_channels_url_and_secret_are_never_shown(api):
    path = f"/api/v1/channels/{add_channel(api)}"
    shown = api.call("GET", "/api/v1/channels").text + api.call("PATCH", path, json={"name": "ops"}).text
    assert "secret" not in shown
    assert (channel(api)["name"], channel(api)["url_host"]) == ("ops", "receiver.example")


def test_deleting_a_channel_empties_its_outbox(api):
    path = f"/api/v1/channels/{add_channel(api)}"
    send(api, severity="critical")
    api.ok("DELETE", path)
    api.advance(60)
    assert (api.sent, api.db.rows("SELECT * FROM outbox")) == ([], [])


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"kind": "slack"}, "body.url"),
        ({"kind": "slack", "url": "file:///etc/passwd"}, "body.url"),
        ({"kind": "slack", "url": "https://a.example/x y"}, "body.url"),
        ({"kind": "slack", "url": "https://[::1"}, "body.url"),
        ({"kind": "slack", "url": "https://a.example:port/"}, "body.url"),
        ({"kind": "slack", "url": "https://me:word@a.example/"}, "password"),
        ({"kind": "slack", "url": URL, "hosts": " "}, "body.hosts"),
        ({"kind": "ntfy", "url": "https://a.example/"}, "topic"),
        ({"kind": "ntfy", "url": URL, "secret": "a\nb"}, "body.secret"),
        ({"kind": "pagerduty", "url": URL}, "routing key"),
        ({"kind": "webhook", "url": URL, "secret": "whsec_?"}, "base64"),
        ({"kind": "pigeon"}, "body.kind"),
    ],
)
def test_bad_settings_are_refused(api, settings, named):
    answer = api.call("POST", "/api/v1/channels", json={"name": "ops", **settings})
    assert (answer.status, named in answer.json["detail"]) == (422, True)
    assert api.get("/api/v1/channels") == {"channels": []}
