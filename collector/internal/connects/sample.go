package connects

import (
	"net/netip"

	"portgauge/collector/internal/report"
)

// maxPools bounds a Sample that is added to for hours, on a host that never visits a destination twice.
// Pools with failures have more room: see roomFor.
const maxPools = 8192

// A Pool is where a connect goes from and to. A mapped address appears as IPv4.
type Pool struct {
	Namespace   uint64     // the network namespace's ID
	Source      netip.Addr // unspecified for a connect that failed before it had one
	Destination netip.AddrPort
}

// A Destination is where one namespace's connects go to, from any source address.
type Destination struct {
	Namespace uint64
	Address   netip.AddrPort
}

// A Sample is the connects of a stretch of time. The zero value is empty.
type Sample struct {
	Host  Tally // all of them, the untracked too
	Pools map[Pool]*Tally
	// LeftOut is what Host has and Pools had no room for, by namespace; under 0 if even that is not known.
	// Failures have room of their own, so healthy connects never push them here.
	LeftOut map[uint64]report.Connects
}

// Add extends the sample by a later one.
func (s *Sample) Add(more Sample) {
	s.Host.addCounts(&more.Host)
	for pool, tally := range more.Pools {
		s.addToPool(pool, tally)
	}
	for namespace, connects := range more.LeftOut {
		s.leaveOut(namespace, connects)
	}
}

// Destinations adds up the pools of each destination.
func (s *Sample) Destinations() map[Destination]*Tally {
	sums := make(map[Destination]*Tally, len(s.Pools))
	for pool, tally := range s.Pools {
		destination := Destination{pool.Namespace, pool.Destination}
		if sums[destination] == nil {
			sums[destination] = &Tally{}
		}
		sums[destination].Add(tally)
	}
	return sums
}

func (s *Sample) leaveOut(namespace uint64, connects report.Connects) {
	if s.LeftOut == nil {
		s.LeftOut = map[uint64]report.Connects{}
	}
	connects.Add(s.LeftOut[namespace])
	s.LeftOut[namespace] = connects
}

func (s *Sample) addToPool(pool Pool, tally *Tally) {
	if s.Pools == nil {
		s.Pools = map[Pool]*Tally{}
	}
	if s.Pools[pool] == nil {
		if len(s.Pools) >= roomFor(tally.Connects) {
			lost := tally.Connects
			lost.Untracked = lost.Attempted
			s.Host.Connects.Untracked += lost.Untracked
			s.leaveOut(pool.Namespace, lost)
			return
		}
		// An earlier part of it may have been left out.
		s.Pools[pool] = &Tally{Incomplete: len(s.Pools) >= maxPools}
	}
	s.Pools[pool].Add(tally)
}

// roomFor keeps healthy pools from crowding out those that fail, and a scan from crowding out those that keep failing.
func roomFor(connects report.Connects) int {
	switch {
	case connects.NoPort > 0:
		return 2*maxPools + 2048
	case connects.Failed > 1:
		return 2*maxPools + 1024
	case connects.Failed > 0:
		return 2 * maxPools
	}
	return maxPools
}
