package monitor

import (
	"cmp"
	"slices"
	"time"

	"portgauge/collector/internal/connects"
	"portgauge/collector/internal/findings"
	"portgauge/collector/internal/ignore"
	"portgauge/collector/internal/namespaces"
	"portgauge/collector/internal/owners"
	"portgauge/collector/internal/pools"
	"portgauge/collector/internal/report"
	"portgauge/collector/internal/sockets"
)

// maxFailedBinds bounds what one sample keeps, where a server forks a process for each search.
const maxFailedBinds = 64

// noteFailedBinds takes the searches for a port that failed since the last sample.
func (m *Monitor) noteFailedBinds() {
	if m.watcher == nil {
		return
	}
	failed, settles := m.watcher.DrainBinds()
	// A single watch may have no later sample.
	if settles > 0 && m.options.SingleWatch {
		time.Sleep(settles)
		more, _ := m.watcher.DrainBinds()
		failed = append(failed, more...)
	}
	m.failedBinds.forgetUpTo(m.cutoffAfter(m.hold()))
	if slices.ContainsFunc(failed, func(f connects.FailedSearches) bool { return m.siteOf(f.Namespace) == nil }) {
		m.findSites()
	}
	for _, each := range failed[:min(len(failed), maxFailedBinds)] {
		cgroup := m.watcher.CgroupPath(each.Program.Cgroup)
		binds := findings.FailedBinds{
			Identity: namespaces.IdentifyByCaller(each.Program.Name, cgroup), Culprit: owners.Recall(each.Program.Name, each.PID, cgroup),
			Address: each.Address, Tried: pools.OwnRange{Protocol: sockets.TCP, Ports: each.Tried}, Searches: each.Count,
		}
		if each.UDP {
			binds.Tried.Protocol = sockets.UDP
		}
		if s := m.siteOf(each.Namespace); s != nil {
			binds.Identity = s.Identity
		}
		if binds.Keeper != namespaces.Sandbox && !m.options.Ignore.Match(ignore.Connect{Namespace: binds.Name, Process: binds.Culprit.Name}) {
			binds.Within = m.options.PortRanges.Around(binds.Tried)
			m.failedBinds.add(m.now(), binds)
		}
	}
}

// bindFindings has one for each subject, with the latest search's details.
func (m *Monitor) bindFindings() (found []report.Finding) {
	var merged []findings.FailedBinds
	for _, e := range slices.Backward(m.failedBinds) {
		if i := slices.IndexFunc(merged, e.value.HasSubjectOf); i >= 0 {
			merged[i].Searches += e.value.Searches
		} else {
			merged = append(merged, e.value)
		}
	}
	for _, each := range merged {
		found = append(found, findings.OfFailedBinds(each))
	}
	slices.SortFunc(found, func(a, b report.Finding) int { return cmp.Compare(a.Subject, b.Subject) })
	return found
}
