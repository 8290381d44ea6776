import csv
import io
from collections import Counter
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import START, Api
from panel.base import histogram
from panel.base.report_types import Histogram, Report
from panel.base.times import DAY, HOUR, floor, iso, parse_time
from panel.parts.history.figures import Figures
from panel.parts.history.sample import MAX_LINE, sample_of
from reports import POOL, connects, destination, keep_sending, latency, pool, report, send

HOST = "/api/v1/hosts/edge-03/history"
FLEET = "/api/v1/history"


def points(api, path, span, **query):
    return api.get(f"{path}?from={iso(api.now - span)}" + "".join(f"&{k}={quote(v)}" for k, v in query.items()))[
        "points"
    ]


def attempts(api, path, span):
    return {parse_time(point["time"]): point["connects"]["attempted"] for point in points(api, path, span)}


def test_a_step_has_the_worst_fullness_the_summed_connects_and_percentiles_of_the_merged_histograms(api):
    send(api, pools=[pool(27000, free_min=7058)], latency=latency({40: 985}), connects=connects(985))
    api.advance(10)
    send(api, free=28000, latency=latency({80: 15}), connects=connects(15, no_port=2))
    for path, span in ((HOST, HOUR), (HOST, 400 * DAY), (FLEET, HOUR), (FLEET, 30 * DAY)):
        (point,) = points(api, path, span)
        assert point["fullness"] == 0.75
        assert point["connects"] == connects(1000, no_port=2, failed=2, unanswered=0)
        search = point["search"]
        assert (search["p50_ns"], search["p90_ns"], search["p99_ns"]) == (2**10, 2**10, 2**20)
        assert (search["count"], search["buckets"]) == (1000, {"40": 985, "80": 15})


def test_what_was_not_measured_is_null_and_gaps_stay_gaps(api):
    send(api, severity="unknown", pools=None, connects=None, latency=None)
    api.advance(600)
    nothing = {"count": 0, "sum_ns": 0, "buckets": {}}
    send(api, pools=[], connects=connects(0), latency={"search": nothing, "handshake": None})
    blind, idle = points(api, HOST, HOUR)
    assert blind == {"time": iso(api.now - 600), "fullness": None, "connects": None, "search": None, "handshake": None}
    assert (idle["fullness"], idle["search"]["count"], idle["search"]["p99_ns"], idle["handshake"]) == (
        0,
        0,
        None,
        None,
    )


@pytest.mark.parametrize(
    ("span", "step"),
    [(HOUR, 60), (6 * HOUR, 60), (DAY, 300), (7 * DAY, 3600), (30 * DAY, 10800), (400 * DAY, DAY), (9000 * DAY, DAY)],
)
def test_the_step_suits_the_span(api, span, step):
    assert api.get(f"{FLEET}?from={iso(api.now - span)}")["step_s"] == step


def test_a_pool_has_its_own_history(api):
    others = [pool(28000, f"10.0.9.{number}:443", connects=connects(1)) for number in range(9)]
    for _ in range(75):
        api.advance(60)
        send(api, pools=[pool(14116, connects=connects(7), latency=latency({60: 7})), *others])
    send(api, pools=[])
    minutes = points(api, HOST, 2 * HOUR, pool=POOL)
    assert {(each["fullness"], each["connects"]["attempted"], each["search"]["count"]) for each in minutes} == {
        (0.5, 7, 7)
    }
    assert len(minutes) == 75
    assert [each["connects"]["attempted"] for each in points(api, HOST, 7 * DAY, pool=POOL)] == [59 * 7, 16 * 7]
    last = points(api, HOST, HOUR, pool=others[-1]["id"])[0]
    assert (last["fullness"], last["connects"]) == (0.00822, None)
    assert points(api, HOST, HOUR, pool="no such pool") == []


EVENTS = st.one_of(
    st.tuples(st.just("report"), st.sampled_from("ab"), st.sampled_from([0, 0, 0, 90, 400, 3000, 7000])),
    st.tuples(st.just("wait"), st.sampled_from([20, 60, 290, 1700])),
    st.tuples(st.just("restart")),
    st.tuples(st.just("retire"), st.sampled_from("ab")),
)


