package monitor

import (
	"fmt"
	"net/netip"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

// knock starts connects, and doesn't wait for them.
func (h *host) knock(server *nstest.Server, count int) (clients []blocking.Socket) {
	for range count {
		clients = append(clients, h.Begin(server.Address.String()))
	}
	return clients
}

func TestAFullAcceptQueueNamesItsRealLimit(t *testing.T) {
	for limit, backlog := range map[string]int{"the program's backlog": 2, "somaxconn": 1000} {
		t.Run(limit, func(t *testing.T) {
			onHost(t, func(h *host) {
				h.Sysctl(kernel.Somaxconn, "5")
				server := h.Listen("127.0.0.1:80")
				h.Check(unix.Listen(int(server.Listener), backlog))
				h.next()
				clients := h.knock(server, 10)
				f := h.expect("accept-queue", report.Warning)
				h.blamesThisProcess(f, 1)
				if int(evidence(f, "backlog")) != min(backlog, 5) || evidence(f, "listen_overflows") < 4 {
					h.Errorf("got %+v", f.Evidence)
				}

				if limit == "somaxconn" {
					h.shell(f.FixSnippet)
				} else {
					h.mentions(f.Fix, "somaxconn alone won't help")
					h.Sysctl(kernel.Somaxconn, "100")
				}
				for _, client := range clients {
					client.Reset()
				}
				h.Check(unix.Listen(int(server.Listener), 1000))
				h.knock(server, 10)
				h.expectCalm()
			})
		})
	}
}

func TestUnansweredSYNs(t *testing.T) {
	onHost(t, func(h *host) {
		server := h.Listen("127.0.0.1:80")
		dropAll := []unix.SockFilter{{Code: unix.BPF_RET | unix.BPF_K}}
		h.Check(unix.SetsockoptSockFprog(int(server.Listener), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: 1, Filter: &dropAll[0]}))
		await := func(count float64, severity report.Severity) (f report.Finding) {
			nstest.Eventually(h, "the SYNs are sent again", func() bool {
				h.monitor.Sample()
				r := h.monitor.Peek()
				return len(r.Findings) > 0 && evidence(r.Findings[0], "unanswered") == count
			})
			return h.expect("syn-unanswered", severity)
		}
		clients := h.knock(server, 1)
		await(1, report.OK)
		clients = append(clients, h.knock(server, 19)...)
		h.blamesThisProcess(await(20, report.Warning), 20)

		for _, client := range clients {
			client.Reset()
		}
		if f := h.expect("syn-unanswered", report.Warning); evidence(f, "unanswered") != 20 {
			h.Errorf("once the program gave up: %+v", f.Evidence)
		}
		h.Check(unix.SetsockoptInt(int(server.Listener), unix.SOL_SOCKET, unix.SO_DETACH_FILTER, 0))
		server.Hold(5)
		h.expectCalm()
	})
}

func TestRaisingTheFileLimitRelievesAProcess(t *testing.T) {
	onHost(t, func(h *host) {
		nstest.Need(h, "prlimit")
		h.Check(unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 400, Max: 700}))
		open, _ := os.ReadDir("/proc/self/fd")
		for range 370 - len(open) {
			_, err := blocking.Open(unix.SOCK_STREAM, netip.IPv4Unspecified())
			h.Check(err)
		}
		f := h.expect("open-files", report.Warning)
		h.mentions(f.ReliefCommand, fmt.Sprintf("--pid %d --nofile=700:700", os.Getpid()))
		h.shell(f.ReliefCommand)
		h.expectCalm()
		h.shell(f.ReliefUndo)
		h.expect("open-files", report.Warning)
	})
}

func TestReservingAListenersPortEndsTheAdvice(t *testing.T) {
	onHost(t, func(h *host) {
		h.Sysctl(kernel.ReservedPorts, "22")
		h.Listen("127.0.0.1:0")
		h.expectCalm()
		h.Listen("[::1]:40100")
		r := h.next()
		f := h.within(r, "listener-in-range", report.OK)
		if h.mentions(f.FixSnippet, "=22,40100"); r.Severity != report.OK {
			h.fail(r, "advice is no alarm")
		}
		h.shell(f.FixSnippet)
		h.expectCalm()
	})
}

func TestAFailedProbeIsAWarning(t *testing.T) {
	onHost(t, func(h *host) {
		probes := []report.Probe{{Name: "db", Target: "192.0.2.1:5432", Result: "refused"}, {Name: "cache", Result: report.ProbeOpen}}
		h.monitor.SetProbes(probes)
		r := h.next()
		f := h.within(r, "probe-failed", report.Warning)
		if h.mentions(f.Summary+f.Fix, "db", "192.0.2.1:5432", "Nothing listens"); len(r.Findings) != 1 || len(r.Probes) != 2 {
			h.fail(r, "want one finding and both probes")
		}
		h.monitor.SetProbes(probes[1:])
		h.expectCalm()
	})
}
