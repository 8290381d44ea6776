package connects

import (
	"fmt"
	"net/netip"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func TestFullMapsLeaveOutHealthyConnectsAndKeepFailures(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		everywhere, flaky := ns.Listen("0.0.0.0:80"), ns.Listen("127.0.0.1:81")
		w := watch(ns)
		room, next := uint64(w.hooks.Tallies.MaxEntries()), netip.MustParseAddr("127.1.0.0")
		for range room + 300 {
			next = next.Next()
			nstest.Release(everywhere.HoldWith(1, func() (blocking.Socket, error) { return blocking.Dial(netip.AddrPortFrom(next, 80)) }))
		}
		open := ns.Filter("tcp dport 81 reject with tcp reset")
		fails(ns, "127.0.0.1:81", unix.ECONNREFUSED)
		open()
		flaky.Hold(5)

		sample, failing := drain(ns, w), pool(ns, "127.0.0.1", "127.0.0.1:81")
		expect(ns, &sample.Host, report.Connects{Attempted: room + 306, Refused: 1, Untracked: 301}, room+306, room+305)
		if got := sample.Pools[failing]; !got.Incomplete || got.Connects != (report.Connects{Attempted: 5, Connected: 5, Refused: 1, Failed: 1}) {
			ns.Errorf("the pool that failed: %+v", got)
		}
		if got := sample.LeftOut[failing.Namespace]; got != (report.Connects{Attempted: 301, Connected: 300, Untracked: 301}) || len(sample.LeftOut) != 1 {
			ns.Errorf("left out: %+v", sample.LeftOut)
		}

		flaky.Hold(1)
		sample = drain(ns, w)
		expect(ns, sample.Pools[failing], report.Connects{Attempted: 1}, 1, 1)
		if sample.Pools[failing].Incomplete || sample.LeftOut != nil {
			ns.Errorf("with room again: %+v", sample)
		}
	})
}

func TestFullMapsAfterAScanKeepWhatKeepsFailingAndAnyConnectWithNoPort(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 40009)
		ns.Listen("127.0.0.1:80").Hold(10)
		w := watch(ns)
		scanned := uint64(w.hooks.Failures.MaxEntries()+w.hooks.Reserve.MaxEntries()) + 100
		for i := range scanned {
			fails(ns, fmt.Sprint("127.0.0.1:", 1000+i), unix.ECONNREFUSED)
		}
		for range 30 {
			fails(ns, "127.0.0.1:81", unix.ECONNREFUSED)
		}
		fails(ns, "127.0.0.1:80", unix.EADDRNOTAVAIL)

		sample, full := drain(ns, w), pool(ns, "127.0.0.1", "127.0.0.1:80")
		if host := sample.Host.Connects; host.Attempted != scanned+31 || host.Refused != scanned+30 || host.NoPort != 1 {
			ns.Errorf("the host: %+v", host)
		}
		noPort, refused := sample.Pools[full].Connects.NoPort, sample.Pools[pool(ns, "127.0.0.1", "127.0.0.1:81")].Connects.Refused
		lost := scanned - uint64(w.hooks.Failures.MaxEntries()) + 2
		if noPort != 1 || refused != 28 || sample.LeftOut[full.Namespace].Failed != lost {
			ns.Errorf("%d with no port, %d refused, and left out: %+v", noPort, refused, sample.LeftOut)
		}
		expect(ns, new(drain(ns, w).Host), report.Connects{}, 0, 0)
	})
}

func TestASampleIsBoundedAndKeepsRoomForFailures(t *testing.T) {
	var total Sample
	next := netip.IPv6Loopback()
	add := func(count int, connects report.Connects) {
		for range count {
			tally := Tally{Connects: connects}
			next = next.Next()
			total.Add(Sample{Host: tally, Pools: map[Pool]*Tally{{Namespace: 7, Source: next}: &tally}})
		}
	}
	add(maxPools+5, report.Connects{Attempted: 2})
	add(maxPools+3, report.Connects{Attempted: 1, Failed: 1})
	add(1, report.Connects{Attempted: 20, Failed: 20})
	add(1, report.Connects{Attempted: 1, Failed: 1, NoPort: 1})
	if want := (report.Connects{Attempted: 13, Failed: 3, Untracked: 13}); total.LeftOut[7] != want || total.Host.Connects.Untracked != 13 || len(total.Pools) != 2*maxPools+2 {
		t.Errorf("%d pools; left out: %+v", len(total.Pools), total.LeftOut)
	}
}
