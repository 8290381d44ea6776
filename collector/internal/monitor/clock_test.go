package monitor

import (
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

// setClock moves the wall clock and not the monotonic one, as `date -s` and a suspend do. Package time has no way to.
func (h *host) setClock(by time.Duration) {
	before := h.clock
	*(*uint64)(unsafe.Pointer(&h.clock)) += uint64(by/time.Second) << 30
	if h.clock.Sub(before) != 0 || h.clock.Round(0).Sub(before.Round(0)) != by {
		h.Fatal("the layout of time.Time has changed")
	}
}

func TestSettingTheClockChangesNoVerdict(t *testing.T) {
	for _, by := range []time.Duration{-24 * time.Hour, -9 * time.Second, 24 * time.Hour} {
		t.Run(by.String(), func(t *testing.T) {
			onHost(t, func(h *host) {
				h.PortRange(40000, 41999)
				server := h.Listen("127.0.0.1:80")
				var leaked []nstest.Connection
				for sample := range 12 {
					more := server.Hold(10)
					nstest.CloseWait(more)
					leaked = append(leaked, more...)
					h.setClock(by)
					if r := h.next(); sample >= 5 && (r.Severity != report.Warning || *r.Pools[0].Forecast.EmptyInS != r.Pools[0].Free) {
						h.fail(r, "a port a second leaks")
					}
				}

				before := h.monitor.Peek()
				h.setClock(by)
				if r := h.monitor.Peek(); r.Severity != report.Warning || !r.Pools[0].SampledAt.Equal(r.Time) || *r.Findings[0].Expected != *before.Findings[0].Expected {
					h.fail(r, "the clock was set between a sample and its report")
				}
				for _, connection := range leaked {
					connection.Client.Reset()
				}
				h.expectCalm()

				h.PortRange(40000, 40009)
				held := server.Hold(10)
				blocking.Dial(server.Address)
				nstest.Release(held)
				for range 6 {
					h.onlyAbout(webPool, report.Critical)
					h.setClock(by)
				}
				if r := h.next(); r.Severity != report.OK {
					h.fail(r, "a minute after the failure")
				}
			})
		})
	}
}

func TestSettingTheClockAroundARestartDoesNotChangeAnOutage(t *testing.T) {
	for _, by := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		t.Run(by.String(), func(t *testing.T) {
			onRoomyHost(t, func(h *host) {
				server := h.Listen("127.0.0.1:80")
				h.monitor.options.StateDir = h.stateDir()
				h.call("127.0.0.1:80", 5, nil)
				h.staysOK()
				h.setClock(by)
				h.monitor.saveDestinations(true)
				h.restart()
				h.setClock(by)

				// It worked within the hour, so it becomes critical, and only after 30 s.
				server.Listener.Close()
				for _, severity := range []report.Severity{report.Warning, report.Warning, report.Warning, report.Critical} {
					h.call("127.0.0.1:80", 25, unix.ECONNREFUSED)
					h.only("connect-refused", severity)
				}
			})
		})
	}
}
