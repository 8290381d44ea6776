package findings

import (
	"maps"
	"net/netip"
	"slices"

	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/owners"
	"portgauge/collector/internal/report"
	"portgauge/collector/internal/sockets"
)

// OfAcceptQueues opens a case for each listener that drops handshakes. The counters are their recent rise.
func (p Place) OfAcceptQueues(signs *Signs, counters kernel.Counters) (cases []Case) {
	for _, address := range slices.SortedFunc(maps.Keys(signs.queued), netip.AddrPort.Compare) {
		if listener := signs.queued[address]; queueShare(&listener) >= 1 {
			cases = append(cases, p.acceptQueue(listener, counters))
		}
	}
	if len(cases) == 0 && counters.ListenOverflows > 0 {
		cases = append(cases, p.acceptQueue(signs.fullest, counters))
	}
	return cases
}

// ListenerSubject is the subject of the finding about a listener; with no address, about one that is not known.
func (p Place) ListenerSubject(address netip.AddrPort) string {
	finding := report.Finding{Namespace: p.Name}
	aboutListener(&finding, address)
	return finding.Subject
}

func aboutListener(finding *report.Finding, address netip.AddrPort) {
	if about(finding, "a listener", "listener"); address.IsValid() {
		about(finding, "listener "+address.String(), "listener", address.String())
	}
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
		aboutListener(&finding, netip.AddrPort{})
		if known {
			aboutListener(&finding, listener.Source)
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

func softirqEvidence(counters kernel.Counters) []report.Evidence {
	return []report.Evidence{
		figure("softirq_squeezes", "softirq squeezes", counters.SoftirqSqueezes),
		figure("softirq_drops", "packets dropped before softirq", counters.SoftirqDrops),
	}
}