@settings(max_examples=40)
@given(st.lists(EVENTS, min_size=8, max_size=30))
def test_every_report_counts_once_in_its_own_step_whatever_happens(events):
    api, sent = Api(), []
    for event in events:
        match event:
            case ("report", host, age):
                send(api, host, age=age)
                sent.append((host, api.now - age))
            case ("wait", seconds) if api.now < START + 3 * HOUR:
                api.advance(seconds)
            case ("restart",):
                api.restart()
            case ("retire", host):
                api.call("DELETE", f"/api/v1/hosts/{host}")
    for span, step in ((6 * HOUR, 60), (7 * DAY, HOUR)):
        for name in {None, *(host for host, _ in sent)}:
            expected = Counter(floor(time, step) for host, time in sent if name in (None, host))
            found = attempts(api, f"/api/v1/hosts/{name}/history" if name else FLEET, span)
            assert found == {time: 1200 * count for time, count in expected.items()}
    api.close()


def test_minutes_are_kept_14_days_and_hours_400(api):
    send(api)
    for days in (13, 15, 399, 402):
        send(api, age=days * DAY)
        send(api, age=days * DAY - 60)
    assert sum(attempts(api, HOST, 500 * DAY).values()) == 7 * 1200

    def hour_of(days):
        start = START - days * DAY
        history = api.get(f"{HOST}?from={iso(start)}&to={iso(start + HOUR)}")
        return history["step_s"], [point["connects"]["attempted"] for point in history["points"]]

    assert (hour_of(13), hour_of(15)) == ((60, [1200, 1200]), (HOUR, [2400]))
    api.now += 3 * DAY
    api.advance(60)
    assert (hour_of(13), hour_of(399)) == ((HOUR, [2400]), (HOUR, []))
    stored = api.db.row("SELECT (SELECT count(*) FROM history_minutes) AS m, (SELECT count(*) FROM history_hours) AS h")
    # The fleet's series has the first day's minutes, and three days' hours; the host's first day is still in its row.
    assert stored == {"m": 1, "h": 5}


def test_a_host_long_gone_keeps_its_history_in_little_room_and_can_return(api):
    keep_sending(api, 30)
    send(api, leaving=True)
    api.now += 3 * DAY
    api.advance(60)
    assert api.db.row("SELECT report, open_hour FROM hosts") == {"report": "{}", "open_hour": ""}
    send(api, age=api.now - START)
    keep_sending(api, 10)
    assert [sum(attempts(api, HOST, span).values()) for span in (4 * DAY, 30 * DAY)] == [42 * 1200] * 2
    assert api.get("/api/v1/hosts/edge-03")["report"]["host"] == "edge-03"


def test_a_report_writes_one_row(api):
    keep_sending(api, 10)
    api.advance(60)
    before = api.db.rows_written
    send(api)
    assert api.db.rows_written - before == 1


def test_the_largest_report_makes_a_bounded_line():
    wide = latency(*[dict.fromkeys(range(257), 2**52)] * 2)
    pools = [pool(number, str(number), latency=wide, connects=connects(2**52)) for number in range(50)]
    assert len(sample_of(Report(report(0, pools=pools, latency=wide)), 0).line()) <= MAX_LINE


def test_a_span_that_runs_backwards_is_refused(api):
    answer = api.call("GET", f"{FLEET}?from={iso(api.now)}&to={iso(api.now - 1)}")
    assert (answer.status, answer.json["detail"]) == (400, "from must be before to.")
    assert "from must be an RFC 3339 time" in api.call("GET", f"{FLEET}?from=yesterday").json["detail"]


def test_history_as_csv_leaves_the_unmeasured_empty(api):
    send(api, free=14116, latency=None)
    (row,) = csv.DictReader(io.StringIO(api.call("GET", f"{HOST}?format=csv").text))
    assert (row["time"], row["fullness"], row["connects_attempted"]) == (iso(api.now), "0.5", "1200")
    assert row["search_p99_ns"] == ""


BUCKETS = st.dictionaries(st.integers(0, 256), st.integers(0, 50), max_size=8)


