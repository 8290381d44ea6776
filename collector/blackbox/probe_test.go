package blackbox

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/delivery/paneltest"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/probe"
	"portgauge/collector/internal/report"
)

func expectText(t testing.TB, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("got:\n%s\nwant: %s", got, pattern)
	}
}

func TestProbeSpeaksToPeopleAndPrograms(t *testing.T) {
	t.Parallel()
	nstest.Run(t, func(ns *nstest.Namespace) {
		ns.Listen("127.0.0.1:80")
		ns.Listen("[::1]:80")
		expectText(ns, portgauge(ns, "probe", "[::1]:80").exits(0), `^\[::1\]:80  open  connect [\d.]+ .?s\n$`)
		expectText(ns, portgauge(ns, "probe", "localhost:80", "-4", "-c", "2", "-i", "0").exits(0),
			`^(localhost:80 \(127.0.0.1\)  open  connect .*  lookup .*\n){2}\n2 of 2 open\nconnect: min .*, median .*, max .*\n$`)
		expectText(ns, portgauge(ns, "probe", "127.0.0.1:81", "--method", "syn").exits(2), `refused`)
		if sockets := ns.Exec("ss", "-Htan", "exclude", "listening"); sockets != "" {
			ns.Errorf("the default method left:\n%s", sockets)
		}

		// Every second SYN is refused.
		ns.Filter("tcp flags == syn numgen inc mod 2 == 1 reject with tcp reset")
		series := decode[probe.Series](ns, portgauge(ns, "probe", "127.0.0.1:80", "--json", "--count", "4", "--interval", "50ms").exits(1))
		if series.Method != "reset" || series.Results["open"] != 2 || series.Results["refused"] != 2 ||
			series.Attempts[3].Time.Sub(series.Attempts[0].Time) < 100*time.Millisecond {
			ns.Error(show(series))
		}
	})
}

func TestAnInterruptedProbeStillSumsUp(t *testing.T) {
	t.Parallel()
	nstest.Run(t, func(ns *nstest.Namespace) {
		server := ns.Listen("127.0.0.1:80")
		p := portgauge(ns, "probe", "127.0.0.1:80", "--count", "100000", "--interval", "10ms").start()
		for range 2 {
			_, err := server.Listener.Accept()
			ns.Check(err)
		}
		p.Process.Signal(os.Interrupt)
		expectText(ns, p.exits(0), `\n\d+ of \d+ open\n`)
	})
}

func TestProbeRefusesMisuse(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		for args, reason := range map[string]string{
			"": "one HOST:PORT", "127.0.0.1:80 127.0.0.1:81": "one HOST:PORT", "127.0.0.1:80-90": "one number", "127.0.0.0/30:80": "range",
			"127.0.0.1:80 -c 0": "--count", "127.0.0.1:80 -c 100001": "100000", "127.0.0.1:80 -i -1s": "--interval", "127.0.0.1:80 --timeout 0": "--timeout",
			"127.0.0.1:80 -4 -6": "not both", "127.0.0.1:80 -6": "IP version", "127.0.0.1:80 --method udp": "reset, close or syn",
		} {
			portgauge(ns, strings.Fields("probe "+args)...).refuses(reason)
		}
		portgauge(ns, "probe", "127.0.0.1:80", "--method", "syn").asNobody().refuses("CAP_NET_RAW")
		portgauge(ns, "probe", "127.0.0.1:80", "--method", "syn").asNobody(unix.CAP_NET_RAW).exits(2)

		many := []string{"run", "--metrics", "127.0.0.1:9712"}
		for i := range 101 {
			many = append(many, fmt.Sprintf("--probe=p%d=127.0.0.1:80", i))
		}
		portgauge(ns, many...).refuses("the limit is 100")
	})
}

func TestRunReportsProbesWithoutPrivileges(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		panel := paneltest.Start(ns)
		latest := func() report.Report {
			arrivals := panel.Arrivals()
			return arrivals[len(arrivals)-1].Report
		}
		state, err := os.MkdirTemp("", "portgauge-state-")
		ns.Check(err)
		defer os.RemoveAll(state)
		ns.Check(os.Chown(state, 65534, 65534))

		ns.Listen("127.0.0.1:80")
		p := portgauge(ns, "run", "--url", panel.URL, "--state-dir", state, "--interval", "1s", "--namespaces", "own",
			"--probe", "web=127.0.0.1:80", "--probe", "db=[::1]:5432").asNobody()
		p.Env = append(os.Environ(), "PORTGAUGE_TOKEN=test")
		p.start()
		nstest.Eventually(ns, "a report arrives", func() bool { return len(panel.Arrivals()) > 0 })
		r := latest()
		if f := onlyFinding(ns, r, "probe-failed"); r.Severity != report.Warning || !strings.Contains(f.Summary, "db") || r.Latency != nil ||
			len(r.Probes) != 2 || r.Probes[0].Result != "open" || *r.Probes[0].ConnectNS <= 0 || r.Probes[1].Result != "refused" {
			ns.Error(show(r))
		}

		ns.Listen("[::1]:5432")
		nstest.Eventually(ns, "the finding goes", func() bool { return len(latest().Findings) == 0 })
		p.Process.Signal(unix.SIGTERM)
		p.exits(0)
	})
}
