import csv
import io

from panel.base.times import iso
from reports import POOL, finding, keep_sending, pool, send


def incidents(api, query=""):
    return api.get(f"/api/v1/incidents{query}")["incidents"]


def test_an_incident_opens_worsens_keeps_its_worst_evidence_and_resolves(api):
    send(api, severity="warning")
    keep_sending(api, 1, severity="critical", free=200)
    keep_sending(api, 1, severity="critical", free=3, findings=[finding(code="close-wait-leak", summary="The worst.")])
    api.restart()
    keep_sending(api, 1, severity="critical", free=900)
    keep_sending(api, 1, severity="warning")
    keep_sending(api, 5)
    assert api.open_codes() == ["close-wait-leak"]
    keep_sending(api, 1)
    (incident,) = incidents(api, "?state=resolved")
    detail = api.get(f"/api/v1/incidents/{incident['id']}")
    assert (detail["severity"], detail["pool"], detail["summary"]) == ("critical", POOL, "The worst.")
    assert detail["worst"]["pool"]["free"] == 3
    assert [entry["event"] for entry in detail["timeline"]] == ["opened", "worsened", "resolved"]


def test_trouble_that_comes_and_goes_is_one_incident(api):
    for _ in range(10):
        keep_sending(api, 1, severity="critical")
        keep_sending(api, 4)
    assert [incident["resolved_at"] for incident in incidents(api)] == [None]


def test_each_pool_and_each_cause_without_a_pool_has_its_own_and_advice_has_none(api):
    other = pool(5, "10.0.9.9:5432")
    findings = [
        finding(),
        finding(pool=other["id"]),
        finding("warning", code="probe-failed", pool=None),
        finding("critical", code="probe-failed", pool=None),
        finding("ok", code="listener-in-range", pool=None),
    ]
    send(api, severity="critical", pools=[pool(297), other], findings=findings)
    assert api.open_codes() == ["probe-failed", "time-wait-churn", "time-wait-churn"]
    assert {incident["severity"] for incident in incidents(api)} == {"critical"}


def test_a_verdict_without_a_finding_is_still_an_incident(api):
    send(api, severity="critical", findings=[])
    assert [(each["code"], each["severity"], each["pool"]) for each in incidents(api)] == [
        ("unexplained", "critical", POOL)
    ]


def test_silence_is_noticed_with_no_request_and_ends_with_the_next_report(api):
    send(api)
    api.advance(179)
    assert api.db.rows("SELECT * FROM incidents") == []
    api.advance(2)
    assert len(api.db.rows("SELECT * FROM incidents")) == 1
    assert api.open_codes() == ["host-silent"]
    send(api)
    assert api.open_codes() == []


def test_a_host_that_keeps_falling_silent_is_one_incident(api):
    for _ in range(8):
        send(api)
        api.advance(240)
    assert [each["flapping"] for each in incidents(api)] == [True]
    keep_sending(api, 32)
    assert api.open_codes() == []


def test_neither_silence_nor_blindness_resolves_an_incident(api):
    send(api, severity="critical")
    keep_sending(api, 1)
    api.advance(3600)
    assert api.open_codes() == ["host-silent", "time-wait-churn"]
    send(api)
    keep_sending(api, 20, severity="unknown", pools=None, coverage={"pools": {"ok": False, "reason": "no sock_diag"}})
    assert api.open_codes() == ["pools-unknown", "time-wait-churn"]
    assert "no sock_diag" in incidents(api)[0]["summary"]


def test_the_panels_own_downtime_is_not_the_hosts_silence(api):
    send(api, "alive")
    send(api, "dead")
    api.now += 3600
    api.restart()
    api.advance(59)
    send(api, "alive")
    for _ in range(3):
        api.restart()
        api.advance(10)
    assert [incident["host"] for incident in incidents(api)] == ["dead"]


def test_a_lost_alarm_is_set_again(api):
    send(api)
    api.alarm_due = None
    api.advance(600)
    api.get("/api/v1/fleet")
    api.advance(70)
    assert api.open_codes() == ["host-silent"]


