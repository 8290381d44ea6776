package findings

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/owners"
	"portgauge/collector/internal/pools"
	"portgauge/collector/internal/report"
	"portgauge/collector/internal/sockets"
)

// OfHandshakes opens the cases of connects that had a port, and then waited. The counters are their recent rise.
func (p Place) OfHandshakes(signs *Signs, counters kernel.Counters, outcomes map[pools.Key]Outcomes) []Case {
	var cases []Case
	overflowing := len(signs.full) > 0 || counters.ListenOverflows > 0
	for _, address := range slices.SortedFunc(maps.Keys(signs.full), netip.AddrPort.Compare) {
		cases = append(cases, p.acceptQueue(signs.full[address], counters))
	}
	if overflowing && len(signs.full) == 0 {
		cases = append(cases, p.acceptQueue(signs.fullest, counters))
	}

	byDestination := map[netip.AddrPort]Outcomes{}
	for destination, count := range signs.retrying {
		byDestination[destination] = Outcomes{Unanswered: count}
	}
	for key, seen := range outcomes {
		sum := byDestination[key.Destination]
		byDestination[key.Destination] = Outcomes{Attempted: sum.Attempted + seen.Attempted, Unanswered: sum.Unanswered + seen.Unanswered}
	}
	maps.DeleteFunc(byDestination, func(destination netip.AddrPort, seen Outcomes) bool {
		local := destination.Addr().IsLoopback() || destination.Addr() == signs.fullest.Source.Addr()
		return seen.Unanswered == 0 || overflowing && local && signs.listens(destination.Port())
	})
	if len(byDestination) > 0 {
		worst := slices.MaxFunc(slices.Collect(maps.Keys(byDestination)), func(a, b netip.AddrPort) int {
			return cmp.Or(cmp.Compare(synSeverity(byDestination[a]).Rank(), synSeverity(byDestination[b]).Rank()),
				cmp.Compare(byDestination[a].Unanswered, byDestination[b].Unanswered), a.Compare(b))
		})
		cases = append(cases, p.synUnanswered(worst, byDestination[worst], len(byDestination)-1, counters))
	}
	return cases
}

func (s *Signs) listens(port uint16) bool {
	return s.listening.Has(port) || s.fullest.Source.Port() == port
}

func (p Place) acceptQueue(listener sockets.Socket, counters kernel.Counters) Case {
	c := Case{Key: "accept-queue " + listener.Source.String()}
	// A queue that has drained since doesn't say whose it was.
	known := queueShare(&listener) >= 0.5
	if known {
		c.Holds = func(s *sockets.Socket) bool { return s.State == sockets.Listen && s.Source == listener.Source }
	}
	c.Explain = func(culprits []owners.Owner) report.Finding {
		finding, f := p.begin("accept-queue", report.Warning, culprits)
		f.Drops = int(counters.ListenOverflows)
		fixes := []string{"backlog"}
		about(&finding, "a listener", "listener")
		if known {
			about(&finding, "listener "+listener.Source.String(), "listener", listener.Source.String())
			f.Source, f.Held, f.Backlog, f.Raised = listener.Source.String(), listener.Queue, listener.Backlog, max(4096, 4*listener.Backlog)
			if fixes = f.fixes("backlog"); listener.Backlog >= p.Settings.Somaxconn {
				fixes = []string{"somaxconn"}
			}
		}
		finding.Evidence = withoutZeros(append([]report.Evidence{
			figure("waiting", "connections waiting to be accepted", f.Held),
			figure("backlog", "backlog", f.Backlog),
			figure("somaxconn", "somaxconn", p.Settings.Somaxconn),
			figure("listen_overflows", "handshakes dropped", counters.ListenOverflows),
		}, softirqEvidence(counters)...))
		f.word(&finding, "accept-queue", "", fixes...)
		return finding
	}
	return c
}

// synSeverity leaves the odd lost packet as advice.
func synSeverity(seen Outcomes) report.Severity {
	if seen.Unanswered >= 3 && seen.Unanswered*20 >= seen.Attempted {
		return report.Warning
	}
	return report.OK
}

func (p Place) synUnanswered(destination netip.AddrPort, seen Outcomes, others int, counters kernel.Counters) Case {
	c := Case{Key: "syn-unanswered " + destination.String()}
	if synSeverity(seen) != report.OK {
		c.Holds = func(s *sockets.Socket) bool { return s.State == sockets.SynSent && s.Destination == destination }
		c.Called = func(_ netip.Addr, called netip.AddrPort, _ bool) bool { return called == destination }
	}
	c.Explain = func(culprits []owners.Owner) report.Finding {
		finding, f := p.begin("syn-unanswered", synSeverity(seen), culprits)
		about(&finding, destination.String(), "destination", destination.String())
		finding.Destination = destination.String()
		f.Destination, f.Held, f.Drops = destination.String(), seen.Unanswered, int(counters.SoftirqDrops)
		finding.Evidence = withoutZeros(slices.Concat([]report.Evidence{
			figure("unanswered", "connects unanswered", seen.Unanswered),
			figure("connects", "recent connects", seen.Attempted),
			figure("other_destinations", "other destinations with unanswered connects", others),
		}, conntrackEvidence(counters), softirqEvidence(counters)))
		f.word(&finding, "syn-unanswered", "", "syn-unanswered")
		return finding
	}
	return c
}

func softirqEvidence(counters kernel.Counters) []report.Evidence {
	return []report.Evidence{
		figure("softirq_squeezes", "softirq squeezes", counters.SoftirqSqueezes),
		figure("softirq_drops", "packets dropped before softirq", counters.SoftirqDrops),
	}
}

// OfProbe is for a probe that failed.
func OfProbe(probe report.Probe) report.Finding {
	finding := report.Finding{Code: "probe-failed", Severity: report.Warning}
	about(&finding, "probe "+probe.Name+" ("+probe.Target+")", "probe", probe.Name)
	f := &facts{Who: probe.Name, Destination: probe.Target, Result: probe.Result}
	f.word(&finding, "probe-failed", "", "probe-failed/"+probe.Result, "probe-failed")
	return finding
}
