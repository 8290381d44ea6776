package monitor

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func TestNoFalseAlarm(t *testing.T) {
	for name, stage := range map[string]func(*host){
		"a steady pool at 46%": func(h *host) { h.Listen("127.0.0.1:80").Hold(92) },
		"a load that levels off below half": func(h *host) {
			server := h.Listen("127.0.0.1:80")
			for range 11 {
				server.Hold(8)
				if r := h.next(); r.Severity != report.OK {
					h.fail(r, "on the way up")
				}
			}
		},
		"TIME_WAIT that the kernel will reuse": func(h *host) {
			h.Sysctl(kernel.TWReuse, "1")
			nstest.TimeWait(h.Listen("127.0.0.1:80").Hold(195))
			h.monitor.drain() // filling it that fast took slow searches, which are not the point
			if r := h.next(); r.Severity != report.OK {
				h.fail(r, "at once")
			}
			h.awaitReuse()
		},
		"a busy server": func(h *host) {
			server := h.Listen("127.0.0.1:80")
			for i := range 1000 {
				server.HoldFrom(fmt.Sprint("127.0.0.2:", 20000+i), 1)
			}
		},
		"many destinations, and a placeholder socket": func(h *host) {
			h.Bind(unix.SOCK_STREAM, "[::]:0")
			for i := range 60 {
				h.Listen(fmt.Sprint("127.0.0.1:", 100+i)).Hold(40)
			}
			if r := h.next(); len(r.Pools) != report.MaxPools || r.PoolsOmitted != 10 {
				h.fail(r, "want 50 pools of 60")
			}
		},
		"a burst that ended": func(h *host) { nstest.TimeWait(h.Listen("127.0.0.1:80").Hold(90)) },
	} {
		t.Run(name, func(t *testing.T) {
			onHost(t, func(h *host) {
				stage(h)
				for range 35 {
					if r := h.next(); r.Severity != report.OK || len(r.Findings) > 0 {
						h.fail(r, "an alarm")
					}
				}
			})
		})
	}
}

func TestALeakIsCalledLongBeforeTheFirstFailure(t *testing.T) {
	onHost(t, func(h *host) {
		server := h.Listen("127.0.0.1:80")
		var emptyAt []time.Time
		for range 50 {
			nstest.CloseWait(server.Hold(4))
			if r := h.next(); r.Severity != report.OK && r.Pools[0].Free > 0 {
				emptyAt = append(emptyAt, h.clock.Add(time.Duration(*r.Pools[0].Forecast.EmptyInS)*time.Second))
			}
		}
		if _, err := blocking.Dial(server.Address); !errors.Is(err, unix.EADDRNOTAVAIL) || len(emptyAt) < 40 {
			h.Fatalf("%d samples called it; the next connect gave %v", len(emptyAt), err)
		}
		for _, forecast := range emptyAt {
			if math.Abs(forecast.Sub(h.clock).Seconds()) > 2 {
				h.Fatalf("a forecast was off by %s", forecast.Sub(h.clock))
			}
		}
	})
}

func TestOneFailureIsCriticalThoughThePoolHasDrained(t *testing.T) {
	onHost(t, func(h *host) {
		h.next()
		server := h.Listen("127.0.0.1:80")
		held := server.Hold(200)
		blocking.Dial(server.Address)
		nstest.Release(held)

		if !h.monitor.Sample() {
			h.Error("the change is not to go out at once")
		}
		r := h.monitor.Report()
		h.blamesThisProcess(h.within(r, "many-connections", report.Critical), 0)
		if pool := r.Pools[0]; pool.Free != 200 || pool.FreeMin != 0 || pool.Connects.NoPort != 1 || r.Connects.Attempted != 201 || pool.Latency.Search.Count != 200 {
			h.fail(r, "wrong figures")
		}
		if h.clock = h.clock.Add(50 * time.Second); h.monitor.Sample() {
			h.Error("forgotten within the minute")
		}
		h.expectCalm()
	})
}

func TestAFailureIsNotForgottenBeforeItIsReported(t *testing.T) {
	onHost(t, func(h *host) {
		server := h.Listen("127.0.0.1:80")
		held := server.Hold(200)
		blocking.Dial(server.Address)
		nstest.Release(held)
		h.monitor.Sample()
		h.clock = h.clock.Add(time.Hour)
		h.expect("many-connections", report.Critical)
	})
}

func TestFreeMinIsTheIntervalsLowest(t *testing.T) {
	onHost(t, func(h *host) {
		held := h.Listen("127.0.0.1:80").Hold(80)
		h.monitor.Sample()
		nstest.Release(held[10:])
		first, second := h.next(), h.next()
		if first.Pools[0].FreeMin != 120 || first.Pools[0].Free != 190 || second.Pools[0].FreeMin != 190 || second.Seq != first.Seq+1 {
			h.Fatalf("got %+v, then %+v", first.Pools, second.Pools)
		}
	})
}

func TestNothingIsCalmBeforeItIsRead(t *testing.T) {
	onHost(t, func(h *host) {
		if r := h.monitor.Peek(); r.Severity != report.Unknown || r.Pools != nil {
			h.fail(r, "before a sample")
		}
	})
}

func TestAHostWhosePoolsCannotBeReadIsUnknown(t *testing.T) {
	t.Parallel()
	nstest.RunAlone(t, func(ns *nstest.Namespace) {
		h := newHost(ns, OwnNamespace)
		h.Listen("127.0.0.1:80").Hold(1)
		h.expectCalm()
		h.Check(unix.Mount("tmpfs", "/proc/sys", "tmpfs", 0, ""))
		r := h.next()
		if h.mentions(r.Coverage["pools"].Reason, "ip_local_port_range"); r.Severity != report.Unknown || r.Pools != nil {
			h.fail(r, "with no port range")
		}
	})
}
