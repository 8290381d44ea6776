package monitor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

// onlyAbout returns the next report's one finding.
func (h *host) onlyAbout(subject string, severity report.Severity) report.Finding {
	h.Helper()
	r := h.next()
	if len(r.Findings) != 1 || r.Findings[0].Subject != subject || r.Findings[0].Severity != severity || r.Severity != severity {
		h.fail(r, "want one finding, %s about %s", severity, subject)
	}
	return r.Findings[0]
}

// staysUntilCalm checks that no new subject appears while a cured trouble eases.
func (h *host) staysUntilCalm(subjects ...string) {
	h.Helper()
	for range 15 {
		r := h.next()
		if slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return !slices.Contains(subjects, f.Subject) }) {
			h.fail(r, "a new subject after the cure")
		}
		if r.Severity == report.OK {
			return
		}
	}
	h.Fatal("it never became calm")
}

func TestABindPoolIsJudgedThoughManyOthersAreFuller(t *testing.T) {
	onHost(t, func(h *host) {
		// A proxy that binds each client's address.
		server := h.Listen("127.0.0.1:80")
		for i := range 250 {
			server.HoldFrom(fmt.Sprintf("127.1.0.%d:%d", 1+i, 40001), 1)
		}
		server.HoldFrom("127.2.0.1:0", 90)
		h.expectCalm()

		server.HoldFrom("127.2.0.1:0", 50)
		if f := h.onlyAbout("host/bound-ports", report.Warning); *f.Pool != "host/tcp/bind/127.2.0.1" || f.Headline != "Ports are slow to find" {
			h.Errorf("got %+v", f)
		}

		server.HoldFrom("127.2.0.1:0", 50)
		victim := h.Listen("127.0.0.1:81")
		victim.Hold(3)
		f := h.onlyAbout("host/bound-ports", report.Critical)
		r := h.monitor.Peek()
		if len(f.Affects)+f.AffectsOmitted != 253 || r.Pools[0].ID != *f.Pool || r.Pools[1].Kind != "bind" || len(r.Pools)+r.PoolsOmitted != 503 {
			h.fail(r, "want 253 pools affected, of 503")
		}
		victim.Hold(r.Pools[0].Free)
		if _, err := blocking.Dial(victim.Address); err == nil {
			h.fail(r, "more ports were left than it said")
		}
	})
}

func TestBindingEveryPortIsOneFindingFromStartToCure(t *testing.T) {
	onHost(t, func(h *host) {
		var servers []*nstest.Server
		for i := range 150 {
			servers = append(servers, h.Listen(fmt.Sprint("127.0.0.1:", 100+i)))
		}
		sink := h.Listen("127.0.0.1:80")
		for range 2 {
			h.next()
			bound := sink.HoldFrom("127.0.0.2:0", 120)
			h.onlyAbout("host/bound-ports", report.Warning)
			bound = append(bound, sink.HoldFrom("127.0.0.2:0", 80)...)
			h.onlyAbout("host/bound-ports", report.Critical)
			newHost(h.Namespace, OwnNamespace).onlyAbout("host/bound-ports", report.Critical)

			fail := func(servers []*nstest.Server) {
				for _, server := range servers {
					blocking.Dial(server.Address)
				}
			}
			fail(servers[:120])
			if f := h.onlyAbout("host/bound-ports", report.Critical); f.FailedConnects != 120 || len(f.Affects) != report.MaxAffects || f.AffectsOmitted != 22 {
				h.Errorf("got %+v", f)
			}
			// These fail just before the cure, so no sample sees why.
			fail(servers[120:])
			nstest.Release(bound)
			if f := h.onlyAbout("host/bound-ports", report.Critical); f.FailedConnects != 150 || f.Code != "bound-ports" {
				h.Errorf("got %+v", f)
			}
			h.staysUntilCalm("host/bound-ports")
		}
	})
}

func TestAPoolThatFillsAnotherAnswersForIt(t *testing.T) {
	onHost(t, func(h *host) {
		h.Bind(unix.SOCK_DGRAM, "0.0.0.0:0")
		for range 160 {
			h.Bind(unix.SOCK_DGRAM, "127.0.0.3:0")
		}
		server := h.Listen("127.0.0.1:80")
		h.Listen("127.0.0.1:81").HoldFrom("127.0.0.1:0", 1)
		server.Hold(190)
		r := h.next()
		want := map[string]string{
			webPool:                   "host/tcp/bind/127.0.0.1",
			"host/udp/bind/127.0.0.3": "host/udp/bind/0.0.0.0",
		}
		for _, f := range r.Findings {
			if len(r.Findings) != 2 || !slices.Equal(f.Affects, []string{want[f.Subject]}) {
				h.fail(r, "want two causes, with a victim each")
			}
		}
	})
}

