package connects

import (
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/histogram"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

// The lowest tenth, which a busy machine hardly moves.
func typical(h report.Histogram) time.Duration { return histogram.Quantile(h, 0.1) }

func TestPastHalfFullTheSearchSlowsAndTheHandshakeDoesNot(t *testing.T) {
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 47999)
		server := ns.Listen("127.0.0.1:80")
		w := watch(ns)
		fill := func(count int) Tally {
			for range count {
				nstest.TimeWait(server.Hold(1))
			}
			return drain(ns, w).Host
		}
		under, over := fill(4000), fill(1000)
		expect(ns, &under, report.Connects{Attempted: 4000}, 4000, 4000)
		expect(ns, &over, report.Connects{Attempted: 1000, SlowSearches: 1000}, 1000, 1000)
		if typical(over.Search) < 10*typical(under.Search) || typical(over.Handshake) > 3*typical(under.Handshake) {
			ns.Errorf("the search went from %v to %v, and the handshake from %v to %v",
				typical(under.Search), typical(over.Search), typical(under.Handshake), typical(over.Handshake))
		}
	})
}

func TestALostSYNSlowsTheHandshakeAndNotTheSearch(t *testing.T) {
	for name, obstruct := range map[string]func(*nstest.Namespace, *nstest.Server) (clear func()){
		"dropped": func(ns *nstest.Namespace, _ *nstest.Server) func() {
			return ns.Filter("tcp dport 80 drop")
		},
		"full accept queue": func(ns *nstest.Namespace, server *nstest.Server) func() {
			ns.Check(unix.Listen(int(server.Listener), 0))
			ns.Await(ns.Begin("127.0.0.1:80"))
			return func() { ns.Check(unix.Listen(int(server.Listener), 100)) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
				clear := obstruct(ns, ns.Listen("127.0.0.1:80"))
				w := watch(ns)
				start := time.Now()
				var sockets []blocking.Socket
				for range 20 {
					sockets = append(sockets, ns.Begin("127.0.0.1:80"))
				}
				clear()
				ns.Await(sockets...)
				took, host := time.Since(start), drain(ns, w).Host

				expect(ns, &host, report.Connects{Attempted: 20}, 20, 20)
				mean := time.Duration(host.Handshake.SumNS / 20)
				if histogram.Above(host.Handshake, time.Second) != 20 || mean > took || histogram.Above(host.Search, time.Second) != 0 {
					ns.Errorf("in %v: handshakes %+v, searches %+v", took, host.Handshake, host.Search)
				}
			})
		})
	}
}

func TestTheKernelsBucketsAreTheReports(t *testing.T) {
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		server := ns.Listen("127.0.0.1:80")
		w := watch(ns)
		// With one connect in a sample, the sum is its very duration.
		for range 30 {
			server.Hold(1)
			latency := new(drain(ns, w).Host).Latency()
			for _, h := range []*report.Histogram{latency.Search, latency.Handshake} {
				if h.Count != 1 || h.Buckets[histogram.Bucket(time.Duration(h.SumNS))] != 1 {
					ns.Fatalf("%+v", h)
				}
			}
		}
	})
}
