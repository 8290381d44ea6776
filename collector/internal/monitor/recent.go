package monitor

import (
	"slices"
	"time"

	"portgauge/collector/internal/connects"
	"portgauge/collector/internal/pools"
)

// recent keeps what happened between samples, so that a passing failure isn't gone by the next one.
type recent[T any] []event[T]

type event[T any] struct {
	at    time.Time
	value T
}

func (r *recent[T]) add(at time.Time, value T) { *r = append(*r, event[T]{at, value}) }

func (r *recent[T]) forgetUpTo(cutoff time.Time) {
	*r = slices.DeleteFunc(*r, func(e event[T]) bool { return !e.at.After(cutoff) })
}

// memory is how long a failure counts for.
func (m *Monitor) memory() time.Duration { return min(time.Minute, m.options.Interval) }

func (m *Monitor) cutoff() time.Time { return m.cutoffAfter(m.memory()) }

// cutoffAfter is the time up to which events are forgotten. None is before it has been in a report.
func (m *Monitor) cutoffAfter(span time.Duration) time.Time {
	if old := m.now().Add(-span); old.Before(m.reportedAt) {
		return old
	}
	return m.reportedAt
}

// An outcome is what the hooks saw of a pool's connects.
type outcome struct{ Attempted, NoPort int }

type outcomes = map[pools.Key]outcome

// byNamespace keeps of a sample what findings need.
func byNamespace(sample connects.Sample) map[uint64]outcomes {
	sorted := map[uint64]outcomes{}
	for pool, tally := range sample.Pools {
		if sorted[pool.Namespace] == nil {
			sorted[pool.Namespace] = outcomes{}
		}
		sorted[pool.Namespace][pools.ConnectKey(pool.Source, pool.Destination)] = outcome{
			Attempted: int(tally.Connects.Attempted),
			NoPort:    int(tally.Connects.NoPort),
		}
	}
	return sorted
}

func sumOutcomes(events recent[outcomes]) outcomes {
	sums := outcomes{}
	for _, e := range events {
		for key, seen := range e.value {
			sum := sums[key]
			sums[key] = outcome{Attempted: sum.Attempted + seen.Attempted, NoPort: sum.NoPort + seen.NoPort}
		}
	}
	return sums
}

func countNoPort(seen outcomes) int {
	count := 0
	for _, each := range seen {
		count += each.NoPort
	}
	return count
}