@given(BUCKETS, BUCKETS, st.sampled_from([50, 90, 99]))
def test_merged_histograms_agree_with_the_raw_durations(one, other, percent):
    merged = histogram.merge(*(histogram.from_report(Histogram({"buckets": each})) for each in (one, other)))
    raw = sorted((Counter(one) + Counter(other)).elements())
    assert histogram.view(merged)["buckets"] == Counter(map(str, raw))
    expected = pytest.approx(2 ** (raw[-(-len(raw) * percent // 100) - 1] / 4), abs=0.01) if raw else None
    assert histogram.percentile(merged, percent) == expected


def test_a_drill_is_in_its_own_history_and_not_in_the_fleets(api):
    for minute in range(12):
        send(api)
        send(api, "staged", "critical", drill=True, leaving=minute == 11)
        assert set(attempts(api, FLEET, HOUR).values()) == {1200}
        api.advance(60)
    assert len(attempts(api, "/api/v1/hosts/staged/history", HOUR)) == 12


def test_a_time_may_have_the_plus_of_its_zone_unescaped(api):
    assert api.get(f"{FLEET}?from=2026-12-01T11:00:00+01:00")["from"] == "2026-12-01T10:00:00Z"


@pytest.mark.parametrize("minutes", [10, 180])
def test_a_report_covers_its_whole_interval(api, minutes):
    for _ in range(3):
        send(api, interval_s=60 * minutes, pools=[pool(14116, connects=connects(7 * minutes))])
        api.advance(60 * minutes)
    api.now -= 60 * minutes
    span = 2 * 60 * minutes - 60
    for path in (HOST, FLEET):
        shown = points(api, path, span)
        assert ([each["fullness"] for each in shown], len(shown)) == ([0.5] * len(shown), 2 * minutes)
        assert (
            sum(each["connects"]["attempted"] for each in shown)
            == sum(each["search"]["count"] for each in shown)
            == 2400
        )
    assert {each["connects"]["attempted"] for each in points(api, HOST, span, pool=POOL)} == {7}
    assert sum(attempts(api, HOST, 30 * DAY).values()) == 3600
    assert api.get("/api/v1/hosts/edge-03")["recent_fullness"][-4:] == [0.5] * 4


def test_a_report_covers_no_time_before_its_collector_started_or_before_the_report_before(api):
    send(api, interval_s=600, seq=1)
    api.advance(180)
    send(api, interval_s=600, seq=2)
    assert list(attempts(api, HOST, HOUR).values()) == [1200, 400, 400, 400]


def test_each_destination_in_trouble_keeps_its_history_on_its_host_and_across_the_fleet(api):
    slow = [destination(f"10.0.9.{number}:80", "warning", refused=10, bucket=110) for number in range(30)]
    calm = [destination(f"10.0.8.{number}:80") for number in range(20)]
    for _ in range(70):
        api.advance(60)
        for host in ("edge-03", "edge-04"):
            send(api, host, destinations=slow + calm)
    for path, hosts in ((HOST, 1), (FLEET, 2)):
        minutes = points(api, path, 2 * HOUR, destination="10.0.9.29:80")
        assert [(each["connects"]["failed"], each["handshake"]["count"]) for each in minutes] == [
            (10 * hosts, 590 * hosts)
        ] * 70
        hours = points(api, path, 7 * DAY, destination="10.0.9.29:80")
        assert sum(each["connects"]["failed"] for each in hours) == 700 * hosts
        assert [bool(points(api, path, HOUR, destination=f"10.0.8.{number}:80")) for number in (0, 19)] == [True, False]
    assert api.call("GET", f"{HOST}?pool=a&destination=b").status == 400


def test_connects_that_were_only_cancelled_are_not_failures(api):
    send(api, connects=connects(other=30, failed=10, unanswered=7))
    send(api, connects=connects(refused=5))
    assert points(api, HOST, HOUR)[0]["connects"] == connects(2400, refused=5, other=30, failed=15, unanswered=7)


@given(st.lists(st.integers(0, 50), min_size=4, max_size=4), st.integers(1, 20))
def test_the_shares_of_a_report_add_up_and_show_no_failure_without_a_cause(counts, parts):
    refused, unanswered, unnamed, cancelled = counts
    whole = [999, 0, refused, 0, unanswered + unnamed + cancelled, refused + unanswered + unnamed, unanswered]
    shares = [Figures(None, whole).share(index, parts).connects for index in range(parts)]
    assert list(map(sum, zip(*shares, strict=True))) == whole
    assert sum(max(share[5] - share[2] - share[6], 0) for share in shares) == unnamed
