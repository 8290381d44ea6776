package monitor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func TestALostRouteIsOneFinding(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		h.call("203.0.113.1:80", 25, unix.ENETUNREACH)
		h.mentions(h.only("no-route", report.Warning).Summary, "no route to 203.0.113.1:80")
		h.clock = h.clock.Add(10 * time.Minute)
		h.expectCalm()

		far := h.FarNetwork()
		callAll := func(want error) {
			for n := range 30 {
				h.call(fmt.Sprintf("198.18.0.%d:80", n+2), 21, want)
			}
		}
		h.Listen("0.0.0.0:80")
		callAll(nil)
		h.staysOK()
		h.shell("ip route del 198.18.0.0/24")
		h.monitor.SetProbes([]report.Probe{{Name: "web", Target: "198.18.0.200:80", Result: "unreachable"}})
		callAll(unix.ENETUNREACH)
		if f := h.only("no-route", report.Warning); f.Subject != "host/routes/ipv4" || len(f.Affects) != 31 || f.Destination != "" || f.FailedConnects != 630 {
			h.Errorf("%+v", f)
		}

		h.shell("ip route add 198.18.0.0/24 dev far")
		h.monitor.SetProbes(nil)
		callAll(nil)
		for range 5 {
			h.only("no-route", report.Warning)
		}
		h.expectCalm()

		var all []string
		for n := range 30 {
			far.Delay(fmt.Sprint("198.18.0.", n+2), nstest.Dark)
			all = append(all, fmt.Sprintf("198.18.0.%d:80", n+2))
		}
		h.giveUp(21, all...)
		if f := h.only("network-down", report.Warning); len(f.Affects) != 30 {
			h.Errorf("%+v", f)
		}
	})
}

func TestAFullAcceptQueueIsTheOnlyFinding(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		h.FarNetwork().Delay("198.18.0.2", nstest.Dark)
		server := h.Listen("0.0.0.0:80")
		h.Check(unix.Listen(int(server.Listener), 0))
		h.call("127.0.0.1:80", 1, nil)
		h.giveUp(25, "127.0.0.1:80", "127.0.0.2:80", "198.18.1.1:80")
		h.monitor.SetProbes([]report.Probe{{Name: "web", Target: "127.0.0.1:80", Result: "timed-out"}})
		if f := h.only("accept-queue", report.Warning); len(f.Affects) != 3 || f.FailedConnects != 75 {
			h.Errorf("%+v", f)
		}

		// The same port on another host is another trouble.
		h.giveUp(25, "198.18.0.2:80")
		r := h.next()
		if h.within(r, "syn-unanswered", report.Warning).Destination != "198.18.0.2:80" || len(r.Findings) != 2 {
			h.fail(r, "want two findings")
		}

		h.Check(unix.Listen(int(server.Listener), 100))
		h.monitor.SetProbes(nil)
		for range 15 {
			if r = h.next(); len(alarms(r)) > 2 {
				h.fail(r, "the victims must not outlast the cause")
			}
		}
		if len(alarms(r)) != 1 {
			h.fail(r, "only the other host is left")
		}
	})
}

func TestAListenerThatFillsInBurstsKeepsOneSubject(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		server := h.Listen("127.0.0.1:80")
		h.Check(unix.Listen(int(server.Listener), 0))
		for range 3 {
			h.call("127.0.0.1:80", 1, nil)
			h.giveUp(2, "127.0.0.1:80")
			full := h.only("accept-queue", report.Warning)
			_, err := server.Listener.Accept()
			h.Check(err)
			if drained := h.only("accept-queue", report.Warning); drained.Subject != full.Subject || !strings.Contains(drained.Summary, "was slow") {
				h.Errorf("%+v", drained)
			}
		}
		h.expectCalm()
	})
}

func TestAProbeAndItsDestinationAreOneFinding(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		h.monitor.SetProbes([]report.Probe{{Name: "db", Target: "127.0.0.1:5432", Result: "refused"}})
		probed := h.only("probe-failed", report.Warning)
		h.call("127.0.0.1:5432", 25, unix.ECONNREFUSED)
		if f := h.only("connect-refused", report.Warning); f.Subject != probed.Subject || f.SubjectName != "db (127.0.0.1:5432)" {
			h.Errorf("%+v", f)
		}
	})
}

func TestAPoolFullOfUnansweredConnectsBelongsToItsDestination(t *testing.T) {
	onHost(t, func(h *host) {
		far := h.FarNetwork()
		far.Delay("198.18.0.2", nstest.Dark)
		h.knock(far.Listen("198.18.0.2:80"), 190)
		nstest.Eventually(h, "the SYNs are sent again", func() bool {
			h.monitor.Sample()
			return h.monitor.Peek().Findings[0].Code == "syn-unanswered"
		})
		if f := h.only("syn-unanswered", report.Critical); !slices.Equal(f.Affects, []string{"host/tcp/connect/198.18.1.1/198.18.0.2:80"}) {
			h.Errorf("%+v", f)
		}
	})
}
