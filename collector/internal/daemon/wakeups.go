package daemon

import "time"

// A few wakeups may come a second apart. After those, they come no faster than the usual samples.
const (
	wakeupBurst  = 3
	wakeupGap    = time.Second
	wakeupPeriod = 10 * time.Second
)

// A wakeupLimit is a token bucket. Its zero value is full.
type wakeupLimit struct{ last, fullAt time.Time }

// next is the earliest time for another wakeup.
func (l *wakeupLimit) next() time.Time {
	return later(l.last.Add(wakeupGap), l.fullAt.Add(-(wakeupBurst-1)*wakeupPeriod))
}

func (l *wakeupLimit) take(now time.Time) {
	l.last, l.fullAt = now, later(l.fullAt, now).Add(wakeupPeriod)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
