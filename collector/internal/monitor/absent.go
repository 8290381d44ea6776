package monitor

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"portgauge/collector/internal/connects"
	"portgauge/collector/internal/findings"
	"portgauge/collector/internal/human"
	"portgauge/collector/internal/namespaces"
	"portgauge/collector/internal/owners"
	"portgauge/collector/internal/report"
)

// siteOf is the namespace that made some connects, also if it has ended since. It is never nil for
// an ID in the latest sample, or in the interval's.
func (m *Monitor) siteOf(id uint64) *site { return cmp.Or(m.sites[id], m.absent[id]) }

func (m *Monitor) everySite() []*site {
	return slices.AppendSeq(slices.Collect(maps.Values(m.sites)), maps.Values(m.absent))
}

// keepEnded keeps the names of the namespaces that are no longer found, since their last connects are yet to be read.
func (m *Monitor) keepEnded(known map[uint64]*site) {
	for id, s := range known {
		if m.sites[id] != nil {
			continue
		}
		// Failures that its pools' findings have told of are not told again.
		if ended := m.addAbsent(id, s.Identity, namespaces.ErrGone); s.err != nil {
			ended.outcomes = s.outcomes
		}
	}
	maps.DeleteFunc(m.absent, func(id uint64, _ *site) bool { return m.sites[id] != nil })
}

func (m *Monitor) addAbsent(id uint64, identity namespaces.Identity, why error) *site {
	if m.absent == nil {
		m.absent = map[uint64]*site{}
	}
	m.absent[id] = &site{Namespace: &namespaces.Namespace{ID: id}, Identity: identity, err: why, lastSeen: m.now()}
	return m.absent[id]
}

// noteAbsent gives a site to every namespace in the sample, and forgets those that have been reported for the last time.
func (m *Monitor) noteAbsent(sample connects.Sample) {
	note := func(id uint64, programs map[connects.Program]*connects.Calls) {
		if s := m.siteOf(id); s != nil {
			s.lastSeen = m.now()
		} else if unentered := m.sites[namespaces.InodeOf(id)]; unentered != nil {
			m.addAbsent(id, unentered.Identity, namespaces.ErrHidden)
		} else {
			m.addAbsent(id, m.identifyByCallers(programs), cmp.Or(m.hiddenErr, namespaces.ErrGone))
		}
	}
	for pool, tally := range sample.Pools {
		note(pool.Namespace, tally.Programs)
	}
	for id := range sample.LeftOut {
		note(id, nil)
	}
	maps.DeleteFunc(m.absent, func(_ uint64, s *site) bool { return s.lastSeen.Before(m.cutoff()) })
}

func (m *Monitor) identifyByCallers(programs map[connects.Program]*connects.Calls) namespaces.Identity {
	var first connects.Program
	if len(programs) > 0 {
		first = slices.MinFunc(slices.Collect(maps.Keys(programs)), func(a, b connects.Program) int { return cmp.Compare(a.Name, b.Name) })
	}
	identity := namespaces.IdentifyByCaller(first.Name, m.watcher.CgroupPath(first.Cgroup))
	if identity.Name = human.Clip(identity.Name, report.MaxName); identity.Name == report.HostNamespace {
		identity.Name += "#2"
	}
	return identity
}

// strayFindings are for connects that found no port, where no visit can find their pool. There is one for each name.
func (m *Monitor) strayFindings() (found []report.Finding) {
	strays := map[string]*findings.Stray{}
	sites := m.everySite()
	slices.SortFunc(sites, func(a, b *site) int { return cmp.Compare(a.ID, b.ID) })
	for _, s := range sites {
		if stray := m.strayOf(s); stray.NoPort > 0 {
			if earlier := strays[s.Name]; earlier != nil {
				stray.NoPort += earlier.NoPort
			}
			strays[s.Name] = &stray
		}
	}
	for _, name := range slices.Sorted(maps.Keys(strays)) {
		found = append(found, findings.OfStray(*strays[name]))
	}
	return found
}

func (m *Monitor) strayOf(s *site) findings.Stray {
	stray := findings.Stray{Namespace: s.Name, Reason: findings.Crowded}
	for _, e := range s.leftOut {
		stray.NoPort += e.value
	}
	if s.err == nil {
		return stray
	}
	if stray.Reason = findings.Hidden; errors.Is(s.err, namespaces.ErrGone) {
		stray.Reason = findings.Ended
	}
	most := 0
	for key, seen := range sumOutcomes(s.outcomes) {
		stray.NoPort += seen.NoPort
		if seen.NoPort > 0 && cmp.Or(cmp.Compare(seen.NoPort, most), stray.Destination.Compare(key.Destination)) > 0 {
			most, stray.Destination = seen.NoPort, key.Destination
		}
	}
	if most > 0 {
		stray.DestinationName = m.names.Name(stray.Destination)
		callers := m.watcher.Callers(func(pool connects.Pool, _ bool) bool {
			return pool.Namespace == s.ID && pool.Destination == stray.Destination
		})
		for _, caller := range callers[:min(len(callers), report.MaxProcesses)] {
			owner := owners.Recall(caller.Name, caller.PID, caller.Cgroup)
			owner.Connects = caller.Connects
			stray.Culprits = append(stray.Culprits, owner)
		}
	}
	return stray
}
