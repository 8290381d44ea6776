package connects

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/report"
)

// maxSourceChecks bounds the work for one namespace in one Sample. The pools that failed most are checked.
const maxSourceChecks = 256

// FindMissingSources tells apart two failures that look alike to the hooks: it moves from NoRoute to NoSource
// the connects for which the kernel now has no source address. inside runs work in a namespace, if it can.
func (s *Sample) FindMissingSources(inside func(namespace uint64, work func())) {
	unrouted := map[uint64][]Pool{}
	for pool, tally := range s.Pools {
		// IPv4 reports a missing source address as no route.
		if tally.Connects.NoRoute > 0 && pool.Destination.Addr().Is6() {
			unrouted[pool.Namespace] = append(unrouted[pool.Namespace], pool)
		}
	}
	for namespace, pools := range unrouted {
		slices.SortFunc(pools, func(a, b Pool) int { return cmp.Compare(s.Pools[b].Connects.NoRoute, s.Pools[a].Connects.NoRoute) })
		inside(namespace, func() {
			for _, pool := range pools[:min(len(pools), maxSourceChecks)] {
				if lacksSource(pool.Destination) {
					s.blameSource(s.Pools[pool])
				}
			}
		})
	}
}

// lacksSource connects a UDP socket, which takes the same route and source address as TCP would, and sends nothing.
func lacksSource(destination netip.AddrPort) bool {
	socket, err := blocking.Open(unix.SOCK_DGRAM, destination.Addr())
	if err != nil {
		return false
	}
	defer socket.Close()
	return errors.Is(socket.Connect(destination), unix.EADDRNOTAVAIL)
}

func (s *Sample) blameSource(tally *Tally) {
	move := func(connects *report.Connects, count uint64) {
		connects.NoRoute -= count
		connects.NoSource += count
	}
	move(&s.Host.Connects, tally.Connects.NoRoute)
	move(&tally.Connects, tally.Connects.NoRoute)
	for _, calls := range tally.Programs {
		move(&calls.Connects, calls.Connects.NoRoute)
	}
}
