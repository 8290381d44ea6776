package monitor

import (
	"net/netip"
	"slices"
	"time"

	"portgauge/collector/internal/destinations"
	"portgauge/collector/internal/report"
)

// A watchedProbe is a probe from sample to sample.
type watchedProbe struct {
	// address is the last that answered, so that a name with several addresses keeps one subject while it fails.
	address  netip.AddrPort
	failure  report.Probe // the latest
	failedAt time.Time
}

// followProbes also gives each probe's name to its destination.
func (m *Monitor) followProbes(now time.Time) {
	for _, probe := range m.probes {
		watched, address := m.destinations.probes[probe.Name], probe.Address
		if !address.IsValid() {
			address, _ = netip.ParseAddrPort(probe.Target)
		}
		if address = netip.AddrPortFrom(address.Addr().Unmap().WithZone(""), address.Port()); address.IsValid() {
			m.names.NoteProbe(address, probe.Name)
			if !watched.address.IsValid() || probe.Result == report.ProbeOpen {
				watched.address = address
			}
		}
		if probe.Result != report.ProbeOpen {
			watched.failure, watched.failedAt = probe, now
		}
		m.destinations.probes[probe.Name] = watched
	}
}

// explainProbes comes after the destinations, whose findings say more of the same subjects.
func (m *Monitor) explainProbes(now time.Time) {
	w := &m.destinations
	for _, probe := range m.probes {
		watched := w.probes[probe.Name]
		if probe.Result == report.ProbeOpen && now.Sub(watched.failedAt) >= min(m.options.Destinations.Hold, m.memory()) {
			continue
		}
		// Other results say nothing of the destination: the name was not found, or this host had no port.
		var address netip.AddrPort
		if slices.Contains([]string{"refused", "timed-out", "unreachable"}, watched.failure.Result) {
			address = watched.address
		}
		finding := m.placeOf(report.HostNamespace).OfProbe(watched.failure, address)
		w.findings = append(w.findings, finding)
		d := w.tracker.Find(destinations.Key{Namespace: report.HostNamespace, Address: address})
		if address.IsValid() && w.causeOf[finding.Subject] == "" && (d == nil || d.Severity == report.OK) {
			w.causeOf[finding.Subject] = m.causeOfProbe(watched.failure, address)
		}
	}
}
