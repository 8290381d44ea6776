package pools

import (
	"portgauge/collector/internal/ports"
	"portgauge/collector/internal/sockets"
)

// Pools counts every pool, Anywhere first. The wanted ones are counted even if they have no
// sockets. There may be as many pools as sockets, so each is valid only during its call to found.
func (c *Census) Pools(sight sockets.Sight, wanted map[Key]bool, found func(*Pool)) {
	if !sight.Kernel {
		c.infer()
	}
	tally := tally{Census: c, sight: sight, bound: new(ports.Set), unconnected: new(ports.Set), wanted: wanted, found: found}
	tally.inbound = c.leftByListeners()
	tally.connectPools()
	tally.tcpBindPools()
	tally.udpPools()
}

// A tally is one run of Pools.
type tally struct {
	*Census
	sight       sockets.Sight
	bound       *ports.Set // that bind() touched
	unconnected *ports.Set // of listeners and idle sockets
	wanted      map[Key]bool
	inbound     func(*flow) bool
	found       func(*Pool)
	pool        Pool // reused, so that no pool is allocated
}

func (t *tally) tcpIsExact() bool { return t.sight.Kernel && t.sight.IdleBound }

// offer completes a pool, and passes it on.
func (t *tally) offer(counted Pool) {
	t.pool = counted
	pool := &t.pool
	pool.ephemeral, pool.bound, pool.unconnected = t.settings.Range, t.bound, t.unconnected
	pool.Size = t.settings.Range.Size()
	pool.Free = pool.Size
	for _, count := range pool.Held {
		pool.Free -= count
	}
	if pool.Protocol == sockets.TCP {
		pool.FastSize = (pool.Size + 1) / 2
		if pool.Kind == Bind {
			pool.FastSize = pool.Size / 2
		}
		pool.FreeFast = pool.FastSize - pool.HeldFast
		pool.applyBalancer(t.settings)
	}
	// At the limit, each pool's share of TIME_WAIT follows its share of the closing connections.
	if t.recentTimeWait > 0 {
		pool.LingeringLimit = int(float64(t.settings.MaxTimeWait) * float64(pool.Lingering.Recent()) / float64(t.recentTimeWait))
	}
	t.found(pool)
}
