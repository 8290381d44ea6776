package findings

import (
	"net/netip"

	"portgauge/collector/internal/names"
	"portgauge/collector/internal/namespaces"
	"portgauge/collector/internal/owners"
	"portgauge/collector/internal/report"
)

// A StrayReason says why a pool can't be shown.
type StrayReason string

const (
	Ended   StrayReason = "ended"
	Hidden  StrayReason = "hidden"
	Crowded StrayReason = "crowded"
)

var strayClauses = map[StrayReason]string{
	Ended:   "a namespace that has since ended",
	Hidden:  "a namespace that can't be entered",
	Crowded: "where too many pools failed at once to list them all",
}

// A Stray is a namespace's connects that found no port, in pools that can't be shown.
type Stray struct {
	Namespace       string
	Reason          StrayReason
	NoPort          int
	Destination     netip.AddrPort // the one with the most, if any is known
	DestinationName string
	Culprits        []owners.Owner
}

// OfStray is always critical.
func OfStray(stray Stray) report.Finding {
	finding, f := Place{Identity: namespaces.Identity{Name: stray.Namespace}}.begin(drainedCause.code, report.Critical, stray.Culprits)
	f.NoPort, f.Where = stray.NoPort, strayClauses[stray.Reason]
	if stray.Destination.IsValid() {
		f.Destination = names.Describe(stray.DestinationName, stray.Destination.String())
	}
	finding.Evidence = []report.Evidence{figure("no_port", "connects that found no port", stray.NoPort)}
	finding.FailedConnects, finding.MeasuredBy = stray.NoPort, []string{"latency"}
	about(&finding, stray.Namespace, "no-port")
	f.word(&finding, "stray", "", "stray/"+string(stray.Reason))
	return finding
}
