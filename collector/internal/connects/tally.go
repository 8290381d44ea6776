package connects

import (
	"cmp"
	"net/netip"

	"portgauge/collector/internal/report"
)

// maxPrograms bounds the programs that one Tally tells apart. Those whose connects fail may take as many again.
const maxPrograms = 16

// A Tally is what happened to some connects. Each step counts when it happens,
// so a connect can be attempted in one Tally and time out in a later one.
type Tally struct {
	Connects          report.Connects
	Search, Handshake report.Histogram
	Waited            report.Histogram   // how long the unanswered and the cancelled waited, to within a factor of two
	Programs          map[Program]*Calls // who made the connects; nil in a Sample's Host
	Incomplete        bool               // a full map may have left out connects from before the first failure
}

// A Program is the processes of one name in one cgroup.
type Program struct {
	Name   string
	Cgroup uint64 // Watcher.CgroupPath names it
}

// Calls are one program's part of a Tally.
type Calls struct {
	Connects  report.Connects
	PID       int            // the latest to fail, or else to connect; 0 if this process can't see it
	ClashedOn netip.AddrPort // the source of the latest PortClash
}

// Add counts more's connects too, which are later.
func (t *Tally) Add(more *Tally) {
	t.addCounts(more)
	for program, calls := range more.Programs {
		t.addCalls(program, calls)
	}
}

func (t *Tally) addCounts(more *Tally) {
	t.Connects.Add(more.Connects)
	addAny(&t.Search, more.Search)
	addAny(&t.Handshake, more.Handshake)
	addAny(&t.Waited, more.Waited)
	t.Incomplete = t.Incomplete || more.Incomplete
}

// addAny spares an empty histogram its map.
func addAny(sum *report.Histogram, more report.Histogram) {
	if more.Count > 0 {
		sum.Add(more)
	}
}

func (t *Tally) addCalls(program Program, more *Calls) {
	calls := t.Programs[program]
	if calls == nil {
		if len(t.Programs) >= 2*maxPrograms || len(t.Programs) >= maxPrograms && more.Connects.Failed == 0 {
			return
		}
		if t.Programs == nil {
			t.Programs = map[Program]*Calls{}
		}
		calls = &Calls{}
		t.Programs[program] = calls
	}
	if more.Connects.Failed > 0 || calls.Connects.Failed == 0 {
		calls.PID = cmp.Or(more.PID, calls.PID)
	}
	calls.ClashedOn = cmp.Or(more.ClashedOn, calls.ClashedOn)
	calls.Connects.Add(more.Connects)
}

// Latency is a copy of both histograms, for a report.
func (t *Tally) Latency() *report.Latency {
	var search, handshake report.Histogram
	search.Add(t.Search)
	handshake.Add(t.Handshake)
	return &report.Latency{Search: &search, Handshake: &handshake}
}
