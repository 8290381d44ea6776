package monitor

import (
	"fmt"
	"testing"
	"time"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

const webPool = "host/tcp/connect/127.0.0.1/127.0.0.1:80"

func TestSlowSearchesWarnThoughThePoolHasDrained(t *testing.T) {
	onHostOfGuests(t, func(h *host) {
		// A container that has no socket left would be passed over as quiet.
		g := h.addGuest("api", "")
		g.inside(func() { h.PortRange(50000, 50999) })
		h.next()
		nstest.Release(g.hold(505))
		h.expectCalm()

		nstest.Release(g.hold(600))
		f := h.onlyAbout("api/tcp/connect/127.0.0.1/127.0.0.1:80", report.Warning)
		if f.Code != "slow-searches" || evidence(f, "slow_searches") != 105 || evidence(f, "slow_search_cpu_ms") <= 0 || f.Headline != "Connects were slow" {
			h.Errorf("got %+v", f)
		}
		h.blamesThisProcess(f, 0)
		h.shell(f.ReliefCommand)
		h.expectCalm()
		nstest.Release(g.hold(600))
		if r := h.next(); r.Severity != report.OK || r.Connects.SlowSearches > 0 {
			h.fail(r, "after the relief")
		}
	})
}

func TestSteadySlowSearchesAreNeverOK(t *testing.T) {
	for _, interval := range []time.Duration{time.Minute, time.Second} {
		t.Run(interval.String(), func(t *testing.T) {
			onHost(t, func(h *host) {
				h.monitor.options.Interval = interval
				server := h.Listen("127.0.0.1:80")
				server.Hold(90)
				for sample := range 30 {
					// Five searches are slow between each two samples, and every sample finds fast ports.
					nstest.Release(server.Hold(15))
					if r := h.next(); sample >= 3 && (r.Severity != report.Warning || r.Findings[0].Subject != webPool || r.Pools[0].Forecast != nil) {
						h.fail(r, "at sample %d", sample)
					}
				}
				h.expectCalm()
			})
		})
	}
}

func TestSlowSearchesThatComeInWavesStayAWarning(t *testing.T) {
	onHost(t, func(h *host) {
		h.monitor.options.Interval = 2 * time.Second
		server := h.Listen("127.0.0.1:80")
		held := server.Hold(95)
		for range 2 {
			nstest.Release(server.Hold(30))
			for range 32 {
				h.onlyAbout(webPool, report.Warning)
			}
		}
		nstest.Release(held[50:])
		h.staysOK()
	})
}

func TestSeverityRisesAtOnceAndFallsOnlyAfterStayingLower(t *testing.T) {
	onHost(t, func(h *host) {
		server := h.Listen("127.0.0.1:80")
		base := server.Hold(170)
		h.onlyAbout(webPool, report.Warning)
		for range 3 {
			extra := server.Hold(15)
			h.onlyAbout(webPool, report.Critical)
			nstest.Release(extra)
			for range 5 {
				h.onlyAbout(webPool, report.Critical)
			}
		}
		h.onlyAbout(webPool, report.Warning)

		nstest.Release(base)
		for range 5 {
			f := h.onlyAbout(webPool, report.Warning)
			if h.mentions(f.Summary, "30 of 200 were left", "200 are free now"); f.Relief != nil || f.Code != "many-connections" {
				h.Errorf("got %+v", f)
			}
		}
		if r := h.next(); r.Severity != report.OK {
			h.fail(r, "a minute after the cure")
		}
	})
}

func TestAPoolWithFastPortsLeftIsNotCalledSlow(t *testing.T) {
	onHost(t, func(h *host) {
		h.PortRange(40000, 40999)
		server := h.Listen("127.0.0.1:80")
		server.Hold(497)
		if f := h.onlyAbout(webPool, report.Warning); f.Headline != "3 fast ports left" {
			h.Errorf("got %q", f.Headline)
		}
		server.Hold(3)
		if f := h.onlyAbout(webPool, report.Warning); f.Headline != "Connects are slow" {
			h.Errorf("got %q", f.Headline)
		}
	})
}

func TestAFastLeakIsCalledBeforeTheCliff(t *testing.T) {
	for _, step := range []int{7, 20, 45} {
		for _, closeWait := range []bool{false, true} {
			t.Run(fmt.Sprint(step, " a sample, in CLOSE_WAIT ", closeWait), func(t *testing.T) {
				onHost(t, func(h *host) {
					server := h.Listen("127.0.0.1:80")
					for range 2 {
						var leaked []nstest.Connection
						for r := h.next(); r.Severity == report.OK; r = h.next() {
							more := server.Hold(step)
							if leaked = append(leaked, more...); closeWait {
								nstest.CloseWait(more)
							}
						}
						r := h.monitor.Peek()
						if ahead := r.Findings[0].Expected; r.Pools[0].FreeFast == nil || *r.Pools[0].FreeFast == 0 || ahead == nil {
							h.fail(r, "the warning came late, or with no forecast")
						}
						for _, connection := range leaked {
							connection.Client.Reset()
						}
						h.expectCalm()
					}
				})
			})
		}
	}
}

func TestAStepIsNoLeak(t *testing.T) {
	onHost(t, func(h *host) {
		h.next()
		h.Listen("127.0.0.1:80").Hold(90)
		nstest.CloseWait(h.Listen("127.0.0.1:81").Hold(80))
		for range 8 {
			if r := h.next(); r.Severity != report.OK {
				h.fail(r, "an alarm")
			}
		}
	})
}

func TestAFailureCountsForSixSamplesAtAShortInterval(t *testing.T) {
	onHost(t, func(h *host) {
		h.monitor.options.Interval = time.Second
		server := h.Listen("127.0.0.1:80")
		held := server.Hold(200)
		blocking.Dial(server.Address)
		nstest.Release(held)
		for range 6 {
			if f := h.onlyAbout(webPool, report.Critical); f.FailedConnects != 1 || f.Relief == nil {
				h.Errorf("got %+v", f)
			}
		}
		h.expectCalm()
	})
}