def test_a_host_that_was_meant_to_go_leaves_without_an_alarm_even_if_its_last_word_is_late(api):
    send(api, "prompt", "warning")
    send(api, "late")
    api.advance(10)
    send(api, "prompt", leaving=True)
    api.advance(160)
    send(api, "late", age=160, interval_s=10, leaving=True)
    api.advance(3600)
    assert api.get("/api/v1/fleet")["hosts"] == []
    assert [(each["host"], bool(each["resolved_at"])) for each in incidents(api)] == [("prompt", True)]


def test_retiring_a_silent_host_resolves_its_incidents(api):
    send(api, severity="critical")
    api.advance(600)
    api.ok("DELETE", "/api/v1/hosts/edge-03")
    api.advance(600)
    assert (len(incidents(api)), api.open_codes()) == (2, [])


def test_two_collectors_under_one_name_are_an_incident_and_a_restart_is_not(api):
    send(api, run="before")
    api.advance(60)
    send(api, run="after")
    send(api, run="before", age=20)
    keep_sending(api, 2, run="after")
    assert api.open_codes() == []
    for run in ("twin", "after", "twin"):
        api.advance(30)
        send(api, run=run)
    assert api.open_codes() == ["name-shared"]


def test_acknowledging_names_who_and_lasts_until_it_worsens(api):
    send(api, severity="warning")
    api.post("/api/v1/incidents/1/acknowledge", token=api.token("operator"))
    api.post("/api/v1/incidents/1/acknowledge")
    keep_sending(api, 1, severity="warning", free=8000)
    assert incidents(api)[0]["acknowledged_by"] == "operator"
    send(api, severity="critical")
    assert incidents(api)[0]["acknowledged_at"] is None
    assert [api.call("POST", f"/api/v1/incidents/{id}/acknowledge").status for id in ("2", "x", "9" * 30)] == [404] * 3


def test_incidents_come_in_pages_and_by_host(api):
    for host in "abcde":
        send(api, host, "critical")
    first = api.get("/api/v1/incidents?limit=3")
    rest = api.get(f"/api/v1/incidents?limit=3&cursor={first['next']}")
    assert ("".join(each["host"] for each in first["incidents"] + rest["incidents"]), rest["next"]) == ("edcba", None)
    assert [each["host"] for each in incidents(api, "?host=b")] == ["b"]
    assert [api.call("GET", f"/api/v1/incidents?{bad}").status for bad in ("limit=0", "cursor=x", "state=")] == [
        400
    ] * 3


def test_open_incidents_come_worst_first_by_what_is_so_now(api):
    for host, severity in (("real", "critical"), ("cured", "critical"), ("mild", "warning")):
        send(api, host, severity)
    send(api, "practice", "critical", drill=True)
    api.advance(1)
    send(api, "cured")
    first = api.get("/api/v1/incidents?state=open&order=worst&limit=3")
    rest = api.get(f"/api/v1/incidents?state=open&order=worst&limit=3&cursor={first['next']}")
    listed = [each["host"] for each in first["incidents"] + rest["incidents"]]
    assert (listed, rest["next"]) == (["real", "mild", "cured", "practice"], None)
    assert [each["host"] for each in incidents(api, "?state=open&order=worst&host=mild")] == ["mild"]
    assert api.call("GET", "/api/v1/incidents?order=worst").status == 400


def test_the_csv_is_not_cut_to_a_page(api):
    for number in range(120):
        send(api, f"web-{number}", "critical")
    api.restart()
    assert (len(incidents(api)), len(api.get("/api/v1/fleet")["hosts"])) == (100, 120)
    assert len(api.call("GET", "/api/v1/incidents?format=csv").text.splitlines()) == 121


def test_the_csv_holds_no_formula(api):
    summary = ' +1;=2\t@3\n"-4", café'
    send(api, "=cmd|' /C calc'!A0", "critical", findings=[finding(summary=summary)])
    text = api.call("GET", "/api/v1/incidents?format=csv").text
    (row,) = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    assert text.startswith("\ufeff")
    assert (row["host"], row["summary"]) == ("'=cmd|' /C calc'!A0", "' +1;'=2\t'@3\n'\"-4\", café")


def test_an_incident_says_since_when_it_is_calm_until_it_resolves(api):
    send(api, severity="warning")
    assert incidents(api)[0]["calm_since"] is None
    send(api)
    assert incidents(api)[0]["calm_since"] == iso(api.now)
    keep_sending(api, 6)
    assert (incidents(api)[0]["calm_since"], api.open_codes()) == (None, [])