func TestALeakBesideReservedPortsIsBlamedThroughout(t *testing.T) {
	onHost(t, func(h *host) {
		h.Sysctl(kernel.ReservedPorts, "40000-40059")
		server := h.Listen("127.0.0.1:80")
		for sample := range 17 {
			nstest.CloseWait(server.Hold(8))
			r := h.next()
			if sample >= 2 && (len(r.Findings) != 1 || r.Findings[0].Code != "close-wait-leak") {
				h.fail(r, "at sample %d", sample)
			}
		}
	})
}

func TestFindingsThatDoNotFitAreCountedAndTheWorstAreKept(t *testing.T) {
	onHost(t, func(h *host) {
		h.PortRange(40000, 40003)
		for i := range 230 {
			h.Listen(fmt.Sprint("127.0.0.1:", 100+i)).Hold(2 + i/220*2)
		}
		r := h.next()
		if len(r.Findings) != report.MaxFindings || r.FindingsOmitted != 30 || r.Findings[9].Severity != report.Critical || r.Findings[10].Severity != report.Warning {
			h.fail(r, "%d findings, and %d omitted", len(r.Findings), r.FindingsOmitted)
		}
	})
}

// inWindow connects until no port is left between low and high. It is false on a kernel without IP_LOCAL_PORT_RANGE.
func inWindow(server *nstest.Server, low, high int) (held []nstest.Connection, supported bool) {
	for {
		client, err := blocking.Dial(server.Address, blocking.Option{Level: unix.IPPROTO_IP, Name: unix.IP_LOCAL_PORT_RANGE, Value: high<<16 | low})
		if err != nil {
			return held, len(held) > 0
		}
		held = append(held, server.HoldWith(1, func() (blocking.Socket, error) { return client, nil })...)
	}
}

func TestAProgramWithItsOwnWindowGetsOnlyCuresThatWork(t *testing.T) {
	for name, high := range map[string]int{"a narrow window": 40030, "over half of the range": 40139} {
		t.Run(name, func(t *testing.T) {
			onHost(t, func(h *host) {
				server := h.Listen("127.0.0.1:80")
				held, supported := inWindow(server, 40020, high)
				if !supported {
					h.Skip("this kernel has no IP_LOCAL_PORT_RANGE")
				}
				f := h.onlyAbout(webPool, report.Critical)
				if h.mentions(f.Summary+f.Fix, fmt.Sprint("only ports 40020-", high), "IP_LOCAL_PORT_RANGE"); f.Relief != nil {
					h.Errorf("offered %s", f.ReliefCommand)
				}

				// The same mistake towards other destinations is the same finding.
				for _, address := range []string{"127.0.0.1:79", "127.0.0.1:81"} {
					inWindow(h.Listen(address), 40020, 40030)
				}
				if f := h.onlyAbout(webPool, report.Critical); len(f.Affects) != 2 || f.FailedConnects != 3 {
					h.Errorf("got %+v", f)
				}
				h.expectCalm()

				nstest.TimeWait(held)
				inWindow(server, 40020, high)
				h.shell(h.onlyAbout(webPool, report.Critical).ReliefCommand)
				h.awaitReuse()
				if again, _ := inWindow(server, 40020, high); len(again) != len(held) {
					h.Errorf("reusing TIME_WAIT gave the program %d ports", len(again))
				}
			})
		})
	}
}

func TestTheFixNamesNoSocketOptionThatTheCulpritCannotSet(t *testing.T) {
	for name, canSet := range map[string]bool{"node": false, "java": false, "nginx": false, "custom": true} {
		t.Run(name, func(t *testing.T) {
			onHost(t, func(h *host) {
				server := h.Listen("127.0.0.1:80")
				h.start("bash", "-c", `printf $0 >/proc/$$/comm; for i in {1..110}; do exec {fd}<>/dev/tcp/127.0.0.1/80; done; kill -STOP $$`, name)
				for range 110 {
					_, err := server.Listener.Accept()
					h.Check(err)
				}
				if f := h.expect("many-connections", report.Warning); f.Processes[0].Name != name || strings.Contains(f.Fix, "IP_") != canSet {
					h.Errorf("%s was told: %s", f.Processes[0].Name, f.Fix)
				}
			})
		})
	}
}
