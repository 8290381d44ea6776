package blackbox

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"portgauge/collector/internal/bench"
	"portgauge/collector/internal/nstest"
)

// expectPlot wants a well-formed SVG that has these texts.
func expectPlot(ns *nstest.Namespace, path string, texts ...string) {
	ns.Helper()
	text, err := os.ReadFile(path)
	ns.Check(err)
	ns.Check(xml.Unmarshal(text, new(struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
	})))
	for _, want := range texts {
		expectText(ns, string(text), ">"+want+"<")
	}
	if strings.Contains(string(text), "NaN") {
		ns.Errorf("%s", text)
	}
}

func TestBenchPortsFillsTheRangeWithEachStrategy(t *testing.T) {
	t.Parallel()
	nstest.Run(t, func(ns *nstest.Namespace) {
		// The benchmark's own namespaces must not mind these, or change them.
		ns.PortRange(40000, 40001)
		ns.Listen("127.0.0.1:80").Hold(2)
		const ports = 5002
		plot := filepath.Join(ns.TempDir(), "ports.svg")
		p := portgauge(ns, "bench", "ports", "--json", "--ports", fmt.Sprint(ports), "--svg", plot).through("prlimit", "--nofile=1024:1024")
		result := decode[bench.PortsResult](ns, p.exits(0))

		var names []string
		for _, f := range result.Strategies {
			names = append(names, f.Name)
			mayFail := f.Name == "random-bind" || strings.HasSuffix(f.Name, "00")
			timed, wanted := 0, ports
			if f.Name == "balanced" {
				wanted = ports * 9 / 10
			}
			for _, step := range f.ByFullness {
				timed += step.Count
			}
			if f.Connected+f.Errors != wanted || timed != f.Connected || f.PerSecond <= 0 || f.Errors > 0 && !mayFail {
				ns.Error(show(f))
			}
			if f.Name == "range-500" && f.Errors == 0 || f.Name == "sources-2" && f.Odd != nil {
				ns.Error(show(f))
			}
		}
		expectText(ns, strings.Join(names, " "), "^default sources-1 sources-2 sources-3 range-500 range-1000 range-5000 range-whole balanced random-bind udp$")
		if plain := result.Strategies[0]; plain.Even.Count != ports/2 || plain.Odd.Count != ports/2 || *plain.Odd != *plain.OverHalf || len(result.Conclusion) == 0 {
			ns.Error(show(result))
		}
		expectText(ns, p.stderr.String(), "^1/11 default\n(.*\n){9}11/11 UDP\n$")
		expectPlot(ns, plot, "default", "whole range", "UDP", "100%")
		expectText(ns, ns.Exec("cat", "/proc/sys/net/ipv4/ip_local_port_range"), "^40000\t40001\n")
	})
}

func TestBenchPrintsATableWithoutRoot(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		table := portgauge(ns, "bench", "--ports", "1000").asNobody().exits(0)
		expectText(ns, table, `(?m)^whole range +[\d,]+ +0 `)
		for line := range strings.Lines(table) {
			if utf8.RuneCountInString(line) > 81 {
				ns.Errorf("wider than 80 columns: %s", line)
			}
		}
	})
}

func TestBenchProbesCountsThePortsUsedUp(t *testing.T) {
	t.Parallel()
	nstest.Run(t, func(ns *nstest.Namespace) {
		plot := filepath.Join(ns.TempDir(), "probes.svg")
		expectText(ns, portgauge(ns, "bench", "probes", "--svg", plot).exits(0), `\nclose +[\d,]+ +0 .*s +10,000\nreset +[\d,]+ +0 .*s +0\nsyn +[\d,]+ +0 .*s +0\n`)
		expectPlot(ns, plot, "10,000 ports", "syn")
	})
}

func TestBenchListenersReaches16000(t *testing.T) {
	t.Parallel()
	nstest.Run(t, func(ns *nstest.Namespace) {
		plot := filepath.Join(ns.TempDir(), "listeners.svg")
		result := decode[bench.ListenersResult](ns, portgauge(ns, "bench", "listeners", "--json", "--svg", plot).through("prlimit", "--nofile=1024:1024").exits(0))
		if first, last := result.Crowds[0], result.Crowds[len(result.Crowds)-1]; first.Listeners != 1 || last.Listeners != 16000 || last.Handshake.Median <= 0 {
			ns.Error(show(result))
		}
		expectPlot(ns, plot, "median")
	})
}

func TestAnInterruptedBenchLeavesNothingAndKeepsAnOlderPlot(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		processes := func() int {
			text, err := os.ReadFile(filepath.Join(ns.Cgroup, "cgroup.procs"))
			ns.Check(err)
			return strings.Count(string(text), "\n")
		}
		plot := filepath.Join(ns.TempDir(), "older.svg")
		ns.Check(os.WriteFile(plot, []byte("older"), 0o644))
		p := portgauge(ns, "bench", "ports", "--full", "--svg", plot).start()
		nstest.Eventually(ns, "its child runs", func() bool { return processes() == 3 })
		p.Process.Signal(os.Interrupt)
		p.refuses("interrupted")
		if text, _ := os.ReadFile(plot); string(text) != "older" || processes() != 1 {
			ns.Errorf("%d processes, and the plot is %q", processes(), text)
		}
	})
}

func TestBenchRefusesMisuse(t *testing.T) {
	t.Parallel()
	nstest.Run(t, func(ns *nstest.Namespace) {
		for args, reason := range map[string]string{
			"sockets": "choose ports, probes or listeners", "probes --full": "only for 'bench ports'", "--full --ports 2000": "not both",
			"--ports 999": "from 1000 to 56512", "--svg " + ns.TempDir(): "is a directory", "--svg " + ns.TempDir() + "/absent/a.svg": "no such file",
			`--job {"Strategy":"default"}`: "not in a new network namespace",
		} {
			portgauge(ns, strings.Fields("bench "+args)...).refuses(reason)
		}
	})
}
