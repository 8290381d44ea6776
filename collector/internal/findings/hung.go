package findings

import (
	"net/netip"
	"slices"
	"time"

	"portgauge/collector/internal/human"
	"portgauge/collector/internal/owners"
	"portgauge/collector/internal/report"
)

// A Hang is a backend whose connections fill a pool because it doesn't serve them.
type Hang struct {
	Address  netip.AddrPort
	Waiting  int            // connections that wait for a reply, or to be accepted
	Waited   time.Duration  // the median wait for a reply; 0 if they wait to be accepted
	Backends []string       // behind DNAT
	Owners   []owners.Owner // the backend's processes, if it runs on this host
}

// BlameBackend rewords the finding of a pool, whose client is then only the victim.
func (p Place) BlameBackend(finding *report.Finding, hang Hang, free, size int) {
	f := &facts{Free: free, Size: size}
	f.about(p, hang.Address)
	f.Count, f.Backends = hang.Waiting, listed(hang.Backends, 3)
	if hang.Waited > 0 {
		f.Now = human.Duration(hang.Waited)
	}
	if len(finding.Processes) > 0 {
		f.Who = finding.Processes[0].Name
	}
	var backend []report.Process
	for _, owner := range hang.Owners {
		backend = append(backend, owner.Process)
	}
	if len(backend) > 0 {
		f.Holder = backend[0].Name
	}
	processes := slices.Concat(backend[:min(len(backend), 2)], finding.Processes)
	finding.Processes = processes[:min(len(processes), report.MaxProcesses)]
	finding.Evidence = append([]report.Evidence{figure("waiting", "connections waiting on the backend", hang.Waiting)}, finding.Evidence...)
	finding.FixSnippet, finding.Expected = "", nil
	f.word(finding, "backend-hangs", "", "backend-hangs")
	finding.Label = f.say("label/backend-hangs")
}
