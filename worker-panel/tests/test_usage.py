from panel.base.times import DAY, HOUR, floor, iso
from panel.flows.panel import Settings
from panel.parts.quota import meters as usage
from reports import keep_sending, report, send


def meters(api):
    return {meter["name"]: meter for meter in api.get("/api/v1/usage")["meters"]}


def on_plan(api, plan, requests=0, read=0, written=0):
    """As if that much had been used since midnight."""
    api.get("/api/v1/health")
    api.db.set_note("usage", [floor(api.now, DAY), requests, read, written])
    api.settings = Settings(api.settings.admin_token, plan)
    api.restart()


def test_use_is_counted_across_sleeps_and_starts_anew_at_midnight(api):
    for _ in range(30):
        send(api)
        api.restart()
        api.advance(60)
        api.restart()
    assert meters(api)["requests"]["used"] == 61
    assert 90 <= meters(api)["rows_written"]["used"] <= 120
    api.now = floor(api.now, DAY) + DAY
    assert meters(api)["requests"]["used"] == 1
    assert api.get("/api/v1/usage")["resets_at"] == iso(api.now + DAY)


def test_a_day_that_is_heading_past_a_quota_warns_until_it_fits(api):
    on_plan(api, "free", requests=60_000)
    api.advance(61)
    assert 119_000 < meters(api)["requests"]["projected"] < 120_000
    assert api.open_codes() == ["quota"]
    assert not api.get("/api/v1/usage")["history_paused"]
    api.advance(5 * HOUR)
    assert api.open_codes() == []


def test_a_paid_plan_has_no_daily_quota(api):
    on_plan(api, "paid", written=10**6)
    keep_sending(api, 2)
    assert (api.open_codes(), meters(api)["rows_written"]["limit"]) == ([], None)
    assert len(api.get("/api/v1/hosts/edge-03/history")["points"]) == 2


def test_history_is_given_up_before_alerts(api):
    on_plan(api, "free", written=90_000)
    api.post("/api/v1/channels", {"name": "ops", "kind": "slack", "url": "https://receiver.example/x"})
    hosts = [f"web-{number}" for number in range(20)]
    api.post("/api/v1/reports", [report(api.now, host) for host in hosts])
    before = api.db.rows_written
    for minute in range(30):
        api.advance(60)
        if minute == 8:
            api.restart()
            before = 0
        api.post("/api/v1/reports", [report(api.now, host) for host in hosts])
    minutes_since_restart, writes_a_minute = 21, len(hosts) / 10 + usage._ALARM_WRITES + 1
    assert api.db.rows_written - before < minutes_since_restart * writes_a_minute
    assert api.get("/api/v1/usage")["history_paused"]
    assert (api.open_codes(), api.get("/api/v1/fleet")["severity"]) == (["quota"], "ok")
    assert api.get("/api/v1/hosts/web-1/history")["points"] == []

    send(api, "web-1", "critical")
    api.restart()
    api.advance(6)
    assert "CRITICAL: web-1" in api.sent[-1].body
    assert api.get("/api/v1/hosts/web-1")["report"]["severity"] == "critical"
    api.advance(15 * 60)
    assert api.open_codes().count("host-silent") == 20


def test_the_fleet_can_be_read_when_no_write_succeeds(api, capsys, monkeypatch):
    async def refuse(alarm, due):
        raise OSError("Exceeded allowed rows written")

    send(api)
    api.now += HOUR
    api.db.run("PRAGMA query_only = ON")
    monkeypatch.setattr("harness._Alarm.set", refuse)
    assert api.get("/api/v1/fleet")["severity"] == "silent"
    assert "Exceeded" in capsys.readouterr().err


def test_history_is_not_shown_when_reads_run_short(api):
    on_plan(api, "free", read=4_600_000)
    assert [api.call("GET", f"/api/v1/{path}").status for path in ("history", "fleet")] == [429, 200]


def test_the_oldest_minutes_make_room_when_storage_runs_short(api, monkeypatch):
    send(api)
    for hours in (3, 2, 1):
        send(api, age=hours * HOUR)
    monkeypatch.setattr(usage, "_OBJECT_STORAGE", api.db.size())
    api.advance(60)
    minutes, hours = (api.get(f"/api/v1/history?from={iso(api.now - span)}")["points"] for span in (4 * HOUR, 7 * DAY))
    assert (len(minutes), len(hours)) == (3, 4)
