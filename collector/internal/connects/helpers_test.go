package connects

import (
	"errors"
	"net/netip"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/namespaces"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func watch(ns *nstest.Namespace) *Watcher {
	ns.Helper()
	w, err := Watch(Options{Cgroup: ns.Cgroup, OwnNamespace: true})
	ns.Check(err)
	ns.Cleanup(w.Close)
	return w
}

func drain(ns *nstest.Namespace, w *Watcher) Sample {
	ns.Helper()
	sample, err := w.Drain()
	ns.Check(err)
	return sample
}

func pool(ns *nstest.Namespace, source, destination string) Pool {
	var stat unix.Stat_t
	ns.Check(unix.Stat("/proc/self/ns/net", &stat))
	return Pool{namespaces.Cookie()<<32 | stat.Ino, netip.MustParseAddr(source), netip.MustParseAddrPort(destination)}
}

// expect works out Connected, Unanswered and Failed from the rest.
func expect(ns *nstest.Namespace, got *Tally, want report.Connects, searches, handshakes uint64) {
	ns.Helper()
	if got == nil {
		ns.Fatalf("no tally, want %+v", want)
	}
	want.Connected = handshakes
	want.Unanswered = max(want.Unanswered, want.TimedOut)
	want.Failed = want.NoPort + want.Refused + want.TimedOut + want.Other - want.Cancelled + want.SelfConnected
	if diff := cmp.Diff(want, got.Connects); diff != "" {
		ns.Errorf("connects (-want +got):\n%s", diff)
	}
	if got.Search.Count != searches || got.Handshake.Count != handshakes {
		ns.Errorf("%d searches and %d handshakes, want %d and %d", got.Search.Count, got.Handshake.Count, searches, handshakes)
	}
}

func fails(ns *nstest.Namespace, destination string, want error) {
	ns.Helper()
	if _, err := blocking.Dial(netip.MustParseAddrPort(destination)); !errors.Is(err, want) {
		ns.Fatalf("connecting to %s: %v, want %v", destination, err, want)
	}
}
