package pools

import (
	"net/netip"
	"testing"

	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/ports"
	"portgauge/collector/internal/sockets"
)

func TestUDPLacksBothEndsOnlyWhileTheRangeIsNarrowed(t *testing.T) {
	key := bindKey(sockets.UDP, netip.IPv4Unspecified())
	for swapped, want := range map[bool]int{false: 1000, true: 998} {
		free := 0
		census := NewCensus(kernel.Settings{Range: ports.Range{Low: 40000, High: 40999}, Reserved: new(ports.Set), Balancer: kernel.BalancerActing, Swapped: swapped})
		census.Pools(sockets.Sight{}, map[Key]bool{key: true}, func(p *Pool) {
			if p.Key == key {
				free = p.Free
			}
		})
		if free != want {
			t.Errorf("narrowed %v: %d free, want %d", swapped, free, want)
		}
	}
}

func TestOnlyAPoolThatARunningBalancerKeepsFastIsBalanced(t *testing.T) {
	for name, c := range map[string]struct {
		state                     kernel.BalancerState
		swapped                   bool
		freeFirst, freeRest, fast int
		balanced                  bool
	}{
		"acting":          {kernel.BalancerActing, false, 100, 300, 400, true},
		"half used up":    {kernel.BalancerActing, true, 400, 1, 0, false},
		"frozen":          {kernel.BalancerStuck, false, 100, 300, 100, false},
		"frozen, swapped": {kernel.BalancerStuck, true, 100, 300, 299, false},
	} {
		p := Pool{Key: Anywhere, Size: 1000, FastSize: 500, Free: c.freeFirst + c.freeRest, FreeFast: c.freeFirst}
		p.applyBalancer(kernel.Settings{Balancer: c.state, Swapped: c.swapped})
		if p.Balanced != c.balanced || p.StaysFast != c.balanced || p.FreeFast != c.fast {
			t.Errorf("%s: %+v", name, p)
		}
	}
}
