package verdict

import (
	"testing"
	"time"

	"portgauge/collector/internal/pools"
)

func TestTheCliffIsForecastOnceChurnIsBackInTheFastHalf(t *testing.T) {
	// 45 connects a second. The last 24 s of them went to the slow half, but for the newest step.
	stopped := func(age int) int {
		if age >= 1 && age <= 8 {
			return 0
		}
		return 135
	}
	for name, c := range map[string]struct {
		fast   func(age int) int
		within time.Duration
	}{
		"a balancer has stopped":       {stopped, 45 * time.Second},
		"the program uses both halves": {func(int) int { return 68 }, Never},
	} {
		pool := pools.Pool{Key: pools.Anywhere, Size: 4000, FastSize: 2000}
		for age := range pool.Lingering {
			pool.Lingering[age], pool.LingeringFast[age] = 135, c.fast(age)
		}
		pool.HeldFast = pool.LingeringFast.Total()
		pool.Free, pool.FreeFast = pool.Size-pool.Lingering.Total(), pool.FastSize-pool.HeldFast
		got := new(History).Judge(&pool, time.Now(), Thresholds{WarningFastPercent: 10}).SlowIn
		if got > c.within || (got == Never) != (c.within == Never) {
			t.Errorf("%s: slow in %v, want within %v", name, got, c.within)
		}
	}
}
