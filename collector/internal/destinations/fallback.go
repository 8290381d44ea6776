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
	neverWorked := d.neverWorked(now)
	for _, each := range d.recent.calls {
		failed := each.failures.total()
		if failed == 0 {
			continue
		}
		// The program may have other reasons to connect there, so more successes prove less than just as many.
		enough := func(next int) bool { return next*5 >= failed*4 }
		asMany := func(next int) bool { return enough(next) && next <= failed+max(1, failed/4) }

		// Clients fall back from IPv6 to IPv4, and hardly ever the other way. With Happy Eyeballs they drop IPv6 soon if IPv4 wins.
		next := s[d.family(each.program, false)]
		found := ipv6 && (asMany(next) || enough(next) && (neverWorked || each.gaveUpSoon == failed))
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
