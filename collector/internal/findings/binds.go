package findings

import (
	"cmp"
	"net/netip"

	"portgauge/collector/internal/namespaces"
	"portgauge/collector/internal/owners"
	"portgauge/collector/internal/pools"
	"portgauge/collector/internal/report"
)

// FailedBinds are a program's recent searches for a port, in which every bind() failed.
type FailedBinds struct {
	namespaces.Identity
	Culprit  owners.Owner
	Address  netip.Addr
	Tried    pools.OwnRange
	Within   pools.OwnRange // the range that has a pool, and holds those ports; zero if none does
	Searches int
}

// subject is that of the range's pool if there is one, so that the two are one finding.
// Otherwise it is the program, since the ports that it tries may differ each time.
func (b FailedBinds) subject(finding *report.Finding) {
	if finding.Namespace = b.Name; b.Within != (pools.OwnRange{}) {
		aboutRange(finding, b.Within)
		return
	}
	program := b.Culprit.Name
	if in := cmp.Or(b.Culprit.Container, b.Culprit.Unit); in != "" {
		program = in + "/" + program
	}
	about(finding, "ports of "+b.Culprit.Name, "failed-binds", string(b.Tried.Protocol), program)
}

// HasSubjectOf says whether the two belong in one finding.
func (b FailedBinds) HasSubjectOf(other FailedBinds) bool {
	var one, two report.Finding
	b.subject(&one)
	other.subject(&two)
	return one.Subject == two.Subject
}

// OfFailedBinds is always critical.
func OfFailedBinds(b FailedBinds) report.Finding {
	finding, f := Place{Identity: b.Identity}.begin("failed-binds", report.Critical, []owners.Owner{b.Culprit})
	b.subject(&finding)
	finding.MeasuredBy = []string{"binds"}
	finding.Evidence = []report.Evidence{figure("failed_searches", "searches that found no port", b.Searches)}
	f.Source, f.Protocol, f.Range, f.NoPort = pools.Key{Source: b.Address}.SourceText(), string(b.Tried.Protocol), b.Tried.Ports, b.Searches
	f.UDP = f.Protocol == "udp"
	fix := "failed-binds"
	if b.Within.Ports == pools.Privileged {
		fix = "privileged-ports"
	}
	f.word(&finding, "failed-binds", "", fix)
	return finding
}
