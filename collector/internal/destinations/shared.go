package destinations

import (
	"net/netip"
	"slices"
	"time"

	"portgauge/collector/internal/report"
)

// manyAddresses is how many must stop answering, or get slow, at once for the fault to be near this host.
const manyAddresses = 5

// A SharedCause is something on this host that fails the connects to several destinations:
// no route or no source address for an IP family, no answer from anywhere, or slow answers from most places.
type SharedCause struct {
	Namespace string
	Cause     Cause // NoRoute, NoSource, Unanswered or Slow
	IPv6      bool  // false for the last two, which cover both families
}

// Subject is the same while the cause lasts, whichever destinations it affects.
func (c SharedCause) Subject() string {
	family := map[bool]string{false: "ipv4", true: "ipv6"}[c.IPv6]
	return c.Namespace + map[Cause]string{NoRoute: "/routes/" + family, NoSource: "/addresses/" + family, Unanswered: "/network", Slow: "/network"}[c.Cause]
}

func (d *Destination) mayShare() (SharedCause, bool) {
	switch cause := d.Evidence.Cause; {
	case d.Evidence.FallsBack:
	case cause == NoRoute || cause == NoSource:
		return SharedCause{d.Namespace, cause, d.Address.Addr().Is6()}, true
	case d.Address.Addr().IsLoopback():
	case cause == Slow:
		return SharedCause{d.Namespace, Slow, false}, true
	case cause == Unanswered || cause == Unreachable:
		return SharedCause{d.Namespace, Unanswered, false}, true
	}
	return SharedCause{}, false
}

// SharedCauses finds the causes that several destinations share, and the destinations in trouble for each, the worst first.
// Give it what Active returned.
func (t *Tracker) SharedCauses(active []*Destination, now time.Time) map[SharedCause][]*Destination {
	shared := map[SharedCause][]*Destination{}
	for _, d := range active {
		if cause, ok := d.mayShare(); ok {
			shared[cause] = append(shared[cause], d)
		}
	}
	seenAt := map[SharedCause]time.Time{}
	for cause, members := range shared {
		at, known := t.sharedAt[cause]
		if cause.explains(members, active) {
			at, known = now, true
		}
		shared[cause] = slices.DeleteFunc(members, func(d *Destination) bool { return d.Severity == report.OK })
		if !known || now.Sub(at) > t.Limits.Hold || len(shared[cause]) == 0 {
			delete(shared, cause)
		} else {
			seenAt[cause] = at
		}
	}
	t.sharedAt = seenAt
	return shared
}

func (c SharedCause) explains(members, active []*Destination) bool {
	switch c.Cause {
	case Unanswered:
		return allDark(c.Namespace, members, active)
	case Slow:
		return mostSlow(c.Namespace, members, active)
	}
	return len(members) > 1
}

// mostSlow is true if several addresses are slow, and they are most of those whose usual handshake is known.
func mostSlow(namespace string, slow, active []*Destination) bool {
	addresses, known := map[netip.Addr]bool{}, 0
	for _, d := range slow {
		addresses[d.Address.Addr()] = true
	}
	for _, d := range active {
		if d.Namespace == namespace && !d.Address.Addr().IsLoopback() && d.usual.Median > 0 {
			known++
		}
	}
	return len(addresses) >= manyAddresses && len(slow)*2 > known
}

// allDark is true if several addresses that worked have stopped answering, and nothing outside the namespace has answered since.
func allDark(namespace string, silent, active []*Destination) bool {
	addresses, since := map[netip.Addr]bool{}, time.Time{}
	for _, d := range silent {
		if d.WorkedBefore() {
			addresses[d.Address.Addr()] = true
			if since.IsZero() || d.outage.Since.Before(since) {
				since = d.outage.Since
			}
		}
	}
	return len(addresses) >= manyAddresses && !slices.ContainsFunc(active, func(d *Destination) bool {
		return d.Namespace == namespace && !d.Address.Addr().IsLoopback() && d.connectedAt.After(since)
	})
}
