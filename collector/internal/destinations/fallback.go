package destinations

import (
	"time"

	"portgauge/collector/internal/connects"
)

// A peerGroup is the destinations that one program may take for addresses of the same name:
// those with one port, and either one listed name or one IP family.
type peerGroup struct {
	namespace      string
	program        connects.Program
	port           uint16
	name           string
	ipv6, loopback bool
}

// successes counts each group's recent connects that succeeded.
type successes map[peerGroup]int

func (d *Destination) family(program connects.Program, ipv6 bool) peerGroup {
	return peerGroup{namespace: d.Namespace, program: program, port: d.Address.Port(), ipv6: ipv6, loopback: d.Address.Addr().IsLoopback()}
}

func (d *Destination) named(program connects.Program, name string) peerGroup {
	return peerGroup{namespace: d.Namespace, program: program, port: d.Address.Port(), name: name}
}

func (s successes) add(d *Destination, names []string) {
	for _, each := range d.recent.calls {
		if each.connected == 0 {
			continue
		}
		s[d.family(each.program, d.Address.Addr().Is6())] += each.connected
		for _, name := range names {
			s[d.named(each.program, name)] += each.connected
		}
	}
}

// fallsBack finds the programs whose failures at this address seem to have been followed by a success at the name's next one.
// The hooks see no lookups, so this goes by the counts.
func (s successes) fallsBack(d *Destination, names []string, now time.Time) (programs map[connects.Program]bool) {
	ipv6 := d.Address.Addr().Is6()
	neverWorked := now.Sub(d.workedAt) > workedWithin && !d.WorkedBefore()
	for _, each := range d.recent.calls {
		failed := each.failures.total()
		if failed == 0 {
			continue
		}
		// The program may have other reasons to connect there, so more successes prove less than just as many.
		enough := func(next int) bool { return next*5 >= failed*4 }
		asMany := func(next int) bool { return enough(next) && next <= failed+max(1, failed/4) }

		next := s[d.family(each.program, !ipv6)]
		// Clients try IPv6 first, and with Happy Eyeballs they drop it soon if IPv4 wins.
		found := asMany(next) || ipv6 && enough(next) && (neverWorked || each.gaveUpSoon == failed)
		for _, name := range names {
			next := s[d.named(each.program, name)] - each.connected
			found = found || asMany(next) || neverWorked && each.connected == 0 && enough(next)
		}
		if found && programs == nil {
			programs = map[connects.Program]bool{}
		}
		if found {
			programs[each.program] = true
		}
	}
	return programs
}
