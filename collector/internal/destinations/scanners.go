package destinations

import (
	"slices"
	"time"

	"portgauge/collector/internal/connects"
)

// A program that lately tried this many dead destinations is taken for a scanner or a crawler.
const scannerReach = 20

// deadCounts has, for each program, how many of its recent destinations have not worked.
type deadCounts map[connects.Program]int

func (c deadCounts) add(d *Destination, now time.Time) {
	if d.neverWorked(now) && d.recent.sum(nil).connected == 0 {
		for _, each := range d.recent.calls {
			c[each.program]++
		}
	}
}

// onlyScanned is true for a destination that has not worked, and that only scanners call.
func (c deadCounts) onlyScanned(d *Destination, now time.Time) bool {
	return d.neverWorked(now) && len(d.recent.calls) > 0 &&
		!slices.ContainsFunc(d.recent.calls, func(each calls) bool { return c[each.program] < scannerReach })
}
