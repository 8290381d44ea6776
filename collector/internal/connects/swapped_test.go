package connects

import (
	"testing"

	"portgauge/collector/internal/nstest"
)

func TestASearchDuringWhichTheHalvesAreSwappedIsNotSlow(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		watcher, err := Watch(Options{Cgroup: ns.Cgroup, OwnNamespace: true})
		ns.Check(err)
		server := ns.Listen("127.0.0.1:80")
		go func() {
			for odd := 0; ns.Context().Err() == nil; odd ^= 1 {
				ns.PortRange(40000+odd, 40999-odd)
			}
		}()
		const connects = 3000
		for range connects {
			nstest.Release(server.Hold(1))
		}
		sample, err := watcher.Drain()
		ns.Check(err)
		// A search that is interrupted for two whole swaps can't be told from a slow one.
		if got := sample.Host.Connects; got.Attempted != connects || got.SlowSearches > 20 {
			ns.Fatalf("%+v", got)
		}
		ns.Log(sample.Host.Connects.SlowSearches)
	})
}
