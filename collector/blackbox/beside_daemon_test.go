package blackbox

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/delivery/paneltest"
	"portgauge/collector/internal/destinations"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func TestOnAQuietHostOnlyTheUsersTrafficIsListed(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		os.Setenv("PORTGAUGE_TOKEN", "secret") // this test has a process to itself
		panel, state := paneltest.Start(ns), ns.TempDir()
		ns.Listen("127.0.0.1:81")
		daemon := portgauge(ns, "run", "--url", panel.URL, "--probe", "up=127.0.0.1:81", "--interval", "1s", "--namespaces", "own", "--state-dir", state).watching()
		ns.Listen("127.0.0.1:9000").Hold(1)

		nstest.Eventually(ns, "a report comes over the open connection", func() bool { return len(panel.Arrivals()) > 1 })
		last := panel.Arrivals()[1].Report
		beside := decode[report.Report](ns, checkOwn(ns, "--json", "--state-dir", state).exits(0))
		for _, r := range []report.Report{last, beside} {
			if len(r.Pools) != 1 || *r.Pools[0].Destination != "127.0.0.1:9000" {
				ns.Error(show(r.Pools))
			}
		}
		if !slices.EqualFunc(last.Destinations, []string{"127.0.0.1:9000"}, func(d report.Destination, want string) bool { return d.Address == want }) {
			ns.Error(show(last.Destinations))
		}
		daemon.Process.Signal(os.Interrupt)
		daemon.exits(0)
	})
}

func TestCheckKnowsOfAnOutageOnlyWhileTheDaemonRuns(t *testing.T) {
	rootTest(t, func(ns *nstest.Namespace) {
		state := ns.TempDir()
		daemon := portgauge(ns, "run", "--metrics", "127.0.0.1:9712", "--interval", "1s", "--namespaces", "own", "--state-dir", state).watching()
		for range 25 {
			blocking.Dial(netip.MustParseAddrPort("127.0.0.1:81"))
		}
		nstest.Eventually(ns, "the daemon has saved the trouble", func() bool {
			text, _ := os.ReadFile(filepath.Join(state, destinations.StateFile))
			return strings.Contains(string(text), "trouble")
		})
		onlyFinding(ns, check(ns, "--state-dir", state).watching().finish(1), "connect-refused")

		daemon.Process.Kill()
		daemon.Wait()
		checkOwn(ns, "--state-dir", state).exits(0)
	})
}
