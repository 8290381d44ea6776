package monitor

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func subjects(r report.Report) (all []string) {
	for _, f := range r.Findings {
		all = append(all, f.Subject)
	}
	slices.Sort(all)
	return all
}

func TestEachTroubleHasItsOwnSubjectWhichOutlastsARestart(t *testing.T) {
	onHost(t, func(h *host) {
		h.Listen("127.0.0.1:80").Hold(195)
		for _, address := range []string{"127.0.0.1:81", "127.0.0.1:82"} {
			server := h.Listen(address)
			h.Check(unix.Listen(int(server.Listener), 1))
			h.knock(server, 2)
		}
		// Two workers of one program, and another program.
		for _, name := range []string{"worker", "worker", "mailer"} {
			pid, _ := h.start("bash", "-c", `ulimit -n 64; for fd in {3..61}; do eval "exec $fd</dev/null"; done; printf $0 >/proc/$$/comm; kill -STOP $$`, name)
			nstest.Eventually(h, "its files are open", func() bool {
				comm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
				return string(comm) == name+"\n"
			})
		}
		probes := []report.Probe{{Name: "db", Result: "refused"}, {Name: "cache", Result: "refused"}}
		h.monitor.SetProbes(probes)
		r := h.next()
		process := "host/process/"
		if culprit := h.within(r, "open-files", report.Warning).Processes[0]; culprit.Container+culprit.Unit != "" {
			process += culprit.Container + culprit.Unit + "/"
		}
		want := []string{"host/listener/127.0.0.1:81", "host/listener/127.0.0.1:82", "host/probe/cache", "host/probe/db",
			process + "mailer", process + "worker", "host/tcp/connect/127.0.0.1/127.0.0.1:80"}
		if !slices.Equal(subjects(r), want) || r.Findings[0].Headline != "5 ports left" {
			h.fail(r, "got %q", subjects(r))
		}

		restarted := newHost(h.Namespace, OwnNamespace)
		restarted.monitor.SetProbes(probes[:1])
		restarted.next()
		if restarted.monitor.SetProbes(probes); !restarted.monitor.Sample() {
			h.Error("a second failing probe is to be reported at once")
		}
		if r := restarted.next(); !slices.Equal(subjects(r), want) {
			h.fail(r, "after a restart: %q", subjects(r))
		}
	})
}

func TestCoverageNamesOnlyTheNamespaceThatCannotBeRead(t *testing.T) {
	onHostOfGuests(t, func(h *host) {
		broken, ended := h.addGuest("broken", ""), h.addGuest("ended", "")
		h.addGuest("well", "")
		broken.hold(95)
		if f := h.expect("many-connections", report.Critical); !slices.Equal(f.MeasuredBy, []string{"namespaces"}) {
			h.Errorf("measured by %q", f.MeasuredBy)
		}

		ended.end()
		setting := "/proc/sys/net/ipv4/ip_local_port_range"
		broken.inside(func() { h.Check(unix.Mount("/dev/null", setting, "", unix.MS_BIND, "")) })
		if r := h.next(); !slices.Equal(r.Coverage["namespaces"].Namespaces, []string{"broken"}) || !r.Coverage["pools"].OK {
			h.fail(r, "want a gap for one namespace")
		}
		broken.end()
		if r := h.next(); !r.Coverage["namespaces"].OK {
			h.fail(r, "a namespace that has ended is no gap")
		}
	})
}

func TestAListenerKeepsItsSubjectWhenItsQueueDrains(t *testing.T) {
	onHost(t, func(h *host) {
		server := h.Listen("127.0.0.1:80")
		h.Check(unix.Listen(int(server.Listener), 1))
		h.next()
		clients := h.knock(server, 3)
		h.onlyAbout("host/listener/127.0.0.1:80", report.Warning)
		for _, client := range append(clients, h.knock(server, 1)...) {
			client.Reset()
		}
		for range 2 {
			_, err := server.Listener.Accept()
			h.Check(err)
		}
		if f := h.onlyAbout("host/listener/127.0.0.1:80", report.Warning); f.Headline != "Accept queue overflowed" {
			h.Errorf("got %+v", f)
		}
		h.staysUntilCalm("host/listener/127.0.0.1:80")
	})
}

func TestAPoolThatWaitedOnItsDestinationRaisesNoAlarmAfterIt(t *testing.T) {
	onHost(t, func(h *host) {
		h.monitor.options.Interval = 10 * time.Second
		// The listener's queue holds one, so the other SYNs wait.
		server := h.Listen("127.0.0.1:80")
		h.Check(unix.Listen(int(server.Listener), 0))
		h.next()
		clients := h.knock(server, 190)
		if f := h.onlyAbout("host/listener/127.0.0.1:80", report.Critical); !slices.Contains(f.Affects, webPool) {
			h.Errorf("got %+v", f)
		}
		for _, client := range clients {
			client.Reset()
		}
		h.onlyAbout("host/listener/127.0.0.1:80", report.Critical)
		h.Check(unix.Listen(int(server.Listener), 1000))
		h.staysUntilCalm("host/listener/127.0.0.1:80")
	})
}
